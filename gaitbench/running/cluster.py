"""Lends the workers of an existing Dask cluster, once they are known to share our files."""

import secrets
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from .. import cache, opened
from ..errors import GaitbenchError
from ..folders import cache_location
from ..user_files import forget_if_outdated

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 600


@contextmanager
def connect(
    address: str, paths: tuple[Path, ...]
) -> Iterator[tuple[Executor, int, Callable[[], None]]]:
    """The cluster as an executor, its number of threads, and what to call when it falls silent.

    `paths` must exist on every worker.
    """
    try:
        from distributed import Client
    except ImportError:
        raise GaitbenchError(
            "--scheduler needs Dask. Install gaitbench with its `dask` extra."
        ) from None
    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise GaitbenchError(f"No Dask scheduler answers at {address}.") from None
    with client:
        _await_a_worker(client, address)
        threads = client.nthreads()
        _check_workers(client, threads, paths)
        yield (
            client.get_executor(pure=False),
            len(threads),
            partial(_await_a_worker, client, address),
        )


def _await_a_worker(client: Any, address: str) -> None:
    """A batch system may start them late, or end them all at once."""
    try:
        if not client.nthreads():
            print(f"Waiting for a worker to join {address}.", file=sys.stderr)
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except TimeoutError:
        raise GaitbenchError(
            f"The Dask cluster at {address} has no workers. Start some, and run again: "
            "the finished work is kept."
        ) from None
    except OSError:
        raise GaitbenchError(f"The scheduler at {address} was lost.") from None


def _check_workers(client: Any, threads: dict[str, int], paths: tuple[Path, ...]) -> None:
    if max(threads.values()) > 1:
        raise GaitbenchError("gaitbench needs a process per core. Start workers with --nthreads 1.")
    marker = cache.scratch_folder(secrets.token_hex()).absolute()
    wanted = {str(path): path for path in paths} | {f"the cache in {cache_location()}": marker}

    # A local function travels by value, so it runs even where gaitbench is not installed.
    def lacking() -> list[str]:
        from importlib.util import find_spec

        absent = [name for name, path in wanted.items() if not path.exists()]
        return absent + ["the package gaitbench"] * (find_spec("gaitbench") is None)

    try:
        answers = client.run(lacking)
    finally:
        marker.rmdir()
    for worker, absent in answers.items():
        if absent:
            raise GaitbenchError(
                f"The worker at {worker} lacks {' and '.join(absent)}. Every worker needs the same "
                "packages, and the data and GAITBENCH_CACHE at the same paths on a shared disk."
            )
    for worker, modules in client.run(_refresh, paths, opened.folder()).items():
        if modules:
            raise GaitbenchError(
                f"{modules[0]} has changed since the worker at {worker} imported it. "
                "Restart the workers."
            )


def _refresh(paths: tuple[Path, ...], folder: str) -> list[str]:
    """Workers outlive runs, and old code must not fill the cache under new code's keys."""
    opened.move_to(folder)
    for path in paths:
        if path.suffix.lower() == ".py":
            forget_if_outdated(path)
    edited = filter(opened.is_edited, list(opened.imported))
    return [Path(file).name for file in edited]
