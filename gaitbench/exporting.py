"""Writes any data set as `sequences.csv`, `cameras.json` and a folder of PNGs for each sequence."""

import csv
import json
import re
import shutil
import uuid
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import kornia_rs
import numpy as np

from . import cache
from .dataset import Recording
from .errors import GaitbenchError, some
from .running.catalogue import ID_COLUMNS, Catalogue
from .running.workers import Job, Workers
from .vision.errors import Unusable
from .vision.silhouettes import Silhouette, Silhouettes, Size

_OWN_COLUMNS = ("source", "fps", "fitted", "calibration", "volumes")
_FORMULA = re.compile(r"^(?='*[=+\-@])")


class _Written(NamedTuple):
    frames: int
    fitted: bool
    unreadable: list[str]


def export(catalogue: Catalogue, out: Path, workers: Workers) -> list[str]:
    """Nothing shows in `out` until all is written. Returns what to tell the user."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise GaitbenchError(f"{out} is not an empty folder. Give --out a new one.")
    if catalogue.root and out.resolve().is_relative_to(catalogue.root.resolve()):
        raise GaitbenchError(
            f"{out} is inside the root, where later runs would read it instead of the originals. "
            "Give --out a folder elsewhere."
        )
    names = {name.lower() for attributes in catalogue.attributes for name in attributes}
    if taken := names & {*_OWN_COLUMNS}:
        raise GaitbenchError(f"sequences.csv cannot hold an attribute named '{min(taken)}'.")
    staging = out.absolute() / f".unfinished-{uuid.uuid4().hex}"
    staging.mkdir(parents=True)
    try:
        report = _write(catalogue, staging, workers)
        for path in sorted(staging.iterdir(), key=lambda path: path.name == "sequences.csv"):
            path.rename(out / path.name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return report


def _write(catalogue: Catalogue, top: Path, workers: Workers) -> list[str]:
    recordings, folders = catalogue.recordings, _folders(catalogue)
    jobs = [
        Job(
            f"exports/{top.name[-32:]}-{row}",
            catalogue.label(row),
            partial(_write_frames, each.load, top / folders[row]),
        )
        for row, each in enumerate(recordings)
    ]
    # One job for each walk that has volumes of its own.
    suppliers = {
        (each.subject, each.walk): row for row, each in enumerate(recordings) if each.volumes
    }
    volumes = {
        walk: f"{folders[row].rpartition('/')[0]}/volumes" for walk, row in suppliers.items()
    }
    workers.complete(f"{catalogue.dataset.name}: writing", jobs)
    written: list[_Written] = [cache.load(job.key) for job in jobs]
    workers.complete(
        f"{catalogue.dataset.name}: writing volumes",
        (
            Job(
                f"{jobs[row].key}-volumes",
                jobs[row].label,
                partial(_write_volumes, recordings[row], top / volumes[walk]),
            )
            for walk, row in suppliers.items()
        ),
    )

    cameras, calibration_names = _cameras(recordings)
    rows = [
        dict(zip(ID_COLUMNS, catalogue.ids(row), strict=True))
        | {"source": folders[row], "fps": each.fps, **each.attributes}
        | {
            "probe": None if each.probe else "false",
            "synchronised": None if each.synchronised else "false",
            "fitted": "true" if written[row].fitted else None,
            "calibration": calibration_names[row]
            if calibration_names[row] != each.camera
            else None,
            "volumes": volumes.get((each.subject, each.walk)),
        }
        for row, each in enumerate(recordings)
    ]
    _write_table(rows, top / "sequences.csv")
    if cameras:
        lines = ",\n".join(
            f"  {json.dumps(name)}: {json.dumps(each)}" for name, each in cameras.items()
        )
        (top / "cameras.json").write_text(
            f'{{"units": "m", "up": "z", "cameras": {{\n{lines}\n}}}}\n'
        )
    if catalogue.simulated:
        (top / "SIMULATED.txt").write_text(
            f"These silhouettes were simulated ({catalogue.dataset.name}). "
            "While this file is here, results on them are labelled so.\n"
        )

    frames, kind = sum(each.frames for each in written), "simulated " * catalogue.simulated
    report = [f"Wrote {len(rows):,} {kind}sequences of {frames:,} frames.", *catalogue.notes]
    if unreadable := [name for each in written for name in each.unreadable]:
        report.append(f"Unreadable frames left blank ({len(unreadable)}): {some(unreadable)}.")
    return report


def _folders(catalogue: Catalogue) -> list[str]:
    """Ids as folder names that any file system takes, and that differ in more than their case."""
    given: dict[tuple[str, ...], str] = {}
    taken: dict[str, set[str]] = defaultdict(lambda: {"volumes", "con", "nul", "aux", "prn"})
    folders = []
    for ids in map(catalogue.ids, range(len(catalogue.recordings))):
        parent = ""
        for depth in range(1, len(ids) + 1):
            if ids[:depth] not in given:
                # A dot stays only between digits, so that no folder is hidden or named as a file.
                name = re.sub(r"[^\w.-]|(?<!\d)\.|\.(?!\d)|^_", "-", ids[depth - 1])[:60] or "-"
                while name.lower() in taken[parent]:
                    name += f"-{len(taken[parent])}"
                taken[parent].add(name.lower())
                given[ids[:depth]] = f"{parent}/{name}".lstrip("/")
            parent = given[ids[:depth]]
        folders.append(parent)
    return folders


def _write_frames(load: Callable[[], Silhouettes], folder: Path) -> _Written:
    folder.mkdir(parents=True)
    try:
        silhouettes = load()
    except Unusable:
        return _Written(0, False, [])
    silhouettes.packed()
    if silhouettes.frames.min(initial=0) < 0:
        raise GaitbenchError("Frame numbers below 0 cannot be written as file names.")
    count = len(silhouettes) if all(silhouettes.size) else 0
    for position, frame in enumerate(silhouettes.frames[:count]):
        (folder / f"{frame:05}.png").write_bytes(_png(silhouettes[position], silhouettes.size))
    return _Written(count, silhouettes.fitted, silhouettes.unreadable)


def _png(silhouette: Silhouette, size: Size) -> bytes:
    """With 8 bits a pixel: that is three times as fast to write as 1 bit, and twice to read."""
    image = np.zeros((size[1], size[0], 1), np.uint8)
    box = np.s_[silhouette.top : silhouette.bottom, silhouette.left : silhouette.right, 0]
    image[box] = silhouette.mask * np.uint8(255)
    return kornia_rs.image.Image(image).encode("png", compress_level=1)


def _write_volumes(recording: Recording, folder: Path) -> None:
    frames = {int(path.stem) for path in folder.parent.glob("*/*.png")}
    folder.mkdir()
    assert recording.volumes is not None
    for frame in sorted(frames):
        volume = recording.volumes(frame)
        indices = volume.indices()
        grid = np.zeros(indices.max(axis=0, initial=0) + 1, bool)
        grid[*indices.T] = True
        np.savez_compressed(
            folder / f"{frame:05}.npz", occupancy=grid, origin=volume.origin, voxel=volume.voxel
        )


def _cameras(recordings: list[Recording]) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """The distinct calibrations by name, and each recording's. A camera that moved gets several,
    and one that was calibrated only at times gets a name with no entry."""
    cameras: dict[str, dict[str, Any]] = {}
    versions: dict[str, dict[str, str]] = defaultdict(dict)
    taken, names = {each.camera for each in recordings}, []
    for each in recordings:
        entry = {}
        if (camera := each.calibration) is not None:
            entry = {
                key: np.asarray(getattr(camera, key)).tolist()
                for key in ("size", "K", "dist", "R", "t")
            } | ({"lens": "fisheye"} if camera.fisheye else {})
        own, text = versions[each.camera], json.dumps(entry)
        if text not in own:
            name = each.camera
            while own and name in taken:
                name += f" #{len(own) + 1}"
            taken.add(name)
            own[text] = name
            cameras |= {name: entry} if entry else {}
        names.append(own[text])
    return cameras, names


def _write_table(rows: list[dict[str, Any]], path: Path) -> None:
    columns = dict.fromkeys(name for row in rows for name, cell in row.items() if cell is not None)
    # The mark makes spreadsheets read UTF-8; the apostrophe stops them running an id as a formula.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        for cells in (columns, *([row.get(name) for name in columns] for row in rows)):
            writer.writerow("" if cell is None else _FORMULA.sub("'", str(cell)) for cell in cells)
