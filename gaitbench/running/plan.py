"""A protocol's trials, put in an order that says nothing about who is who."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..choices import Choice
from ..errors import Unsuitable, some
from ..hashing import digest
from ..protocol import Protocol, Trial
from .catalogue import ID_COLUMNS, Catalogue, calibration_values
from .survey import Survey, survey
from .trials import is_runnable, rows_in
from .workers import Workers


class Clip(NamedTuple):
    """A stretch of one sequence."""

    row: int
    start: float = 0.0
    stop: float = 1.0


Clips = tuple[Clip, ...]


@dataclass(frozen=True)
class PlannedTrial:
    trial: Trial
    probes: Clips
    gallery: Clips
    training: Clips


@dataclass(frozen=True)
class Plan:
    protocol: Choice[Protocol]
    survey: Survey
    trials: list[PlannedTrial]
    notes: tuple[str, ...]

    @property
    def catalogue(self) -> Catalogue:
        return self.survey.catalogue

    @cached_property
    def events(self) -> dict[int, int]:
        """A number for each row's walk. Walks that are copies of each other are one event."""
        event = {row: self.catalogue.walk_of(row)[0] for row in self.survey.findings}
        members = {walk: list(self.catalogue.walk_of(walk)) for walk in set(event.values())}
        for first, *copies in self.survey.duplicates():
            for copy in copies:
                if event[copy] != event[first]:
                    moved = members.pop(event[copy])
                    members[event[first]] += moved
                    event.update(dict.fromkeys(moved, event[first]))
        return event

    @cached_property
    def data_fingerprint(self) -> str:
        catalogue, survey, values_of = self.catalogue, self.survey, cache(calibration_values)

        def described(row: int) -> list[object]:
            recording = catalogue.recordings[row]
            calibration = values_of(recording.calibration)
            return [
                catalogue.ids(row),
                survey.content(row),
                recording.fps and float(recording.fps),
                calibration and (calibration, recording.synchronised, survey.timing(row)),
                survey.findings[row].volumes or recording.volumes is None,
            ]

        return digest(list(map(described, sorted(survey.findings))), survey.settings)

    @cached_property
    def fingerprint(self) -> str:
        @cache
        def named(clips: Clips, columns: tuple[str, ...]) -> str:
            ordered = sorted(clips)
            rows = np.array([clip.row for clip in ordered], int)
            index = self.catalogue.index
            names = [name for name in (*ID_COLUMNS, *columns) if name in index.column_names]
            return digest(index.select(names).take(rows).to_pydict(), [c[1:] for c in ordered])

        def summarised(planned: PlannedTrial) -> str:
            trial, sides = planned.trial, (planned.probes, planned.gallery, planned.training)
            columns = (trial.shown, trial.shown_on_probes, trial.exclude_same)
            used = tuple(sorted({name for names in columns for name in names}))
            rules = (list(map(sorted, columns)), trial.unenrolled, trial.in_overall)
            return digest(trial.name, rules, [named(side, used) for side in sides])

        trials = digest(self.protocol.model.average, sorted(map(summarised, self.trials)))
        return digest(trials, sorted({planned.trial.ranks for planned in self.trials}))


def make_plan(
    protocol: Choice[Protocol], trials: list[Trial], catalogue: Catalogue, workers: Workers
) -> Plan:
    runnable = list(filter(is_runnable, trials))
    used = rows_in(
        side for trial in runnable for side in (trial.probes, trial.gallery, trial.training)
    )
    found = survey(
        catalogue, sorted({each for row in used for each in catalogue.walk_of(row)}), workers
    )

    def place(clip: Clip) -> tuple[str, str]:
        # The content's hash orders them, so the order is the same under any names.
        content = found.findings[clip.row].content
        return digest(content, clip.start, clip.stop), digest(catalogue.ids(clip.row))

    # Trials across views use the same few selections over and over.
    known: dict[bytes, Clips] = {}

    def shuffled(rows: pa.Table) -> Clips:
        stretches = _stretches(rows)
        if (key := stretches.tobytes()) not in known:
            clips = {Clip(int(row), start, stop) for row, start, stop in stretches.tolist()}
            known[key] = tuple(sorted(clips, key=place))
        return known[key]

    planned = []
    for trial in runnable:
        probes, gallery = shuffled(trial.probes), shuffled(trial.gallery)
        training = gallery if trial.training is None else shuffled(trial.training)
        needs_no_mate = trial.in_overall and trial.unenrolled != "skip"
        if needs_no_mate or _any_mate(probes, gallery, catalogue):
            planned.append(PlannedTrial(trial, probes, gallery, training))
    if not any(each.trial.in_overall for each in planned):
        raise Unsuitable(
            f"{protocol.name} cannot run on {catalogue.dataset.name}. "
            "No probe's person has another walk in its gallery."
        )
    notes = [
        *catalogue.notes,
        *(note for trial in runnable for note in trial.notes),
        *found.notes,
        *_faults(found),
    ]
    if lonely := [each.trial.name for each in planned if _is_one_person(each.gallery, catalogue)]:
        notes.append(f"Only one person is enrolled, so rank-1 says nothing, in: {some(lonely)}.")
    kept = {each.trial.name for each in planned}
    if idle := [f"{t.name} ({len(t.probes)} probes)" for t in trials if t.name not in kept]:
        notes.append(f"Trials left out, having no probe with a mate: {some(idle)}.")
    return Plan(protocol, found, planned, tuple(dict.fromkeys(notes)))


def _faults(found: Survey) -> Iterable[str]:
    if files := [name for each in found.findings.values() for name in each.unreadable]:
        yield f"Unreadable frames skipped ({len(files)}): {some(files)}."
    if copies := [" = ".join(map(found.catalogue.label, rows)) for rows in found.duplicates()]:
        yield f"Sequences with nearly or wholly identical frames, never matched: {some(copies)}."


def _is_one_person(clips: Clips, catalogue: Catalogue) -> bool:
    people = (catalogue.recordings[clip.row].subject for clip in clips)
    first = next(people, None)
    return first is not None and all(person == first for person in people)


def _any_mate(probes: Clips, gallery: Clips, catalogue: Catalogue) -> bool:
    recordings, enrolled = catalogue.recordings, defaultdict(list)
    for clip in gallery:
        enrolled[recordings[clip.row].subject].append(clip)
    return any(
        recordings[probe.row].walk != recordings[entry.row].walk
        or max(probe.start, entry.start) >= min(probe.stop, entry.stop)
        for probe in probes
        for entry in enrolled[recordings[probe.row].subject]
    )


def _stretches(rows: pa.Table) -> NDArray[np.float64]:
    """A row, a start and a stop for each. Whole sequences may lack the last two."""
    ends = [
        rows[name].fill_null(whole) if name in rows.column_names else np.full(len(rows), whole)
        for name, whole in Clip._field_defaults.items()
    ]
    return np.column_stack([rows["row"], *ends])
