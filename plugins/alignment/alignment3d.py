"""Abdulsattar and Carter's recognition on curved paths by 3D alignment (section 2 of the paper)."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from gaitbench import Case, Sample, Sequence, VolumeMethod, Walk
from gaitbench.vision.drawing import draw_alignment
from gaitbench.vision.hull_cycle import HullCycle, hull_cycle
from gaitbench.vision.tracking import Track, UprightCycle
from gaitbench.vision.upright import HEIGHT, Bits, unpack

from .descriptors import DescriptorMethod, cycle_distance
from .synthesis import sample, synthesiser

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CYCLES_AT_ONCE = 48
"""Enough to hide NumPy's cost per call, and few enough for their views to stay in cache."""


class Alignment3d(DescriptorMethod, VolumeMethod):
    """Renders each enrolled cycle where the probe walked, and compares Fourier descriptors."""

    late_parameters: ClassVar[frozenset[str]] = frozenset({"areas", "columns", "frames"})
    batch: ClassVar[int] = 2

    def enrol(self, walk: Walk) -> HullCycle:
        return hull_cycle(walk.sequences, walk.volumes)

    def extract(self, sequence: Sequence) -> UprightCycle:
        track = _track(sequence)
        return track.upright(track.middle)

    def match(
        self, probes: list[UprightCycle], gallery: list[Sample[HullCycle]], model: Any
    ) -> NDArray[np.float32]:
        cycles = [entry.data for entry in gallery]
        return np.array([self._distances(probe, cycles).min(axis=1) for probe in probes])

    def explain(self, figure: "Figure", case: Case) -> None:
        probe = sample(case.template, self.frames)
        cycles = [candidate.data for candidate in case.candidates.values()]
        renderings = {}
        for caption, cycle, distances in zip(
            case.candidates, cycles, self._distances(case.template, cycles), strict=True
        ):
            views = np.split(synthesiser(probe)([cycle]), 2)[distances.argmin()]
            renderings[caption] = views
        draw_alignment(figure, _track(case.probe), probe, renderings)

    def _distances(self, probe: UprightCycle, cycles: list[HullCycle]) -> NDArray[np.float32]:
        """To each enrolled cycle (rows), begun on one foot and on the other (columns)."""
        probe = sample(probe, self.frames)
        # One box serves the probe and all its candidates, so their heights still tell them apart.
        crop = _mean_height(probe.views)
        seen = self.describe(probe.views, crop)
        synthesise = synthesiser(probe)
        distances = np.empty((len(cycles), 2), np.float32)
        for start in range(0, len(cycles), _CYCLES_AT_ONCE):
            rows = slice(start, start + _CYCLES_AT_ONCE)
            synthetic = self.describe(synthesise(cycles[rows]), crop)
            distances[rows] = cycle_distance(seen, synthetic.reshape(-1, 2, *seen.shape))
        return distances


def _mean_height(views: Bits) -> float:
    filled = unpack(np.bitwise_or.reduce(views, axis=1, keepdims=True))[..., 0]
    return HEIGHT - float(np.mean(filled.argmax(axis=1) + filled[:, ::-1].argmax(axis=1)))


def _track(sequence: Sequence) -> Track:
    assert sequence.camera, "the harness gives a volume method only calibrated sequences"
    return Track(sequence.silhouettes, sequence.camera, sequence.fps)
