"""Lends a run's workers to a data set that has much to work out as it opens."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TypeVar, cast

from .. import cache
from .workers import Job, Workers

Item = TypeVar("Item")
Result = TypeVar("Result")

_lent: ContextVar[Workers | None] = ContextVar("lent", default=None)


@contextmanager
def lend(workers: Workers | None) -> Iterator[None]:
    before = _lent.set(workers)
    try:
        yield
    finally:
        _lent.reset(before)


def cached_each(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    stamp: Callable[[Item], str],
    label: Callable[[Item], str] = str,
) -> list[Result]:
    """As `cached`, for every item. While a data set opens, the run's workers share them out.

    A worker's error names its item by its `label`.
    """
    key = cache.keys_of(function)
    jobs = [Job(key(stamp(item)), label(item), partial(function, item)) for item in items]
    if (workers := _lent.get()) is None:
        return [cast(Result, cache.remember(job.key, job.compute)) for job in jobs]

    def results() -> list[Result]:
        workers.complete("opening the data set", jobs)
        return [cache.load(job.key) for job in jobs]

    with lend(None):  # A job that calls this in turn does that work itself.
        return workers.recovering(results)
