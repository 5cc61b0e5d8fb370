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

from .jit import kernel
from .upright import HEIGHT, WIDTH, WORDS, Bits

Singles = NDArray[np.float32]
Shorts = NDArray[np.int16]
Cells = NDArray[np.uint32]

RADIAL, ANGULAR = 4, 15
DESCRIPTORS = RADIAL * ANGULAR

_STEPS = 2
"""Table entries per pixel: an origin is placed to within half of such a step."""
_LANES = 64
"""The 60 coefficients, padded to a whole number of vector registers."""
_FULL = 30_000
"""The first coefficient of a full polar image, in the table's 16-bit unit."""


def describe(views: Bits, crop: float, rows: int, columns: int = 1) -> Singles:
    """The descriptors (n, rows * columns * 60) of upright views.

    A box `crop` pixels high and a view wide is centred on each centroid, and cut into equal areas.
    Equation 5, about each area's centroid. The first magnitude is divided by the size of the polar
    image, and the others by the first. An empty area's are zero. Areas go up the left column first.
    """
    if views.shape[1:] != (WIDTH, WORDS):
        raise ValueError(f"Views must be packed from images of {HEIGHT} by {WIDTH} pixels.")
    descriptors = np.zeros((len(views), rows * columns, DESCRIPTORS), np.float32)
    table, sums = _column_sums(polar_radius(rows)), _aligned_zeros(2 * _LANES)
    _describe(views, float(crop), rows, columns, table, sums, descriptors)
    return descriptors.reshape(len(views), -1)


def polar_radius(rows: int) -> int:
    """In pixels: enough to hold an area's share of the height, and a stride's width."""
    return {1: 96, 2: 56}.get(rows, 40)


@cache
def _column_sums(radius: int) -> Shorts:
    """[x, y]: the real and imaginary parts of the transform of the column of pixels at x below y.

    Both count steps from the corner of the polar image's square, which has a blank pixel's margin.
    """
    reach = _STEPS * (radius + 1)
    x = y = (np.arange(-reach, reach, dtype=np.float32) + 0.5) / _STEPS
    r, angle = np.hypot(x[:, None], y), np.arctan2(y, x[:, None])
    # Polar samples crowd towards the origin as 1 / r. Beside it, the mean of that is 1.25 / r.
    density = (r < radius) / r * np.where(r < 1 / _STEPS, np.float32(1.25), np.float32(1))
    density *= _FULL / density.sum()
    radial = np.exp(-2j * np.pi / radius * r[..., None] * np.arange(RADIAL, dtype=np.float32))
    # A step spans a wide angle near the origin, a quarter turn beside it, and is averaged over it.
    frequencies, turns = np.arange(ANGULAR, dtype=np.float32), r.min() / r[..., None] / 4
    angular = np.exp(-1j * angle[..., None] * frequencies) * np.sinc(turns * frequencies)
    radial *= density[..., None]
    table = _aligned_zeros(2 * reach + 1, 2 * reach + 1, 2, _LANES)
    for step in range(_STEPS // 2, 2 * reach - _STEPS // 2 + 1):
        pixel = slice(step - _STEPS // 2, step - _STEPS // 2 + _STEPS)
        amounts = (radial[pixel, :, :, None] * angular[pixel, :, None, :]).sum(axis=0)
        sums = np.round(amounts.reshape(-1, DESCRIPTORS).cumsum(axis=0))
        table[step, 1:, 0, :DESCRIPTORS], table[step, 1:, 1, :DESCRIPTORS] = sums.real, sums.imag
    return table.reshape(2 * reach + 1, 2 * reach + 1, -1)


def _aligned_zeros(*shape: int) -> Shorts:
    """They begin on a cache line, or every vector read from them would straddle two."""
    spare = np.zeros(math.prod(shape) + 32, np.int16)
    return spare[-spare.ctypes.data % 64 // 2 :][: math.prod(shape)].reshape(shape)


@kernel
def _describe(
    views: Bits,
    crop: float,
    rows: int,
    columns: int,
    table: Shorts,
    sums: Shorts,
    descriptors: Singles,
) -> None:
    runs = np.empty((3, WIDTH * HEIGHT // 2), np.float32)
    pieces = np.empty((4, WIDTH * HEIGHT // 2), np.float32)
    cells = np.empty((3, WIDTH * HEIGHT // 2), np.uint32)
    width, height = WIDTH / columns, crop / rows
    for n in range(len(views)):
        count = _find_runs(views[n], runs)
        x, y = _clip(runs, count, 0.0, 0.0, float(WIDTH), float(HEIGHT), pieces)
        for area in range(rows * columns):
            left = float(x) - WIDTH / 2 + area // rows * width
            bottom = float(y) - crop / 2 + area % rows * height
            x0, y0 = _clip(runs, count, left, bottom, width, height, pieces)
            _locate(pieces, count, x0, y0, len(table), cells)
            _transform(pieces[3], cells, count, table.reshape(-1), sums)
            _normalise(sums, descriptors[n, area])


@kernel
def _find_runs(view: Bits, runs: Singles) -> int:
    """List each run's column, lower end and upper end. Returns the list's length."""
    one, ends = np.uint64(1), np.uint64(0)
    for column in range(WIDTH):
        carry = np.uint64(0)
        for word in range(WORDS):
            bits = view[column, word]
            changes = bits ^ (bits << one | carry)
            carry = bits >> np.uint64(63)
            while changes:
                bit: int = trailing_zeros(changes)  # type: ignore[call-arg]
                runs[0, ends >> one] = column
                runs[one + (ends & one), ends >> one] = 64 * word + np.int64(bit)
                changes &= changes - one
                ends += one
        if carry:
            runs[2, ends >> one] = HEIGHT
            ends += one
    count = np.int64(ends >> one)
    # Empty runs fill the last vector register, which is quicker than a loop over the remainder.
    while count % 16:
        runs[0, count] = runs[1, count] = runs[2, count] = 0
        count += 1
    return int(count)


@kernel
def _clip(
    runs: Singles, count: int, x: float, y: float, width: float, height: float, pieces: Singles
) -> tuple[np.float32, np.float32]:
    """Cut each run to a box, as its middle, ends and width (0 outside). Returns their centroid."""
    left, right = np.float32(x), np.float32(x + width)
    bottom, top = np.float32(y), np.float32(y + height)
    zero, half, one = np.float32(0), np.float32(0.5), np.float32(1)
    mass, x_moment, y_moment = np.float32(1e-9), zero, zero
    for run in range(count):
        x0, x1 = max(runs[0, run], left), min(runs[0, run] + one, right)
        y0, y1 = max(runs[1, run], bottom), min(runs[2, run], top)
        breadth = max(x1 - x0, zero) if y1 > y0 else zero
        pieces[0, run], pieces[1, run] = half * (x0 + x1), y0
        pieces[2, run], pieces[3, run] = y1, breadth
        size = breadth * (y1 - y0)
        mass += size
        x_moment += size * (x0 + x1)
        y_moment += size * (y0 + y1)
    return half * x_moment / mass, half * y_moment / mass


@kernel
def _locate(
    pieces: Singles, count: int, x0: np.float32, y0: np.float32, side: int, cells: Cells
) -> None:
    """Where each piece's two ends are in the table, about the origin (x0, y0)."""
    zero, steps = np.float32(0), np.float32(_STEPS)
    middle, last = np.float32(side / 2), np.float32(side - 1)
    for n in range(count):
        x = np.int32(min(max((pieces[0, n] - x0) * steps + middle, zero), last))
        for end in range(2):
            y = np.int32(min(max((pieces[1 + end, n] - y0) * steps + middle, zero), last))
            cells[end, n] = (x * side + y) * 2 * _LANES


@kernel
def _transform(breadths: Singles, cells: Cells, count: int, table: Shorts, sums: Shorts) -> None:
    """Add up the pieces' coefficients. None can outgrow `_FULL`, so 16 bits hold them."""
    for lane in range(2 * _LANES):
        sums[lane] = 0
    # The pieces inside the box are listed first, since a branch on each would be mispredicted.
    inside = np.uint64(0)
    for n in range(count):
        cells[2, inside] = n
        inside += np.uint64(breadths[n] > 0)
    for n in cells[2, :inside]:
        breadth, low, high = breadths[n], cells[0, n], cells[1, n]
        if breadth == 1:
            for lane in range(np.uint32(2 * _LANES)):
                sums[lane] += table[high + lane] - table[low + lane]
        else:
            for lane in range(np.uint32(2 * _LANES)):
                part = breadth * np.float32(np.int16(table[high + lane] - table[low + lane]))
                sums[lane] += np.int32(np.rint(part))


@kernel
def _normalise(sums: Shorts, descriptors: Singles) -> None:
    first = np.float32(sums[0])
    if first >= 1:
        for k in range(DESCRIPTORS):
            real, imaginary = np.float32(sums[k]), np.float32(sums[_LANES + k])
            descriptors[k] = np.sqrt(real * real + imaginary * imaginary) / first
        descriptors[0] = first / _FULL
