"""Background subtraction for one walker before a fixed camera."""

import cv2
import numpy as np

from gaitbench.vision.cleaning import clean
from gaitbench.vision.silhouettes import Silhouette

from .masks import Image

_SEARCH_ROWS = 240
"""The walker is looked for in a picture this tall at most, and then cut from the full one."""
_FAINTEST = 9
"""Grey levels. Compression alone can change a pixel by nearly this much."""
_SQUARE = np.ones((3, 3), np.uint8)
_NOBODY = Silhouette(np.zeros((0, 0), bool))


class Background:
    """The empty scene, as the median of frames from all through a video."""

    def __init__(self, samples: list[Image]) -> None:
        self.step = -(-len(samples[0]) // _SEARCH_ROWS)
        rough = _median_picture([self._sparse(sample) for sample in samples])
        self.scene = _median_picture([self._levelled(sample, rough) for sample in samples])
        self.sparse_scene = self._sparse(self.scene)
        self.blurred_scene = _blurred(self._thin(self.scene))

    def subtract(self, picture: Image) -> Silhouette:
        picture = self._levelled(picture, self.sparse_scene)
        difference = _difference(_blurred(self._thin(picture)), self.blurred_scene)
        # Most of the picture is empty, so this measures its noise and the camera's shake.
        threshold = max(_FAINTEST, 3.5 * _median(difference[::2, ::2].astype(np.float32)))
        walker = _walker(difference, threshold)
        if len(walker.mask) < max(12, len(difference) // 12):
            return _NOBODY
        if self.step == 1:
            return walker
        left, top = (max(edge - 4, 0) * self.step for edge in (walker.left, walker.top))
        box = np.s_[top : (walker.bottom + 4) * self.step, left : (walker.right + 4) * self.step]
        difference = _difference(_blurred(picture[box]), _blurred(self.scene[box]))
        return _walker(difference, threshold, left, top)

    def _thin(self, picture: Image) -> Image:
        return np.ascontiguousarray(picture[:: self.step, :: self.step])

    def _sparse(self, picture: Image) -> Image:
        return picture[:: 6 * self.step, :: 6 * self.step]

    def _levelled(self, picture: Image, sparse_scene: Image) -> Image:
        """With the camera's automatic exposure undone."""
        gain = _median((sparse_scene + 1.0) / (self._sparse(picture) + 1.0))
        return picture if gain == 1 else cv2.convertScaleAbs(picture, alpha=gain)


def _median_picture(pictures: list[Image]) -> Image:
    """Of up to 255 pictures. It is settled a bit at a time, which is far quicker than sorting."""
    median = np.zeros(pictures[0].shape, np.uint8)
    for bit in np.array([128, 64, 32, 16, 8, 4, 2, 1], np.uint8):
        trial, darker = median | bit, np.zeros_like(median)
        for picture in pictures:
            darker += (picture < trial).view(np.uint8)
        median |= bit * (darker <= len(pictures) // 2)
    return median


def _median(values: Image) -> float:
    """As `np.median`, which misses NumPy's vectorised sort."""
    ordered = np.sort(values, axis=None)
    return float(ordered[(ordered.size - 1) // 2] + ordered[ordered.size // 2]) / 2


def _blurred(picture: Image) -> Image:
    """So that fine texture cancels even where the camera has crept."""
    return cv2.GaussianBlur(picture, (3, 3), 0)


def _difference(picture: Image, scene: Image) -> Image:
    blue, green, red = cv2.split(cv2.absdiff(picture, scene))
    return cv2.max(cv2.max(blue, green), red)


def _walker(difference: Image, threshold: float, left: int = 0, top: int = 0) -> Silhouette:
    """The largest changed region with the pieces above and below it, less its shadow."""
    # An edge lies halfway up its slope, however strong the contrast.
    changed = (difference > threshold) & (difference > cv2.dilate(difference, _SQUARE) // 2)
    count, pieces = cv2.connectedComponents(cv2.medianBlur(changed.view(np.uint8), 3))
    strong = cv2.erode(difference, _SQUARE) > 1.5 * threshold
    kept = np.bincount(pieces[strong], minlength=count) > 0
    kept[0] = False
    solid = cv2.morphologyEx(
        kept[np.asarray(pieces, np.intp)].view(np.uint8), cv2.MORPH_CLOSE, _SQUARE
    )
    found = Silhouette.crop(cv2.morphologyEx(solid, cv2.MORPH_OPEN, _SQUARE))
    if found.blank:
        return found
    walker = clean(Silhouette(_with_trunk(found.mask), found.left, found.top))
    if walker.blank:
        return walker
    contrast = difference[walker.top : walker.bottom, walker.left : walker.right]
    mask = _without_shadow(walker.mask, contrast)
    return Silhouette.crop(mask, left + walker.left, top + walker.top)


def _with_trunk(mask: Image) -> Image:
    """Where clothes match the scene, join shoulders to hips along the body's axis."""
    height = len(mask)
    chest, hips, girth = int(0.17 * height), int(0.58 * height), int(0.07 * height)
    axis = int(np.argmax(np.convolve(mask.sum(axis=0), np.ones(2 * girth + 1))[girth:]))
    columns = np.s_[max(axis - girth, 0) : axis + girth + 1]
    trunk = mask[int(0.1 * height) : hips + girth, columns]
    between = np.maximum.accumulate(trunk) & np.maximum.accumulate(trunk[::-1])[::-1]
    joined = mask.copy()
    # Only a gap that a torso could explain: anything else may be two things far apart.
    if mask[:, columns].any(axis=1).mean() > 0.6:
        joined[chest:hips, columns] |= between[chest - int(0.1 * height) :][: hips - chest]
    return joined


def _without_shadow(mask: Image, contrast: Image) -> Image:
    """At floor level, drop what is faint beside the shins, or too far from them to be a foot."""
    height = len(mask)
    knees, ankles = int(0.68 * height), int(0.84 * height)
    shins = np.flatnonzero(mask[knees:ankles].any(axis=0))
    if not len(shins):
        return mask
    kept, foot = mask.copy(), int(0.12 * height)
    kept[ankles:] &= contrast[ankles:] > 0.45 * np.median(
        contrast[knees:ankles][mask[knees:ankles]]
    )
    kept[ankles:, : max(shins[0] - foot, 0)] = False
    kept[ankles:, shins[-1] + foot + 1 :] = False
    return kept
