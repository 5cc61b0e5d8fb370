import sys
from typing import Annotated

import typer

from . import options


def command(
    method: Annotated[
        list[str],
        typer.Option(
            "--method",
            "-m",
            metavar="NAME",
            help="A method's name, or a .py file. Repeat it to run several.",
        ),
    ],
    protocol: options.Protocol,
    dataset: options.OptionalDataSet = None,
    root: options.Root = None,
    settings: options.Settings = None,
    jobs: options.Jobs = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    leaderboards: options.Leaderboards = options.DEFAULT_LEADERBOARDS,
    format: options.Format = "table",
) -> None:
    """Score methods under a protocol, and store the results."""
    from ..api import run
    from ..settings import parse_settings

    try:
        results = run(
            method,
            protocol,
            dataset,
            root=root,
            set=parse_settings(settings or ()),
            jobs=jobs,
            scheduler=scheduler,
            leaderboards=leaderboards,
        )
    except KeyboardInterrupt:
        print("Stopped. The same command continues from the finished work.", file=sys.stderr)
        raise
    results.show(format)
    for failure in results.failures:
        print(f"Error: {failure}", file=sys.stderr)
    if results.failures:
        raise typer.Exit(1)
