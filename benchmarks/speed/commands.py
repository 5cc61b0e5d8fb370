"""Every command but `run`, which `methods` times."""

import shlex
import shutil
from dataclasses import replace
from unittest import mock

from table import GROWTH, Table, duration, ratio, size
from timing import command, python, two_sizes

import gaitbench
from gaitbench import cache
from gaitbench.results import store

from .runs import DATASET, EXPERIMENT, USUAL_PEOPLE, embeddings_of

ABOUT = (
    "Wall time on two cores, in the simulated hall. Cold is an empty cache. The baseline is Python "
    "starting and importing NumPy and Arrow, which took {}."
)
HALL = f"--dataset {shlex.quote(DATASET)}"
DISTINCT_RUNS, BOARDS = 50, 4


def generated_runs(count, people, folder, leaderboards):
    """Real runs of `embeddings`, on files of falling quality."""
    files = [
        embeddings_of(people, folder / f"{number}.npz", noise=3 + number / count, seed=number)
        for number in range(count)
    ]
    settings = {"dataset.people": people, "file": files}
    return gaitbench.run(
        "embeddings", "straight-curved", DATASET, set=settings, jobs=1, leaderboards=leaderboards
    ).runs


def with_people(people, folder):
    return {"dataset.people": people}


def with_two_runs(people, folder):
    generated_runs(2, people, folder, folder / "leaderboards")


def with_many_runs(count, folder):
    """Made whole, they would take minutes: a few are stored again under other names."""
    runs = generated_runs(min(count, DISTINCT_RUNS), USUAL_PEOPLE, folder, None)
    for first, run in enumerate(runs):
        with mock.patch.object(store, "summarise", return_value=store.summarise(run)):
            for number in range(first, count, len(runs)):
                method = run.info.method.model_copy(update={"name": f"method-{number}"})
                changes = {"method": method, "data_fingerprint": str(number // len(runs) % BOARDS)}
                renamed = replace(run, info=run.info.model_copy(update=changes))
                store.save(renamed, folder / "leaderboards")


def with_entries(count, folder):
    with mock.patch.dict("os.environ", GAITBENCH_CACHE=str(folder / "cache")):
        for number in range(count):
            cache.save(f"features/{number}", number)


# The command, what prepares its folder and gives its settings, and its usual size.
SIZED = (
    ("cache", with_entries, 2000, "entries"),
    ("cache clear", with_entries, 2000, "entries"),
    ("leaderboard", with_many_runs, 200, "runs"),
    ("leaderboard --format json", with_many_runs, 200, "runs"),
    ("compare embeddings", with_two_runs, USUAL_PEOPLE, "people"),
    ("report", with_two_runs, USUAL_PEOPLE, "people"),
    (f"explain --method gei {EXPERIMENT}", with_people, USUAL_PEOPLE, "people"),
    (f"inspect {HALL}", with_people, USUAL_PEOPLE, "people"),
    (f"export {HALL} --out made", with_people, 2, "people"),
)
UNSIZED = ("--help", "list", "plugin new made", "plugin check gei")


def twice(text, folder, settings):
    cold = command(text, folder, settings or {})
    for made in folder.glob("*made"):
        shutil.rmtree(made)
    warm = command(text, folder, settings or {})
    shutil.rmtree(folder)
    return cold, warm


def measure(options, scratch):
    command(f"explain --method gei {EXPERIMENT}", scratch, {"dataset.people": 2})  # Compiles.
    plain = min(python(["-c", "import numpy, pyarrow"], scratch).seconds for _ in range(3))
    headings = ("command", "size".rjust(14), "cold", "warm", "cold / baseline", "memory", *GROWTH)
    table, folder = Table(ABOUT.format(duration(plain)), *headings, width=25), scratch / "work"

    def figures(cold, warm):
        times = duration(cold.seconds), duration(warm.seconds)
        return *times, ratio(cold.seconds, plain), size(cold.memory)

    for text in UNSIZED:
        table.row(text, "", *figures(*twice(text, folder, None)))
    for text, prepare, usual, unit in SIZED:
        name = text.partition(" --protocol")[0].partition(" --dataset")[0]
        for count in two_sizes(usual, options.scale):
            folder.mkdir()
            cold, warm = twice(text, folder, prepare(count, folder))
            growth = table.growth(name, count, cold.seconds, cold.memory)
            table.row(name, f"{count:,} {unit}", *figures(cold, warm), *growth)
