"""Protocols that need nothing of a data set but views."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import pyarrow as pa
import pyarrow.compute as pc
from natsort import natsorted
from pydantic import Field

from gaitbench import Protocol, Trial, Unsuitable, distinct, select

from .splits import tested_and_training


class SameView(Protocol):
    """Each walk is a probe, against all the other walks seen from the same view."""

    default_dataset = "sim-studio"

    by: str = "view"
    """The attribute that is held the same, such as CASIA-A's `angle`."""

    def trials(self, index: pa.Table) -> Iterator[Trial]:
        walks, training = _steady_views(index)
        if not len(_split_walks(walks, self.by)[1]):
            raise Unsuitable(f"Nobody has two walks with the same {self.by}.")
        if lacking := walks[self.by].null_count:
            raise Unsuitable(f"{lacking} sequences have no {self.by}.")
        for value in distinct(walks, self.by):
            alike = select(walks, **{self.by: value})
            yield Trial(
                labels={self.by: value},
                gallery=alike,
                probes=alike,
                training=training,
                unenrolled="skip",
            )


class CrossView(Protocol):
    """Each view is enrolled and probed with each view. Equal views stay out of the mean."""

    default_dataset = "sim-studio"
    average = "trials"

    def trials(self, index: pa.Table) -> Iterator[Trial]:
        walks, training = _steady_views(index)
        views = {view: select(walks, view=view) for view in distinct(walks, "view")}
        if len(views) < 2:
            raise Unsuitable("It needs probe cameras with at least two views.")
        for enrolled, probed in product(views, views):
            yield Trial(
                labels={"gallery view": enrolled, "probe view": probed},
                gallery=views[enrolled],
                probes=views[probed],
                training=training,
                unenrolled="skip",
                in_overall=enrolled != probed,
            )


class UnknownView(Protocol):
    """The first half of each person's walks in every view is enrolled. The rest are probes,
    and methods are not told their view."""

    default_dataset = "sim-studio"

    def trials(self, index: pa.Table) -> Iterator[Trial]:
        gallery, probes, training = _enrolled_and_probing(index)
        for view in distinct(probes, "view"):
            seen = select(probes, view=view)
            yield Trial(
                labels={"view": view},
                gallery=gallery,
                probes=seen,
                training=training,
                shown_on_probes=(),
            )


class OpenSet(Protocol):
    """As unknown-view, but some people are never enrolled, and their probes should be rejected."""

    default_dataset = "sim-studio"

    strangers: float = Field(default=0.5, gt=0, lt=1)
    """The share of the people who are neither enrolled nor trained on."""
    seed: int = 0
    """Draws who they are."""

    def trials(self, index: pa.Table) -> Iterator[Trial]:
        gallery, probes, training = _enrolled_and_probing(index)
        people = sorted(distinct(probes, "subject"), key=self._lot)
        if len(people) < 2:
            raise Unsuitable("It needs at least two people.")
        count = min(max(round(self.strangers * len(people)), 1), len(people) - 1)
        enrolled = set(distinct(gallery, "subject")) - set(people[:count])
        gallery = select(gallery, subject=enrolled)
        yield Trial(
            gallery=gallery,
            probes=probes,
            training=training,
            shown_on_probes=(),
            unenrolled="impostor",
        )

    def _lot(self, subject: str) -> bytes:
        return hashlib.sha256(f"{self.seed} {subject}".encode()).digest()


def _steady_views(index: pa.Table) -> tuple[pa.Table, pa.Table | None]:
    """What the probe cameras saw, less the curved walks, on which the view keeps changing.

    If the data has a split, these are its test people, and the second table is those to train on.
    """
    walks = select(index, probe=True)
    if "trajectory" in walks.column_names:
        steady = walks.filter(pc.not_equal(walks["trajectory"], "curved").fill_null(True))
        walks = steady if len(steady) else walks
    return tested_and_training(walks)


def _enrolled_and_probing(index: pa.Table) -> tuple[pa.Table, pa.Table, pa.Table | None]:
    walks, training = _steady_views(index)
    gallery, probes = _split_walks(walks, "view")
    if not len(probes):
        raise Unsuitable("Nobody has two walks with the same view.")
    return gallery, probes, training


def _split_walks(rows: pa.Table, within: str) -> tuple[pa.Table, pa.Table]:
    """The earlier and the later half of each person's walks that share an attribute's value."""
    distinct(rows, within)
    keys = list(zip(*(rows[name].to_pylist() for name in ("subject", within, "walk")), strict=True))
    walks = defaultdict(set)
    for subject, value, walk in keys:
        walks[subject, value].add(walk)
    later = {group: natsorted(names)[(len(names) + 1) // 2 :] for group, names in walks.items()}
    is_later = [walk in later[subject, value] for subject, value, walk in keys]
    earlier = pa.array([not each for each in is_later], pa.bool_())
    return rows.filter(earlier), rows.filter(pa.array(is_later, pa.bool_()))
