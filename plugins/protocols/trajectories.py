"""The experiments of Abdulsattar and Carter, section 4: straight and curved paths."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

import pyarrow as pa

from gaitbench import Protocol, Trial, Unsuitable, distinct, nearest_hint, select

from .splits import tested_and_training


class _ByTrajectory(Protocol):
    default_dataset = "sim-studio"

    views: tuple[str, ...] = ()
    """The probe cameras' views. By default all of them, but as in the paper's KY4D experiments,
    curves are seen from `front` alone if there is such a view."""

    def trials(self, index: pa.Table) -> Iterator[Trial]:
        tested, others = tested_and_training(index)
        training = None if others is None else select(others, probe=True)
        return (replace(trial, training=training) for trial in self._trials(tested))

    @abstractmethod
    def _trials(self, index: pa.Table) -> Iterator[Trial]: ...

    def _walks(self, index: pa.Table, trajectory: str) -> pa.Table:
        if not len(walks := select(index, trajectory=trajectory)):
            raise Unsuitable(f"No walk has the trajectory '{trajectory}'.")
        return walks

    def _probes(self, index: pa.Table, trajectory: str) -> Iterator[tuple[str, pa.Table]]:
        probes = select(self._walks(index, trajectory), probe=True)
        available = distinct(probes, "view")
        for view in self.views:
            if view not in available:
                raise Unsuitable(f"No probe has the view '{view}'. {nearest_hint(view, available)}")
        default = ["front"] if trajectory == "curved" and "front" in available else available
        for view in dict.fromkeys(self.views or default):
            yield view, select(probes, view=view)


class StraightStraight(_ByTrajectory):
    """Each straight walk is a probe, against all the other straight walks (Table 2)."""

    def _trials(self, index: pa.Table) -> Iterator[Trial]:
        for view, walks in self._probes(index, "straight"):
            yield Trial(labels={"view": view}, gallery=walks, probes=walks, unenrolled="skip")


class StraightCurved(_ByTrajectory):
    """Straight walks are enrolled and curved walks are the probes, by radius (Table 3).

    A 2D method enrols what the probe's camera saw; a 3D method, what all the others saw.
    """

    def _trials(self, index: pa.Table) -> Iterator[Trial]:
        straight = self._walks(index, "straight")
        for view, curved in self._probes(index, "curved"):
            gallery = select(straight, view=view)
            gallery = gallery if len(gallery) else straight
            for labels, probes in _by_radius(curved):
                yield Trial(
                    labels={"view": view} | labels,
                    gallery=gallery,
                    probes=probes,
                    unenrolled="skip",
                )


class CurvedCurved(_ByTrajectory):
    """Each radius is enrolled and probed with each other (section 4.3).

    Where there is only one radius, each curved walk is a probe against all the others.
    """

    def _trials(self, index: pa.Table) -> Iterator[Trial]:
        for view, curved in self._probes(index, "curved"):
            radii = _by_radius(curved)
            if len(radii) == 1:
                yield Trial(labels={"view": view}, gallery=curved, probes=curved, unenrolled="skip")
            for (enrolled, gallery), (probed, probes) in permutations(radii, 2):
                labels = {"gallery radius": enrolled["radius"], "probe radius": probed["radius"]}
                yield Trial(
                    labels={"view": view} | labels,
                    gallery=gallery,
                    probes=probes,
                    unenrolled="skip",
                )


def _by_radius(curved: pa.Table) -> list[tuple[dict[str, str], pa.Table]]:
    if "radius" not in curved.column_names or curved["radius"].null_count:
        return [({}, curved)]
    return [({"radius": each}, select(curved, radius=each)) for each in distinct(curved, "radius")]
