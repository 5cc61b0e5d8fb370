"""Matches a block of probes and scores it, as a worker does."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from .. import cache, dependencies
from ..errors import GaitbenchError, sentences
from ..method import Method, Sample, StoredMethod
from ..protocol import Ranks
from ..scoring.probes import Distances, score_people, score_probes
from ..vision.errors import Unusable
from .sides import Side
from .stages import load_model

TEXT_MAP = pa.map_(pa.string(), pa.string())
SCORERS = {"people": score_people, "entries": score_probes}

Ids = list[tuple[str, str, str]]


class Matched(NamedTuple):
    scores: pa.Table
    """Those of `score_probes`, with each probe's `guesses` and `problem`."""
    unusable_entries: dict[int, str]
    shares_recording: bool
    notes: tuple[str, ...]


class Gallery:
    """A gallery's templates, loaded and checked, for any number of probes to meet."""

    def __init__(self, method: Method, side: Side) -> None:
        self._method, self._side = method, side
        self.templates = load_templates(method, side)
        self.unusable = _problems(self.templates)
        self._is_euclidean = not (method.overrides("match") or method.overrides("compare"))
        self._shape = _vector_shape(self.templates, side.ids) if self._is_euclidean else None
        self._usable = [i for i in range(len(side.ids)) if i not in self.unusable]
        # A walk that is enrolled once for each of its cameras has one volume: match that once.
        firsts: dict[tuple[str, str | None], int] = {}
        twins = [firsts.setdefault(side.entries[i][:2], i) for i in self._usable]
        self._distinct, self._spread = np.unique(np.array(twins, int), return_inverse=True)

    def sample(self, entry: int) -> Sample[Any]:
        return self._side.entries[entry].sample(self.templates[entry])

    def measure(self, templates: list[Any], ids: Ids, model: Any) -> Distances:
        """Infinite where either side is unusable."""
        if self._is_euclidean:
            _vector_shape(templates, ids, self._shape)
        shape = len(ids), len(self._side.ids)
        rows = [row for row, each in enumerate(templates) if not isinstance(each, Unusable)]
        if not (rows and self._usable):
            return np.full(shape, np.inf)
        samples = list(map(self.sample, self._distinct))
        block = self._method.match([templates[row] for row in rows], samples, model)
        block = _checked(block, [ids[row] for row in rows], len(samples))
        if block.shape == shape:
            return block
        distances = np.full(shape, np.inf)
        distances[np.ix_(rows, self._usable)] = block[:, self._spread]
        return distances


_last_gallery: dict[str, Gallery] = {}


def match(
    method: Method,
    probes: Side,
    entries: Side,
    gallery_key: str,
    model_key: str | None,
    ranks: Ranks,
) -> Matched:
    """Successive blocks of probes mostly meet the same gallery: a worker loads it once."""
    gallery_key += dependencies.token()
    if (gallery := _last_gallery.get(gallery_key)) is None:
        _last_gallery.clear()
        gallery = _last_gallery[gallery_key] = Gallery(method, entries)
    model = load_model(model_key)
    templates = load_templates(method, probes)
    distances = gallery.measure(templates, probes.ids, model)
    scores = SCORERS[ranks](distances, probes.people, entries.people)
    problems, rows = _problems(templates), range(len(probes.ids))
    guesses = {row: _guesses(method, each) for row, each in enumerate(templates)}
    scores = scores.append_column("guesses", pa.array([guesses.get(r, []) for r in rows], TEXT_MAP))
    scores = scores.append_column("problem", pa.array(map(problems.get, rows), pa.string()))
    return Matched(
        scores,
        gallery.unusable,
        bool(np.isin(probes.events, entries.events).any()),
        sentences(getattr(model, "notes", ())),
    )


def load_templates(method: Method, side: Side) -> list[Any]:
    """There are none for a side that was planned without entries."""
    if isinstance(method, StoredMethod) and side.entries:
        found = method.lookup(side.ids)
        return [Unusable("no stored template") if each is None else each for each in found]
    loaded = {key: cache.load(key) for key in {entry.key for entry in side.entries}}
    return [loaded[entry.key] for entry in side.entries]


def _problems(templates: list[Any]) -> dict[int, str]:
    return {i: str(each) for i, each in enumerate(templates) if isinstance(each, Unusable)}


def _guesses(method: Method, template: Any) -> list[tuple[str, str]]:
    guesses = {} if isinstance(template, Unusable) else method.guess(template)
    return [(str(name), str(value)) for name, value in guesses.items()]


def _vector_shape(
    templates: list[Any], ids: Ids, shape: tuple[int, ...] | None = None
) -> tuple[int, ...] | None:
    """The one shape that they all must have, to be matched by Euclidean distance."""
    for row, template in enumerate(templates):
        if isinstance(template, Unusable):
            continue
        vector = np.asarray(template)
        shape = vector.shape if shape is None else shape
        if vector.dtype.kind not in "buif":
            problem = "is not an array of numbers, so the method must define `compare` or `match`"
        elif vector.shape != shape:
            problem = f"has the shape {vector.shape}, where others have {shape}"
        elif not np.isfinite(vector).all():
            problem = "holds NaN or infinity"
        else:
            continue
        raise GaitbenchError(f"the template of {'/'.join(ids[row])} {problem}.")
    return shape


def _checked(block: Any, ids: Ids, entries: int) -> Distances:
    distances: Distances = np.asarray(block)
    if distances.dtype != np.float32:
        distances = distances.astype(np.float64, copy=False)
    if distances.shape != (len(ids), entries):
        raise GaitbenchError(
            f"the distances for probe {'/'.join(ids[0])} and its batch have the shape "
            f"{distances.shape}, not {(len(ids), entries)}."
        )
    if len(bad := np.flatnonzero(~(distances.min(axis=1) > -np.inf))):
        raise GaitbenchError(
            f"a distance for probe {'/'.join(ids[bad[0]])} is NaN or minus infinity."
        )
    return np.ascontiguousarray(distances)
