"""From distances to a row per probe, which is all that any metric needs."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .outcomes import SKETCHES
from .sketch import Integers, sketch

Distances = NDArray[np.floating]
People = NDArray[np.integer]

SCHEMA = pa.schema(
    {
        "rank": pa.float32(),
        "ap": pa.float64(),
        "inp": pa.float64(),
        "mates": pa.int32(),
        "impostors": pa.int32(),
        "genuine": pa.float64(),
        "impostor": pa.float64(),
        "genuine_sketch": pa.list_(pa.float64()),
        "impostor_sketch": pa.list_(pa.float64()),
        "best": pa.int32(),
    }
)

_BLOCK = 1 << 20
"""Distances sorted at a time: few enough to stay in the processor's cache."""


def score_people(distances: Distances, probe_people: People, gallery_people: People) -> pa.Table:
    """As `score_probes`, with each person at the distance of their closest entry.

    So it makes no difference whether a method gives a person's entries one distance or several.
    `best` is the column of one of the closest person's entries.
    """
    people, firsts, counts = np.unique(gallery_people, return_index=True, return_counts=True)
    if len(people) == len(gallery_people):
        return score_probes(distances, probe_people, gallery_people)
    by_person = distances.take(np.argsort(gallery_people), axis=1)
    closest = np.minimum.reduceat(by_person, np.cumsum(counts) - counts, axis=1)
    scores = score_probes(closest, probe_people, people)
    best = np.append(firsts, -1).astype(np.int32)[scores["best"].to_numpy()]
    return scores.set_column(SCHEMA.get_field_index("best"), "best", pa.array(best))


def score_probes(distances: Distances, probe_people: People, gallery_people: People) -> pa.Table:
    """Score each probe (row) against the gallery entries (columns).

    A tie counts against the probe. An entry at an infinite distance is never retrieved, so `rank`
    is infinite for a probe with no mate nearer than that. `best` is the closest entry's column,
    or -1.
    """
    probes, entries = distances.shape
    if not entries:
        nothing = {"rank": np.inf, "genuine": np.inf, "impostor": np.inf, "best": -1}
        row = dict.fromkeys(SCHEMA.names, 0) | nothing | dict.fromkeys(SKETCHES, ())
        return pa.Table.from_pylist([row] * probes, SCHEMA)
    by_person = np.argsort(gallery_people, kind="stable")
    step = max(1, _BLOCK // entries)
    scratch = np.empty((min(step, probes), entries), distances.dtype)
    batches = []
    for start in range(0, probes, step):
        rows = slice(start, start + step)
        block = scratch[: len(probe_people[rows])]
        block[:] = distances[rows]
        batches.append(_score_block(block, probe_people[rows], gallery_people, by_person))
    return pa.Table.from_batches(batches, SCHEMA)


def _score_block(
    block: Distances, probe_people: People, gallery_people: People, by_person: Integers
) -> pa.RecordBatch:
    """Overwrites `block` with each probe's sorted impostor distances."""
    probes, entries = block.shape
    row, column = _mated_pairs(probe_people, gallery_people, by_person)
    order = np.lexsort((block[row, column], row))
    row, column = row[order], column[order]
    mate_distances = block[row, column]
    mates = np.bincount(row, minlength=probes)
    impostors = entries - mates
    firsts = np.cumsum(mates) - mates

    block[row, column] = np.inf
    best = _closest(block, gallery_people)
    block.sort(axis=1)

    found = np.arange(1, len(row) + 1) - firsts[row]
    ranks = found + _count_within(block, row, mate_distances).astype(np.float64)
    ranks[mate_distances == np.inf] = np.inf
    precision = found / ranks

    enrolled = mates > 0
    first = firsts[enrolled]
    rank, genuine, inp = np.full(probes, np.inf), np.full(probes, np.inf), np.zeros(probes)
    rank[enrolled] = ranks[first]
    genuine[enrolled] = mate_distances[first]
    inp[enrolled] = precision[first + mates[enrolled] - 1]
    best[rank == 1] = column[firsts[rank == 1]]
    columns = [
        rank.astype(np.float32),
        np.bincount(row, precision, probes) / np.maximum(mates, 1),
        inp,
        mates.astype(np.int32),
        impostors.astype(np.int32),
        genuine,
        block[:, 0].astype(np.float64),
        sketch(mate_distances, firsts, mates),
        sketch(block.ravel(), np.arange(probes) * entries, impostors),
        best.astype(np.int32),
    ]
    return pa.record_batch(columns, schema=SCHEMA)


def _mated_pairs(
    probe_people: People, gallery_people: People, by_person: Integers
) -> tuple[Integers, Integers]:
    people = gallery_people[by_person]
    starts = np.searchsorted(people, probe_people)
    counts = np.searchsorted(people, probe_people, "right") - starts
    row = np.repeat(np.arange(len(probe_people)), counts)
    return row, by_person[np.arange(len(row)) + (starts - np.cumsum(counts) + counts)[row]]


def _closest(block: Distances, gallery_people: People) -> Integers:
    """Each row's least column, or -1. Of equals, the lowest person's, whatever their order."""
    rows = np.arange(len(block))
    best: Integers = block.argmin(axis=1)
    least = block[rows, best]
    equal = block == least[:, None]
    equal[rows, best] = False
    if len(tied := np.flatnonzero(equal.any(axis=1))):
        equal[rows, best] = True
        best[tied] = np.where(equal[tied], gallery_people, gallery_people.max() + 1).argmin(axis=1)
    best[least == np.inf] = -1
    return best


def _count_within(ordered: Distances, row: Integers, limits: Distances) -> Integers:
    """How many of each sorted row are at most its limit: every binary search at once."""
    width = ordered.shape[1]
    flat, starts = ordered.ravel(), row * width
    places = starts.copy()
    while width > 1:
        half = width // 2
        places += half * (flat[places + half] <= limits)
        width -= half
    counts: Integers = places - starts + (flat[places] <= limits)
    return counts
