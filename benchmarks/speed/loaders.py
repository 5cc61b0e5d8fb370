"""Each loader, from files to what a method is handed."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from table import GROWTH, Table, duration, ratio, size
from timing import command, fastest, forked, two_sizes

from gaitbench import Unusable
from gaitbench.running.handover import Footage, sequence_of
from gaitbench.running.request import open_dataset
from gaitbench.running.survey import survey
from gaitbench.running.threads import one_thread
from gaitbench.running.workers import Workers

from . import layouts, plain_loading
from .layouts import placed

ABOUT = (
    "From files to normalised silhouettes, or to volumes, in processor time a frame on one core, "
    "indexing included. Cold is an empty cache. Baselines are timed at the first size, and all "
    "but OpenGait's pretreatment do less. `inspect` is that whole command, cold, on two cores."
)
HEADINGS = ("frames", "cold", "warm", "baseline".rjust(20), "ratio", "inspect", "memory", *GROWTH)
USUAL_PEOPLE = 2


class Kind(NamedTuple):
    dataset: str
    write: Callable | None
    settings: dict = {}
    baseline: Callable | None = plain_loading.imread


def named(dataset, place):
    return {dataset: Kind(dataset, placed(place))}


_VOLUMES = {"pattern": "{subject}/{walk}/{camera}/*", "volumes": "{subject}/{walk}/{frame}.*"}
GENERATED = {
    "folders": Kind("folder", layouts.folders),
    "one flat folder": Kind(
        "folder",
        placed(lambda s, w, c: f"{s}_{w}_{c}_{{}}.png"),
        {"pattern": "{subject}_{walk}_{camera}_{frame}.png"},
    ),
    "sequences.csv": Kind("folder", layouts.exported),
    "zip": Kind("folder", layouts.zipped),
    "tar": Kind("folder", layouts.tarred),
    **named("casia-a", lambda s, w, c: f"{s}/{45 * w:02}_{c + 1}/{{}}.png"),
    **named("casia-b", lambda s, w, c: f"{s}/nm-0{w + 1}/{18 * c:03}/{{}}.png"),
    **named("casia-c", lambda s, w, c: f"{s}/fn{w}{c}/{{}}.png"),
    **named("oumvlp", lambda s, w, c: f"Silhouette_{15 * c:03}-0{w}/{s}/{{}}.png"),
    **named("gait3d", lambda s, w, c: f"{s}/camid{c}_videoid1/seq{w}/{{}}.png"),
    **named("usf", lambda s, w, c: f"{s}/may/{'GC'[w]}-{'AB'[c // 2]}-{'LR'[c % 2]}-NB/{{}}.png"),
    **named(
        "mobo",
        lambda s, w, c: f"{s}/{('slow', 'fast')[w]}Walk/vr{(3, 5, 7, 13)[c]:02}_7/sil{{}}.pbm",
    ),
    "ky4d": Kind("ky4d", layouts.exported, {"curved": "curved-1"}),
    "corridor": Kind("corridor", layouts.exported, {"views": "side=side rear=c4"}),
    "opengait": Kind("opengait", layouts.pickles, baseline=plain_loading.unpickle),
    "video": Kind("folder", layouts.videos, baseline=plain_loading.mog2),
    "voxel grids": Kind("folder", layouts.grids, _VOLUMES, plain_loading.numpy_load),
    "meshes": Kind("folder", layouts.meshes, _VOLUMES, plain_loading.trimesh_load),
    "mocap": Kind("mocap", layouts.captures, baseline=None),
}
# Whole, so that its frames are those that the baseline reads.
_KTH = {"pattern": "person{subject}_walking_{walk}_uncomp.avi", "passes": "whole"}
REAL = {
    "CASIA-A": ("casia_a", Kind("casia-a", None)),
    "KTH": ("kth", Kind("folder", None, _KTH, plain_loading.mog2)),
    "CMU": ("cmu", Kind("mocap", None, baseline=None)),
}


def settings_of(kind):
    return {f"dataset.{name}": value for name, value in kind.settings.items()}


def load(kind, root, cache):
    """As a run does it: index, decode, hash, clean, normalise and cache. Counts the frames."""
    os.environ["GAITBENCH_CACHE"] = str(cache)
    catalogue = open_dataset(kind.dataset, root, settings_of(kind))
    recordings, frames = catalogue.recordings, 0
    if "volumes" in kind.settings:
        numbers = range(layouts.VOLUMES_A_WALK)
        return sum(len(each.volumes(number)) > 0 for each in recordings for number in numbers)
    # Of the sixteen cameras that mocap simulates, one is enough.
    rows = range(0, len(recordings), 16 if kind.dataset == "mocap" else 1)
    with Workers(1, progress=False) as workers:
        found = survey(catalogue, rows, workers)
    for row in rows:
        footage = Footage(found.key(row), found.loader(row), None, None, None)
        with sequence_of(footage) as sequence, suppress(Unusable):
            frames += len(sequence.silhouettes)
            sequence.normalised()
    return frames


def time_baseline(kind, root, opengait):
    """Its name, and its seconds a frame."""
    if (read := kind.baseline) is None:
        return None
    if read is plain_loading.imread and opengait:
        read = plain_loading.opengait(opengait)
    seconds, frames = fastest(partial(read, root), 1)
    return read.__name__, seconds / frames


def report(table, name, kind, root, baseline, folder):
    """Each load is in a new process, so that the warm one has only the disk cache to help it."""
    folder.mkdir()
    timed = partial(fastest, partial(load, kind, root, folder / "api"), 1)
    ((cold, frames), memory), ((warm, _), _) = forked(timed), forked(timed)
    text = f"inspect --dataset {kind.dataset} --root {shlex.quote(str(root))} --jobs 2"
    table.row(
        name,
        f"{frames:,}",
        duration(cold / frames),
        duration(warm / frames),
        f"{baseline[0]} {duration(baseline[1])}" if baseline else "",
        ratio(baseline[1], cold / frames) if baseline else "",
        duration(command(text, folder, settings_of(kind)).seconds),
        size(memory),
        *table.growth(name, frames, cold, memory),
    )
    shutil.rmtree(folder)


@one_thread()
def measure(options, scratch):
    table = Table(ABOUT, "loader", *HEADINGS, width=17)
    sizes = two_sizes(USUAL_PEOPLE, options.scale)
    usual, large = (layouts.export_films(people, scratch / f"films-{people}") for people in sizes)
    for name, kind in GENERATED.items():
        if name in (options.loader or GENERATED):
            with tempfile.TemporaryDirectory(dir=scratch) as temporary:
                folder = scratch / temporary
                # Imports and compilation are paid for on another copy.
                load(kind, kind.write(usual, folder / "practice"), folder / "cache")
                root = kind.write(usual, folder / "usual")
                frames = usual if kind.baseline is plain_loading.imread else root
                baseline = time_baseline(kind, frames, options.opengait)
                report(table, name, kind, root, baseline, folder / "work")
                root = kind.write(large, folder / "large")
                report(table, name, kind, root, baseline, folder / "work")
    for name, (option, kind) in REAL.items():
        if (archive := getattr(options, option)) and name in (options.loader or REAL):
            shutil.unpack_archive(archive, unpacked := scratch / name)
            baseline = time_baseline(kind, unpacked, options.opengait)
            report(table, f"{name}, unpacked", kind, unpacked, baseline, scratch / "work")
            report(table, f"{name}, zip", kind, archive, baseline, scratch / "work")
