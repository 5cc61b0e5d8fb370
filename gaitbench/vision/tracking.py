"""The gait cycles of one calibrated sequence, placed on the floor."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from .camera import Camera, Floats
from .cleaning import clean
from .cycles import find_steps
from .errors import Unusable
from .feet import foot_of_silhouette
from .silhouettes import Silhouettes
from .stride import Stride, spacing, spanning
from .upright import NEAREST


class Track:
    """A sequence's cycles on the floor. Raises `Unusable` if there is none."""

    def __init__(self, silhouettes: Silhouettes, camera: Camera, fps: float | None = None) -> None:
        self.camera = camera
        self.steps = find_steps(silhouettes, fps, camera)
        self.silhouettes = silhouettes.map(clean)
        """Cleaned."""
        self._foot = cache(lambda n: foot_of_silhouette(self.silhouettes.at(n), camera))
        strides = [self._stride(keys) for keys in self.steps.cycles]
        self.strides = [stride for stride in strides if stride and self._is_plausible(stride)]
        """One for each cycle that is wholly in the picture. They overlap by a step."""
        if not self.strides:
            raise Unusable("no whole gait cycle that crosses the calibrated floor")

    @property
    def middle(self) -> Stride:
        """The stride nearest the middle of those that were seen."""
        return self.strides[len(self.strides) // 2]

    def whole_frames(self, keys: Floats) -> NDArray[np.int64]:
        """The frames of a cycle, and the one to each side, that show all of the walker."""
        numbers = spanning(self.silhouettes.frames, keys)
        shown = map(self.silhouettes.at, numbers.tolist())
        return numbers[[not (s.blank or s.touches_border(self.camera.size)) for s in shown]]

    def _stride(self, keys: Floats) -> Stride | None:
        frames, reach = self.whole_frames(keys), 1.5 * spacing(self.silhouettes.frames)
        if len(frames) < 2 or np.abs(frames[:, None] - keys).min(axis=0).max() > reach:
            return None
        try:
            return Stride.measure(keys, frames, lambda position: self._foot(int(frames[position])))
        except Unusable:
            return None

    def _is_plausible(self, stride: Stride) -> bool:
        distances = np.linalg.norm(stride.feet - self.camera.centre[:2], axis=1)
        ahead = self.camera.faces(np.column_stack([stride.feet, np.zeros(3)])).all()
        return bool(stride.is_walked and ahead and distances.min() > NEAREST)
