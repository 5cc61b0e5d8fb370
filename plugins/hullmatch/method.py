"""hullmatch: follow each walk along its path, and compare how it deviates from the average."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from pydantic import Field

from gaitbench import Case, Sample, Sequence, VolumeMethod, Walk
from gaitbench.vision.camera import Floats
from gaitbench.vision.frame_rate import frame_rate

from . import allowances
from .deviation import KINDS, Deviations, Summary
from .distance import Chosen, Comparison, against_rivals
from .enrolment import sightings_of
from .evidence import LEVEL, SWING, VIEW, on_the_gallerys_floor
from .gallery import Gallery, People
from .picture import draw
from .registration import Registration, register
from .watching import watch

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Enrolled = list[Summary]
"""One for each kind of values."""

_ARMS = {LEVEL: 1.0, VIEW: 0.25, SWING: 0.04}
"""How much arms and loads change each aspect."""


class Hullmatch(VolumeMethod):
    """Compares a probe's profiles with what each enrolled person would show from its angles."""

    late_parameters: ClassVar[frozenset[str]] = frozenset(
        {"search", "dynamics", "slack", "arms", "days", "learn", "pool", "shortlist"}
    )
    # Pooling a large gallery costs as much as scoring dozens of probes.
    batch: ClassVar[int] = 256

    correct: bool = True
    """Enrol a walk's silhouettes, instead of renderings of its hulls, which are too fat."""
    lean: bool = True
    """Stand the walker upright, by the lean that their speed and curvature call for."""
    refine: bool = True
    """Fit the path again once the gait phase is known."""
    search: bool = True
    """Put the probe on the gallery's floor, and forgive what an error of range would explain."""
    dynamics: bool = True
    """Compare how profiles swing over the cycle, as well as their means."""
    slack: bool = True
    """Forgive what a small error of lean, stoop or heading would explain."""
    arms: bool = True
    """Forgive what arms held in another way, or a bag, would explain."""
    days: bool = True
    """Forgive what other shoes, hair and clothes would explain."""
    learn: bool = True
    """Learn from the gallery what varies between one person's walks."""
    pool: bool = True
    """Compare with all of a person's walks together, instead of walk by walk."""
    shortlist: int | None = Field(None, ge=1)
    """How many to compare in full, if not everybody. The rest follow, by their mean profiles."""

    def enrol(self, walk: Walk) -> Enrolled:
        fps = frame_rate(walk.sequences)
        sightings = sightings_of(walk, fps, from_hulls=not self.correct)
        deviations = Deviations.of(register(sightings, fps, lean=self.lean, refine=self.refine))
        return [deviations.summary(kind) for kind in KINDS]

    def extract(self, sequence: Sequence) -> Registration:
        assert sequence.camera, "the harness gives a volume method only calibrated sequences"
        fps = frame_rate([sequence])
        sightings = watch([(sequence.camera, sequence.silhouettes)], fps)
        return register(sightings, fps, lean=self.lean, refine=self.refine)

    def match(
        self, probes: list[Registration], gallery: list[Sample[Enrolled]], model: Any
    ) -> Floats:
        _, people = np.unique([str(entry.subject) for entry in gallery], return_inverse=True)
        galleries = self._galleries(gallery, people)
        distances = np.array([self._distances(probe, galleries) for probe in probes])
        return distances[:, people] if self.pool else distances

    def explain(self, figure: "Figure", case: Case) -> None:
        walks = list(case.candidates.values())
        galleries = self._galleries(walks, np.arange(len(walks)))
        probe = on_the_gallerys_floor(case.template, galleries[0])
        draw(figure, case.probe, probe, list(case.candidates), galleries)

    def _galleries(self, walks: list[Sample[Enrolled]], people: People) -> list[Gallery]:
        return [
            Gallery.of([walk.data[n] for walk in walks], people, kind, pool=self.pool)
            for n, kind in enumerate(KINDS)
        ]

    def _distances(self, fit: Registration, galleries: list[Gallery]) -> Floats:
        errors = [np.zeros((0, *fit.seen.shape))]
        if self.search:
            fit = on_the_gallerys_floor(fit, galleries[0])
            errors.append(allowances.range_error(fit))
        if self.slack:
            errors.append(allowances.posture_errors(fit))
        probe, likely = Deviations.of(fit), np.concatenate(errors)
        comparisons = [Comparison(probe, likely, each, learn=self.learn) for each in galleries]
        days = self.days * allowances.another_day(fit.seen.mean(axis=0, dtype=float))

        def costs(aspect: int, chosen: Chosen) -> Floats:
            arms = self.arms * _ARMS[aspect] * allowances.ARMS_AND_LOADS
            sizes, offsets = (each.costs(aspect, chosen, arms, days) for each in comparisons)
            return sizes + offsets

        distances = costs(LEVEL, np.s_[:])
        listed = distances <= np.sort(distances)[: self.shortlist][-1]
        # A slice copies nothing.
        chosen = np.s_[:] if listed.all() else listed
        distances[listed] += costs(VIEW, chosen) + (costs(SWING, chosen) if self.dynamics else 0)
        distances[~listed] += distances[listed].max()
        return against_rivals(distances)
