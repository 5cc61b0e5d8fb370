"""Reads each recording once, to learn what it holds and to keep its silhouettes in the cache."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import xxhash

from .. import cache
from ..dependencies import Scope
from ..errors import GaitbenchError
from ..hashing import digest
from ..sources import source_of
from ..vision.camera import Camera
from ..vision.errors import Unusable
from ..vision.orientation import Posture, posture, turn_camera
from ..vision.silhouettes import Silhouettes
from .catalogue import Catalogue
from .copies import copies
from .corrections import Correction, Read, describe, find_corrections
from .workers import Job, Workers

_UNCORRECTED = Correction()


@dataclass(frozen=True, slots=True)
class Findings:
    content: str
    """Equal for equal frames, however they were stored or numbered, on any machine."""
    first: int | None = None
    """The first frame's number; None if the frames were not read, or there are none."""
    last: int | None = None
    frames: int = 0
    blank: int = 0
    """Unreadable frames included."""
    unreadable: tuple[str, ...] = ()
    volumes: str = ""
    """A hash of some of the volumes that the data set supplies, if it does."""
    posture: Posture = field(default_factory=Posture)


@dataclass(frozen=True)
class Survey:
    catalogue: Catalogue
    findings: dict[int, Findings]
    """By row."""
    seconds: float = 0.0
    copies: tuple[tuple[int, int], ...] = ()
    """Pairs of one person's rows that share half of either's frames, or nearly."""
    corrections: dict[int, Correction] = field(default_factory=dict)
    """By row. `loader`, `camera`, `fps` and `extent` give the recordings as corrected."""

    def content(self, row: int) -> str:
        """Equal for equal frames, corrected alike."""
        content, changes = self.findings[row].content, self._correction(row).changes
        return digest(content, changes) if changes else content

    def fps(self, row: int) -> float | None:
        return self.catalogue.recordings[row].fps or self._correction(row).fps

    def camera(self, row: int) -> Camera | None:
        camera = self.catalogue.recordings[row].calibration
        return camera and turn_camera(camera, self._correction(row).turns)

    @property
    def notes(self) -> list[str]:
        return list(describe(self.catalogue, self.corrections))

    def _correction(self, row: int) -> Correction:
        return self.corrections.get(row, _UNCORRECTED)

    def _ends(self, row: int) -> tuple[int | None, int | None]:
        return self._correction(row).ends or (self.findings[row].first, self.findings[row].last)

    def key(self, row: int) -> str:
        """Changes whenever the row's pixels might."""
        content = self.content(row)
        return content if self.catalogue.is_read else content + self._maker

    @property
    def settings(self) -> object:
        """A simulator's parameters, which its stamps may not cover."""
        dataset = self.catalogue.dataset
        return dataset.params if dataset.model.simulated else None

    @cached_property
    def _maker(self) -> str:
        return digest(self.catalogue.dataset.source.key, self.settings)

    def extent(self, row: int) -> tuple[int, int] | None:
        """The walk's first and last frame numbers, over the cameras in step with this row's."""
        catalogue = self.catalogue
        in_step = [
            each for each in catalogue.walk_of(row) if catalogue.recordings[each].synchronised
        ]
        rows = in_step if row in in_step else [row]
        ends = [end for each in rows for end in self._ends(each) if end is not None]
        return (min(ends), max(ends)) if ends else None

    def timing(self, row: int) -> list[int] | None:
        """That extent, counted from the row's own first frame."""
        first, _ = self._ends(row)
        return None if first is None else [end - first for end in self.extent(row) or ()]

    def loader(self, row: int) -> Callable[[], Silhouettes]:
        load = self.catalogue.recordings[row].load
        if not self.catalogue.is_read:
            return load
        key, correction = f"silhouettes/{_stamp(self.catalogue, row)}", self._correction(row)
        load = partial(cache.remember, key, partial(_load, load))
        return partial(correction.apply, load) if correction.changes else load

    def duplicates(self) -> list[list[int]]:
        """Groups of rows that are copies of each other, not counting wholly blank ones."""
        rows: dict[str, list[int]] = {}
        for row, found in self.findings.items():
            if found.blank < found.frames:
                rows.setdefault(found.content, []).append(row)
        content = {row: found.content for row, found in self.findings.items()}
        near = [[one, other] for one, other in self.copies if content[one] != content[other]]
        return [group for group in rows.values() if len(group) > 1] + near


def survey(catalogue: Catalogue, rows: Iterable[int], workers: Workers) -> Survey:
    """Simulated frames are not generated for this: their stamps and their version say it all."""
    recordings, dataset = catalogue.recordings, catalogue.dataset
    if not catalogue.is_read:
        # A version keeps boards across edits. The cache never trusts it: see `Survey.key`.
        version = catalogue.data_version
        maker = dataset.source.own if version is None else version
        known = {row: Findings(digest(recordings[row].stamp, maker)) for row in rows}
        return Survey(catalogue, known)
    jobs, code = {}, source_of(_read).key
    for row in rows:
        stamp, walk = _stamp(catalogue, row), catalogue.walk_of(row)
        is_supplier = row == next((each for each in walk if recordings[each].volumes), None)
        volumes = recordings[row].volumes if is_supplier else None
        read = partial(
            _read, recordings[row].load, f"silhouettes/{stamp}", volumes, catalogue.as_recorded
        )
        jobs[row] = Job(f"surveys/{digest(stamp, code, is_supplier)}", catalogue.label(row), read)

    def read_all() -> Survey:
        # Stamps cover what lies under the root, and far more cheaply.
        scope = Scope(ignored=(catalogue.root,) if catalogue.root else ())
        headers = workers.complete(f"{dataset.name}: reading", jobs.values(), scope)
        findings = {row: cache.load(job.key) for row, job in jobs.items()}
        found = Survey(catalogue, findings, sum(each.seconds for each in headers.values()))
        copied = _copies(found, code, workers)
        return replace(found, copies=copied, corrections=_corrections(found, workers))

    return workers.recovering(read_all)


def _corrections(found: Survey, workers: Workers) -> dict[int, Correction]:
    if found.catalogue.as_recorded:
        return {}
    read = {
        row: Read(each.content, each.first, found.loader(row), each.posture)
        for row, each in found.findings.items()
    }
    return find_corrections(found.catalogue, read, workers)


def _copies(found: Survey, code: str, workers: Workers) -> tuple[tuple[int, int], ...]:
    recordings, people, jobs = found.catalogue.recordings, defaultdict(list), {}
    for row in found.findings:
        people[recordings[row].subject].append(row)
    for subject, rows in people.items():
        if len(set(walks := [recordings[row].walk for row in rows])) > 1:
            key = f"copies/{digest(code, walks, list(map(found.key, rows)))}"
            jobs[subject] = Job(key, subject, partial(copies, walks, list(map(found.loader, rows))))
    workers.complete(f"{found.catalogue.dataset.name}: looking for copies", jobs.values())
    return tuple(
        (people[subject][one], people[subject][other])
        for subject, job in jobs.items()
        for one, other in cache.load(job.key)
    )


def _stamp(catalogue: Catalogue, row: int) -> str:
    dataset = catalogue.dataset
    return digest(
        catalogue.recordings[row].stamp, catalogue.ids(row), dataset.keys, dataset.source.key
    )


def _load(load: Callable[[], Silhouettes]) -> Silhouettes:
    try:
        loaded = load()
    except Unusable:
        return Silhouettes.of([])
    if not isinstance(loaded, Silhouettes):
        raise GaitbenchError("`load` must return Silhouettes, such as Silhouettes.of(images).")
    return loaded


def _read(
    load: Callable[[], Silhouettes],
    key: str,
    volumes: Callable[[int], Any] | None,
    as_recorded: bool,
) -> Findings:
    silhouettes = _load(load)
    packed, frames = silhouettes.packed(), silhouettes.frames
    cache.save(key, silhouettes)
    hasher = xxhash.xxh3_128(digest(list(map(int, silhouettes.size)), silhouettes.fitted).encode())
    hasher.update((frames - frames[:1]).tobytes())
    for left, top, height, width, bits in packed:
        hasher.update(b"%d %d %d %d " % (left, top, height, width) + bits if bits else b"blank")
    first, last = (int(frames[0]), int(frames[-1])) if packed else (None, None)
    blank = sum(not frame[-1] for frame in packed)
    unreadable = tuple(silhouettes.unreadable)
    supplied = _sampled(volumes, frames.tolist()) if volumes else ""
    lies = Posture() if as_recorded else posture(silhouettes)
    return Findings(hasher.hexdigest(), first, last, len(packed), blank, unreadable, supplied, lies)


def _sampled(volumes: Callable[[int], Any], frames: list[int]) -> str:
    """Reading them all would take as long as enrolling them."""
    hasher = xxhash.xxh3_128()
    for frame in frames[:: 1 + len(frames) // 8]:
        with suppress(Exception):  # A method that needs this one will say what is wrong.
            volume = volumes(frame)
            place = (volume.origin.round(6) + 0.0).tolist(), round(volume.voxel, 6)
            hasher.update(volume.runs.tobytes() + digest(place).encode())
    return hasher.hexdigest()
