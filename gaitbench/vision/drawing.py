"""The picture that explains a match in 3D. It is given a figure, and never imports matplotlib."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from .camera import Floats
from .stride import Stride
from .tracking import Track
from .upright import Bits, unpack

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ORANGE, _BLUE, _GREY = "#e66100", "#1a85ff", "#c8c8c8"
_OVERLAY = np.array([list(bytes.fromhex(c[1:])) for c in ("#ffffff", _ORANGE, _BLUE, _GREY)], "u1")
_FRAMES_SHOWN = 10


def draw_alignment(
    figure: Figure,
    track: Track,
    stride: Stride,
    views: Bits,
    renderings: Mapping[str, Bits],
    path: Floats | None = None,
) -> None:
    """The floor, the key frames, and the probe's views over each candidate's, by caption.

    `path` (n, 2) is the line that the method took the walker to follow: by default, the stride's.
    """
    figure.set_size_inches(11, 3.4 + 2.7 * len(renderings))
    rows = figure.add_gridspec(1 + len(renderings), 5)
    draw_floor(figure.add_subplot(rows[0, :2]), track, stride, path)
    for key in range(3):
        draw_key_frame(figure.add_subplot(rows[0, 2 + key]), track, stride, key)
    shown = np.linspace(0, len(views), _FRAMES_SHOWN, endpoint=False).astype(int)
    shown = np.unique(shown)
    for row, (caption, rendered) in enumerate(renderings.items(), 1):
        axes = figure.add_subplot(rows[row, :])
        draw_overlay(axes, views[shown], rendered[shown])
        axes.set_title(caption, loc="left", parse_math=False)
    names = {_GREY: "both", _ORANGE: "probe only", _BLUE: "aligned rendering only"}
    marks = [figure.axes[-1].fill([], [], color=colour)[0] for colour in names]
    figure.legend(marks, names.values(), loc="outside lower center", ncols=3, frameon=False)


def draw_floor(axes: Axes, track: Track, stride: Stride, path: Floats | None = None) -> None:
    """From above: the camera, every mid-stance that it saw, and the stride that was matched."""
    x, y = np.concatenate([seen.feet for seen in track.strides]).T
    axes.plot(x, y, "o", color=_GREY, label="mid-stances")
    x, y = (stride.feet if path is None else path).T
    axes.plot(x, y, color=_ORANGE, label="path matched")
    axes.plot(stride.feet[:, 0], stride.feet[:, 1], "o", color=_ORANGE)
    for key, (x, y) in enumerate(stride.feet, 1):
        axes.annotate(str(key), (x, y), (0, 6), textcoords="offset points", ha="center")
    x, y, _ = track.camera.centre
    axes.plot(x, y, "s", color="black", label="camera")
    axes.margins(0.12)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_title("The floor, in metres")
    axes.legend(fontsize="small", frameon=False)


def draw_key_frame(axes: Axes, track: Track, stride: Stride, key: int) -> None:
    """The cleaned silhouette nearest to one of the three key frames, with its foot position."""
    frames = track.whole_frames(stride.keys)
    frame = frames[np.abs(frames - stride.keys[key]).argmin()]
    silhouette = track.silhouettes.at(frame)
    axes.imshow(_OVERLAY[3 * silhouette.mask])
    x, y = track.camera.project([*stride.position([frame])[0], 0])
    axes.plot(x - silhouette.left, y - silhouette.top, "o", color=_ORANGE, clip_on=False)
    axes.set_title(f"Key frame {key + 1} ({stride.keys[key]:.1f})")
    axes.set_axis_off()


def draw_overlay(axes: Axes, probe: Bits, rendered: Bits) -> None:
    """Views side by side, coloured by whether the probe, the other or both fill them."""
    layers = unpack(probe) + 2 * unpack(rendered)
    rows, columns = (np.flatnonzero(layers.any(axis=others)) for others in ((0, 2), (0, 1)))
    cropped = layers[:, rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    strip = np.concatenate(np.pad(cropped, ((0, 0), (2, 2), (4, 4))), axis=1)
    axes.imshow(_OVERLAY[strip], interpolation="nearest")
    axes.set_axis_off()
