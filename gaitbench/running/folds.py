"""Takes out of a trial's gallery and training set what its probes may not meet.

Were only a probe's own walk taken out, the gap would say whose the probe is. So probes are put in
folds, each with at most one walk of any person, and all of a fold's probes meet the same gallery.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from natsort import natsort_keygen

from ..protocol import Trial
from .plan import Clip, Clips, Plan, PlannedTrial


class Fold(NamedTuple):
    probes: Clips
    gallery: Clips
    training: Clips


@dataclass
class _Group:
    """Probes, and the gallery and training clips that they may not meet."""

    probes: set[Clip] = field(default_factory=set)
    gallery: set[Clip] = field(default_factory=set)
    training: set[Clip] = field(default_factory=set)


class Folds:
    """They depend on the plan alone, so every method meets the same galleries."""

    def __init__(self, plan: Plan) -> None:
        self._catalogue, self._events = plan.catalogue, plan.events
        # Trials across views use the same few selections over and over.
        self._events_in = cache(lambda clips: {self._events[clip.row] for clip in clips})
        self._column = cache(lambda name: plan.catalogue.index[name].to_pylist())
        self._natural = cache(natsort_keygen())

    def of(self, planned: PlannedTrial) -> list[Fold]:
        trial, folds = planned.trial, [Fold(planned.probes, planned.gallery, planned.training)]
        for name in trial.exclude_same:
            folds = [
                part
                for fold in folds
                for part in self._split(fold, self._by_value(fold, name), trial)
            ]
        walks = self._events_in(planned.probes)
        if all(walks.isdisjoint(self._events_in(s)) for s in (planned.gallery, planned.training)):
            return folds
        return [
            part for fold in folds for part in self._split(fold, self._by_walk(fold, trial), trial)
        ]

    def _by_value(self, fold: Fold, name: str) -> list[_Group]:
        values = self._column(name)
        probes, entries = (_grouped(side, lambda clip: values[clip.row]) for side in fold[:2])
        entries.pop(None, None)
        return [
            _Group(probes[value], entries[value])
            for value in sorted(probes, key=lambda value: self._natural(str(value)))
        ]

    def _by_walk(self, fold: Fold, trial: Trial) -> list[_Group]:
        """In an order that puts like walks of different people in one fold."""
        events, catalogue = self._events, self._catalogue
        sides = [_grouped(side, lambda clip: events[clip.row]) for side in fold[1:]]
        stretches = _grouped(fold.probes, lambda clip: (events[clip.row], clip.start, clip.stop))

        def group(probes: set[Clip]) -> _Group:
            row, start, stop = min(probes)
            met = (
                {clip for clip in side[events[row]] if clip.start < stop and start < clip.stop}
                for side in sides
            )
            return _Group(probes, *met)

        def place(group: _Group) -> tuple[object, ...]:
            first = min(group.probes)
            shown = [catalogue.attributes[first.row].get(n, "") for n in trial.shown_on_probes]
            is_free = not (group.gallery or group.training)
            return is_free, shown, self._natural(catalogue.recordings[first.row].walk), first

        return sorted(map(group, stretches.values()), key=place)

    def _split(self, fold: Fold, groups: list[_Group], trial: Trial) -> Iterator[Fold]:
        enrolled = _grouped(fold.gallery, self._person)

        def has_mate(group: _Group) -> bool:
            return any(enrolled[self._person(probe)] - group.gallery for probe in group.probes)

        # Someone with one walk stays in the others' gallery, unless that would mark out strangers.
        kinds: dict[bool, list[_Group]] = defaultdict(list)
        for group in groups:
            kinds[trial.unenrolled == "impostor" or has_mate(group)].append(group)
        members: dict[tuple[frozenset[Clip], ...], set[Clip]] = defaultdict(set)
        for joined in (each for kind in kinds.values() for each in self._joined(kind)):
            members[frozenset(joined.gallery), frozenset(joined.training)] |= joined.probes
        for (gallery, training), probes in members.items():
            yield Fold(
                tuple(clip for clip in fold.probes if clip in probes),
                tuple(clip for clip in fold.gallery if clip not in gallery),
                tuple(clip for clip in fold.training if clip not in training),
            )

    def _joined(self, groups: list[_Group]) -> list[_Group]:
        """Each group joins the first that it shares no person with, so nobody loses twice."""
        joined: list[tuple[set[str], _Group]] = []
        for group in groups:
            people = set(map(self._person, group.probes | group.gallery))
            place = next((each for each in joined if people.isdisjoint(each[0])), None)
            if place is None:
                joined.append(place := (set(), _Group()))
            taken, whole = place
            taken |= people
            whole.probes |= group.probes
            whole.gallery |= group.gallery
            whole.training |= group.training
        return [whole for _, whole in joined]

    def _person(self, clip: Clip) -> str:
        return self._catalogue.recordings[clip.row].subject


def _grouped(clips: Iterable[Clip], key: Callable[[Clip], Hashable]) -> dict[Hashable, set[Clip]]:
    groups: dict[Hashable, set[Clip]] = defaultdict(set)
    for clip in clips:
        groups[key(clip)].add(clip)
    return groups
