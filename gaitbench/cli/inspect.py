from pathlib import Path
from typing import Annotated, Literal

import typer

from . import options


def command(
    dataset: options.DataSet,
    root: options.Root = None,
    settings: options.DataSetSettings = None,
    sheet: Annotated[
        Path | None,
        typer.Option(help="Where to draw the contact sheet. By default, NAME-contact-sheet.png."),
    ] = None,
    jobs: options.Jobs = None,
    format: Annotated[
        Literal["table", "json"], typer.Option("--format", "-f", help="How to print the findings.")
    ] = "table",
) -> None:
    """Show what a data set holds, what is wrong with it, and what can run on it."""
    from ..inspection.checks import inspect
    from ..inspection.printing import show
    from ..running.request import open_dataset
    from ..running.workers import Workers
    from ..settings import parse_settings

    with Workers(jobs) as workers:
        catalogue = open_dataset(dataset, root, parse_settings(settings or ()), workers)
        found = inspect(catalogue, sheet, workers)
    show(found, format)
