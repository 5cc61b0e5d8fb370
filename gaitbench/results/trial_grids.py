"""Figures by trial and by parameter, laid out as the papers lay them out."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from natsort import natsorted

from .boards import Board, grouped, settings, spelt
from .grid import Cell, Grid, heat_cell, rate_cell
from .summary import Summary

_MOST_TRIALS_IN_A_SWEEP = 16


@dataclass(frozen=True, slots=True)
class Point:
    """One method's figure in one trial."""

    method: str
    labels: Mapping[str, str]
    value: float | None
    in_mean: bool = True


def points(run: Summary, name: str, metric: str) -> list[Point]:
    return [
        Point(name, trial.labels, figures.get(metric), trial.in_overall)
        for trial, figures in run.trials
    ]


def trial_grids(found: list[Point], metric: str, label: str, matrices: int) -> list[Grid]:
    """Methods by trials. Trials that form a matrix are drawn for the first few methods."""
    grids = []
    for keys, alike in grouped(found, lambda point: tuple(point.labels)).items():
        if not keys or all(point.value is None for point in alike):
            continue
        if (axis := _axis(keys)) is None:
            varied = [key for key in keys if len(_values(alike, key)) > 1]
            if len(varied) == len(keys) == 2 and len({point.method for point in alike}) == 1:
                across, down = varied
                title = f"{alike[0].method}: {label}, {down} down, {across} across"
                grids.append(_matrix(alike, down, across, metric, title))
                continue
            across = max(reversed(keys), key=lambda key: len(_values(alike, key)))
            grids.append(_by_label(alike, across, metric, f"{label} by {across}"))
            continue
        down, across = f"gallery {axis}", f"probe {axis}"
        by_method = grouped(alike, lambda point: point.method)
        averaged = [point for point in alike if point.in_mean]
        if len(keys) == 3 and len(_by_the_rest(averaged, down, across)) > 1:
            (third,) = set(keys) - {down, across}
            grids.append(_by_label(alike, third, metric, f"{label} by {third}", (down, across)))
        if len(by_method) > 1 and averaged:
            title = f"{label} by {across}, mean over each {down}"
            grids.append(_by_label(alike, across, metric, title, (down,)))
        for method, own in list(by_method.items())[:matrices]:
            for rest, cells in _by_the_rest(own, down, across).items():
                title = f"{method}{rest and ', '}{rest}: {label}, {down} down, {across} across"
                grids.append(_matrix(cells, down, across, metric, title))
    return grids


def sweep_grids(board: Board, runs: list[Summary], label: str) -> list[Grid]:
    """For each method that was run with several values of a parameter, those as columns."""
    grids, metric = [], board.metric
    for method, own in grouped(runs, lambda run: run.info.method.name).items():
        names = dict.fromkeys(name for run in own for name in run.info.method.params)
        swept = [name for name in names if len({_param(run, name) for run in own}) > 1]
        if not swept:
            continue
        across = max(swept, key=lambda name: len({_param(run, name) for run in own}))
        others = [name for name in swept if name != across]
        table: dict[str, dict[str, float | None]] = {}
        for run in natsorted(own, key=lambda run: [_order(run, name) for name in others]):
            row = settings({name: run.info.method.params.get(name) for name in others})
            figures = {row or "overall": run.overall}
            if not others and 1 < len(run.trials) <= _MOST_TRIALS_IN_A_SWEEP:
                figures = {trial.name: found for trial, found in run.trials} | figures
            for name, found in figures.items():
                table.setdefault(name, {}).setdefault(_param(run, across), found.get(metric))
        in_order = natsorted(own, key=lambda run: _order(run, across))
        columns = list(dict.fromkeys(_param(run, across) for run in in_order))
        rows = [
            [Cell(name), *(heat_cell(values.get(column), metric) for column in columns)]
            for name, values in table.items()
        ]
        grids.append(Grid(f"{method}: {label} by {across}", ["", *columns], rows))
    return grids


def on_diagonal(labels: Mapping[str, str]) -> bool:
    axis = _axis(labels)
    return axis is not None and labels[f"gallery {axis}"] == labels[f"probe {axis}"]


def _axis(keys: Collection[str]) -> str | None:
    """The X of trials that are labelled `gallery X` and `probe X`."""
    enrolled = (key.removeprefix("gallery ") for key in keys if key.startswith("gallery "))
    return next((name for name in enrolled if f"probe {name}" in keys), None)


def _param(run: Summary, name: str) -> str:
    return spelt(run.info.method.params.get(name))


def _order(run: Summary, name: str) -> float | str:
    value = run.info.method.params.get(name)
    return value if isinstance(value, int | float) else spelt(value)


def _values(found: list[Point], *keys: str) -> list[str]:
    """Numbers in their own order, and names in the order of the protocol's trials."""
    values = list(dict.fromkeys(point.labels[key] for key in keys for point in found))
    return natsorted(values) if all(value[:1].isdigit() for value in values) else values


def _by_the_rest(found: list[Point], *taken: str) -> dict[str, list[Point]]:
    def rest(point: Point) -> str:
        return ", ".join(
            f"{key} {value}" for key, value in point.labels.items() if key not in taken
        )

    return grouped(found, rest)


def _mean(found: Iterable[Point]) -> float | None:
    values = [point.value for point in found if point.in_mean and point.value is not None]
    return fmean(values) if values else None


def _by_label(
    found: list[Point], across: str, metric: str, title: str, merged: tuple[str, ...] = ()
) -> Grid:
    """Each cell is the mean over the labels that are `merged`."""
    columns, rows = _values(found, across), []
    parts = _by_the_rest(found, across, *merged)
    for rest, part in parts.items():
        for method, own in grouped(part, lambda point: point.method).items():
            cells = grouped(own, lambda point: point.labels[across])
            values = {key: _mean(cell) if merged else cell[0].value for key, cell in cells.items()}
            names = [Cell(rest), Cell(method)] if any(parts) else [Cell(method)]
            rows.append([*names, *(heat_cell(values.get(column), metric) for column in columns)])
    header = ["", "method"] if any(parts) else ["method"]
    return Grid(title, [*header, *columns], rows, len(header))


def _matrix(found: list[Point], down: str, across: str, metric: str, title: str) -> Grid:
    by_row = grouped(found, lambda point: point.labels[down])
    by_column = grouped(found, lambda point: point.labels[across])
    # One order for both, so that like meets like on the diagonal even where that is left out.
    order = _values(found, down, across)
    columns, rows = [name for name in order if name in by_column], []
    for name in (name for name in order if name in by_row):
        values = {point.labels[across]: point.value for point in by_row[name]}
        rows.append([Cell(name), *(heat_cell(values.get(column), metric) for column in columns)])
    if not any(point.in_mean for point in found):
        return Grid(title, ["", *columns], rows)
    for row in rows:
        row.append(rate_cell(_mean(by_row[row[0].text])))
    means = [rate_cell(_mean(by_column[column])) for column in columns]
    rows.append([Cell("mean"), *means, rate_cell(_mean(found), strong=True)])
    return Grid(title, ["", *columns, "mean"], rows)
