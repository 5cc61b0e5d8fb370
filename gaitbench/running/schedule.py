"""Every job that one method needs under one plan, each keyed by all that its result depends on."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from natsort import natsorted

from ..choices import Choice
from ..degradation import Degradation
from ..hashing import digest
from ..method import Method, StoredMethod, VolumeMethod
from ..sources import source_of
from . import matching, stages
from .footage import Library
from .plan import Clip, Clips, Plan, PlannedTrial
from .sides import Side, overlapping
from .stages import Entry
from .workers import Job

Names = tuple[str, ...]

STAGES = ("extract", "enrol", "fit", "embed", "match")


@dataclass(frozen=True)
class Block:
    """Probes of one trial that are matched together."""

    key: str
    clips: Clips
    probes: Side
    gallery: Side
    model_key: str | None


class Schedule:
    def __init__(
        self, choice: Choice[Method], plan: Plan, degradation: Choice[Degradation]
    ) -> None:
        self.method, self.plan = choice.plugin, plan
        self.library = Library(plan.survey, degradation, calibrated=choice.model.needs_calibration)
        self.jobs: dict[str, dict[str, Job]] = {stage: {} for stage in STAGES}

        late = choice.model.late_parameters
        defaults = {name: choice.model.model_fields[name].get_default() for name in late}
        self._extractor = self.method.model_copy(update=defaults)
        code = (choice.source.key, source_of(stages).key, sys.version)
        self._early_key = digest(code, {k: v for k, v in choice.keys.items() if k not in late})
        self._key = digest(code, choice.keys)
        self._matching_key = digest(self._key, source_of(matching).key)

        self._codes: dict[str | None, int] = {None: -1}
        # Trials across views use the same few selections over and over.
        self._aliases = cache(self._make_aliases)
        self._model = cache(self._plan_fit)
        self._gallery = cache(self._plan_gallery)
        self._batches = cache(self._plan_probes)
        self._features = cache(self._plan_features)
        self.blocks = [list(self._blocks(planned)) for planned in plan.trials]
        """For each trial."""

    def _blocks(self, planned: PlannedTrial) -> Iterator[Block]:
        trial = planned.trial
        if not planned.gallery:  # With no one to meet, the probes need no templates.
            probes, nobody = self._side(planned.probes, []), self._side((), [])
            yield self._plan_match(planned.probes, probes, nobody, None)
            return
        shown, barred = tuple(trial.shown), tuple(trial.exclude_same)
        known = planned.training if self.method.overrides("fit") else ()
        for training, fold in self._folds(planned):
            for camera, seen in self._by_camera(fold):
                model = self._model(training, known, camera, shown)
                gallery = self._gallery(planned.gallery, known, camera, shown, barred, model)
                for clips, batch in self._batches(
                    seen, tuple(trial.shown_on_probes), barred, model
                ):
                    yield self._plan_match(clips, batch, gallery, model)

    def _plan_match(self, clips: Clips, probes: Side, gallery: Side, model: str | None) -> Block:
        gallery_key = digest(self._matching_key, model, gallery.key)
        key = f"scores/{digest(gallery_key, probes.key)}"
        work = partial(matching.match, self.method, probes, gallery, gallery_key, model)
        self.jobs["match"][key] = Job(key, f"the batch of probe {'/'.join(probes.ids[0])}", work)
        return Block(key, clips, probes, gallery, model)

    def _folds(self, planned: PlannedTrial) -> Iterator[tuple[Clips, Clips]]:
        """Training sets with their probes. A model never meets a walk that it has learnt from:
        where probes are training walks too, fold k leaves out the k-th such walk of each person."""
        if not self.method.overrides("fit"):
            yield (), planned.probes
            return
        catalogue, events = self.plan.catalogue, self.plan.events
        learnt = {events[clip.row] for clip in planned.training}
        suspects = tuple(clip for clip in planned.probes if events[clip.row] in learnt)
        if not suspects:
            yield planned.training, planned.probes
            return
        clashes = overlapping(self._side(suspects, []), self._side(planned.training, []))
        walks = defaultdict(set)
        for clip in (suspects[i] for i in np.flatnonzero(clashes.any(axis=1))):
            subject, walk, _ = catalogue.ids(clip.row)
            walks[subject].add(walk)
        number = {(s, w): k for s, names in walks.items() for k, w in enumerate(natsorted(names))}
        folds = defaultdict(list)
        for clip in planned.probes:
            folds[number.get(catalogue.ids(clip.row)[:2], 0)].append(clip)
        for fold in folds.values():
            members = set(fold)
            own = [i for i, clip in enumerate(suspects) if clip in members]
            left_out = clashes[own].any(axis=0)
            yield tuple(planned.training[i] for i in np.flatnonzero(~left_out)), tuple(fold)

    def _by_camera(self, probes: Clips) -> Iterator[tuple[str | None, Clips]]:
        """Volumes are carved without the probe's camera, so each camera has its own gallery."""
        if not isinstance(self.method, VolumeMethod):
            yield None, probes
            return
        cameras = defaultdict(list)
        for clip in probes:
            cameras[self.plan.catalogue.recordings[clip.row].camera].append(clip)
        yield from ((camera, tuple(clips)) for camera, clips in cameras.items())

    def _make_aliases(self, clips: Clips) -> dict[str, str]:
        recordings = self.plan.catalogue.recordings
        people = dict.fromkeys(recordings[clip.row].subject for clip in clips)
        return {subject: f"person {number:06}" for number, subject in enumerate(people)}

    def _plan_fit(
        self, training: Clips, known: Clips, without: str | None, shown: Names
    ) -> str | None:
        """`known` is the trial's whole training set, which gives every fold the same aliases."""
        if not self.method.overrides("fit"):
            return None
        entries = self._entries(training, without, shown, self._aliases(known))
        key = f"models/{digest(self._key, entries)}"
        self.jobs["fit"][key] = Job(
            key, "its training set", partial(stages.fit, self.method, entries)
        )
        return key

    def _plan_gallery(
        self,
        clips: Clips,
        known: Clips,
        without: str | None,
        shown: Names,
        barred: Names,
        model: str | None,
    ) -> Side:
        entries = self._entries(clips, without, shown, self._aliases(known + clips))
        return self._side(clips, self._embedded(entries, clips, model), barred)

    def _plan_probes(
        self, clips: Clips, shown: Names, barred: Names, model: str | None
    ) -> list[tuple[Clips, Side]]:
        entries = self._entries(clips, None, shown, None)
        side = self._side(clips, self._embedded(entries, clips, model), barred)
        size = self.method.batch
        return [(clips[i : i + size], side[i : i + size]) for i in range(0, len(clips), size)]

    def _entries(
        self, clips: Clips, without: str | None, shown: Names, aliases: dict[str, str] | None
    ) -> list[Entry]:
        """Probes have no `aliases`. Volumes are carved `without` a camera, and have no one view."""
        catalogue = self.plan.catalogue
        names = [name for name in shown if name != "view" or without is None]
        return [
            Entry(
                self._features(clip, without, aliases is None),
                None if aliases is None else aliases[catalogue.recordings[clip.row].subject],
                {k: v for k, v in catalogue.attributes[clip.row].items() if k in names},
            )
            for clip in clips
        ]

    def _plan_features(self, clip: Clip, without: str | None, is_probe: bool) -> str:
        method, label = self._extractor, self.plan.catalogue.label(clip.row)
        if isinstance(method, StoredMethod):
            return digest(self.plan.catalogue.ids(clip.row))
        if isinstance(method, VolumeMethod) and without is not None:
            stage, (rig_key, rig, volumes) = "enrol", self.library.rig(clip, without)
            key, work = rig_key, partial(stages.enrol, method, rig, volumes)
        else:
            stage, footage = "extract", self.library.footage(clip, is_probe=is_probe)
            key, work = self.library.key(footage), partial(stages.extract, method, footage)
        key = f"features/{digest(self._early_key, stage, key)}"
        self.jobs[stage][key] = Job(key, label, work)
        return key

    def _embedded(self, entries: list[Entry], clips: Clips, model_key: str | None) -> list[Entry]:
        if not self.method.overrides("embed"):
            return entries
        templates = []
        for entry, clip in zip(entries, clips, strict=True):
            key = f"templates/{digest(self._key, model_key, entry)}"
            work = partial(stages.embed, self.method, entry, model_key)
            self.jobs["embed"][key] = Job(key, self.plan.catalogue.label(clip.row), work)
            templates.append(entry._replace(key=key))
        return templates

    def _side(self, clips: Clips, entries: list[Entry], exclude_same: Names = ()) -> Side:
        catalogue, codes = self.plan.catalogue, self._codes
        rows = [clip.row for clip in clips]
        ids = [catalogue.ids(row) for row in rows]
        barred = [
            [
                codes.setdefault(value, len(codes))
                for value in catalogue.index[name].take(np.array(rows, int)).to_pylist()
            ]
            for name in exclude_same
        ]
        return Side(
            entries,
            ids,
            np.array([codes.setdefault(subject, len(codes)) for subject, _, _ in ids], np.int32),
            np.array([self.plan.events[row] for row in rows], np.int64),
            np.array([clip[1:] for clip in clips], float).reshape(-1, 2),
            np.array(barred, np.int64).reshape(len(barred), len(rows)).T,
        )
