"""Every job that one method needs under one plan, each keyed by all that its result depends on."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from ..choices import Choice
from ..degradation import Degradation
from ..hashing import digest
from ..method import Method, StoredMethod, VolumeMethod
from ..protocol import Ranks
from ..sources import source_of
from . import matching, stages
from .folds import Folds
from .footage import Library
from .plan import Clip, Clips, Plan, PlannedTrial
from .sides import Side
from .stages import Entry
from .workers import Job

Names = tuple[str, ...]

STAGES = ("extract", "enrol", "fit", "embed", "match")


@dataclass(frozen=True)
class Block:
    """Probes of one fold that are matched together."""

    key: str
    clips: Clips
    probes: Side
    enrolled: Clips
    gallery: Side
    model_key: str | None
    ranks: Ranks


class Schedule:
    def __init__(
        self, choice: Choice[Method], plan: Plan, degradation: Choice[Degradation]
    ) -> None:
        self.choice, self.method, self.plan = choice, choice.plugin, plan
        self.library = Library(
            plan.survey, degradation, choice.model.needs_calibration, choice.model.needs_shades
        )
        self.jobs: dict[str, dict[str, Job]] = {stage: {} for stage in STAGES}

        late = choice.model.late_parameters
        defaults = {name: choice.model.model_fields[name].get_default() for name in late}
        self._extractor = self.method.model_copy(update=defaults)
        code = (choice.code_key, source_of(stages).key, sys.version)
        self._early_key = digest(code, {k: v for k, v in choice.keys.items() if k not in late})
        self._key = digest(code, choice.keys)
        self._matching_key = digest(self._key, source_of(matching).key)

        self._codes: dict[str, int] = {}
        self._folds = Folds(plan)
        self._matches: dict[str, dict[str, Job]] = defaultdict(dict)
        # Trials across views use the same few selections over and over.
        self._aliases = cache(self._make_aliases)
        self._model = cache(self._plan_fit)
        self._gallery = cache(self._plan_gallery)
        self._batches = cache(self._plan_probes)
        self._features = cache(self._plan_features)
        self.blocks = [list(self._blocks(planned)) for planned in plan.trials]
        """For each trial."""
        for jobs in self._matches.values():  # Gallery by gallery, so that each is loaded once.
            self.jobs["match"] |= jobs

    def _blocks(self, planned: PlannedTrial) -> Iterator[Block]:
        trial, learns = planned.trial, self.method.overrides("fit")
        shown, ranks = tuple(trial.shown), trial.ranks
        known = planned.training if learns else ()
        for probes, enrolled, training in self._folds.of(planned):
            if not enrolled:  # With no one to meet, the probes need no templates.
                sides = self._side(probes, []), self._side((), [])
                yield self._plan_match(probes, (), *sides, None, ranks)
                continue
            for camera, seen in self._by_camera(probes):
                model = self._model(training, known, camera, shown) if learns else None
                gallery = self._gallery(
                    enrolled, planned.gallery, known, camera, shown, model, ranks
                )
                for clips, batch in self._batches(seen, tuple(trial.shown_on_probes), model):
                    yield self._plan_match(clips, enrolled, batch, gallery, model, ranks)

    def _plan_match(
        self,
        clips: Clips,
        enrolled: Clips,
        probes: Side,
        gallery: Side,
        model: str | None,
        ranks: Ranks,
    ) -> Block:
        gallery_key = digest(self._matching_key, model, gallery.key)
        key = f"scores/{digest(gallery_key, probes.key, ranks)}"
        work = partial(matching.match, self.method, probes, gallery, gallery_key, model, ranks)
        label = f"the batch of probe {'/'.join(probes.ids[0])}"
        self._matches[gallery_key][key] = Job(key, label, work)
        return Block(key, clips, probes, enrolled, gallery, model, ranks)

    def _by_camera(self, probes: Clips) -> Iterator[tuple[str | None, Clips]]:
        """Volumes are carved without the probe's camera, so each camera has its own gallery."""
        if not isinstance(self.method, VolumeMethod):
            yield None, probes
            return
        cameras = defaultdict(list)
        for clip in probes:
            cameras[self.plan.catalogue.recordings[clip.row].camera].append(clip)
        yield from ((camera, tuple(clips)) for camera, clips in cameras.items())

    def _make_aliases(self, known: Clips, gallery: Clips, ranks: Ranks) -> dict[Clip, str]:
        """Where entries are ranked, as in retrieval, nothing says which are of one person."""
        recordings = self.plan.catalogue.recordings
        learnt = {recordings[clip.row].subject for clip in known}
        numbers: dict[object, int] = {}
        aliases = {}
        for clip in known + gallery:
            subject = recordings[clip.row].subject
            owner = subject if ranks == "people" or subject in learnt else clip
            aliases[clip] = f"person {numbers.setdefault(owner, len(numbers)):06}"
        return aliases

    def _plan_fit(self, training: Clips, known: Clips, without: str | None, shown: Names) -> str:
        """`known` is the trial's whole training set, which gives every fold the same aliases."""
        entries = self._entries(training, without, shown, self._aliases(known, (), "people"))
        key = f"models/{digest(self._key, entries)}"
        self.jobs["fit"][key] = Job(
            key, "its training set", partial(stages.fit, self.method, entries)
        )
        return key

    def _plan_gallery(
        self,
        clips: Clips,
        whole: Clips,
        known: Clips,
        without: str | None,
        shown: Names,
        model: str | None,
        ranks: Ranks,
    ) -> Side:
        entries = self._entries(clips, without, shown, self._aliases(known, whole, ranks))
        return self._side(clips, self._embedded(entries, clips, model))

    def _plan_probes(
        self, clips: Clips, shown: Names, model: str | None
    ) -> list[tuple[Clips, Side]]:
        # In the order that also gave out the aliases, a probe's place would hint at its person.
        findings = self.plan.survey.findings
        clips = tuple(
            sorted(clips, key=lambda clip: digest(findings[clip.row].content, clip.start))
        )
        entries = self._entries(clips, None, shown, None)
        side = self._side(clips, self._embedded(entries, clips, model))
        size = self.method.batch
        return [(clips[i : i + size], side[i : i + size]) for i in range(0, len(clips), size)]

    def _entries(
        self, clips: Clips, without: str | None, shown: Names, aliases: dict[Clip, str] | None
    ) -> list[Entry]:
        """Probes have no `aliases`. Volumes are carved `without` a camera, and have no one view."""
        catalogue = self.plan.catalogue
        names = [name for name in shown if name != "view" or without is None]
        return [
            Entry(
                self._features(clip, without, aliases is None),
                None if aliases is None else aliases[clip],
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

    def _side(self, clips: Clips, entries: list[Entry]) -> Side:
        catalogue, codes = self.plan.catalogue, self._codes
        rows = [clip.row for clip in clips]
        ids = [catalogue.ids(row) for row in rows]
        return Side(
            entries,
            ids,
            np.array([codes.setdefault(subject, len(codes)) for subject, _, _ in ids], np.int32),
            np.array([self.plan.events[row] for row in rows], np.int64),
            np.array([clip[1:] for clip in clips], float).reshape(-1, 2),
        )
