"""A picture of a data set: for some sequences, a whole frame and then what 2D methods see."""

from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from ..running.survey import Survey
from ..vision.errors import Unusable
from ..vision.normalisation import normalise
from ..vision.silhouettes import Silhouettes
from ..writing import write_whole

_ROWS, _FAULTY_ROWS, _FRAMES = 16, 4, 14
_HEIGHT, _WIDTH, _PICTURE, _CAPTION, _GAP = 96, 66, 144, 20, 4
_PAPER, _INK = 48, 235


def draw(found: Survey, faulty: list[int], path: Path) -> None:
    catalogue, strips = found.catalogue, []
    for row in dict.fromkeys(_spread(found) + faulty[:_FAULTY_ROWS]):
        caption = f"{catalogue.label(row)}   view {catalogue.attributes[row]['view']}"
        caption += "   simulated" * catalogue.simulated + "   no whole cycle" * (row in faulty)
        strips.append(_strip(found.loader(row)(), caption))
    write_whole(path, cv2.imencode(".png", np.vstack(strips))[1].tobytes())


def _spread(found: Survey) -> list[int]:
    """Rows from each view in turn, and from all through the people."""
    views = defaultdict(list)
    for row, attributes in enumerate(found.catalogue.attributes):
        views[attributes["view"]].append(row)
    # Steps of the golden ratio fall evenly, and never in step with a person's list of walks.
    picks = (
        [rows[int((turn * len(views) + place) * 0.618034 % 1 * len(rows))] for turn in range(_ROWS)]
        for place, (_, rows) in enumerate(sorted(views.items()))
    )
    return list(dict.fromkeys(row for turn in zip(*picks, strict=True) for row in turn))[:_ROWS]


def _strip(silhouettes: Silhouettes, caption: str) -> NDArray[np.uint8]:
    shape = _CAPTION + _HEIGHT + _GAP, _PICTURE + _FRAMES * (_WIDTH + _GAP) + 2 * _GAP
    strip = np.full(shape, _PAPER, np.uint8)
    cv2.putText(strip, caption, (_GAP, 15), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (_INK,), 1, cv2.LINE_AA)
    if not len(silhouettes) or not all(silhouettes.size):
        return strip
    middle = int(silhouettes.frames[len(silhouettes) // 2])
    try:
        walker = normalise(silhouettes, _HEIGHT, _WIDTH)
        first = max(len(walker.images) // 2 - _FRAMES, 0)
        middle = int(walker.frames[len(walker.frames) // 2])
        for place, image in enumerate(walker.images[first::2][:_FRAMES]):
            left = _PICTURE + 2 * _GAP + place * (_WIDTH + _GAP)
            strip[_CAPTION:-_GAP, left : left + _WIDTH] = image
    except Unusable:
        pass
    whole = silhouettes.at(middle).image(silhouettes.size) * np.uint8(255)
    scale = min(_PICTURE / silhouettes.size[0], _HEIGHT / silhouettes.size[1])
    width, height = (max(int(side * scale), 1) for side in silhouettes.size)
    small = cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)
    strip[_CAPTION : _CAPTION + height, _GAP : _GAP + width] = small
    return strip
