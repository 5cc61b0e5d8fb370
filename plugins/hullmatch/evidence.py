"""A probe's frames, summed into the few components of which the gallery knows most.

The first is their level: a mean that favours the directions from which people were enrolled. The
next are how they change with the view, and the last how they swing over the cycle.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaitbench.vision.camera import Floats

from .deviation import SWINGS, Deviations, waves
from .gallery import Gallery
from .profiles import SOLE
from .registration import Registration

LEVEL, VIEW, SWING = range(3)
"""The aspects of a walk that are compared."""

_VIEWS, _SWINGS = 2, 6
_TURNING = 2.0
"""How much more a probe's walk may deviate than an enrolled one, as it takes another path."""
_HALF_TRUSTED = 0.6
"""The ratio of signal to noise at which a component counts half."""
_LOWEST_EYE = 0.8


class Components(NamedTuple):
    filters: Floats
    """(k, frames): how each is summed. All have the noise of one frame."""
    trust: Floats
    """(k): how much each counts, from 0 to 1."""


def gather(probe: Deviations, gallery: Gallery) -> list[Components]:
    """For each aspect, by generalised least squares. What the gallery cannot foretell is noise."""
    unforeseen = gallery.uncertainty + np.diag(_TURNING * gallery.kind.walk)
    noise = np.diag(1 / probe.weights) + probe.waves @ unforeseen @ probe.waves.T
    whitening = np.linalg.inv(np.linalg.cholesky(noise))
    whitened, known = whitening @ probe.waves, np.diag(gallery.kind.person) - gallery.uncertainty
    taken = whitened[:, :1] / np.linalg.norm(whitened[:, 0])
    aspects = [Components(taken.T @ whitening, np.ones(1))]
    for chosen, count in ((~SWINGS, _VIEWS), (SWINGS, _SWINGS)):
        rest = whitened[:, chosen] - taken @ (taken.T @ whitened[:, chosen])
        signals, directions = np.linalg.eigh(rest @ known[chosen][:, chosen] @ rest.T)
        signals, directions = signals[-count:].clip(0), directions[:, -count:]
        aspects.append(Components(directions.T @ whitening, signals / (signals + _HALF_TRUSTED)))
        taken = np.hstack([taken, directions])
    return aspects


def on_the_gallerys_floor(probe: Registration, sizes: Gallery) -> Registration:
    """The probe, moved nearer or farther until its soles are as high as the gallery's.

    One camera tells the range only by the feet, and a segmenter or a calibration may raise them
    all. Several cameras place an enrolled walk without them.
    """
    (camera,) = probe.cameras
    usual = waves(probe) @ sizes.shared[:, np.searchsorted(sizes.kind.values, SOLE)]
    rise = camera.scale * np.median(probe.deviations()[:, SOLE] - usual)
    ranges = camera.ranges * (1 + rise / max(camera.sighting.eye[2], _LOWEST_EYE))
    return replace(probe, cameras=[replace(camera, ranges=ranges)])
