"""Time and memory: of a call, of a call in a process of its own, and of a whole command."""

import multiprocessing
import os
import resource
import shlex
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Failed(Exception):
    """What was being timed did not finish. It has already said why."""


class Cost(NamedTuple):
    seconds: float
    memory: int
    """The most resident bytes that its processes held at once."""
    printed: str


def two_sizes(usual, scale, least=2):
    """A part's usual size under --scale, and ten times that."""
    size = max(round(usual * scale), least)
    return size, 10 * size


def fastest(work, repeats=3):
    """The processor seconds of the quickest of some calls, and the result."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        result = work()
        times.append(time.process_time() - started)
    return min(times), result


def peak_bytes():
    """The most that this process has held."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else 1024 * peak


def forked(work):
    """The small result of a call in a copy of this process, and the memory added: 1 MB or more."""

    def measured():
        inherited = peak_bytes()
        results.put((work(), max(peak_bytes() - inherited, 10**6)))

    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()
    process = context.Process(target=measured)
    process.start()
    process.join()
    if process.exitcode:
        raise Failed(f"its process ended with status {process.exitcode}")
    return results.get()


def python(arguments, folder, watch_memory=True, **environment):
    """The wall time of a new interpreter that works in a folder, and keeps its cache there.

    Watching its memory takes processor time, which only a run with an idle core can spare.
    """
    arguments, printed = [sys.executable, *map(str, arguments)], Path(folder, "printed.txt")
    environment = os.environ | {"GAITBENCH_CACHE": f"{folder}/cache"} | environment
    printed.parent.mkdir(exist_ok=True)
    with printed.open("w") as output:
        started, peak, polls = time.perf_counter(), 0, 0
        process = subprocess.Popen(arguments, cwd=folder, env=environment, stdout=output)
        family = [psutil.Process(process.pid)]
        while watch_memory and process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                if (polls := polls + 1) % 25 == 0:  # Finding them costs far more than asking them.
                    family[1:] = family[0].children(recursive=True)
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.01)
        process.wait()
        seconds = time.perf_counter() - started
    if process.returncode:
        raise Failed(shlex.join(arguments))
    return Cost(seconds, peak, printed.read_text())


def command(text, folder, settings=(), **more):
    """The same for `gaitbench TEXT`, with a `--set` for each setting."""
    options = (f"--set={name}={value}" for name, value in dict(settings).items())
    return python(["-m", "gaitbench", *shlex.split(text), *options], folder, **more)
