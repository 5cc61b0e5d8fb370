"""Phase normalisation, 3D alignment and synthetic silhouettes (section 2.3)."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from gaitbench.vision.hull_cycle import HullCycle
from gaitbench.vision.tracking import UprightCycle
from gaitbench.vision.upright import Bits, render_upright


def sample(probe: UprightCycle, count: int) -> UprightCycle:
    """The frames nearest to `count` evenly spaced phases."""
    chosen = probe.stride.nearest(probe.frames, np.arange(count) / count)
    return replace(probe, frames=probe.frames[chosen], views=probe.views[chosen])


def synthesiser(probe: UprightCycle) -> Callable[[Sequence[HullCycle]], Bits]:
    """Renders enrolled cycles as the probe's camera would have seen them in each of its frames.

    A silhouette does not show which foot is planted, so each has twice as many views as frames:
    first with the two cycles' halves paired in order, and then crosswise.
    """
    phases = probe.stride.phase(probe.frames)
    halves = (phases >= 0.5).astype(int)
    paired = np.concatenate([halves, 1 - halves])
    paired_phases = np.tile(phases - halves / 2, 2) + paired / 2

    # Turning a volume about its feet and moving it to the probe's (equation 4) gives the same
    # picture as doing the opposite to the camera. As complex numbers, turns are products.
    x, y = (probe.eye[:2] - probe.stride.position(probe.frames)).T
    from_walker = np.tile((x + 1j * y) * np.exp(-1j * probe.stride.headings[halves]), 2)

    def synthesise(cycles: Sequence[HullCycle]) -> Bits:
        volumes, places = [], []
        for cycle in cycles:
            chosen = cycle.stride.nearest(cycle.frames, paired_phases)
            volumes += [cycle.volumes[position] for position in chosen.tolist()]
            places.append(cycle.places[chosen])
        headings = np.exp(1j * np.array([cycle.stride.headings for cycle in cycles]))
        to_eye, feet = np.ravel(from_walker * headings[:, paired]), np.concatenate(places)
        eyes = np.full((len(feet), 3), probe.eye[2])
        eyes[:, 0], eyes[:, 1] = feet[:, 0] + to_eye.real, feet[:, 1] + to_eye.imag
        return render_upright(volumes, eyes, feet)

    return synthesise
