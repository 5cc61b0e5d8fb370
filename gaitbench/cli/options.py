"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option
from typer.core import TyperCommand

DEFAULT_LEADERBOARDS = Path("leaderboards")
_SUBJECTS = ("method", "protocol", "dataset", "root", "metric", "probe", "trial")

Protocol = Annotated[
    str,
    Option("--protocol", "-p", metavar="NAME", help="A protocol's name, or a .toml or .py file."),
]
DataSet = Annotated[
    str, Option("--dataset", "-d", metavar="NAME", help="A data set's name, or a .py file.")
]
OptionalDataSet = Annotated[
    str | None,
    Option("--dataset", "-d", metavar="NAME", help="A data set. By default, the protocol's own."),
]
Root = Annotated[Path | None, Option("--root", help="The folder or archive that holds the data.")]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        "-s",
        metavar="NAME=VALUE",
        help="Set a method's parameter. dataset.NAME, protocol.NAME and probes.NAME reach the "
        "others. In `run`, a list such as frames=10,20 sweeps it.",
    ),
]
DataSetSettings = Annotated[
    list[str] | None,
    Option("--set", "-s", metavar="dataset.NAME=VALUE", help="Set a parameter of the data set."),
]
Jobs = Annotated[
    int | None,
    Option(
        "--jobs", "-j", envvar="GAITBENCH_JOBS", help="Processes to use. By default, all cores."
    ),
]
Leaderboards = Annotated[Path, Option("--leaderboards", help="The folder of stored results.")]
Format = Annotated[
    Literal["table", "json", "csv", "markdown", "latex"],
    Option("--format", "-f", help="How to print the results."),
]


class StrictCommand(TyperCommand):
    """Refuses a second protocol, metric or the like, where Typer would silently drop the first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(args=list(args))
        for option in given:
            names_a_subject = option.name in _SUBJECTS
            if names_a_subject and given.count(option) > 1 and not option.multiple:
                ctx.fail(f"{option.opts[0]} takes one value, and is given twice.")
        return super().parse_args(ctx, args)
