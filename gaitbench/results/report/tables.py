"""The tables that only the report has room for."""

import json
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from ...scoring.figures import METRICS
from ...scoring.outcomes import Outcomes
from ...scoring.significance import LEVEL, p_values
from ..boards import Board, settings
from ..comparison import spelt_p
from ..grid import MISSING, Cell, Grid, heat_cell, interval_cell, percent, time_cell
from ..record import Part
from ..summary import Summary

_HARDEST = 10


def every_figure(board: Board, runs: list[Summary]) -> Grid:
    rows = []
    for name, metric in METRICS.items():
        if any(name in run.overall for run in runs):
            rows.append([Cell(metric.label), *(_with_interval(run, name) for run in runs)])
    return Grid("", ["figure (95% interval)", *(board.labels[run] for run in runs)], rows)


def pairwise(board: Board, count: int) -> Grid:
    """Each of the first runs' rank-1 less each other's, corrected for all those pairs."""
    shares, names = board.shares[:count], [board.labels[run] for run in board.runs[:count]]
    first, second = np.triu_indices(len(names), 1)
    p = np.ones((len(names), len(names)))
    p[first, second] = p[second, first] = p_values(shares[first] - shares[second])
    rows = []
    for row, name in enumerate(names):
        cells = [Cell(name)]
        for column, gap in enumerate((shares[row] - shares).sum(axis=1)):
            real = bool(p[row, column] <= LEVEL)
            text = f"{100 * gap:+z.1f} ({spelt_p(p[row, column], 'p ')})" if row != column else ""
            heat = 0.4 if real and gap > 0 else None
            cells.append(Cell(text, float(gap), heat, strong=real, faint=not real))
        rows.append(cells)
    return Grid("", ["method", *names], rows)


def hardest_people(runs: Mapping[str, Outcomes], mistakes: list[pa.Table]) -> Grid:
    """Those missed most often. `mistakes` has the `subject` and `best_subject` of every miss."""
    first = next(iter(runs.values()))
    sums = [run.by_person(run.rank == 1) for run in runs.values()]
    rates = np.array(
        [np.divide(hits, weight, np.ones(len(hits)), where=weight > 0) for hits, weight in sums]
    )
    mean, probes = (
        rates.mean(axis=0),
        np.bincount(first.person[first.sought], minlength=len(first.people)),
    )
    confused = pa.concat_tables(mistakes).drop_null().group_by(["subject", "best_subject"])
    counts = confused.aggregate([([], "count_all")])
    counts = counts.sort_by([("count_all", "ascending"), ("best_subject", "descending")])
    taken_for = dict(
        zip(*(counts[name].to_pylist() for name in ("subject", "best_subject")), strict=True)
    )
    rows = []
    for person in np.argsort(mean, kind="stable")[:_HARDEST]:
        if mean[person] < 1 - 1e-9:
            name = first.people[person]
            names = [Cell(name), Cell(taken_for.get(name, MISSING))]
            cells = [heat_cell(float(rate), "rank1") for rate in rates[:, person]]
            rows.append([*names, Cell(f"{probes[person]:,}", int(probes[person])), *cells])
    return Grid("", ["person", "most taken for", "probes", *runs], rows, names=2)


def provenance(run: Summary) -> dict[str, str]:
    info = run.info
    stages = ", ".join(f"{stage} {time_cell(time).text}" for stage, time in info.seconds.items())
    return {
        "command": info.command,
        "method": _part(info.method),
        "data set": _part(info.dataset),
        "protocol": _part(info.protocol),
        "gaitbench": f"{info.gaitbench.version}, source {info.gaitbench.source_hash}",
        "seed": MISSING if info.seed is None else str(info.seed),
        "data version": MISSING if info.data_version is None else str(info.data_version),
        "data fingerprint": info.data_fingerprint,
        "plan fingerprint": info.plan_fingerprint,
        "work": stages,
        "elapsed": time_cell(info.wall_seconds).text,
        "peak memory": f"{info.peak_memory_bytes / 1e6:,.0f} MB",
        "machine": json.dumps(info.machine, ensure_ascii=False)[1:-1].replace('"', ""),
        "run at": f"{info.created:%Y-%m-%d %H:%M %Z}",
        "file": run.path.name if run.path else MISSING,
    }


def _with_interval(run: Summary, metric: str) -> Cell:
    rate = run.overall.get(metric)
    interval = "" if rate is None else f" ({interval_cell(run.overall, metric).text})"
    return Cell(percent(rate) + interval, rate)


def _part(part: Part) -> str:
    made = f"{part.package} {part.version}, source {part.source_hash}"
    made += f", reading {' '.join(part.files)}" if part.files else ""
    return f"{part.name} ({made}) {settings(part.params)}".rstrip()
