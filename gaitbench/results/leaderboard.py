"""`gaitbench leaderboard`: the stored runs, ranked or broken down, and the published figures."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..cards import Card
from ..errors import GaitbenchError
from ..scoring.figures import METRICS
from . import layout, output, quoted, rows
from .boards import Board
from .grid import Cell, Grid, Section, interval_cell, rate_cell
from .overview import MOST_BOARDS, overview
from .robustness import outside_sweeps, robustness_sections
from .selection import Selection, rows_of
from .summary import Breakdown, Summary, breakdown

_TOP = 20
"""Runs in a table, unless told otherwise. JSON and CSV hold them all."""
_HINT = "For intervals, trials and quoted figures, add --protocol, --dataset or --all."


@dataclass(frozen=True)
class View:
    selection: Selection
    cards: Mapping[str, Card]
    metric: str = "rank1"
    by: tuple[str, ...] = ()
    top: int | None = None
    everything: bool = False
    only_quoted: bool = False

    def show(self, format: str) -> None:
        if self.only_quoted:
            self._show_quoted(format)
        elif self.by:
            self._show_breakdown(self.by, format)
        else:
            self._show_boards(format)

    def _show_boards(self, format: str) -> None:
        boards = self.selection.boards(self.metric)

        def sections() -> list[Section]:
            whole = boards if self.everything else outside_sweeps(boards)
            if format == "table" and len(whole) > MOST_BOARDS and not self.everything:
                return [*robustness_sections(boards), overview(whole, _HINT)]
            top = self.top or (None if self.everything else _TOP)
            measured = [layout.board_section(board, top) for board in whole]
            published = quoted.quoted_sections(boards, self.cards)
            return measured + robustness_sections(boards) + published

        runs = (run for board in boards for run in board.runs[: self.top])
        output.show(format, sections, lambda: rows.records(runs))

    def _show_breakdown(self, names: tuple[str, ...], format: str) -> None:
        parts: dict[Summary, Breakdown] = {}
        boards, lacking = [], []
        for board in self.selection.with_rows(self.metric):
            try:
                parts |= {run: breakdown(rows_of(run), *names) for run in board.runs[: self.top]}
                boards.append(board)
            except GaitbenchError as error:
                lacking.append(error)
        if not boards:
            raise lacking[0]
        output.show(
            format,
            lambda: [_breakdown_section(board, names, parts) for board in boards],
            lambda: [
                rows.record(run, ", ".join(map(" ".join, labels.items())), labels, figures)
                for run, by_values in parts.items()
                for values, figures in by_values.items()
                for labels in [dict(zip(names, values, strict=True))]
            ],
        )

    def _show_quoted(self, format: str) -> None:
        """The published figures alone, whether or not anything has been run."""
        selection = self.selection
        if self.by or self.top or selection.board_ids or self.metric != "rank1":
            raise GaitbenchError("--quoted takes no --by, --top, --board or --metric.")
        datasets = [quoted.real_name(name, self.cards) for name in selection.datasets]
        every, found = quoted.all_quotes(self.cards), []
        for quotes in every:
            figures = [f for f in quotes.figures if f.method in (selection.methods or [f.method])]
            wanted = quotes.dataset in (datasets or [quotes.dataset])
            if figures and wanted and quotes.protocol in (selection.protocols or [quotes.protocol]):
                found.append(quoted.Quotes(quotes.dataset, quotes.protocol, figures))
        if not found:
            known = ", ".join(f"{quotes.protocol} on {quotes.dataset}" for quotes in every)
            raise GaitbenchError(f"No published figure matches. There are some for: {known}.")
        output.show(
            format,
            lambda: [quoted.quoted_section(quotes) for quotes in found],
            lambda: [record for quotes in found for record in quoted.quoted_records(quotes)],
        )


def _breakdown_section(
    board: Board, names: tuple[str, ...], parts: Mapping[Summary, Breakdown]
) -> Section:
    runs = [run for run in board.runs if run in parts]
    extras = [name for name in ("rank1", "rank5", "map", "eer") if name != board.metric]
    lines = []
    for values in parts[runs[0]]:
        for run in runs:
            figures = parts[run].get(values, {})
            lines.append(
                [
                    *map(Cell, values),
                    Cell(board.labels[run]),
                    Cell(f"{figures.get('probes', 0):,}", figures.get("probes")),
                    rate_cell(figures.get(board.metric)),
                    interval_cell(figures, board.metric),
                    *(rate_cell(figures.get(name)) for name in extras),
                ]
            )
    first, *rest = (METRICS[name].label for name in (board.metric, *extras))
    grid = Grid(
        "", [*names, "method", "probes", first, "95% CI", *rest], lines, names=len(names) + 1
    )
    return Section(board.title, layout.sizes(board), [grid], layout.caveats(board, runs))
