"""Abdulsattar and Carter's recognition on curved paths by 3D alignment (section 2 of the paper)."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from gaitbench import Case, Sample, Sequence, VolumeMethod, Walk
from gaitbench.vision.camera import Floats
from gaitbench.vision.drawing import draw_alignment
from gaitbench.vision.hull_cycle import HullCycle, hull_cycle
from gaitbench.vision.rounding import rounded
from gaitbench.vision.tracking import Track

from .descriptors import DescriptorMethod, cycle_distance
from .probe import MOST_CYCLES, Probe, middle
from .synthesis import synthesise

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Alignment3d(DescriptorMethod, VolumeMethod):
    """Renders each enrolled cycle where the probe walked, and compares Fourier descriptors."""

    late_parameters: ClassVar[frozenset[str]] = frozenset({"areas", "columns", "frames", "cycles"})
    batch: ClassVar[int] = 2

    cycles: int = Field(4, ge=1, le=MOST_CYCLES)
    """The most cycles of a probe that are compared. One starts at every step."""
    rounding: bool = True
    """Whether carved hulls lose the corners that no camera needs. The paper's keep them."""

    def enrol(self, walk: Walk) -> HullCycle:
        cycle = hull_cycle(walk.sequences, walk.volumes)
        if walk.volumes or not self.rounding:
            return cycle
        headings = cycle.stride.headings[1 * (cycle.stride.progress(cycle.frames) >= 1)]
        hulls = zip(cycle.volumes, cycle.frames, headings, strict=True)
        volumes = [rounded(hull, _eyes(walk, frame), heading) for hull, frame, heading in hulls]
        return replace(cycle, volumes=volumes)

    def extract(self, sequence: Sequence) -> Probe:
        return Probe.of(_track(sequence))

    def match(
        self, probes: list[Probe], gallery: list[Sample[HullCycle]], model: Any
    ) -> NDArray[np.float32]:
        enrolled = [entry.data for entry in gallery]
        return np.array([_pooled(self._distances(each, enrolled).min(axis=2)) for each in probes])

    def explain(self, figure: "Figure", case: Case) -> None:
        """Draws the probe's cycle that came closest to either candidate."""
        probe, enrolled = case.template, [entry.data for entry in case.candidates.values()]
        distances = self._distances(probe, enrolled)
        closest = distances.min(axis=(1, 2)).argmin()
        stride = middle(probe.strides, self.cycles)[closest]
        rows, halves = probe.sample(stride, self.frames)
        boxes = np.concatenate(list(synthesise(probe, rows, enrolled)), axis=1)
        renderings = {
            caption: boxes[np.arange(len(rows)), n, halves ^ distances[closest, n].argmin()]
            for n, caption in enumerate(case.candidates)
        }
        draw_alignment(figure, _track(case.probe), stride, probe.boxes[rows], renderings)

    def _distances(self, probe: Probe, enrolled: list[HullCycle]) -> NDArray[np.float32]:
        """(probe's cycles, enrolled cycles, 2): with their halves paired in order and crosswise."""
        samples = [probe.sample(each, self.frames) for each in middle(probe.strides, self.cycles)]
        sampled, halves = np.swapaxes(samples, 0, 1)
        rows, at = np.unique(sampled, return_inverse=True)
        seen = self.describe(probe.boxes[rows])[at]
        distances = []
        for boxes in synthesise(probe, rows, enrolled):
            synthetic = np.moveaxis(self.describe(boxes), 0, 2)
            distances.append(cycle_distance(seen, synthetic[:, [halves, 1 - halves], at]))
        return np.moveaxis(np.concatenate(distances), 2, 0)


def _pooled(distances: NDArray[np.float32]) -> NDArray[np.float32]:
    """A mean over the probe's cycles (rows) in which the closest count most.

    A gesture, a wrong foot or a view from which the hull was not carved spoils only some cycles.
    """
    return np.asarray(np.mean(np.maximum(distances, 1e-6) ** -4, axis=0) ** -0.25)


def _eyes(walk: Walk, frame: int) -> Floats:
    """Where the cameras are that saw the walker in a frame."""
    seeing = [each.camera for each in walk.sequences if not each.silhouettes.at(frame).blank]
    return np.array([camera.centre for camera in seeing if camera])


def _track(sequence: Sequence) -> Track:
    assert sequence.camera, "the harness gives a volume method only calibrated sequences"
    return Track(sequence.silhouettes, sequence.camera, sequence.fps)
