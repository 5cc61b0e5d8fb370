"""The kernels that draw a figure, and what segmentation does to it, into a camera's picture."""

import numpy as np
from numpy.typing import NDArray

from gaitbench.vision.jit import kernel

from .movement import Floats

Bytes = NDArray[np.uint8]
Grain = NDArray[np.float32]

CORNERS = 32
GRAIN = 256
"""The side of the square of noise that tiles a picture. A power of two."""
SOLID = -np.inf
"""The level of a piece that is drawn whole."""
NEAREST = 0.25
"""Metres. A piece that comes nearer to the camera's plane is not drawn."""

_ANGLES = 2 * np.pi * np.arange(CORNERS) / CORNERS
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)


@kernel
def outline(ellipsoids: Floats, view: Floats, lens: Floats, corners: Floats) -> None:
    """Project ellipsoids (n, 3, 4) exactly, through their dual conics.

    `view` is [R|t]. `lens` is fx, fy, cx, cy, k1, k2 and the greatest radius squared to bend.
    `corners` (n, 3, CORNERS) receives, for each direction, the pixel that lies furthest that way
    and how far that is. All that is NaN for an ellipsoid that the camera cannot see.
    """
    fx, fy, cx, cy, k1, k2, widest = lens[0], lens[1], lens[2], lens[3], lens[4], lens[5], lens[6]
    for index in range(len(ellipsoids)):
        xx = xy = xz = yy = yz = zz = z = 0.0
        for column in range(4):
            a, b = ellipsoids[index, 0, column], ellipsoids[index, 1, column]
            c = ellipsoids[index, 2, column]
            shift, sign = (1.0, -1.0) if column == 3 else (0.0, 1.0)
            x = view[0, 0] * a + view[0, 1] * b + view[0, 2] * c + view[0, 3] * shift
            y = view[1, 0] * a + view[1, 1] * b + view[1, 2] * c + view[1, 3] * shift
            z = view[2, 0] * a + view[2, 1] * b + view[2, 2] * c + view[2, 3] * shift
            xx, xy, xz = xx + sign * x * x, xy + sign * x * y, xz + sign * x * z
            yy, yz, zz = yy + sign * y * y, yz + sign * y * z, zz + sign * z * z
        u, v = xz / zz, yz / zz
        uu, uv, vv = u * u - xx / zz, u * v - xy / zz, v * v - yy / zz
        if z < NEAREST or zz >= 0:
            u = np.nan
        for k in range(CORNERS):
            du, dv = uu * _COS[k] + uv * _SIN[k], uv * _COS[k] + vv * _SIN[k]
            scale = 1 / np.sqrt(du * _COS[k] + dv * _SIN[k] + 1e-18)
            x, y = u + du * scale, v + dv * scale
            r2 = min(x * x + y * y, widest)
            radial = 1 + r2 * (k1 + r2 * k2)
            x, y = fx * x * radial + cx, fy * y * radial + cy
            corners[index, 0, k], corners[index, 1, k] = x, y
            corners[index, 2, k] = x * _COS[k] + y * _SIN[k]


@kernel
def bounds(corners: Floats) -> tuple[float, float, float, float]:
    """Left, top, right and bottom of all that is seen."""
    left = top = 1e9
    right = bottom = -1e9
    for index in range(len(corners)):
        if not np.isnan(corners[index, 0, 0]):
            for k in range(CORNERS):
                x, y = corners[index, 0, k], corners[index, 1, k]
                left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    return left, top, right, bottom


@kernel
def fill(
    corners: Floats,
    pieces: NDArray[np.int64],
    effects: Floats,
    camouflage: Floats,
    grain: Grain,
    offsets: NDArray[np.int64],
    left: int,
    top: int,
    mask: Bytes,
) -> None:
    """Draw pieces (n, 3) in order: each is the convex hull of two outlines, and has a part.

    A row of `effects` (n, 4) has the value to write; how far the edge grows and how ragged it is,
    in pixels; and the level of grain below which pixels are left alone, or SOLID.
    A row of `camouflage` (m, 6) has a box in the picture, a part, and that part's level there.
    `offsets` into the grain are of the noise that stays still, then of the noise that flickers.
    The mask's corner is at `left` and `top` in the picture.
    """
    height, width = mask.shape
    wrap = GRAIN - 1
    still_x, still_y, new_x, new_y = left + offsets[0], top + offsets[1], offsets[2], offsets[3]
    ends = np.empty((2, height))
    ends[0], ends[1] = 1e9, -1e9
    boxes, levels = np.empty(len(camouflage), np.int64), np.empty(width)
    for piece in range(len(pieces)):
        one, other = pieces[piece, 0], pieces[piece, 1]
        if np.isnan(corners[one, 0, 0]) or np.isnan(corners[other, 0, 0]):
            continue
        value, level = np.uint8(effects[piece, 0]), effects[piece, 3]
        growth, ragged = effects[piece, 1], effects[piece, 2]
        first, last = height, 0
        leftmost, rightmost = 1e9, -1e9
        x0 = y0 = 0.0
        for step in range(CORNERS + 1):
            k = step % CORNERS
            outer = one if corners[one, 2, k] > corners[other, 2, k] else other
            x1, y1 = corners[outer, 0, k] - left, corners[outer, 1, k] - top
            # Rows make the sides ragged, below. The corners do it for tops and bottoms.
            rough = grain[(int(y1) + new_y) & wrap, (int(x1) + new_x) & wrap]
            x1, y1 = x1 + growth * _COS[k], y1 + (growth + 0.7 * ragged * rough) * _SIN[k]
            if step:
                start = max(0, int(np.ceil(min(y0, y1))))
                stop = min(height, int(np.ceil(max(y0, y1))))
                if start < stop:
                    first, last = min(first, start), max(last, stop)
                    slope = (x1 - x0) / (y1 - y0)
                    for row in range(start, stop):
                        x = x0 + (row - y0) * slope
                        ends[0, row], ends[1, row] = min(ends[0, row], x), max(ends[1, row], x)
            x0, y0 = x1, y1
            leftmost, rightmost = min(leftmost, x1), max(rightmost, x1)
        near = 0
        for box in range(len(camouflage)):
            if (
                camouflage[box, 4] == pieces[piece, 2]
                and camouflage[box, 0] < left + rightmost
                and camouflage[box, 2] > left + leftmost
                and camouflage[box, 1] < top + last
                and camouflage[box, 3] > top + first
            ):
                boxes[near] = box
                near += 1
        for row in range(first, last):
            x0, x1 = ends[0, row], ends[1, row]
            ends[0, row], ends[1, row] = 1e9, -1e9
            still, new = (row + still_y) & wrap, (row + new_y) & wrap
            a, b = int(x0), int(x1)
            x0 -= (
                ragged * 0.7 * (grain[still, (a + still_x) & wrap] + grain[new, (a + new_x) & wrap])
            )
            x1 += (
                ragged * 0.7 * (grain[still, (b + still_x) & wrap] + grain[new, (b + new_x) & wrap])
            )
            # Unsigned, so that the loops need no check for counting from the end.
            begin = np.uint64(min(width, max(0, int(np.ceil(x0)))))
            end = np.uint64(min(width, max(0, int(np.ceil(x1)))))
            hidden = False
            for box in boxes[:near]:
                if camouflage[box, 1] <= top + row < camouflage[box, 3]:
                    if not hidden:
                        levels[begin:end], hidden = SOLID, True
                    start = max(int(begin), int(camouflage[box, 0]) - left)
                    for a in range(start, min(int(end), int(camouflage[box, 2]) - left)):
                        levels[a] = max(levels[a], camouflage[box, 5])
            if hidden:
                # Coarser grain: a garment is lost in blotches, as its folds catch the light.
                still, new = (row + still_y) // 2 & wrap, (row + new_y) // 2 & wrap
                for a in range(int(begin), int(end)):
                    here = grain[still, (a + still_x) // 2 & wrap]
                    if here + 0.5 * grain[new, (a + new_x) // 2 & wrap] > levels[a]:
                        mask[row, a] = value
            elif level == SOLID:
                for column in range(begin, end):
                    mask[row, column] = value
            else:
                for column in range(begin, end):
                    a = int(column)
                    here = grain[still, (a + still_x) & wrap] + 0.5 * grain[new, (a + new_x) & wrap]
                    if here > level:
                        mask[row, column] = value
