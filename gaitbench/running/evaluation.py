"""Carries out a schedule, and gathers its scored probes."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .. import cache
from ..dependencies import Dependencies
from ..errors import GaitbenchError, sentences, some
from ..method import VolumeMethod
from ..results.record import TrialInfo
from .catalogue import ID_COLUMNS
from .matching import TEXT_MAP, Matched
from .plan import PlannedTrial
from .schedule import STAGES, Block, Schedule
from .workers import Workers

_DOING = {
    "extract": "extracting features",
    "enrol": "enrolling in 3D",
    "fit": "fitting",
    "embed": "embedding",
    "match": "matching",
}


@dataclass(frozen=True)
class Outcome:
    rows: pa.Table
    trials: tuple[TrialInfo, ...]
    seconds: dict[str, float]
    notes: tuple[str, ...]
    dependencies: Dependencies


def complete(
    name: str,
    schedule: Schedule,
    workers: Workers,
    stages: tuple[str, ...] = STAGES,
    *,
    apart: bool = False,
) -> tuple[dict[str, dict[str, float]], Dependencies]:
    """Bring every result into the cache. Returns jobs' seconds by stage, and the files read."""
    seconds, scope = {}, schedule.choice.scope()
    for stage, jobs in schedule.jobs.items():
        if jobs and stage in stages:
            doing = f"{name}: {_DOING[stage]}"
            headers = workers.complete(doing, jobs.values(), scope, apart=apart)
            seconds[stage] = {key: header.seconds for key, header in headers.items()}
            read = dict(read for each in headers.values() for read in each.dependencies.items())
            scope = replace(scope, inherited=scope.inherited | read)
    return seconds, scope.inherited


def evaluate(name: str, schedule: Schedule, workers: Workers, *, apart: bool = False) -> Outcome:
    seconds, files = complete(name, schedule, workers, apart=apart)
    catalogue = schedule.plan.catalogue
    attributes = pa.array([list(each.items()) for each in catalogue.attributes], TEXT_MAP)
    tables, trials, notes = [], [], [*sentences(schedule.method.caveats), *_caveats(schedule)]
    unusable: dict[tuple[str, str, str], str] = {}
    anyone_enrolled = False
    for planned, blocks in zip(schedule.plan.trials, schedule.blocks, strict=True):
        results: list[Matched] = [cache.load(block.key) for block in blocks]
        tables.append(_rows(planned, blocks, results, catalogue.index, attributes))
        for block, result in zip(blocks, results, strict=True):
            notes += result.notes
            anyone_enrolled |= len(result.unusable_entries) < len(block.gallery.ids)
            unusable |= {block.gallery.ids[i]: why for i, why in result.unusable_entries.items()}
        trial = planned.trial
        trials.append(
            TrialInfo(
                name=trial.name,
                labels=dict(trial.labels),
                gallery=len(planned.gallery),
                training=len(planned.training) if schedule.method.overrides("fit") else 0,
                unenrolled=trial.unenrolled,
                ranks=trial.ranks,
                in_overall=trial.in_overall,
                shares_recording=any(result.shares_recording for result in results),
                score_seconds=sum(seconds["match"][block.key] for block in blocks),
            )
        )
    if unusable:
        names = [f"{'/'.join(ids)} ({why})" for ids, why in sorted(unusable.items())]
        if not anyone_enrolled:
            raise GaitbenchError(f"no gallery entry could be used: {some(names, 1)}.")
        notes.append(f"Gallery entries that could not be used ({len(names)}): {some(names, 3)}.")
    totals = {stage: sum(each.values()) for stage, each in seconds.items()}
    return Outcome(
        pa.concat_tables(tables), tuple(trials), totals, tuple(dict.fromkeys(notes)), files
    )


def _rows(
    planned: PlannedTrial,
    blocks: list[Block],
    results: list[Matched],
    index: pa.Table,
    attributes: pa.Array,
) -> pa.Table:
    rows = np.array([clip.row for block in blocks for clip in block.clips])
    starts, stops = np.concatenate([block.probes.spans for block in blocks]).T.copy()
    order = np.lexsort((starts, rows))
    rows, scores = rows[order], pa.concat_tables(result.scores for result in results).take(order)
    best = np.concatenate(list(map(_best_rows, blocks, results)))[order]
    columns = {
        "trial": pa.repeat(planned.trial.name, len(rows)),
        **{name: index[name].take(rows) for name in ID_COLUMNS},
        "start": starts[order],
        "stop": stops[order],
        "attributes": attributes.take(rows),
        "best_subject": index["subject"].take(pa.array(best, mask=best < 0)),
        **{name: scores[name] for name in scores.column_names if name != "best"},
    }
    return pa.table(columns)


def _best_rows(block: Block, result: Matched) -> NDArray[np.int64]:
    """The index's row of each probe's closest entry, or -1."""
    places = result.scores["best"].to_numpy().tolist()
    return np.array([block.enrolled[i].row if i >= 0 else -1 for i in places], np.int64)


def _caveats(schedule: Schedule) -> list[str]:
    """Where the harness cannot keep its usual promises."""
    supplied = any(recording.volumes for recording in schedule.plan.catalogue.recordings)
    if isinstance(schedule.method, VolumeMethod) and supplied:
        return [
            "The data set's own volumes were used, and the probe's camera may have shaped them."
        ]
    return []
