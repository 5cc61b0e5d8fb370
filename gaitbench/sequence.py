"""What a method is handed: pixels and geometry, with nothing that says whose they are."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .vision.camera import Camera
from .vision.normalisation import Normalised, normalise
from .vision.silhouettes import Silhouette, Silhouettes

if TYPE_CHECKING:
    from .vision.volume import Volume


@dataclass(frozen=True)
class Sequence:
    """One walk seen by one camera."""

    silhouettes: Silhouettes
    """The masks as recorded, not yet cleaned."""
    fps: float | None = None
    camera: Camera | None = None
    """Only given to a method that declares `needs_calibration`."""
    _normalise: Callable[[Silhouettes, int, int], Normalised] = normalise
    _stored: Callable[[int], NDArray[Any] | None] | None = None

    def normalised(self, height: int = 64, width: int = 44) -> Normalised:
        """The usable frames, cleaned, centred and scaled to one size. Shared between methods."""
        return self._normalise(self.silhouettes, height, width)

    def picture(self, position: int) -> NDArray[np.uint8]:
        """A whole frame, from 0 to 255. For a method that declares `needs_shades`, it is the stored
        picture wherever that shows the same walker in white on black."""
        frame = self.silhouettes[position]
        stored = self._stored(position) if self._stored else None
        if stored is not None and stored.dtype == np.uint8:
            cut = Silhouette.crop(stored > stored.max(initial=0) // 2)
            is_same = (cut.left, cut.top) == (frame.left, frame.top)
            if is_same and np.array_equal(cut.mask, frame.mask) and stored.max(initial=0) > 127:
                return stored
        return frame.image(self.silhouettes.size) * np.uint8(255)


@dataclass(frozen=True)
class Walk:
    """One walk seen by several calibrated cameras at once, the probe's camera not among them."""

    sequences: tuple[Sequence, ...]
    """Frames with the same number are simultaneous."""
    volumes: "Callable[[int], Volume] | None" = None
    """The data set's own volume for a frame number, if the user asked for those."""
