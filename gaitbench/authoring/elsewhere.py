"""Calls a function in a fresh process, as a run's workers do."""

import pickle
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle
import loky

from ..errors import describe
from ..running.threads import one_thread
from ..user_files import import_file
from .findings import Broken

T = TypeVar("T")


def in_a_worker(work: Callable[[], T], files: Iterable[Path | None]) -> T:
    """`files` are the user's Python files, which the worker must load first."""
    try:
        parcel = cloudpickle.dumps(work)
    except Exception as error:
        raise Broken(f"It cannot be pickled, to go to a worker: {error}") from None
    with loky.ProcessPoolExecutor(1) as pool:
        try:
            result: T = pool.submit(_work, parcel, list(filter(None, files))).result()
        except BrokenExecutor:
            raise Broken("The worker died.") from None
    return result


def _work(parcel: bytes, files: list[Path]) -> Any:
    try:
        with redirect_stdout(sys.stderr):
            for file in files:
                import_file(file)
            work = pickle.loads(parcel)
            with one_thread():
                return work()
    except Exception as error:
        raise Broken(f"In a worker: {describe(error)}") from None
