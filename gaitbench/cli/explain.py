from pathlib import Path
from typing import Annotated

from typer import Option

from . import options


def command(
    method: Annotated[
        str, Option("--method", "-m", metavar="NAME", help="A method's name, or a .py file.")
    ],
    protocol: options.Protocol,
    dataset: options.OptionalDataSet = None,
    root: options.Root = None,
    settings: options.Settings = None,
    probe: Annotated[
        str | None,
        Option(metavar="SUBJECT[/WALK[/CAMERA]]", help="The probe. By default, the first miss."),
    ] = None,
    trial: Annotated[
        str | None, Option(metavar="NAME", help="Take the probe from this trial.")
    ] = None,
    out: Annotated[Path, Option(help="The picture: .png, .pdf or .svg.")] = Path("explain.png"),
    jobs: options.Jobs = None,
) -> None:
    """Draw why a probe matched or did not."""
    from ..running.explanation import explain
    from ..running.request import resolve
    from ..running.workers import Workers
    from ..settings import parse_settings

    values = parse_settings(settings or ())
    with Workers(jobs) as workers:
        request = resolve([method], protocol, dataset, root, values, workers, may_sweep=False)
        verdict = explain(request, probe, trial, out, workers)
    print(verdict, f"Wrote {out}.")
