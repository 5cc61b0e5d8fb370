"""The Python counterpart of `gaitbench run`."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from .dataset import DataSet
from .errors import GaitbenchError
from .method import Method
from .protocol import Protocol
from .results import Results
from .results.store import save
from .running.evaluation import evaluate
from .running.plan import make_plan
from .running.provenance import record
from .running.request import resolve
from .running.schedule import Schedule
from .running.workers import Workers

Location = str | os.PathLike[str]
AnyMethod = Location | Method | Callable[..., Any]


def run(
    method: AnyMethod | Sequence[AnyMethod],
    protocol: Location | Protocol | type[Protocol],
    dataset: Location | DataSet | type[DataSet] | None = None,
    *,
    root: Location | None = None,
    set: Mapping[str, object] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    leaderboards: Location | None = "leaderboards",
    progress: bool = True,
) -> Results:
    """Score one or more methods under a protocol.

    Args:
        method: A name, a `.py` file, a function from a sequence to a vector, a `Method` class or
            instance, or a list of these.
        protocol: A name, a `.toml` or `.py` file, or a `Protocol`.
        dataset: A name, a `.py` file or a `DataSet`. By default, the protocol's own.
        root: The folder or archive that holds the data.
        set: Parameters, named as for `--set`. A list sweeps one: `{"frames": [10, 20]}`.
        jobs: How many processes to use. By default, one for each core.
        scheduler: The address of a Dask scheduler to use instead.
        leaderboards: The folder for the Parquet files, or None to write none.
        progress: Whether to show progress bars.

    Returns:
        The runs that finished, each saved as soon as it did, and the `failures` of any others.

    Raises:
        GaitbenchError: If the request is mistaken, or no run finished.
    """
    started = time.perf_counter()
    methods = method if isinstance(method, list | tuple) else [method]
    if leaderboards is not None:
        _check_writable(folder := Path(leaderboards).expanduser())
    runs, failures = [], []
    with Workers(jobs, scheduler, progress=progress) as workers:
        request = resolve(methods, protocol, dataset, root, set or {}, workers)
        for name, doubt in {
            each.name: each.doubt for each in request.methods if each.doubt
        }.items():
            print(f"{name} is computed afresh in every run: {doubt}.", file=sys.stderr)
        for experiment in request.experiments:
            plan = make_plan(experiment.protocol, experiment.trials, experiment.catalogue, workers)
            for choice, degradation in product(request.methods, request.degradations):
                # Someone else's code must not take this process, and the other methods, with it.
                is_foreign = bool(choice.file) or choice.package not in ("", "gaitbench")
                apart = is_foreign and len(request.methods) > 1
                try:
                    schedule = Schedule(choice, plan, degradation)
                    outcome = workers.recovering(
                        partial(evaluate, choice.name, schedule, workers, apart=apart)
                    )
                except GaitbenchError as error:
                    failures.append(f"{choice.name} failed: {error}")
                    continue
                seconds = time.perf_counter() - started
                runs.append(record(choice, plan, degradation, outcome, workers, seconds))
                if leaderboards is not None:
                    save(runs[-1], folder)
                started = time.perf_counter()
    if not runs:
        raise GaitbenchError("\n".join(dict.fromkeys(failures)))
    return Results(runs, list(dict.fromkeys(failures)))


def _check_writable(folder: Path) -> None:
    """Before the work, and leaving nothing behind."""
    try:
        nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
        with tempfile.TemporaryFile(dir=nearest) as file:
            file.write(bytes(4096))
    except OSError as error:
        raise GaitbenchError(
            f"Results cannot be stored in {folder}: {error.strerror}. "
            "Name another folder with --leaderboards."
        ) from None
