"""OU-MVLP's protocol on generated embeddings, from an empty cache to the printed result."""

import json
import shutil
import sys
import time
import timeit
from functools import partial
from importlib import import_module
from types import ModuleType
from unittest.mock import MagicMock

import numpy as np
from table import GROWTH, Table, duration, ratio, size
from threadpoolctl import threadpool_limits
from timing import command, forked, two_sizes

from .embeddings import CHANNELS, PARTS, write_embeddings

ABOUT = (
    f"Wall time on two cores for embeddings of {CHANNELS} x {PARTS}, from the file to rank-k, "
    "intervals and EER. Any exact evaluator must make the matrix products. OpenGait's gives rank-1 "
    "alone, with its distance moved to the CPU, and is spared starting up and reading the file."
)
HEADINGS = ("people", "views", "time", "/ gaitbench", "memory", "rank-1", *GROWTH)
SUBJECTS = [f"{number:05}" for number in (*range(2, 10307, 2), 10307)]
VIEWS = [f"{angle:03}" for angle in (*range(0, 91, 15), *range(180, 271, 15))]
PEER_VIEWS = 4
"""With all 14, OpenGait would take twenty minutes."""
JOBS = 2
RUN = "run --method embeddings --protocol oumvlp --dataset embeddings --root embeddings.npz"


def time_products(people, pairs):
    """One pair of views as a single matrix product at its best, times the number of pairs."""
    left, right = np.random.default_rng(1).random((2, people, CHANNELS * PARTS), np.float32)
    product = partial(np.matmul, left, right.T, out=np.empty((people, people), np.float32))
    with threadpool_limits(JOBS):
        return pairs * min(timeit.repeat(product, number=1, repeat=4))


def time_opengait(checkout, path):
    """Seconds, and rank-1 in percent."""
    torch = import_module("torch")
    torch.set_num_threads(JOBS)
    torch.Tensor.cuda = lambda tensor: tensor
    # Its logger and its package's own imports need libraries that the evaluator does not.
    sys.modules["utils"] = MagicMock()
    sys.modules["evaluation"] = package = ModuleType("evaluation")
    package.__path__ = [str(checkout / "opengait" / "evaluation")]
    evaluator, data = import_module("evaluation.evaluator"), dict(np.load(path))
    started = time.perf_counter()
    (rank1,) = evaluator.evaluate_indoor_dataset(data, "OUMVLP").values()
    return time.perf_counter() - started, float(rank1)


def report(table, people, views, folder, opengait=None):
    def row(name, seconds, *rest):
        table.row(
            name, f"{people:,}", views, duration(seconds), ratio(seconds, cold.seconds), *rest
        )

    folder.mkdir()
    path = folder / "embeddings.npz"
    write_embeddings(path, SUBJECTS[:people], ("00", "01"), VIEWS[:views])
    run = partial(command, f"{RUN} --jobs {JOBS} --format json", folder, {"file": path})
    cold = run()
    rank1 = f"{100 * json.loads(cold.printed)[-1]['rank1']:.2f}"
    growth = table.growth(views, people**2, cold.seconds, cold.memory)
    row("gaitbench", cold.seconds, size(cold.memory), rank1, *growth)
    if opengait:
        (seconds, rank1), memory = forked(partial(time_opengait, opengait, path))
        row("OpenGait", seconds, size(memory), f"{rank1:.2f}")
    else:
        warm = run()
        row("gaitbench, from the cache", warm.seconds, size(warm.memory))
    row("The matrix products alone", time_products(people, views**2))
    shutil.rmtree(folder)


def measure(options, scratch):
    table = Table(ABOUT, "", *HEADINGS, width=25)
    people, _ = two_sizes(len(SUBJECTS), min(options.scale, 1), least=20)
    for count in (people // 10, people):
        report(table, count, len(VIEWS), scratch / "work")
    if options.opengait:
        report(table, people, PEER_VIEWS, scratch / "work", options.opengait)
