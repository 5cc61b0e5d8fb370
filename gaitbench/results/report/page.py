"""Gathering the report's tables and plots into its page."""

import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ...cards import Card
from ...writing import write_whole
from .. import layout, quoted
from ..boards import Board, grouped
from ..grid import Grid, Section
from ..markup import html_table
from ..overview import MOST_BOARDS, overview
from ..robustness import robustness_grid, sweeps
from ..selection import Selection, rows_of
from ..summary import counted, outcomes
from . import plots, tables
from .plots import Plot

_DRAWN = len(plots.COLOURS)


@dataclass(frozen=True)
class Topic:
    title: str
    explanation: str = ""
    grids: list[Grid] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)


@dataclass(frozen=True)
class Chapter:
    lead: Section
    topics: list[Topic] = field(default_factory=list)
    provenance: dict[str, dict[str, str]] = field(default_factory=dict)
    file_stem: str = ""
    """How the names of its saved plots start."""


def write_report(
    selection: Selection,
    cards: Mapping[str, Card],
    out: Path,
    plot_folder: Path | None = None,
    plot_format: str = "pdf",
) -> Path:
    boards = selection.with_rows()
    with plots.style():
        clean = [board for board in boards if not board.info.degradation]
        chapters = [Chapter(overview(clean))] if len(clean) > MOST_BOARDS else []
        chapters += map(_board_chapter, clean)
        chapters += _robustness_chapters(boards)
        chapters += [_spoilt_chapter(board) for board in boards if board.info.degradation]
        chapters += map(Chapter, quoted.quoted_sections(boards, cards))
        page = _render(chapters)
        write_whole(out, page.encode())
        if plot_folder:
            _save_plots(chapters, plot_folder, plot_format)
    return out


def _board_chapter(board: Board) -> Chapter:
    best = board.runs[:_DRAWN]
    scored, mistakes = {}, []
    for run in best:
        stored = rows_of(run)
        every = outcomes(stored)
        missed = (every.rank > 1) & every.sought & (every.weight > 0)
        mistakes.append(stored.rows.select(["subject", "best_subject"]).filter(missed))
        scored[board.labels[run]] = counted(every)
    drawn = plots.curve_plots(board.title, scored)
    drawn.insert(2, plots.time_plot(board.title, {board.labels[run]: run for run in best}))
    only = f"The best {_DRAWN} runs. " if len(best) < len(board.runs) else ""
    topics = [
        Topic("Curves", only, plots=drawn),
        Topic("Trials and sweeps", grids=layout.detail_grids(board, board.runs, matrices=_DRAWN)),
        Topic(
            "Which differences are real",
            f"{only}The row's rank-1 less the column's, in points. Bold differences pass a paired "
            "permutation test over people at the 5% level, corrected for all the pairs shown.",
            [tables.pairwise(board, _DRAWN)] if len(best) > 1 else [],
        ),
        Topic(
            "The hardest people",
            f"{only}Each person's rank-1, for those missed most often.",
            [grid for grid in [tables.hardest_people(scored, mistakes)] if grid.rows],
        ),
        Topic("Every figure", only, [tables.every_figure(board, best)]),
    ]
    stem = f"{board.info.dataset.name} {board.info.protocol.name} {board.id}"
    return Chapter(_lead(board), topics, _provenance(board), stem)


def _spoilt_chapter(board: Board) -> Chapter:
    return Chapter(_lead(board), provenance=_provenance(board))


def _robustness_chapters(boards: list[Board]) -> list[Chapter]:
    chapters = []
    for setting, own in grouped(sweeps(boards), lambda sweep: sweep.setting).items():
        grids = [robustness_grid(sweep, "rank1") for sweep in own]
        topics = [Topic("Accuracy against severity", plots=list(map(plots.robustness_plot, own)))]
        title = f"Robustness: {setting}"
        chapters.append(Chapter(Section(title, grids=grids), topics, file_stem=title))
    return chapters


def _lead(board: Board) -> Section:
    grids = [layout.ranking(board, board.runs), *layout.open_set_grids(board, board.runs)]
    return Section(board.title, layout.sizes(board), grids, layout.notes(board, board.runs))


def _provenance(board: Board) -> dict[str, dict[str, str]]:
    return {board.labels[run]: tables.provenance(run) for run in board.runs}


def _render(chapters: list[Chapter]) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["table"] = lambda grid: Markup(html_table(grid))
    environment.filters["data_url"] = _data_url
    template = environment.get_template("page.jinja")
    return template.render(chapters=chapters, version=version("gaitbench"))


def _data_url(plot: Plot) -> str:
    return f"data:image/svg+xml;base64,{b64encode(plot.rendered('svg')).decode()}"


def _save_plots(chapters: list[Chapter], folder: Path, format: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    named = [
        (re.sub(r"\W+", "-", f"{chapter.file_stem[:120]} {plot.name}").strip("-").lower(), plot)
        for chapter in chapters
        for topic in chapter.topics
        for plot in topic.plots
    ]
    for name, namesakes in grouped(named, lambda pair: pair[0]).items():
        for number, (_, plot) in enumerate(namesakes, 1):
            suffix = f"-{number}" if number > 1 else ""
            write_whole(folder / f"{name}{suffix}.{format}", plot.rendered(format))
