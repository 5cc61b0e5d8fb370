"""The paper's ablation: the same descriptors and distance, with no 3D alignment (section 4.1)."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from gaitbench import Sample, Sequence, Unusable
from gaitbench.vision.cleaning import clean
from gaitbench.vision.cycles import find_steps
from gaitbench.vision.silhouettes import Silhouette
from gaitbench.vision.stride import spanning
from gaitbench.vision.upright import HEIGHT, PIXEL, WIDTH, pack

from .descriptors import DescriptorMethod, Descriptors, cycle_distance

_STATURE = round(1.7 / PIXEL)


class Gfd(DescriptorMethod):
    """Compares Fourier descriptors of one cycle's silhouettes, as the cameras saw them."""

    def extract(self, sequence: Sequence) -> Descriptors:
        """The middle cycle's descriptors (2, frames, features), begun on each foot in turn."""
        masks = sequence.silhouettes
        cycles = find_steps(masks, sequence.fps).cycles
        keys = cycles[len(cycles) // 2]
        cleaned = {n: clean(masks.at(n)) for n in spanning(masks.frames, keys).tolist()}
        whole = {
            n: silhouette
            for n, silhouette in cleaned.items()
            if not silhouette.blank and (masks.fitted or not silhouette.touches_border(masks.size))
        }
        if not whole:
            raise Unusable("never wholly in the picture")
        descriptors = self.describe(pack([_framed(seen) for seen in whole.values()]))
        phases = (np.arange(self.frames) / self.frames + [[0], [0.5]]) % 1
        times = np.interp(phases, [0, 0.5, 1], keys)
        chosen: Descriptors = descriptors[np.abs(times[..., None] - list(whole)).argmin(axis=-1)]
        return chosen

    def match(
        self, probes: list[Descriptors], gallery: list[Sample[Descriptors]], model: Any
    ) -> Descriptors:
        cycles = np.array([entry.data for entry in gallery])
        return np.array([cycle_distance(probe[0], cycles).min(axis=1) for probe in probes])


def _framed(silhouette: Silhouette) -> NDArray[np.bool_]:
    """In the middle of a view. With no calibration the distance is unknown, so all are as tall."""
    height, width = silhouette.mask.shape
    size = min(max(round(width * _STATURE / height), 1), WIDTH), _STATURE
    image = np.zeros((HEIGHT, WIDTH), bool)
    left, top = (WIDTH - size[0]) // 2, (HEIGHT - _STATURE) // 2
    scaled = cv2.resize(silhouette.mask.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    image[top : top + _STATURE, left : left + size[0]] = scaled >= 0.5
    return image
