"""Which lens model a calibration's four distortion terms belong to, where its file does not say."""

from collections.abc import Mapping

import gaitbench
from gaitbench.vision.camera import Camera
from gaitbench.vision.lag import disagreement

from . import survey
from .calibrations import Lens, with_lens
from .entries import Entry
from .loading import load

_CLEARLY_BETTER = 0.5
_LARGEST_MISS = 0.02
"""Of the focal length. A model that misses by more is not right either."""


def choose_lenses(
    stated: Mapping[str, Camera], lens: Lens | None, entries: list[Entry]
) -> tuple[dict[str, Camera], list[str]]:
    """The cameras with the model that the user names, or else under which they agree; and notes."""
    if lens:
        return {n: with_lens(c, lens == "fisheye", f"Camera {n}") for n, c in stated.items()}, []
    fisheyes = {
        name: with_lens(camera, True, name)
        for name, camera in stated.items()
        if _may_be_fisheye(camera)
    }
    if not fisheyes:
        return dict(stated), []
    walk = max(survey.calibrated_walks(entries), key=len)
    as_stated, as_fisheyes = gaitbench.cached(_disagreements, walk, stamp=survey.stamp(walk))
    if as_stated is None or as_fisheyes is None:
        return dict(stated), [
            "Four distortion terms were read as k1, k2, p1 and p2, which one camera cannot "
            "confirm. Say which they are with dataset.lens=pinhole or dataset.lens=fisheye."
        ]
    focal = min(camera.focal.mean() for camera in fisheyes.values())
    if as_fisheyes < min(_CLEARLY_BETTER * as_stated, _LARGEST_MISS * focal):
        return {**stated, **fisheyes}, [
            f"The lenses were read as fisheyes, since the cameras then agree to {as_fisheyes:.1f} "
            f"pixels and not {as_stated:.1f}. To overrule that, set dataset.lens=pinhole."
        ]
    return dict(stated), []


def _may_be_fisheye(camera: Camera) -> bool:
    return bool(not camera.fisheye and camera.dist[2:4].any() and not camera.dist[4:].any())


def _disagreements(walk: list[Entry]) -> tuple[float | None, float | None]:
    """With the lenses as stated, and as fisheyes."""
    rig = [entry for entry in walk if entry.flag("synchronised", True)]
    filmed = [(entry.calibration, load(entry.source)) for entry in rig if entry.calibration]
    refitted = [(with_lens(c, True, "") if _may_be_fisheye(c) else c, masks) for c, masks in filmed]
    return disagreement(filmed), disagreement(refitted)
