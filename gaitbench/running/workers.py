"""Runs jobs in this process, in a local pool or on a Dask cluster. Results go through the cache."""

import math
import os
import pickle
import platform
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, wait
from contextlib import ExitStack, redirect_stdout
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self, TypeVar, cast

import cloudpickle
import loky
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from .. import cache, dependencies, opened
from ..cache import Header
from ..dependencies import Scope, recording
from ..errors import GaitbenchError, Unsuitable, describe
from ..folders import cache_location
from ..user_files import import_file
from .pool import local_pool
from .threads import one_thread

T = TypeVar("T")

_CHUNKS_PER_WORKER = 32
_LARGEST_CHUNK = 64
_QUEUE_PER_WORKER = 3
_CLUSTER_QUEUE = 2048
_SILENCE_SECONDS = 10


class Job(NamedTuple):
    key: str
    """Where in the cache its result goes."""
    label: str
    """What it is working on, for an error message."""
    compute: Callable[[], object]


class Workers:
    """Starts nothing until there is work that the cache does not hold."""

    def __init__(
        self, jobs: int | None = None, scheduler: str | None = None, *, progress: bool = True
    ) -> None:
        if jobs is not None and jobs < 1:
            raise GaitbenchError(f"--jobs must be at least 1, not {jobs}.")
        self.count: int = jobs or loky.cpu_count()
        self.verify = False
        """Whether to read whole entries, not only their headers, to learn if they are there."""
        self._scheduler = scheduler
        self._files: tuple[Path, ...] = ()
        self._paths: tuple[Path, ...] = ()
        self._progress = progress
        self._executor: Executor | None = None
        self._on_silence: Callable[[], None] = lambda: None
        self._resources = ExitStack()
        self._during = ExitStack()
        self._peaks: dict[object, int] = {}
        self._wrote = False

    def __enter__(self) -> Self:
        self._limit = cache.limit()
        dependencies.run_began = time.time_ns()
        opened.move_to(str(Path.cwd()))
        self._during.callback(opened.move_to, None)
        self._during.enter_context(redirect_stdout(sys.stderr))  # No plugin prints a result.
        return self

    def __exit__(self, *_: object) -> None:
        self._during.close()
        self._resources.close()
        if self._wrote:
            cache.trim(self._limit)

    @property
    def peak_memory(self) -> int:
        """The sum of every process's own peak, in bytes."""
        return sum({**self._peaks, os.getpid(): _peak_memory()}.values())

    def require(self, file: Path | None, root: Path | None = None) -> None:
        """Every worker is to import a user's Python `file`, and to find the data at `root`."""
        self._files = tuple(dict.fromkeys(filter(None, (*self._files, file))))
        self._paths = tuple(dict.fromkeys(filter(None, (*self._paths, file, root))))

    def complete(
        self, stage: str, jobs: Iterable[Job], scope: Scope | None = None, *, apart: bool = False
    ) -> dict[str, Header]:
        """See that every job's result is in the cache, with the files that it read in `scope`.

        Jobs that are to run `apart` are kept out of this process if they can be, even with one
        worker, so that a crash ends only them.
        """
        headers, waiting = {}, []
        for key, job in {job.key: job for job in jobs}.items():
            if (header := cache.header(key, verify=self.verify)) is None:
                waiting.append(job)
            else:
                headers[key] = header
        if waiting:
            self._wrote = True
            with _progress_bar(self._progress) as bar:
                task = bar.add_task(stage, total=len(waiting))
                for finished in self._dispatch(waiting, scope, apart):
                    headers |= finished
                    bar.advance(task, len(finished))
        return headers

    def recovering(self, work: Callable[[], T]) -> T:
        """Do some work, and do it again if it meets a cache entry that is damaged or gone."""
        for self.verify in (False, True, True):
            try:
                return work()
            except cache.Missing:
                continue
        raise GaitbenchError(
            f"Entries keep vanishing from the cache in {cache_location()}, or a file that the "
            "plugin reads has changed since a worker read it. Restart any workers, and run again."
        )

    def _dispatch(
        self, jobs: list[Job], scope: Scope | None, apart: bool
    ) -> Iterator[dict[str, Header]]:
        if self._scheduler is None and self.count == 1 and not (apart and _travels(jobs[0])):
            with one_thread():
                yield from (_work([job], scope) for job in jobs)
            return
        executor = self._executor = self._executor or self._start()
        size = min(math.ceil(len(jobs) / self.count / _CHUNKS_PER_WORKER), _LARGEST_CHUNK)
        folders = str(cache_location().absolute()), opened.folder()
        parcels = (_parcel(jobs[i : i + size]) for i in range(0, len(jobs), size))
        work = partial(
            _work_remotely,
            scope=scope,
            files=self._files,
            paths=self._paths,
            folders=folders,
            began=dependencies.run_began,
        )
        submitted = (executor.submit(work, each) for each in parcels)
        # A short queue bounds memory.
        queue = _CLUSTER_QUEUE if self._scheduler else _QUEUE_PER_WORKER * self.count
        try:
            running = set(islice(submitted, queue))
            while running:
                done, running = wait(running, _SILENCE_SECONDS, FIRST_COMPLETED)
                if not done:
                    self._on_silence()
                for process, peak, finished in (future.result() for future in done):
                    self._peaks[process] = peak
                    yield finished
                running.update(islice(submitted, len(done)))
        except Exception as error:
            # The next method should not wait behind what is left of this one's work.
            self._resources.close()
            self._executor = None
            if isinstance(error, GaitbenchError | cache.Missing):
                raise
            if isinstance(error, CancelledError) and self._scheduler:
                raise GaitbenchError(f"The scheduler at {self._scheduler} was lost.") from None
            raise GaitbenchError(
                "A worker died: it crashed, ran out of memory or was stopped "
                f"({type(error).__name__})."
            ) from error

    def _start(self) -> Executor:
        if self._scheduler is None:
            return self._resources.enter_context(local_pool(self.count))
        from .cluster import connect

        cluster = connect(self._scheduler, self._paths)
        executor, self.count, self._on_silence = self._resources.enter_context(cluster)
        return executor


def _parcel(jobs: list[Job]) -> bytes:
    try:
        return cast(bytes, cloudpickle.dumps(jobs))
    except Exception as error:
        raise GaitbenchError(
            f"the work on {jobs[0].label} cannot be sent to a worker ({error}). "
            "Open files and locks where they are used, or run with --jobs 1."
        ) from error


def _travels(job: Job) -> bool:
    try:
        return bool(_parcel([job]))
    except GaitbenchError:
        return False


def _progress_bar(wanted: bool) -> Progress:
    console = Console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not (wanted and (console.is_terminal or console.is_jupyter)),
    )


def _work(jobs: list[Job], scope: Scope | None) -> dict[str, Header]:
    headers = {}
    for job in jobs:
        # Another run may have done it by now, or a worker that has since died.
        if (header := cache.header(job.key, verify=True)) is not None:
            headers[job.key] = header
            continue
        started = time.perf_counter()
        try:
            with redirect_stdout(sys.stderr), recording(scope, cache.folder()):
                value = job.compute()
                headers[job.key] = cache.save(job.key, value, time.perf_counter() - started)
        except (cache.Missing, Unsuitable):
            raise
        except GaitbenchError as error:
            raise GaitbenchError(f"on {job.label}: {error}") from None
        except (Exception, SystemExit) as error:
            raise GaitbenchError(f"on {job.label}: {describe(error)}") from error
    return headers


def _work_remotely(
    parcel: bytes,
    scope: Scope | None,
    files: tuple[Path, ...],
    paths: tuple[Path, ...],
    folders: tuple[str, str],
    began: int,
) -> tuple[int, int, dict[str, Header]]:
    # A worker that joins a cluster in mid-run has missed the checks made on connecting.
    if absent := [str(path) for path in paths if not path.exists()]:
        raise GaitbenchError(f"A worker on {platform.node()} lacks {' and '.join(absent)}.")
    os.environ["GAITBENCH_CACHE"], current = folders
    dependencies.run_began = began
    opened.move_to(current)
    try:
        for file in files:
            import_file(file)
        with recording(scope, cache.folder()):  # An object may read files as it is rebuilt.
            jobs = pickle.loads(parcel)
    except Exception as error:
        raise GaitbenchError(
            f"A worker cannot load the plugin ({describe(error)}). "
            "Give every worker the same packages and files."
        ) from None
    with one_thread():
        finished = _work(jobs, scope)
    return os.getpid(), _peak_memory(), finished


def _peak_memory() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024
