"""The protocol contract: from a data set's index to trials.

The index is an Arrow table with a row per sequence. It has the text columns `subject`, `walk` and
`camera`, one more for each attribute (null where a sequence lacks it), the true-or-false columns
`probe`, `calibrated` and `synchronised`, and `row`, by which the harness finds the pixels.
"""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from natsort import natsorted

from .errors import Unsuitable, nearest_hint
from .parameters import Parameters

FLAG_COLUMNS = ("probe", "calibrated", "synchronised")
RESERVED_COLUMNS = ("row", "start", "stop", *FLAG_COLUMNS)

Ranks = Literal["people", "entries"]


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One experiment. The selections are rows of the index, and they may overlap: the harness
    then runs it in folds, so that no probe's own walk is in the gallery or the training set."""

    probes: pa.Table
    gallery: pa.Table
    training: pa.Table | None = None
    """By default, methods that learn do so from the gallery."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """What sets this trial apart from the protocol's others, such as `{"radius": "3"}`.
    A pair of keys `gallery X` and `probe X` makes the trials a matrix."""
    shown: tuple[str, ...] = ("view",)
    """The attributes that methods see on training and gallery samples."""
    shown_on_probes: tuple[str, ...] = ("view",)
    exclude_same: tuple[str, ...] = ()
    """A probe is not compared with entries that share its value in any of these columns."""
    unenrolled: Literal["miss", "skip", "impostor"] = "miss"
    """A probe with no mate in the gallery is a miss, is left out, or should be rejected."""
    ranks: Ranks = "people"
    """Rank the people, each by their closest entry; or the entries, unlabelled, as in retrieval."""
    in_overall: bool = True
    nonstandard: str | None = None
    """Why this is not the protocol as published, such as missing test subjects."""
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return ", ".join(f"{key} {value}" for key, value in self.labels.items()) or "all"


class Protocol(Parameters):
    """A plan of experiments. Its fields are reached by `--set protocol.NAME=VALUE`."""

    default_dataset: ClassVar[str | None] = None
    average: ClassVar[Literal["probes", "trials"]] = "probes"
    """Whether the overall figure weights every probe alike, or every trial."""

    @abstractmethod
    def trials(self, index: pa.Table) -> Iterable[Trial]:
        """Cut the index into trials. Raise `Unsuitable`, with the reason, if it cannot serve."""


def select(rows: pa.Table, /, **wanted: str | bool | Collection[str]) -> pa.Table:
    """The rows that have, in each column named, the value or one of the values given."""
    for name, value in wanted.items():
        column = _column(rows, name)
        values = [value] if isinstance(value, str | bool) else list(value)
        rows = rows.filter(pc.is_in(column, pa.array(values, column.type)))
    return rows


def distinct(rows: pa.Table, name: str) -> list[str]:
    """A column's values in natural order, without nulls."""
    return natsorted(_column(rows, name).drop_null().unique().to_pylist())


def portion(rows: pa.Table, start: float, stop: float) -> pa.Table:
    """The same sequences, cut to a stretch of their frames given as fractions of 1.

    Stretches of one walk that do not overlap may be compared, and the result says that they were.
    """
    if not 0 <= start < stop <= 1:
        raise ValueError(f"A portion needs 0 <= start < stop <= 1, not {start} and {stop}.")
    for name, fraction in (("start", start), ("stop", stop)):
        rows = rows.append_column(name, pa.array(np.full(len(rows), float(fraction))))
    return rows


def _column(rows: pa.Table, name: str) -> pa.ChunkedArray:
    if name not in rows.column_names:
        attributes = set(rows.column_names) - set(RESERVED_COLUMNS)
        raise Unsuitable(f"The data has no attribute '{name}'. {nearest_hint(name, attributes)}")
    return rows[name]
