"""`gaitbench leaderboard`"""

from typing import Annotated

from typer import Option

from . import filters, options


def command(
    method: filters.Methods = None,
    dataset: filters.DataSets = None,
    protocol: filters.Protocols = None,
    board: filters.Boards = None,
    metric: filters.Metric = "rank1",
    by: Annotated[
        list[str] | None,
        Option(metavar="ATTRIBUTE", help="Break the figures down, such as by view. Repeatable."),
    ] = None,
    top: Annotated[
        int | None, Option(min=1, help="Runs to show on each board. In tables, 20 by default.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="Show every board and run.")] = False,
    quoted: Annotated[bool, Option("--quoted", help="Show only published figures.")] = False,
    leaderboards: options.Leaderboards = options.DEFAULT_LEADERBOARDS,
    format: options.Format = "table",
) -> None:
    """Rank the stored results."""
    from ..registry import cards
    from ..results.leaderboard import View
    from ..results.selection import Selection

    chosen = Selection(leaderboards, method or (), dataset or (), protocol or (), board or ())
    View(chosen, cards(), metric, tuple(dict.fromkeys(by or ())), top, everything, quoted).show(
        format
    )
