"""The files that a cached result depends on, and whether they are still as they were."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from . import opened
from .hashing import digest, file_digest
from .imports import code_digest
from .opened import ABSENT, FOLDER, Opened, Watch, status

Dependencies = dict[str, tuple[str, str]]
"""Each path's status and content. While the status stands, the content is not read again."""


@dataclass(frozen=True)
class Scope:
    """Whose reads count for some jobs. It travels to the workers."""

    files: tuple[str, ...] = ()
    """The plugin's modules, its own first. With none, each job's reads count for it alone."""
    ignored: tuple[Path, ...] = ()
    """Files and folders that the jobs' keys cover already."""
    inherited: Dependencies = field(default_factory=dict)
    """Those of the results that the jobs start from."""
    outdated: frozenset[tuple[str, str]] = frozenset()
    """Reads of files that changed before the run. Keys are then good for this run alone."""
    token: str = field(default_factory=secrets.token_hex)


_job: ContextVar[tuple[Scope, Watch, Dependencies] | None] = ContextVar("job", default=None)
_contents: dict[tuple[str, str], str] = {}
run_began = 0
"""In nanoseconds. Workers are told it."""


@contextmanager
def recording(scope: Scope | None, *also_ignored: Path) -> Iterator[None]:
    """With no scope, nothing counts: the job's key says it all."""
    job = None
    if scope is not None:
        ignored = tuple(f"{os.path.normpath(p)}{os.sep}" for p in (*scope.ignored, *also_ignored))
        job = scope, Watch(next(iter(scope.files), None), ignored), dict(scope.inherited)
    before = _job.set(job)
    try:
        with opened.watching(job[1] if job else None):
            yield
    finally:
        _job.reset(before)


def so_far() -> Dependencies:
    """Of the job that is being recorded."""
    if (job := _job.get()) is None:
        return {}
    scope, watch, inherited = job
    opened.settle(watch, scope.files)
    reads = {
        path: then
        for path, then in (opened.opened_by(scope.files) | watch.opened).items()
        if path not in scope.files
        and path not in opened.outputs
        and (path, then) not in scope.outdated
        and not (path + os.sep).startswith(watch.ignored)
    }
    found = with_content(opened.without_idle_folder(reads))
    absent = (path for path, (then, _) in found.items() if then == ABSENT and _is_new(path))
    return inherited | found | dict.fromkeys(absent, _absent_in_this_run())


def inherit(dependencies: Dependencies) -> None:
    """The job that is being recorded has used a result with these."""
    if job := _job.get():
        job[2].update(dependencies)


def token() -> str:
    """The same throughout one stage of one run, for what a worker keeps from job to job."""
    return job[0].token if (job := _job.get()) else secrets.token_hex()


def with_content(reads: Opened) -> Dependencies:
    return {path: (then, _content(path, then)) for path, then in reads.items()}


def hold(dependencies: Dependencies) -> bool:
    return all(
        (now := status(path)) == then
        or (then, content) == _absent_in_this_run()
        or _content(path, now) == content
        for path, (then, content) in dependencies.items()
    )


def _absent_in_this_run() -> tuple[str, str]:
    """A method may look for a checkpoint and save it later. That voids only the next run's use."""
    return ABSENT, f"{ABSENT} in run {run_began}"


def _is_new(path: str) -> bool:
    """Whether it has appeared during this run, if at all."""
    try:
        return Path(path.removesuffix(opened.EXISTENCE)).stat().st_ctime_ns >= run_began
    except (OSError, ValueError):
        return True


def _content(path: str, then: str) -> str:
    """Equal to no file's, if the file changed before it could be hashed."""
    if path == FOLDER or then == ABSENT or status(path) != then:
        return _contents.get((path, then), then)
    if (path, then) not in _contents:
        file = Path(path)
        try:
            with opened.watching(None):
                if file.is_dir():
                    content = digest(sorted(entry.name for entry in file.iterdir()))
                elif file.is_file():
                    content = code_digest(file) if file.suffix == ".py" else file_digest(file)
                else:
                    content = then
        except OSError:
            content = then
        _contents[path, then] = content
    return _contents[path, then]
