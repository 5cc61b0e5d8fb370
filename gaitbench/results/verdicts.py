"""`gaitbench compare`: which runs to compare, and how the verdicts are shown."""

from collections import Counter
from dataclasses import asdict, dataclass
from itertools import combinations, product
from typing import Self

from ..errors import GaitbenchError
from ..scoring.figures import MEANS, METRICS, check_metric
from ..scoring.significance import FEWEST_PEOPLE
from . import layout, output
from .boards import Board, grouped
from .comparison import Comparison, Difference, compare, spelt_p
from .grid import Cell, Grid, Section, plural, rate_cell
from .rows import Record
from .selection import Selection, is_named, warn
from .summary import Summary

Pairs = list[tuple[Summary, Summary]]

_MOST_TRIALS = 16
_MOST_IN_FULL = 2
_COLUMNS = ("A", "B", "A - B", "95% CI", "p", "better")


@dataclass(frozen=True)
class _TrialNames:
    heading: str
    short: dict[str, str]

    @classmethod
    def of(cls, board: Board) -> Self:
        """Where the trials have the same labels, those are said once, in the heading."""
        trials = [trial for trial, _ in board.runs[0].trials]
        if not trials[0].labels or len({tuple(trial.labels) for trial in trials}) > 1:
            return cls("trial", {trial.name: trial.name for trial in trials})
        short = {trial.name: ", ".join(trial.labels.values()) for trial in trials}
        return cls(", ".join(trials[0].labels), short)


def show_comparisons(
    selection: Selection, format: str, metric: str, probes: int, everything: bool
) -> None:
    """Compare the selection's methods on every board that holds two of them."""
    check_metric(metric, MEANS)
    boards = selection.with_rows(metric)
    shared = [(board, pairs) for board in boards if (pairs := _pairs(board, selection))]
    if not shared:
        where = "\n".join(
            f"  {'; '.join(board.labels.values())}: {board.title}" for board in boards
        )
        raise GaitbenchError(
            "A comparison takes two different runs on the same data under the same protocol. "
            f"Give both methods to one `gaitbench run`. These were found:\n{where}"
        )
    clean = [(board, pairs) for board, pairs in shared if not board.info.degradation]
    if 0 < len(clean) < len(shared) and not (everything or selection.board_ids):
        warn(f"Left out {plural(len(shared) - len(clean), 'board')} of spoilt probes; see --all.")
        shared = clean
    # A board too small for any verdict cannot give a false one, so it costs the rest nothing.
    asked = max(1, sum(board.shares.shape[1] >= FEWEST_PEOPLE for board, _ in shared))
    found = [(board, pairs, compare(board, pairs, asked)) for board, pairs in shared]

    def sections() -> list[Section]:
        if sum(len(pairs) for _, pairs in shared) > _MOST_IN_FULL:
            return [_summary([(board, one.overall) for board, _, own in found for one in own])]
        return [_section(board, pairs, own, probes) for board, pairs, own in found]

    output.show(
        format,
        sections,
        lambda: [
            record for board, _, own in found for one in own for record in _records(board, one)
        ],
    )


def _pairs(board: Board, selection: Selection) -> Pairs:
    """Every pair of the runs named. One name alone stands for all its runs."""
    runs = [run for run in board.runs if board.metric in run.overall]
    names = list(dict.fromkeys(selection.methods))
    named = [[run for run in runs if is_named(run, name)] for name in names]
    if len(named) == 1:
        return list(combinations(named[0], 2))
    distinct: dict[frozenset[Summary], tuple[Summary, Summary]] = {}
    for left, right in combinations(map(_meant, names, named), 2):
        for a, b in product(left, right):
            if a is not b:
                distinct.setdefault(frozenset((a, b)), (a, b))
    return list(distinct.values())


def _meant(name: str, runs: list[Summary]) -> list[Summary]:
    """The latest run whose other parameters are at their defaults, or failing that, every one."""
    exact = [run for run in runs if all(f" {key}=" in name for key in run.info.method.changed)]
    return [max(exact, key=lambda run: run.info.created.timestamp())] if exact else runs


def _summary(found: list[tuple[Board, Difference]]) -> Section:
    """A line for each comparison, where there are too many to show in full."""
    board, first = found[0]
    label = METRICS[first.metric].label
    if all(other is board for other, _ in found):
        rows = [_difference_row(f"{one.a} vs {one.b}", one) for _, one in found]
        title, grids = board.title, [Grid(label, ["A vs B", *_COLUMNS], rows)]
        verdicts = [one.verdict for _, one in found if one.better]
    else:
        title, grids, verdicts = f"{len(found)} comparisons", [], []
        for (a, b), own in grouped(found, lambda pair: (pair[1].a, pair[1].b)).items():
            rows = [_difference_row(other.title, one) for other, one in own]
            grids.append(Grid(f"{label}: A is {a}, B is {b}", ["board", *_COLUMNS], rows))
            wins = Counter(one.better for _, one in own)
            verdicts.append(
                f"Of {plural(len(own), 'board')}, {a} is better on {wins[a]}, {b} on {wins[b]}, "
                f"and they cannot be told apart on {wins[None]}."
            )
    notes = [
        f"p-values, but not intervals, are corrected for all {len(found)} comparisons.",
        "For trials, probes and caveats, name two runs, a --protocol and a --dataset.",
        *(verdicts or ["No two can be told apart."]),
    ]
    return Section(title, grids=grids, notes=notes)


def _records(board: Board, comparison: Comparison) -> list[Record]:
    info = board.info
    return [
        {
            "dataset": info.dataset.name,
            "simulated": info.simulated,
            "protocol": info.protocol.name,
            "degradation": info.degradation,
            "board": board.id,
            **asdict(found),
            "difference": found.difference,
            "better": found.better,
            "verdict": found.verdict,
            "disagreements": comparison.disagreements if found is comparison.overall else None,
        }
        for found in (comparison.overall, *comparison.trials)
    ]


def _section(board: Board, pairs: Pairs, comparisons: list[Comparison], probes: int) -> Section:
    grids, notes, names = [], [], _TrialNames.of(board)
    for comparison in comparisons:
        grids.append(_difference_grid(comparison, names))
        if comparison.disagreements and probes:
            grids.append(_disagreement_grid(comparison, names, probes))
    for kind, found in (("Overall", [comparisons[0].overall]), ("Trials'", comparisons[0].trials)):
        if found and found[0].comparisons > 1:
            count = found[0].comparisons
            notes.append(
                f"{kind} p-values, but not intervals, are corrected for {count} comparisons."
            )
    notes += layout.caveats(board, list(dict.fromkeys(sum(pairs, ()))))
    notes += [comparison.overall.verdict for comparison in comparisons]
    return Section(board.title, layout.sizes(board), grids, notes)


def _difference_grid(comparison: Comparison, names: _TrialNames) -> Grid:
    overall, trials = comparison.overall, comparison.trials
    title = f"{METRICS[overall.metric].label}: A is {overall.a}, B is {overall.b}"
    if len(trials) > _MOST_TRIALS:
        clear = sorted((trial for trial in trials if trial.better), key=lambda trial: trial.p_value)
        title += f"; they clearly differ in {len(clear)} of {len(trials)} single trials"
        trials = clear[:_MOST_TRIALS]
    rows = [_difference_row("overall", overall, strong=True)]
    rows += [_difference_row(names.short[found.trial], found) for found in trials]
    return Grid(title, [names.heading, *_COLUMNS], rows)


def _difference_row(name: str, found: Difference, *, strong: bool = False) -> list[Cell]:
    return [
        Cell(name, strong=strong),
        rate_cell(found.value_a),
        rate_cell(found.value_b),
        Cell(f"{100 * found.difference:+z.1f}", found.difference, strong=strong),
        Cell(f"{100 * found.low:+z.1f} to {100 * found.high:+z.1f}", found.low, faint=True),
        Cell(spelt_p(found.p_value), found.p_value),
        Cell({found.a: "A", found.b: "B", None: "unclear"}[found.better], strong=strong),
    ]


def _disagreement_grid(comparison: Comparison, names: _TrialNames, most: int) -> Grid:
    every, rows = comparison.disagreements, []
    for probe in every[:most]:
        wrong = "b" if probe["rank_a"] == 1 else "a"
        name = "/".join(probe[part] for part in ("subject", "walk", "camera"))
        if (probe["start"], probe["stop"]) != (0, 1):
            name += f" {100 * probe['start']:.0f}-{probe['stop']:.0%}"
        ranks = [Cell(str(probe[f"rank_{side}"] or "none")) for side in "ab"]
        taken_for = Cell(probe[f"best_subject_{wrong}"] or "no one")
        rows.append([Cell(name), Cell(names.short[probe["trial"]]), *ranks, taken_for])
    only_a = sum(probe["rank_a"] == 1 for probe in every)
    title = f"Only A identifies {plural(only_a, 'probe')}, and only B {len(every) - only_a:,}"
    if len(every) > most:
        title += f". The {most} worst misses:"
    return Grid(title, ["probe", names.heading, "A's rank", "B's rank", "taken for"], rows, names=2)
