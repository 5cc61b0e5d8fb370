"""hullmatch: follow the probe along its path, then read every candidate from its atlas."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from pydantic import Field

from gaitbench import Case, Sample, Sequence, VolumeMethod, Walk

from .atlas import TERMS, Lookup
from .curves import harmonics
from .distance import Metric, People, Pool, nearest
from .enrolment import Enrolled, enrol
from .evidence import MEAN, SWING, gather
from .path import first_path
from .picture import draw
from .profiles import HEIGHTS, SALIENCE, Singles
from .registration import Registration, place, register
from .sighting import Sighting, watch

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_GLANCES = 3
"""The frames from whose viewpoints the whole gallery is looked at."""
_SIMILAR = 8
"""The walks whose mean the probe is registered to."""
_UPPER_BODY = SALIENCE * (HEIGHTS > 0.9)


class Hullmatch(VolumeMethod):
    """Compares a probe's profiles, in metres, with each enrolled person's from the same angles."""

    late_parameters: ClassVar[frozenset[str]] = frozenset(
        {"correct", "lean", "refine", "search", "dynamics"}
        | {"slack", "arms", "learn", "pool", "shortlist"}
    )
    batch: ClassVar[int] = 16

    correct: bool = True
    """Correct each hull's atlas by the silhouettes of its whole walk."""
    lean: bool = True
    """Stand the probe upright, by the lean that its speed and curvature call for."""
    refine: bool = True
    """Fit the path again once the gait phase is known."""
    search: bool = True
    """Try the probe a little nearer and farther, and give each person the range that suits them."""
    dynamics: bool = True
    """Compare how profiles swing over the cycle, as well as their means."""
    slack: bool = True
    """Forgive differences that a small error of lean, stoop or heading would explain."""
    arms: bool = True
    """Forgive arms held in another way: they and the trunk count no more than head and legs."""
    learn: bool = True
    """Learn from the gallery what varies between one person's walks."""
    pool: bool = True
    """Compare those on the short list by the mean of their walks, instead of walk by walk."""
    shortlist: int = Field(12, ge=1)
    """The people who are compared in full. The rest are ranked after them, by mean profiles."""

    def enrol(self, walk: Walk) -> Enrolled:
        return enrol(walk)

    def extract(self, sequence: Sequence) -> Sighting:
        return watch(sequence)

    def match(self, probes: list[Sighting], gallery: list[Sample[Enrolled]], model: Any) -> Singles:
        walks = self._walks(gallery)
        _, people = np.unique([str(entry.subject) for entry in gallery], return_inverse=True)
        return np.array([self._distances(probe, walks, people) for probe in probes])

    def explain(self, figure: "Figure", case: Case) -> None:
        walks = self._walks(case.candidates.values())
        registration, _ = self._register(case.template, walks)
        draw(figure, case.probe, registration, dict(zip(case.candidates, walks, strict=True)))

    def _walks(self, entries: Iterable[Sample[Enrolled]]) -> list[Enrolled]:
        walks = [entry.data for entry in entries]
        return walks if self.correct else [walk.uncorrected() for walk in walks]

    def _register(self, probe: Sighting, walks: list[Enrolled]) -> tuple[Registration, Singles]:
        """Also each walk's mean profile less the reference's, from the probe's viewpoints."""
        placed = place(probe, first_path(probe), lean=self.lean)
        chosen = ((np.arange(_GLANCES) + 0.5) / _GLANCES * len(probe.frames)).astype(int)
        glance = Lookup(placed.eyes[chosen])
        means = glance.means([walk.atlas for walk in walks])
        # In place, as a large gallery spends more on fresh arrays than on arithmetic.
        seen = placed.seen.mean(axis=0)
        means -= seen
        errors = np.einsum("nkv,nkv,v->n", means, means, _UPPER_BODY**2)
        similar = [walks[n] for n in np.argsort(errors)[:_SIMILAR]]
        registration = register(placed, similar, lean=self.lean, refine=self.refine)
        means += seen - glance.means([registration.reference])
        return registration, means

    def _distances(self, probe: Sighting, walks: list[Enrolled], people: People) -> Singles:
        registration, departures = self._register(probe, walks)
        evidence = gather(registration, search=self.search, slack=self.slack)
        everyone = Pool(departures, people)
        by_mean = Metric(evidence, MEAN, everyone if self.learn else None)
        rough = nearest(by_mean.costs(everyone.means), forgive_arms=self.arms)

        cut = np.sort(rough)[: self.shortlist][-1]
        listed = np.flatnonzero(rough[people] <= cut)
        _, owners = np.unique(people[listed], return_inverse=True)
        weights = evidence.weights[..., None] * harmonics(registration.phases, TERMS)
        predicted = registration.placed.lookup.mixtures([walks[n].atlas for n in listed], weights)
        predicted -= evidence.expected
        shortlist = Pool(predicted, owners)
        compared, rows = (shortlist.means, owners) if self.pool else (predicted, slice(None))
        costs = by_mean.costs(compared)
        if self.dynamics:
            costs += Metric(evidence, SWING, shortlist if self.learn else None).costs(compared)
        full = nearest(costs, forgive_arms=self.arms)
        distances: Singles = full.max() + rough[people] - cut
        distances[listed] = full[rows]
        return distances
