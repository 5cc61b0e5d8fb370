"""Protocols written as TOML: selections by attribute, and how to group them into trials."""

import re
import tomllib
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

import pyarrow as pa
from pydantic import BeforeValidator, Field, StrictBool, create_model

from .errors import GaitbenchError, Unsuitable
from .parameters import validated
from .protocol import FLAG_COLUMNS, RESERVED_COLUMNS, Protocol, Ranks, Trial, distinct, select

_RANGE = re.compile(r"(\d{1,6})\.\.(\d{1,6})(?: by ([1-9]\d*))?")


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Selection = dict[str, StrictBool | Names]


class ProtocolFile(Protocol):
    gallery: Selection
    """The values that enrolled sequences have. `"001..074"` and `"2..100 by 2"` are ranges."""
    probes: Selection
    """Likewise. Only probe cameras supply probes, unless this names `camera` or `probe`."""
    training: Selection | None = None
    """Likewise. By default, methods that learn do so from the gallery."""
    group_by: Names = ()
    """A trial for each value that the probes have in these columns."""
    within: Names = ()
    """Likewise, and each trial's gallery has that value too."""
    across: str | None = None
    """A trial for each pair of gallery and probe values. Equal pairs stay out of the mean."""
    exclude_same: Names = ()
    """A probe is not compared with entries that share its value in any of these columns."""
    hide_view: bool = False
    """Whether methods are kept from knowing a probe's view."""
    unenrolled: Literal["miss", "skip", "impostor"] = "miss"
    """A probe with no mate in the gallery is a miss, is left out, or should be rejected."""
    ranks: Ranks = "people"
    """Rank the people, each by their closest entry; or the entries, unlabelled, as in retrieval."""
    at_least: dict[str, int] = {}
    """The different values that the probes of a complete copy have in these columns, and its
    number of probe `sequences`. With fewer, a run is non-standard."""

    def trials(self, index: pa.Table) -> Iterator[Trial]:
        cameras = {} if {"camera", "probe"} & set(self.probes) else {"probe": True}
        probes = _selected(index, "probes", {**self.probes, **cameras})
        gallery = _selected(index, "gallery", self.gallery)
        training = None if self.training is None else _matching(index, self.training)
        rules: dict[str, Any] = {
            "training": training,
            "exclude_same": self.exclude_same,
            "unenrolled": self.unenrolled,
            "ranks": self.ranks,
            "shown_on_probes": () if self.hide_view else ("view",),
            "nonstandard": next(self._departures(index, probes), None),
            "notes": tuple(self._unmatched_values(index)),
        }
        for labels, group in _groups(probes, self.group_by + self.within):
            enrolled = select(gallery, **{name: labels[name] for name in self.within})
            if self.across is None:
                yield Trial(labels=labels, gallery=enrolled, probes=group, **rules)
                continue
            # A group that has no gallery keeps its trials, so that its probes still count.
            sides = (_groups(side, (self.across,)) for side in (enrolled or gallery, group))
            for (left, entries), (right, rows) in product(*sides):
                pair = {f"gallery {self.across}": left[self.across]}
                pair[f"probe {self.across}"] = right[self.across]
                yield Trial(
                    labels=labels | pair,
                    gallery=entries if len(enrolled) else enrolled,
                    probes=rows,
                    in_overall=left != right,
                    **rules,
                )

    def _departures(self, index: pa.Table, probes: pa.Table) -> Iterator[str]:
        """How this data makes it another experiment than the one that the protocol describes."""
        if isinstance(named := self.probes.get("subject"), tuple):
            found = len(distinct(_matching(index, {"subject": named}), "subject"))
            if found < (wanted := len(_expanded(named))):
                yield f"{found} of the protocol's {wanted} test subjects"
        for name, wanted in self.at_least.items():
            found = len(probes) if name == "sequences" else len(distinct(probes, name))
            if found < wanted:
                yield f"probes of {found:,} of the protocol's {wanted:,} {name.removesuffix('s')}s"
        if absent := self._absent(index, "gallery", "probes"):
            yield f"without {' or '.join(absent)}"
        heeds_split = "split" not in index.column_names or "split" in self.probes
        if not heeds_split and (trained := distinct(select(probes, split="train"), "subject")):
            yield f"tests {len(trained)} of the people that the data's split trains on"

    def _unmatched_values(self, index: pa.Table) -> Iterator[str]:
        if absent := self._absent(index, "training", "gallery", "probes"):
            yield f"No sequence has {' or '.join(absent)}, which the protocol names."

    def _absent(self, index: pa.Table, *roles: str) -> list[str]:
        absent: dict[str, None] = {}
        for role in roles:
            for name, values in (getattr(self, role) or {}).items():
                if isinstance(values, tuple):
                    present = distinct(index, name)
                    absent |= {f"{name} {v}": None for v in values if not _among(present, (v,))}
        return list(absent)


def protocol_class(path: Path) -> type[Protocol]:
    """A protocol whose parameters' defaults are the file's values."""
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise GaitbenchError(f"{path.name} is not valid TOML in UTF-8: {error}") from None
    for role in ("training", "gallery", "probes"):
        if isinstance(table := values.get(role), dict):
            _check_table(table, role, path)
    checked = validated(_Document, values, path.name)
    fields: dict[str, Any] = {
        name: (
            field.rebuild_annotation(),
            Field(getattr(checked, name), description=field.description),
        )
        for name, field in ProtocolFile.model_fields.items()
    }
    made = create_model("Protocol", __base__=ProtocolFile, **fields)
    made.default_dataset = checked.dataset
    made.average = checked.mean_over
    return made


class _Document(ProtocolFile):
    dataset: str | None = None
    mean_over: Literal["probes", "trials"] = "probes"


def _check_table(table: dict[str, Any], role: str, path: Path) -> None:
    for name, value in table.items():
        # `dataset` or `training` might be an attribute; the rest hardly.
        if name in _Document.model_fields.keys() - {"dataset", "training", "gallery"}:
            raise GaitbenchError(
                f"{path.name} has {name} under [{role}]. Move it above the first [heading]."
            )
        if (not value and isinstance(value, list)) or isinstance(value, dict):
            raise GaitbenchError(f"{path.name}: {name} under [{role}] needs a value or a list.")


def _groups(rows: pa.Table, names: tuple[str, ...]) -> list[tuple[dict[str, str], pa.Table]]:
    groups: list[tuple[dict[str, str], pa.Table]] = [({}, rows)]
    for name in names:
        if name in RESERVED_COLUMNS:
            raise Unsuitable(f"Trials cannot be grouped by '{name}'.")
        values = distinct(rows, name)
        if rows[name].null_count:
            raise Unsuitable(f"{rows[name].null_count} sequences have no {name} to be grouped by.")
        groups = [
            (labels | {name: value}, part)
            for (labels, whole), value in product(groups, values)
            if len(part := select(whole, **{name: value}))
        ]
    return groups


def _selected(index: pa.Table, role: str, selection: Selection) -> pa.Table:
    for name, values in selection.items():
        if isinstance(values, tuple) and not _among(present := distinct(index, name), values):
            found = ", ".join(present[:8]) + f" and {len(present) - 8} more" * (len(present) > 8)
            raise Unsuitable(
                f"The protocol wants {name} {', '.join(values)} for its {role}, "
                f"and the data has none of those: it has {found}."
            )
    if not len(rows := _matching(index, selection)):
        raise Unsuitable(f"No sequence meets all the conditions for the {role} at once.")
    return rows


def _matching(index: pa.Table, selection: Selection) -> pa.Table:
    wanted: dict[str, bool | list[str]] = {}
    for name, values in selection.items():
        if isinstance(values, bool) != (name in FLAG_COLUMNS):
            raise GaitbenchError(
                f"Only {', '.join(FLAG_COLUMNS)} are true or false. Mend the selection by {name}."
            )
        wanted[name] = values if isinstance(values, bool) else _among(distinct(index, name), values)
    return select(index, **wanted)


def _among(present: list[str], values: tuple[str, ...]) -> list[str]:
    """The values that are named. A range matches by number, however the ids are padded."""
    named = _expanded(values)
    return [
        value for value in present if value in named or (value.isdecimal() and int(value) in named)
    ]


def _expanded(values: tuple[str, ...]) -> set[str | int]:
    named: set[str | int] = set()
    for value in values:
        if span := _RANGE.fullmatch(value):
            named.update(range(int(span[1]), int(span[2]) + 1, int(span[3] or 1)))
        else:
            named.add(value)
    return named
