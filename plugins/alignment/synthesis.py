"""Phase normalisation, 3D alignment and synthetic silhouettes (section 2.3)."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from gaitbench.vision.boxes import Warp
from gaitbench.vision.hull_cycle import HullCycle
from gaitbench.vision.upright import Bits, render_upright

from .probe import Probe

_RENDERINGS_AT_ONCE = 320
"""Enough to hide NumPy's cost per call, and few enough to stay in cache."""


def synthesise(probe: Probe, rows: NDArray[np.intp], cycles: Sequence[HullCycle]) -> Iterator[Bits]:
    """Enrolled cycles as a probe's camera would have seen them in some of its rows.

    They come a few at a time, as boxes (rows, cycles, 2, ...). A silhouette does not show which
    foot is planted, so each row is rendered from a cycle's first half and from its second.
    """
    phases = (probe.shares[rows, None] + [0, 1]) / 2
    chosen = np.stack([cycle.stride.nearest(cycle.frames, phases) for cycle in cycles], axis=1)
    feet = np.stack([cycle.places[chosen[:, n]] for n, cycle in enumerate(cycles)], axis=1)

    # Turning a volume about its feet and moving it to the probe's (equation 4) gives the same
    # picture as doing the opposite to the camera. As complex numbers, turns are products.
    x, y, height = probe.camera.centre
    to_eye = ((x, y) - probe.places[rows]) @ (1, 1j) * np.exp(-1j * probe.headings[rows])
    to_eye = to_eye[:, None, None] * np.exp(
        1j * np.array([cycle.stride.headings for cycle in cycles])
    )
    eyes = np.full((*chosen.shape, 3), height)
    eyes[..., 0], eyes[..., 1] = feet[..., 0] + to_eye.real, feet[..., 1] + to_eye.imag

    warp, count = Warp(probe.meshes[rows]), max(_RENDERINGS_AT_ONCE // phases.size, 1)
    for start in range(0, len(cycles), count):
        some = slice(start, start + count)
        firsts = np.cumsum([0, *(len(cycle.volumes) for cycle in cycles[some])])[:-1, None]
        views = render_upright(
            [volume for cycle in cycles[some] for volume in cycle.volumes],
            eyes[:, some].reshape(-1, 3),
            feet[:, some].reshape(-1, 2),
            chosen=np.ravel(chosen[:, some] + firsts),
            sharp=True,
        )
        boxes = warp(views.reshape(len(rows), -1, *views.shape[1:]))
        yield boxes.reshape(len(rows), -1, 2, *boxes.shape[2:])
