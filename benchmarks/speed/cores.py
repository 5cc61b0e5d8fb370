"""Two cores against one."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

from table import Table, duration, ratio
from timing import two_sizes

from .runs import by_command

PEOPLE = {"gei": 420, "alignment3d": 84, "hullmatch": 42}
ROUNDS = 3
ABOUT = (
    "Cold runs in the simulated hall with `--jobs 1` and `--jobs 2`, start-up included: the median "
    f"of {ROUNDS}, taken in turn. The ceiling is what two separate one-core runs gain by running "
    "at once, which is less than 2x where the cores share hardware."
)
HEADINGS = ("method", "people", "one core", "two cores", "ratio", "ceiling")


def cold(method, people, folder, jobs):
    seconds = by_command(
        method, {"dataset.people": people}, folder, jobs, watch_memory=False
    ).seconds
    shutil.rmtree(folder)
    return seconds


def one_round(run, scratch):
    """Seconds on one core, on two, and for each of two runs side by side."""
    one, two = run(scratch / "one", 1), run(scratch / "two", 2)
    with ThreadPoolExecutor(2) as threads:
        side_by_side = max(threads.map(run, (scratch / "left", scratch / "right"), (1, 1)))
    return one, two, side_by_side / 2


def measure(options, scratch):
    table = Table(ABOUT, *HEADINGS, width=12)
    for method, usual in PEOPLE.items():
        people, _ = two_sizes(usual, options.scale)
        cold(method, 2, scratch / "compiling", 2)
        rounds = [one_round(partial(cold, method, people), scratch) for _ in range(ROUNDS)]
        one, two, apart = map(median, zip(*rounds, strict=True))
        table.row(method, people, duration(one), duration(two), ratio(one, two), ratio(one, apart))
