"""Generic Fourier descriptors (GFDs) of the areas of a silhouette.

The polar Fourier transform is linear, so each pixel adds a fixed amount to each coefficient,
depending on where it lies from the origin. With those amounts summed up each column in advance,
a whole run of pixels costs two look-ups, and no polar image is ever formed.
"""

import math
from functools import cache

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from .boxes import SIDE
from .jit import kernel
from .upright import HEIGHT, PIXEL, WIDTH, WORDS, Bits, is_blank

Singles = NDArray[np.float32]
Shorts = NDArray[np.int16]
Ints = NDArray[np.int32]
Cells = NDArray[np.uint32]

RADIAL, ANGULAR = 4, 15
DESCRIPTORS = RADIAL * ANGULAR
RADIUS = round(1.1 / PIXEL)
"""Of the polar image, in pixels: from a tall walker's centroid to their feet."""

_REACH = 2 * RADIUS + 2
"""The table counts in half pixels, to which origins and cuts are rounded. This is half its side."""
_SIDE = 2 * _REACH + 1
_LANES = 64
"""The 60 coefficients, padded to a whole number of vector registers."""
_FULL = 30_000
"""The first coefficient of a full polar image, in the table's 16-bit unit."""


def describe(views: Bits, crop: float, rows: int, columns: int = 1) -> Singles:
    """The descriptors (n, rows * columns * 60) of upright views, or of boxes.

    A box `crop` pixels high is centred on each centroid, and cut into equal areas, in one column
    or two. Equation 5, about that centroid. The first magnitude is divided by the size of the polar
    image, and the others by the first. An empty area's are zero. Areas go up the left column first.
    """
    if columns not in (1, 2):
        raise ValueError("Areas stand in one column or two.")
    if views.shape[1:] not in ((WIDTH, WORDS), (SIDE, WORDS)):
        sizes = f"{HEIGHT} by {WIDTH} or {SIDE} by {SIDE}"
        raise ValueError(f"Views must be packed from images of {sizes} pixels.")
    descriptors = np.zeros((len(views), rows * columns, DESCRIPTORS), np.float32)
    cuts = np.rint(crop * np.linspace(-1, 1, rows + 1)).clip(-_REACH, _REACH).astype(np.int32)
    _describe(views, cuts, _column_sums(), _aligned_zeros(2 * _LANES), descriptors)
    return descriptors.reshape(len(views), -1)


@cache
def _column_sums() -> Shorts:
    """[x, y], flattened: the real and imaginary parts of the transform of the column at x below y.

    Both count half pixels from the corner of the polar image's square, which has a blank margin.
    Two more values of x give the left and the right half of the column through the origin.
    """
    x = y = (np.arange(-_REACH, _REACH, dtype=np.float32) + 0.5) / 2
    r, angle = np.hypot(x[:, None], y), np.arctan2(y, x[:, None])
    # Polar samples crowd towards the origin as 1 / r. Beside it, the mean of that is 1.25 / r.
    density = (r < RADIUS) / r * np.where(r < 0.5, np.float32(1.25), np.float32(1))
    density *= _FULL / density.sum()
    radial = np.exp(-2j * np.pi / RADIUS * r[..., None] * np.arange(RADIAL, dtype=np.float32))
    # Near the origin a sample spans a wide angle, up to a quarter turn, and is averaged over it.
    frequencies, turns = np.arange(ANGULAR, dtype=np.float32), r.min() / r[..., None] / 4
    angular = np.exp(-1j * angle[..., None] * frequencies) * np.sinc(turns * frequencies)
    radial *= density[..., None]
    spans = {middle: slice(middle - 1, middle + 1) for middle in range(1, 2 * _REACH)}
    spans |= {_SIDE: slice(_REACH - 1, _REACH), _SIDE + 1: slice(_REACH, _REACH + 1)}
    table = _aligned_zeros(_SIDE + 2, _SIDE, 2, _LANES)
    for entry, span in spans.items():
        amounts = (radial[span, :, :, None] * angular[span, :, None, :]).sum(axis=0)
        sums = np.round(amounts.reshape(-1, DESCRIPTORS).cumsum(axis=0))
        table[entry, 1:, 0, :DESCRIPTORS], table[entry, 1:, 1, :DESCRIPTORS] = sums.real, sums.imag
    return table.reshape(-1)


def _aligned_zeros(*shape: int) -> Shorts:
    """They begin on a cache line, or every vector read from them would straddle two."""
    spare = np.zeros(math.prod(shape) + 32, np.int16)
    return spare[-spare.ctypes.data % 64 // 2 :][: math.prod(shape)].reshape(shape)


@kernel
def _describe(views: Bits, cuts: Ints, table: Shorts, sums: Shorts, descriptors: Singles) -> None:
    runs = np.empty((3, SIDE * HEIGHT // 2), np.int16)
    cells = np.empty((SIDE * HEIGHT // 2 + 1, 2), np.uint32)
    rows = len(cuts) - 1
    for n in range(len(views)):
        count = _find_runs(views[n], runs)
        _centre(runs, count)
        for area in range(descriptors.shape[1]):
            side = 0 if descriptors.shape[1] == rows else 2 * (area // rows) - 1
            pieces = _locate(runs, count, side, cuts[area % rows], cuts[area % rows + 1], cells)
            _transform(cells, pieces, table, sums)
            _normalise(sums, descriptors[n, area])


@kernel
def _find_runs(view: Bits, runs: Shorts) -> int:
    """List each run's middle, lower end and upper end, in half pixels. Returns their number."""
    one, ends = np.uint64(1), np.uint64(0)
    for column in range(len(view)):
        if is_blank(view, column):
            continue
        carry = np.uint64(0)
        for word in range(WORDS):
            bits = view[column, word]
            changes = bits ^ (bits << one | carry)
            carry = bits >> np.uint64(63)
            while changes:
                bit: int = trailing_zeros(changes)  # type: ignore[call-arg]
                runs[0, ends >> one] = 2 * column + 1
                runs[one + (ends & one), ends >> one] = 2 * (64 * word + np.int64(bit))
                changes &= changes - one
                ends += one
        if carry:
            runs[2, ends >> one] = 2 * HEIGHT
            ends += one
    return int(np.int64(ends >> one))


@kernel
def _centre(runs: Shorts, count: int) -> None:
    """Measure the runs from their centroid."""
    mass, x_moment, y_moment = 0, 0, 0
    for run in range(count):
        length = runs[2, run] - runs[1, run]
        mass += length
        x_moment += length * runs[0, run]
        y_moment += length * (runs[1, run] + runs[2, run])
    x, y = round(x_moment / max(mass, 1)), round(y_moment / max(2 * mass, 1))
    for run in range(count):
        runs[0, run] -= x
        runs[1, run] -= y
        runs[2, run] -= y


@kernel
def _locate(runs: Shorts, count: int, side: int, bottom: int, top: int, cells: Cells) -> int:
    """List where the ends of the runs in one area are in the table. Returns the list's length.

    `side` is -1 or 1 for the left or the right of the origin, and 0 for both.
    """
    middle = _REACH if side == 0 else _SIDE + (side > 0)
    first = np.searchsorted(runs[0, :count], 0 if side > 0 else 1 - _REACH)
    past = np.searchsorted(runs[0, :count], 1 if side < 0 else _REACH)
    pieces = np.uint64(0)
    for run in range(np.uint64(first), np.uint64(past)):
        x, low, high = runs[0, run], max(runs[1, run], bottom), min(runs[2, run], top)
        column = (_REACH + x if x else middle) * _SIDE + _REACH
        cells[pieces, 0], cells[pieces, 1] = (
            (column + low) * 2 * _LANES,
            (column + high) * 2 * _LANES,
        )
        # Counted without a branch, which would often be mispredicted.
        pieces += np.uint64(low < high)
    return int(np.int64(pieces))


@kernel
def _transform(cells: Cells, pieces: int, table: Shorts, sums: Shorts) -> None:
    """Add up the pieces' coefficients. None can outgrow `_FULL`, so 16 bits hold them."""
    for lane in range(2 * _LANES):
        sums[lane] = 0
    # Two pieces at a time halve the wait for `sums`. An odd one out is paired with an empty one.
    cells[pieces] = 0
    for piece in range(0, pieces, 2):
        a, b, c, d = cells[piece, 0], cells[piece, 1], cells[piece + 1, 0], cells[piece + 1, 1]
        for lane in range(np.uint32(2 * _LANES)):
            sums[lane] += table[b + lane] - table[a + lane] + table[d + lane] - table[c + lane]


@kernel
def _normalise(sums: Shorts, descriptors: Singles) -> None:
    first = np.float32(sums[0])
    if first >= 1:
        for k in range(DESCRIPTORS):
            real, imaginary = np.float32(sums[k]), np.float32(sums[_LANES + k])
            descriptors[k] = np.sqrt(real * real + imaginary * imaginary) / first
        descriptors[0] = first / _FULL
