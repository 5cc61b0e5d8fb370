"""Reads each recording once, to learn what it holds and to keep its silhouettes in the cache."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial

import xxhash

from .. import cache
from ..errors import GaitbenchError
from ..hashing import digest
from ..sources import source_of
from ..vision.errors import Unusable
from ..vision.silhouettes import Silhouettes
from .catalogue import Catalogue
from .workers import Job, Workers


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


@dataclass(frozen=True)
class Survey:
    catalogue: Catalogue
    findings: dict[int, Findings]
    """By row."""
    seconds: float = 0.0

    def key(self, row: int) -> str:
        """Changes whenever the row's pixels might."""
        content = self.findings[row].content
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
        found = [self.findings[each] for each in (in_step if row in in_step else [row])]
        ends = [end for each in found for end in (each.first, each.last) if end is not None]
        return (min(ends), max(ends)) if ends else None

    def timing(self, row: int) -> list[int] | None:
        """That extent, counted from the row's own first frame."""
        first = self.findings[row].first
        return None if first is None else [end - first for end in self.extent(row) or ()]

    def loader(self, row: int) -> Callable[[], Silhouettes]:
        load = self.catalogue.recordings[row].load
        if not self.catalogue.is_read:
            return load
        return partial(
            cache.remember, f"silhouettes/{_stamp(self.catalogue, row)}", partial(_load, load)
        )

    def duplicates(self) -> list[list[int]]:
        """Groups of rows that have identical frames, not counting wholly blank ones."""
        rows: dict[str, list[int]] = {}
        for row, found in self.findings.items():
            if found.blank < found.frames:
                rows.setdefault(found.content, []).append(row)
        return [group for group in rows.values() if len(group) > 1]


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
        stamp = _stamp(catalogue, row)
        read = partial(_read, recordings[row].load, f"silhouettes/{stamp}")
        jobs[row] = Job(f"surveys/{digest(stamp, code)}", catalogue.label(row), read)

    def read_all() -> Survey:
        seconds = workers.complete(f"{dataset.name}: reading", jobs.values())
        findings = {row: cache.load(job.key) for row, job in jobs.items()}
        return Survey(catalogue, findings, sum(seconds.values()))

    return workers.recovering(read_all)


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


def _read(load: Callable[[], Silhouettes], key: str) -> Findings:
    silhouettes = _load(load)
    packed, frames = silhouettes.packed(), silhouettes.frames
    cache.save(key, silhouettes)
    hasher = xxhash.xxh3_128(digest(list(map(int, silhouettes.size)), silhouettes.fitted).encode())
    hasher.update((frames - frames[:1]).tobytes())
    for left, top, height, width, bits in packed:
        hasher.update(b"%d %d %d %d " % (left, top, height, width) + bits if bits else b"blank")
    first, last = (int(frames[0]), int(frames[-1])) if packed else (None, None)
    blank = sum(not frame[-1] for frame in packed)
    return Findings(
        hasher.hexdigest(), first, last, len(packed), blank, tuple(silhouettes.unreadable)
    )
