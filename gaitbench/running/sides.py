"""The two sides of a trial with their true labels."""

import pickle
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..hashing import digest
from .stages import Entry


@dataclass(frozen=True, eq=False)
class Side:
    """Probes or gallery entries, with the labels that the method never sees."""

    entries: list[Entry]
    ids: list[tuple[str, str, str]]
    people: NDArray[np.int32]
    events: NDArray[np.int64]
    spans: NDArray[np.float64]
    """Each one's start and stop."""

    def __getitem__(self, part: slice) -> "Side":
        return Side(*(column[part] for column in self._columns))

    @cached_property
    def key(self) -> str:
        labels = (self.people, self.events, self.spans)
        return digest(self.entries, [each.tobytes().hex() for each in labels])

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._pickled,)

    @cached_property
    def _pickled(self) -> bytes:
        """Once, since one side travels with many jobs."""
        return pickle.dumps(self._columns, protocol=5)

    @property
    def _columns(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self)]


def _unpickle(columns: bytes) -> Side:
    return Side(*pickle.loads(columns))
