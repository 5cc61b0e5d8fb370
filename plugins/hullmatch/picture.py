"""Why a probe matched or did not: its path, its key frames, and each candidate laid over it."""

from typing import TYPE_CHECKING

import numpy as np

from gaitbench import Sequence
from gaitbench.vision.camera import Floats
from gaitbench.vision.cleaning import clean

from .deviation import waves
from .gallery import Gallery
from .profiles import BAND_HEIGHTS, CENTRES, CROWN, GAPS, STATURE, WIDTHS
from .registration import Registration

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ORANGE, _BLUE, _GREY = "#e66100", "#1a85ff", "#c8c8c8"
_KEY_FRAMES_SHOWN, _FRAMES_SHOWN = 6, 8
_APART = 0.85
"""Metres between the frames that are drawn side by side."""


def draw(
    figure: "Figure",
    probe: Sequence,
    fit: Registration,
    captions: list[str],
    galleries: list[Gallery],
) -> None:
    """`galleries` has a candidate for each caption."""
    figure.set_size_inches(12, 3.4 + 2.9 * len(captions))
    grid = figure.add_gridspec(1 + len(captions), 4)
    steps = np.arange(np.ceil(2 * fit.phases.min()), 2 * fit.phases.max())[:_KEY_FRAMES_SHOWN]
    keys = np.abs(fit.phases - steps[:, None] / 2).argmin(axis=1).tolist()
    _draw_floor(figure.add_subplot(grid[0, :2]), fit, keys)
    shown = grid[0, 2:].subgridspec(1, _KEY_FRAMES_SHOWN)
    for column, (step, key) in enumerate(zip(steps, keys, strict=True)):
        axes, frame = figure.add_subplot(shown[column]), fit.path.frames[key]
        axes.imshow(clean(probe.silhouettes.at(frame)).mask, cmap="Greys", vmin=0, vmax=3)
        foot = "right" if step % 2 else "left"
        axes.set_title(f"Key {column + 1}\nframe {frame}\n{foot} foot", fontsize="small")
        axes.set_axis_off()

    for row, caption in enumerate(captions):
        foretold = (fit.seen - fit.deviations()).astype(float)
        for gallery in galleries:
            foretold[:, gallery.kind.values] += waves(fit) @ gallery.candidates[row]
        outlines, widths = (figure.add_subplot(grid[1 + row, at]) for at in (np.s_[:3], 3))
        for profiles, colour in ((fit.seen.astype(float), _ORANGE), (foretold, _BLUE)):
            _draw_profiles(outlines, widths, profiles, colour)
        outlines.set_title(caption, loc="left", parse_math=False)
    names = {_ORANGE: "probe, stood upright", _BLUE: "what the candidate would show"}
    marks = [figure.axes[0].fill([], [], color=colour)[0] for colour in names]
    figure.legend(marks, names.values(), loc="outside lower center", ncols=2, frameon=False)


def _draw_floor(axes: "Axes", fit: Registration, keys: list[int]) -> None:
    sighting, path = fit.cameras[0].sighting, fit.path
    rough, fitted = sighting.places(sighting.ranges), sighting.places(fit.cameras[0].ranges)
    axes.plot(rough.real, rough.imag, ".", color=_GREY, label="each frame alone")
    axes.plot(fitted.real, fitted.imag, "-o", markevery=keys, color=_ORANGE, label="fitted path")
    for number, at in enumerate(fitted[keys], 1):
        axes.annotate(str(number), (at.real, at.imag), (3, 6), textcoords="offset points")
    axes.plot(*sighting.eye[:2], "s", color="black", label="camera")
    axes.set_aspect("equal", adjustable="datalim")
    lean = np.degrees(np.arcsin(np.median(np.abs(path.leans))))
    axes.set_title(f"The floor, in metres: {np.median(path.speeds):.1f} m/s, leaning {lean:.1f}°")
    axes.legend(fontsize="small", frameon=False)


def _draw_profiles(outlines: "Axes", widths: "Axes", profiles: Floats, colour: str) -> None:
    """In metres: a few frames from their left edge to their right, and the mean width of all."""
    shown = np.linspace(0, len(profiles) - 1, _FRAMES_SHOWN).astype(int)
    for place, profile in enumerate(profiles[shown]):
        scale = profile[CROWN] / STATURE
        middle, reach = profile[CENTRES], (profile[WIDTHS] + profile[GAPS]).clip(0) / 2
        left, right = (place * _APART + scale * (middle + side * reach) for side in (-1, 1))
        outlines.fill_betweenx(scale * BAND_HEIGHTS, left, right, color=colour, alpha=0.4, lw=0)
    outlines.set_aspect("equal")
    outlines.set_axis_off()
    scale = profiles[:, CROWN].mean() / STATURE
    widths.plot(scale * profiles[:, WIDTHS].mean(axis=0), scale * BAND_HEIGHTS, color=colour)
    widths.set_title("Mean width by height, in metres", fontsize="medium")
