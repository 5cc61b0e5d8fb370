"""Silhouettes, cropped to their foreground, packed to a bit a pixel and loaded on demand."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Size = tuple[int, int]
"""Width and height in pixels."""

_Packed = tuple[int, int, int, int, bytes]


@dataclass(frozen=True, slots=True)
class Silhouette:
    """One frame: the tightest crop that holds its foreground, and where that lies in the image."""

    mask: NDArray[np.bool_]
    left: int = 0
    top: int = 0

    @classmethod
    def crop(cls, mask: NDArray[Any], left: int = 0, top: int = 0) -> Self:
        """From a bool or uint8 image, not zero on the walker, whose corner is at (left, top)."""
        if not mask.size:
            return cls(np.zeros((0, 0), bool))
        x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
        return cls(mask[y : y + height, x : x + width] != 0, left + x, top + y)

    @property
    def blank(self) -> bool:
        return self.mask.size == 0

    @property
    def right(self) -> int:
        """The first column past the crop."""
        return self.left + int(self.mask.shape[1])

    @property
    def bottom(self) -> int:
        """The first row past the crop."""
        return self.top + int(self.mask.shape[0])

    def touches_border(self, size: Size) -> bool:
        return self.left <= 0 or self.top <= 0 or self.right >= size[0] or self.bottom >= size[1]

    def convex_outline(self) -> NDArray[np.int32]:
        """The corners (n, 2) of the convex hull of a frame that is not blank, within the crop."""
        mask = self.mask.astype(np.uint8)
        pieces, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        return np.asarray(cv2.convexHull(np.concatenate(pieces)), np.int32).reshape(-1, 2)

    def image(self, size: Size) -> NDArray[np.bool_]:
        """The whole frame."""
        image = np.zeros(size[::-1], bool)
        image[self.top : self.bottom, self.left : self.right] = self.mask
        return image


class Silhouettes:
    """The frames of one sequence. Each is loaded when first read and kept packed from then on.

    `frames` holds their rising numbers, whose gaps are gaps in time. `load` takes a position in
    that list and returns None for a file that cannot be decoded, which then reads as blank.
    `describe` names such a file. `fitted` marks frames that were cropped to the walker before
    they were stored, so that touching the border does not mean leaving the picture.
    """

    def __init__(
        self,
        size: Size,
        frames: ArrayLike,
        load: Callable[[int], Silhouette | None],
        *,
        describe: Callable[[int], str] = str,
        fitted: bool = False,
    ) -> None:
        self.size = size
        self.frames: NDArray[np.int64] = np.array(frames, np.int64)
        self.frames.flags.writeable = False
        self.fitted = fitted
        self.unreadable: list[str] = []
        """The files found so far that could not be decoded."""
        self._load = load
        self._describe = describe
        self._packed: dict[int, _Packed] = {}

    @classmethod
    def of(cls, images: Iterable[NDArray[Any]], frames: ArrayLike | None = None) -> Self:
        """From whole bool or uint8 images of one size, numbered from 0 unless `frames` says."""
        size, crops = (0, 0), []
        for image in images:
            size = (image.shape[1], image.shape[0])
            crops.append(Silhouette.crop(image))
        return cls(size, range(len(crops)) if frames is None else frames, crops.__getitem__)

    def __len__(self) -> int:
        return len(self.frames)

    def __iter__(self) -> Iterator[Silhouette]:
        return (self[position] for position in range(len(self)))

    def __getitem__(self, position: int) -> Silhouette:
        position = range(len(self))[position]
        if position in self._packed:
            return _unpack(self._packed[position])
        silhouette = self._load(position)
        if silhouette is None:
            self.unreadable.append(self._describe(position))
            silhouette = _BLANK
        self._packed[position] = _pack(silhouette)
        return silhouette

    def at(self, frame: int) -> Silhouette:
        """The frame with this number: blank if there is none."""
        position = int(np.searchsorted(self.frames, frame))
        return self[position] if position < len(self) and self.frames[position] == frame else _BLANK

    def take(self, positions: ArrayLike) -> "Silhouettes":
        """Some of the frames, still lazy and with their numbers kept."""
        kept = np.asarray(positions, np.int64)
        return Silhouettes(
            self.size, self.frames[kept], lambda i: self[int(kept[i])], fitted=self.fitted
        )

    def map(self, change: Callable[[Silhouette], Silhouette]) -> "Silhouettes":
        """Every frame changed, for instance cleaned, when it is first read."""
        return Silhouettes(self.size, self.frames, lambda i: change(self[i]), fitted=self.fitted)

    def packed(self) -> list[_Packed]:
        """Every frame as its left, top, height, width and bits."""
        for position in range(len(self)):
            if position not in self._packed:
                self[position]
        return [self._packed[position] for position in range(len(self))]

    def __reduce__(self) -> tuple[Any, ...]:
        # The pixels travel, never the loader, which may know whose they are.
        return _restore, (self.size, self.frames, self.packed(), self.fitted)


_BLANK = Silhouette(np.zeros((0, 0), bool))


def _pack(silhouette: Silhouette) -> _Packed:
    height, width = silhouette.mask.shape
    return silhouette.left, silhouette.top, height, width, np.packbits(silhouette.mask).tobytes()


def _unpack(packed: _Packed) -> Silhouette:
    left, top, height, width, bits = packed
    mask = np.unpackbits(np.frombuffer(bits, np.uint8), count=height * width)
    return Silhouette(mask.view(bool).reshape(height, width), left, top)


def _restore(size: Size, frames: ArrayLike, packed: list[_Packed], fitted: bool) -> Silhouettes:
    silhouettes = Silhouettes(size, frames, lambda _: None, fitted=fitted)
    silhouettes._packed = dict(enumerate(packed))
    return silhouettes
