"""Which runs may be ranked together, in what order, and which cannot be told from the best."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..hashing import digest
from ..scoring.figures import METRICS
from ..scoring.significance import LEVEL, p_values
from ..scoring.sketch import Floats
from .record import Part, Provenance
from .summary import Summary

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True)
class Board:
    """Runs on the same data under the same plan, the best first."""

    id: str
    runs: list[Summary]
    metric: str = "rank1"
    has_namesake: bool = False
    """Whether another board has the same names, but other data or trials."""

    @property
    def info(self) -> Provenance:
        """Good for what the runs have in common."""
        return self.runs[0].info

    @property
    def data(self) -> str:
        return described(self.info.dataset) + (" (simulated)" if self.info.simulated else "")

    @property
    def setting(self) -> str:
        return f"{described(self.info.protocol)} on {self.data}"

    @property
    def distinction(self) -> str:
        """What tells its data and trials from those of other boards with its setting."""
        standing = ", non-standard" if self.info.nonstandard else ""
        return standing + (f", board {self.id}" if self.has_namesake else "")

    @property
    def particulars(self) -> str:
        spoilt = f", probes {settings(self.info.degradation)}" if self.info.degradation else ""
        return spoilt + self.distinction

    @property
    def title(self) -> str:
        return self.setting + self.particulars

    @cached_property
    def labels(self) -> dict[Summary, str]:
        """Runs whose names and parameters read alike are told apart by their source's hash."""
        names = {run: described(run.info.method) for run in self.runs}
        uses = Counter(names.values())
        sources = Counter((name, run.info.method.source_hash) for run, name in names.items())
        return {
            run: name
            if uses[name] == 1
            else f"{name} {tags(run)[sources[name, run.info.method.source_hash] > 1]}"
            for run, name in names.items()
        }

    @cached_property
    def shares(self) -> Floats:
        """What each person (columns) adds to each run's rank-1 (rows)."""
        people = sorted({person for run in self.runs for person in run.shares})
        return np.array([[run.shares.get(person, 0.0) for person in people] for run in self.runs])

    @cached_property
    def level_with_best(self) -> set[Summary]:
        """The best run by rank-1, and those that a paired test cannot tell from it."""
        if self.metric != "rank1" or len(self.runs) < 2:
            return set()
        found = [1.0, *p_values(self.shares[0] - self.shares[1:], permutations=1 << 12)]
        return {run for run, p in zip(self.runs, found, strict=True) if p > LEVEL}


def boards(summaries: Iterable[Summary], metric: str = "rank1") -> list[Board]:
    sign = 1 if METRICS[metric].is_error else -1

    def order(run: Summary) -> tuple[float, float, str]:
        value = run.overall.get(metric)
        first = np.inf if value is None else round(sign * value, 12)
        return first, -(run.overall.get("map") or 0), run.info.method.name

    by_board = grouped(summaries, lambda run: run.board)
    found = [Board(key, sorted(runs, key=order), metric) for key, runs in by_board.items()]
    uses = Counter(board.title for board in found)
    return [replace(board, has_namesake=uses[board.title] > 1) for board in found]


def tags(run: Summary) -> tuple[str, str]:
    """The start of its source's hash; and that with its figures', for runs of the same source."""
    source = f"@{run.info.method.source_hash[:6]}"
    return source, f"{source}.{digest(_outcome(run))[:4]}"


def without_repeats(summaries: Iterable[Summary]) -> list[Summary]:
    """The latest of the runs of a method that read the same files and gave the same figures."""

    def experiment(run: Summary) -> str:
        method = run.info.method
        return digest(run.board, method.name, method.params, method.files, _outcome(run))

    return [
        max(runs, key=lambda run: run.info.created.timestamp())
        for runs in grouped(summaries, experiment).values()
    ]


def _outcome(run: Summary) -> list[float]:
    """Machines round differently, which may move an EER but seldom a rank."""
    ranks = [round(run.overall.get(name) or 0, 9) for name in ("rank1", "map", "minp")]
    return [*ranks, round(run.overall.get("eer") or 0, 3)]


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    found = defaultdict(list)
    for item in items:
        found[key(item)].append(item)
    return dict(found)


def described(part: Part) -> str:
    """A name, with the parameters that are not at their defaults."""
    changed = {name: part.params.get(name) for name in part.changed}
    return f"{part.name} {settings(changed)}".rstrip()


def settings(params: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={spelt(value)}" for name, value in params.items())


def spelt(value: Any) -> str:
    """A parameter's value as one would type it."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
