"""Cleaning, normalisation, key frames and sliding correlation, beside plain versions."""

from itertools import product

import cv2
import numpy as np
from table import Table, duration, ratio
from timing import fastest

from gaitbench import Sequence
from gaitbench.running.threads import one_thread
from gaitbench.vision.cleaning import clean
from gaitbench.vision.cycles import find_steps
from gaitbench.vision.normalisation import normalise
from gaitbench_plugins.baselines.usf import UsfBaseline
from gaitbench_plugins.loaders.casia import CasiaA

from .hall import Hall


def each(work, items):
    """The seconds for one item."""

    def work_through():
        for item in items:
            work(item)

    return fastest(work_through)[0] / len(items)


def largest_piece(frame):
    """Less than `clean` does: no hole is filled and no other piece is kept."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(frame.mask.view(np.uint8))
    return labels == stats[1:, cv2.CC_STAT_AREA].argmax() + 1


def overlaps(pair):
    """Less than `compare` does: intersection over union by a matrix product, with no sliding."""
    probe, entry = pair
    shared = probe @ entry.T
    return shared / (probe.sum(1)[:, None] + entry.sum(1) - shared)


def report(title, recordings):
    films = [recording.load() for recording in recordings]
    frames = [frame for film in films for frame in film if not frame.blank]
    length = np.mean([len(film) for film in films])
    method, sequences = UsfBaseline(), [Sequence(film) for film in films[:8]]
    strips = [method.extract(sequence) for sequence in sequences]
    masks = [sequence.normalised(128, 88).images >= 128 for sequence in sequences]
    rows = [mask.reshape(len(mask), -1).astype(np.float32) for mask in masks]

    height = np.median([len(frame.mask) for frame in frames])
    about = f"{title}, with walkers {height:.0f} pixels high. Processor time on one core."
    table = Table(about, "", "ours", "plain", "ratio", width=35)

    def row(task, ours, plain=None):
        table.row(task, duration(ours), *((duration(plain), ratio(plain, ours)) if plain else ()))

    row("Clean a frame", each(clean, frames), each(largest_piece, frames))
    row("Clean and normalise a frame", each(normalise, films) / length)
    row("Key frames from masks, a frame", each(find_steps, films) / length)
    row(
        "usf-baseline on a pair of sequences",
        each(lambda pair: method.compare(*pair), list(product(strips, repeat=2))),
        each(overlaps, list(product(rows, repeat=2))),
    )


@one_thread()
def measure(options, scratch):
    report("The simulated hall", Hall(people=1).open(None).recordings)
    if options.casia_a:
        report("CASIA-A", CasiaA().open(options.casia_a).recordings[::5])
