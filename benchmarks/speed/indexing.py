"""Finding the sequences in a large tree, which every command on a data set does first."""

import os
from functools import partial

from table import GROWTH, Table, duration, ratio, size
from timing import fastest, forked, two_sizes

from gaitbench.running.request import open_dataset

ABOUT = (
    "Opening a tree of 100 frames a sequence, in processor time. The baseline only walks the tree "
    "and asks for each file's status, which any check for changes must."
)
FRAMES = 100


def add_sequence(number, root):
    folder = root / f"{number // 10}/{number % 10}/c"
    folder.mkdir(parents=True)
    (folder / "000.png").touch()
    for frame in range(1, FRAMES):
        os.link(f"{folder}/000.png", f"{folder}/{frame:03}.png")


def index(root):
    return len(open_dataset("folder", root, {}).recordings)


def walk(root):
    for folder, _, names in os.walk(root):
        for name in names:
            os.stat(f"{folder}/{name}")  # noqa: PTH116 (a Path for each would flatter us)


def measure(options, scratch):
    table = Table(ABOUT, "files", "time", "baseline", "ratio", "memory", *GROWTH, width=10)
    root, written = scratch / "tree", 0
    for sequences in two_sizes(1000, options.scale, least=20):
        for number in range(written, sequences):
            add_sequence(number, root)
        if not written:
            index(root)  # Imports.
        (seconds, written), memory = forked(partial(fastest, partial(index, root), 1))
        plain, _ = fastest(partial(walk, root), 1)
        figures = duration(seconds), duration(plain), ratio(plain, seconds), size(memory)
        table.row(f"{written * FRAMES:,}", *figures, *table.growth("", written, seconds, memory))
