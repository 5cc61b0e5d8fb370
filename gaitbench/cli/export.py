from pathlib import Path
from typing import Annotated

import typer

from . import options


def command(
    dataset: options.DataSet,
    out: Annotated[Path, typer.Option("--out", "-o", help="A new or empty folder.")],
    root: options.Root = None,
    settings: options.DataSetSettings = None,
    jobs: options.Jobs = None,
) -> None:
    """Write a data set as sequences.csv, cameras.json and PNG masks, which `folder` reads."""
    from ..exporting import export
    from ..running.request import open_dataset
    from ..running.workers import Workers
    from ..settings import parse_settings

    with Workers(jobs) as workers:
        catalogue = open_dataset(dataset, root, parse_settings(settings or ()), workers)
        report = export(catalogue, out, workers)
    print("\n".join(report))
