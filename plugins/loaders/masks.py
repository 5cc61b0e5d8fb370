"""From an image file, however the mask was saved in it, to a silhouette."""

import io
import struct
import warnings
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import cv2
import kornia_rs
import numpy as np
from numpy.typing import NDArray

from gaitbench import GaitbenchError
from gaitbench.vision.silhouettes import Silhouette

from .limits import MAX_PIXELS

Image = NDArray[Any]

_PNG = b"\x89PNG\r\n\x1a\n"
_EIGHT_BIT_MODES: dict[bytes, Any] = {b"\x08\x00": "mono", b"\x08\x02": "rgb", b"\x08\x06": "rgba"}
"""By a PNG's bit depth and colour type."""
_LABELS = 32
"""Values below this number classes (0/1, or body parts) rather than shades."""
MOST_LABELS = 40
_SHADOWED = ({127, 255}, {50, 255}, {50, 170, 255})
"""The shades of masks that mark shadows: OpenCV's, and those of changedetection.net."""
_DARKEST_COLOUR = 24


def decode(data: bytes, name: str) -> Image | None:
    """The pixels of an image file, or None if it is damaged."""
    size = image_size(data)
    if size is None:
        return None
    check_pixels(size[0] * size[1], name)
    try:
        if data.startswith(_PNG) and (mode := _EIGHT_BIT_MODES.get(data[24:26])):
            # Most sets are stored so, and this decoder reads them five times as fast as OpenCV.
            image = np.asarray(kornia_rs.io.decode_image_png_u8(data, size[::-1], mode))
            return image[..., 0] if mode == "mono" else image
        return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    except Exception:  # It raises nothing narrower.
        return None


def image_size(data: bytes) -> tuple[int, int] | None:
    """Width and height by the header alone."""
    if data.startswith(_PNG):
        return struct.unpack_from(">II", data, 16) if len(data) >= 24 else None
    import PIL.Image

    try:
        with warnings.catch_warnings(action="ignore"):
            return PIL.Image.open(io.BytesIO(data)).size
    except PIL.Image.DecompressionBombError:
        return MAX_PIXELS, MAX_PIXELS
    except (OSError, ValueError):
        return None


def check_pixels(pixels: int, name: str) -> None:
    if pixels > MAX_PIXELS:
        raise GaitbenchError(
            f"{name} is too large: the limit is {MAX_PIXELS:,} pixels (8192 x 8192) in one image. "
            "Remove it, or scale it down."
        )


def silhouette(image: Image) -> Silhouette:
    return cut_out(image)[0]


def cut_out(image: Image) -> tuple[Silhouette, int]:
    """Whatever differs enough from the border, and the image's contrast."""
    contrast = _contrast(image)
    left, top, width, height = cv2.boundingRect(contrast)
    crop = contrast[top : top + height, left : left + width]
    peak = int(crop.max(initial=0))
    mask = crop > (0 if peak < _LABELS else peak // 2)
    if np.count_nonzero(mask) == np.count_nonzero(crop):
        return Silhouette(mask, left, top), peak
    return Silhouette.crop(crop > _threshold(crop, peak, image), left, top), peak


def _threshold(contrast: NDArray[np.uint8], peak: int, image: Image) -> int:
    """Half of the peak for a soft edge; less if darker pixels are flat regions, as labels are."""
    # Anything fainter is a background that is not quite even.
    dark = (contrast > peak // 32) & (contrast <= peak // 2)
    if not (count := np.count_nonzero(dark)):
        return peak // 2
    is_grey = image.ndim == 2 or image.shape[2] < 3 or (image[..., :2] == image[..., 1:3]).all()
    shades = set(np.flatnonzero(np.bincount(contrast.ravel())).tolist()) - {0}
    if is_grey and shades in _SHADOWED:
        return peak // 2
    corner = contrast[:-1, :-1]
    flat = dark[:-1, :-1] & (corner == contrast[1:, :-1]) & (corner == contrast[:-1, 1:])
    if len(shades) <= MOST_LABELS and 3 * np.count_nonzero(flat) >= count:
        return peak // 32
    if is_grey:
        return peak // 2
    # Colours that were compressed or smoothed are only nearly flat.
    least, most = (
        np.asarray(f(contrast, np.ones((3, 3), np.uint8))) for f in (cv2.erode, cv2.dilate)
    )
    levels = np.sort(contrast[(least >= _DARKEST_COLOUR) & (most - least <= least // 2)])
    return int(levels[len(levels) // 50]) // 2 if len(levels) else peak // 2


def are_faint(peaks: Mapping[int, int], image_at: Callable[[int], Image | None]) -> set[int]:
    """The frames of a soft mask that hold only haze, far weaker than the sequence's walker."""
    usual = sorted(peaks.values())[len(peaks) * 9 // 10]
    weak = (at for at, peak in peaks.items() if usual >= 2 * _LABELS and 0 < peak <= usual // 2)
    images = ((at, image_at(at)) for at in weak)
    return {
        at for at, image in images if image is not None and len(np.unique(_contrast(image))) > 2
    }


def is_photograph(image: Image) -> bool:
    """Whether too much of the image is neither the background's shade nor the walker's."""
    contrast = _contrast(np.ascontiguousarray(image[::4, ::4]))
    peak = int(contrast.max())
    between = (contrast > peak // 25) & (contrast < peak - peak // 8)
    return bool(peak >= _LABELS and between.mean() > 0.25 and len(np.unique(contrast)) > _LABELS)


def _contrast(image: Image) -> NDArray[np.uint8]:
    """How far each pixel is from the background."""
    planes = [image] if image.ndim == 2 else list(cv2.split(image))
    if len(planes) in (2, 4):
        alpha = planes.pop()
        planes = planes if alpha.min() == alpha.max() else [alpha]
    if image.dtype != np.uint8:
        shades = np.nan_to_num(np.array(planes, np.float32)).clip(0)
        peak = float(shades.max())
        labels = peak < _LABELS and not (shades % 1).any()
        planes = list(np.rint(shades if labels else shades * (255 / max(peak, 1))).astype(np.uint8))
    return np.asarray(reduce(cv2.max, map(_from_background, planes)))


def _from_background(plane: Image) -> Image:
    plane = np.ascontiguousarray(plane)
    if not (plane[0, 0] or plane[0, -1] or plane[-1, 0] or plane[-1, -1]):
        return plane
    border = np.sort(np.concatenate([plane[0], plane[-1], plane[:, 0], plane[:, -1]]))
    return cv2.absdiff(plane, np.full_like(plane, border[len(border) // 2]))
