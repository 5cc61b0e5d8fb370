"""A silhouette as a profile: its width, centre and gap in each band of height.

It is scaled to one stature, so that a band holds the same part of everybody. Widths and gaps do not
change when a part of the body moves sideways, and no value depends on the picture's resolution, so
a profile can be interpolated between views and averaged over time.
"""

import math
from collections.abc import Callable
from typing import cast

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import ArrayLike, NDArray

from gaitbench.vision.camera import Floats
from gaitbench.vision.jit import kernel
from gaitbench.vision.upright import HEIGHT, WIDTH, WORDS, Bits, upright_camera

Singles = NDArray[np.float32]

STATURE = 1.7
"""In metres. Every silhouette is scaled so that its crown is this high."""
BANDS, SPACING = 54, 0.035
LOWEST = -0.13
"""Seen from above, a foot on the camera's side of the walker lies below the floor under them."""
BAND_HEIGHTS = LOWEST + SPACING * np.arange(BANDS)

WIDTHS, CENTRES, GAPS = (slice(n * BANDS, (n + 1) * BANDS) for n in range(3))
SOLE, CROWN, VALUES = range(3 * BANDS, 3 * BANDS + 3)
"""After the bands come the heights of the silhouette's two ends. The crown's alone is unscaled."""
HEIGHTS = np.concatenate([np.tile(BAND_HEIGHTS, 3), (0, STATURE)])
"""About how high each value is measured."""

# A band much thinner than this, in metres, has no centre or gap to speak of.
_SLIVER = 0.04
# The square metres of silhouette that lie beyond the sole and the crown.
_TIP = 0.004
# A crown farther than this from its usual height is a raised hand, or what is left of a lost head.
_BOB = 0.06

_trailing_zeros = cast(Callable[[np.uint64], np.uint64], trailing_zeros)


def row_moments(views: Bits) -> Singles:
    """The count, sum and sum of squares of the columns in each row (n, 3, HEIGHT), lowest first."""
    moments = np.zeros((len(views), 3, HEIGHT + 1), np.float32)
    _sum_rows(views, moments)
    return moments[..., :HEIGHT].copy()


def row_rises(eye: ArrayLike, target: ArrayLike) -> Floats:
    """How much the line of sight through each row of an upright view rises per metre."""
    _, focal, horizon = upright_camera(eye, target).K[1]
    rises: Floats = (horizon - np.arange(HEIGHT)[::-1]) / focal
    return rises


def profiles(moments: Singles, heights: Floats, pixels: Floats, shifts: Floats) -> Singles:
    """(n, VALUES). Each row (n, HEIGHT) comes with its height on the body, the width of its
    pixels, and how far to the right of upright the body's axis crosses it."""
    values = np.zeros((len(moments), VALUES), np.float32)
    _find_ends(moments, heights, pixels, values)
    usual = max(float(np.median(values[:, CROWN])), STATURE / 4)
    scales = STATURE / values[:, CROWN, None].clip(usual - _BOB, usual + _BOB)
    values[:, SOLE] *= scales[:, 0]
    sums = np.empty((4, BANDS + 2))
    _band(moments, scales * heights, scales * pixels, scales * shifts, sums, values)
    return values


@kernel
def _sum_rows(views: Bits, moments: Singles) -> None:
    """Mark where each column's runs start and stop, then add the marks up the rows."""
    one, last = np.uint64(1), np.uint64(63)
    for n in range(len(views)):
        for column in range(WIDTH):
            x = np.float32(column - (WIDTH - 1) / 2)
            sign, carry = np.float32(1), np.uint64(0)
            for word in range(WORDS):
                bits = views[n, column, word]
                edges, carry = bits ^ (bits << one | carry), bits >> last
                while edges:
                    row = 64 * word + int(np.int64(_trailing_zeros(edges)))
                    moments[n, 0, row] += sign
                    moments[n, 1, row] += sign * x
                    moments[n, 2, row] += sign * x * x
                    sign = -sign
                    edges &= edges - one
        for row in range(1, HEIGHT):
            for order in range(3):
                moments[n, order, row] += moments[n, order, row - 1]


@kernel
def _band(
    moments: Singles, heights: Floats, pixels: Floats, shifts: Floats, sums: Floats, values: Singles
) -> None:
    """Share each row between the two nearest bands. `sums` has a spare band at either end."""
    for n in range(len(moments)):
        for band in range(BANDS + 2):
            sums[0, band] = sums[1, band] = sums[2, band] = 0.0
            sums[3, band] = 1e-9
        area, middle = 1e-9, 0.0
        for row in range(HEIGHT):
            place = (heights[n, row] - LOWEST) / SPACING + 1
            if not 0 <= place < BANDS + 1:
                continue
            band, pixel, shift = int(place), pixels[n, row], shifts[n, row]
            width, first = pixel * moments[n, 0, row], pixel**2 * moments[n, 1, row]
            second = pixel**3 * (moments[n, 2, row] + moments[n, 0, row] / 12)
            first, second = first - shift * width, second - shift * (2 * first - shift * width)
            for side in range(2):
                share = 1 - abs(place - band - side)
                sums[0, band + side] += share * width
                sums[1, band + side] += share * first
                sums[2, band + side] += share * second
                sums[3, band + side] += share
            area += width
            middle += first
        for band in range(BANDS):
            total = sums[0, band + 1]
            if total > 1e-6:
                width, centre = total / sums[3, band + 1], sums[1, band + 1] / total
                # A solid row's width is the root of twelve times its variance.
                extent = math.sqrt(12 * max(sums[2, band + 1] / total - centre**2, 0.0))
                trust = width / (width + _SLIVER)
                values[n, band] = width
                values[n, BANDS + band] = trust * (centre - middle / area)
                values[n, 2 * BANDS + band] = trust**2 * (extent - width)


@kernel
def _find_ends(moments: Singles, heights: Floats, pixels: Floats, values: Singles) -> None:
    for n in range(len(moments)):
        for end in range(2):
            row, step, left = end * (HEIGHT - 1), 1 - 2 * end, _TIP
            while 0 <= row + step < HEIGHT:
                thickness = heights[n, row + step] - heights[n, row]
                area = abs(thickness) * pixels[n, row] * moments[n, 0, row]
                if area >= left:
                    values[n, SOLE + end] = heights[n, row] + thickness * (left / area - 0.5)
                    break
                row, left = row + step, left - area
