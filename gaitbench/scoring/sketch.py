"""A few of a probe's sorted distances, standing for all of them.

Up to `EXACT` distances are kept whole. More are cut by rank into `STRATA` strata that widen
geometrically, so that the closest stay exact, and one distance is kept from each. Stored results
depend on these rules: changing them needs a new format version.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

EXACT = 64
STRATA = 32
_SMALL_BYTES = 1 << 24

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@lru_cache(maxsize=4096)
def edges(count: int) -> tuple[int, ...]:
    """Stratum i holds the distances whose places, from 0, are edges[i] up to edges[i + 1]."""
    if count <= EXACT:
        return tuple(range(count + 1))
    found = [0, 1]
    for left in range(STRATA - 1, 0, -1):
        found.append(max(found[-1] + 1, round(found[-1] * (count / found[-1]) ** (1 / left))))
    return tuple(found)


def strata(counts: Integers) -> tuple[Integers, Integers, Integers]:
    """For rows of `counts` distances: how many each keeps, then each stratum's start and size."""
    if (rows := len(counts)) and (counts == counts[0]).all():  # As usual, and much quicker.
        shared = np.array(edges(int(counts[0])))[None].repeat(rows, axis=0)
        starts, stops = shared[:, :-1], shared[:, 1:]
        return np.full(rows, starts.shape[1]), starts.ravel(), (stops - starts).ravel()
    distinct, which = np.unique(counts, return_inverse=True)
    found = list(map(edges, distinct.tolist()))
    table = np.zeros((len(found), max(map(len, found), default=1)), np.int64)
    for row, own in zip(table, found, strict=True):
        row[: len(own)] = own
    sizes = np.diff(table)
    used = sizes > 0
    kept = used[which]
    return used.sum(axis=1)[which], table[which, :-1][kept], sizes[which][kept]


def sketch(values: NDArray[np.floating], firsts: Integers, counts: Integers) -> pa.ListArray:
    """Row i's sorted distances are the `counts[i]` values from `firsts[i]`."""
    lengths, starts, sizes = strata(counts)
    places = firsts.repeat(lengths) + starts
    if len(places) < sizes.sum():
        # A fixed place in the stratum would bias every probe the same way. Hashing the stratum's
        # first distance scatters the choice, and leaves it independent of block and gallery order.
        bits = values[places].astype(np.float64).view(np.uint64)
        hashed = ((bits ^ (bits >> 29)) * 0x9E3779B97F4A7C15) >> 32
        places += (hashed.view(np.int64) * sizes) >> 32
    offsets = np.zeros(len(counts) + 1, np.int32)
    lengths.cumsum(out=offsets[1:])
    return pa.ListArray.from_arrays(offsets, values[places].astype(np.float64))


@dataclass(frozen=True)
class Sketches:
    """Some rows of a column of sketches. It is most of a large run's memory, so is not copied."""

    chunks: list[pa.ListArray]
    starts: Integers
    """Each chunk's first row, and then the number of rows."""
    rows: Integers
    """In rising order."""

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> Self:
        scattered = column.num_chunks > 1 and column.get_total_buffer_size() < _SMALL_BYTES
        chunks = [column.combine_chunks()] if scattered else column.chunks
        return cls(chunks, np.cumsum([0, *map(len, chunks)]), np.arange(len(column)))

    def take(self, positions: Integers | slice) -> Self:
        return replace(self, rows=self.rows[positions])

    def distances(self) -> Floats:
        """Those of every row, end to end."""
        cuts, parts = np.searchsorted(self.rows, self.starts), [np.zeros(0)]
        for chunk in np.flatnonzero(np.diff(cuts)):
            rows = self.rows[cuts[chunk] : cuts[chunk + 1]] - self.starts[chunk]
            span = self.chunks[chunk][rows[0] : rows[-1] + 1]
            wanted = span if len(span) == len(rows) else span.take(rows - rows[0])
            parts.append(wanted.flatten().to_numpy())
        return np.concatenate(parts)
