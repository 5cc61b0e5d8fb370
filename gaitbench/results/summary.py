"""From a run's rows to its figures: overall, by trial, or by any attribute."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from natsort import natsorted
from xxhash import xxh3_64_hexdigest

from ..errors import GaitbenchError, nearest_hint
from ..scoring.figures import Figures, figures
from ..scoring.outcomes import Outcomes, groups
from ..scoring.sketch import Floats, Integers
from .record import Provenance, Run, TrialInfo

TrialFigures = list[tuple[TrialInfo, Figures]]
Breakdown = dict[tuple[str, ...], Figures]

_PROBE_LABELS = ("trial", "subject", "walk", "camera")


@dataclass(frozen=True, eq=False)
class Summary:
    """All that a leaderboard shows of a run. A stored run keeps it in its file's footer."""

    info: Provenance
    overall: Figures
    shares: dict[str, float]
    """What each person adds to the overall rank-1, for paired tests."""
    load_trials: Callable[[], TrialFigures]
    path: Path | None = None

    @cached_property
    def trials(self) -> TrialFigures:
        return self.load_trials()

    @cached_property
    def board(self) -> str:
        return board_id(self.info)


_summaries: WeakKeyDictionary[Run, Summary] = WeakKeyDictionary()


def summarise(run: Run) -> Summary:
    """Worked out once for a run, however often it is stored and shown."""
    if run not in _summaries:
        _summaries[run] = _summarise(run)
    return _summaries[run]


def board_id(info: Provenance) -> str:
    """The same for runs that may be ranked together, and for no others."""
    data = [info.dataset.name, info.simulated, info.data_fingerprint, info.degradation]
    plan = [info.protocol.name, info.plan_fingerprint, info.average, bool(info.nonstandard)]
    return xxh3_64_hexdigest(json.dumps([data, plan], sort_keys=True).encode())[:12]


def outcomes(run: Run) -> Outcomes:
    """Every row of the run, with its weight in the overall figure."""
    rows, trial = run.rows, trial_numbers(run)
    rule = np.array([info.unenrolled for info in run.info.trials])[trial]
    unenrolled = rows["mates"].to_numpy() == 0
    people = sorted(rows["subject"].unique().to_pylist())
    return Outcomes.of(
        rows,
        pc.index_in(rows["subject"], pa.array(people, pa.string())).to_numpy(),
        tuple(people),
        weight=weights(run),
        stranger=unenrolled & (rule == "impostor"),
        skipped=unenrolled & (rule == "skip"),
        unusable=rows["problem"].is_valid().to_numpy(),
        view_hit=_view_hits(rows),
    )


def counted(every: Outcomes) -> Outcomes:
    """The probes of the trials that make up the overall figure."""
    return every.take(np.flatnonzero(every.weight))


def weights(run: Run) -> Floats:
    """Each row's weight: 0 outside the overall figure, else 1, or 1 shared by each trial."""
    trial, trials = trial_numbers(run), run.info.trials
    weight = np.array([info.in_overall for info in trials], float)
    if not weight.any():
        weight[:] = 1
    if run.info.average == "trials":
        weight /= np.bincount(trial, sought(run), len(trials)).clip(1)
    return weight[trial]


def sought(run: Run) -> np.ndarray:
    """Whether each row is in the denominator of rank-k."""
    counts_as_miss = np.array([info.unenrolled == "miss" for info in run.info.trials])
    flags: np.ndarray = (run.rows["mates"].to_numpy() > 0) | counts_as_miss[trial_numbers(run)]
    return flags


def breakdown(run: Run, *attributes: str) -> Breakdown:
    """The figures for each combination of some attributes of the probes or labels of the trials."""
    columns = [pc.fill_null(_attribute(run, name), "(none)") for name in attributes]
    known = [natsorted(column.unique().to_pylist()) for column in columns]
    sizes = list(map(len, known))
    places = [pc.index_in(c, pa.array(k)).to_numpy() for c, k in zip(columns, known, strict=True)]
    present, codes = np.unique(np.ravel_multi_index(places, sizes), return_inverse=True)
    values = [
        tuple(each[i] for each, i in zip(known, np.unravel_index(code, sizes), strict=True))
        for code in present
    ]
    every, trial, found = outcomes(run), trial_numbers(run), {}
    galleries = np.array([info.gallery for info in run.info.trials])
    seconds = np.array([info.score_seconds for info in run.info.trials])
    seconds_each = seconds / np.bincount(trial, minlength=len(seconds)).clip(1)
    for value, rows in zip(values, groups(codes, len(values)), strict=True):
        if len(rows := rows[every.weight[rows] > 0]):
            found[value] = figures(every.take(rows))
            found[value]["gallery"] = int(galleries[trial[rows]].max())
            found[value]["score_seconds"] = float(seconds_each[trial[rows]].sum())
    return found


def _summarise(run: Run) -> Summary:
    every, infos = outcomes(run), run.info.trials
    whole = counted(every)
    overall = figures(whole)
    if len(infos) == 1:
        trials = [(infos[0], dict(overall))]
    else:
        alike = every.weighted_alike()
        parts = groups(trial_numbers(run), len(infos))
        trials = [
            (info, figures(alike.take(rows), with_intervals=["rank1"]))
            for info, rows in zip(infos, parts, strict=True)
        ]
    overall["gallery"] = max(info.gallery for info in infos)
    overall["score_seconds"] = sum(info.score_seconds for info in infos)
    overall["shared_trials"] = sum(info.shares_recording for info in infos)
    overall["trials_aside"] = sum(not info.in_overall for info in infos) % len(infos)
    hits, weight = whole.by_person(whole.rank == 1)
    shares = {
        whole.people[person]: float(hits[person] / weight.sum()) for person in weight.nonzero()[0]
    }
    return Summary(run.info, overall, shares, lambda: trials)


def trial_numbers(run: Run) -> Integers:
    names = pa.array([info.name for info in run.info.trials], pa.string())
    numbers: Integers = pc.index_in(run.rows["trial"], names).to_numpy()
    return numbers


def _view_hits(rows: pa.Table) -> Floats:
    """Once a method guesses views, a probe for which it gave none is a wrong guess."""
    guess = pc.map_lookup(rows["guesses"], "view", "first")
    if guess.null_count == len(rows):
        return np.full(len(rows), np.nan)
    truth = pc.map_lookup(rows["attributes"], "view", "first")
    right = pc.fill_null(pc.equal(guess, truth), False).to_numpy()
    return np.where(truth.is_valid().to_numpy(), right, np.nan)


def _attribute(run: Run, name: str) -> pa.ChunkedArray:
    if name in _PROBE_LABELS:
        return run.rows[name].cast(pa.string())
    values = pc.map_lookup(run.rows["attributes"], name, "first")
    if values.null_count < len(values):
        return values
    labels = pa.array([info.labels.get(name) for info in run.info.trials], pa.string())
    if labels.null_count < len(labels):
        return pa.chunked_array([labels.take(trial_numbers(run))])
    known = {*_PROBE_LABELS, *(label for info in run.info.trials for label in info.labels)}
    known.update(run.rows["attributes"].combine_chunks().keys.unique().to_pylist())
    raise GaitbenchError(f"The probes have no attribute '{name}'. {nearest_hint(name, known)}")
