"""Writes the small hall's films in each form that a loader reads.

Every writer takes the exported films and a new path, and returns the root to read.
"""

import pickle
import shutil
import tarfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from bvh_writer import write_walk
from timing import command

from . import hall

CAMERAS, WALKS = list(hall.SmallHall.rig), list(hall.WALKS)[:2]
VOLUMES_A_WALK = 25
_BODY = np.array([0.15, 0.25, 0.85])
"""The half-axes, in metres, of an ellipsoid that stands in for a person."""


def export_films(people, root):
    """Frames, sequences.csv and cameras.json."""
    text = f"export --dataset '{hall.__file__}:SmallHall' --out '{root}'"
    command(text, root.parent, {"dataset.people": people})
    return root


def _sequences(films, cameras=CAMERAS):
    """Each one's subject, the numbers of its walk and camera, and its frames."""
    for folder in sorted(films.glob("*/*/*/")):
        subject, walk, camera = folder.parts[-3:]
        if camera in cameras:
            yield subject, WALKS.index(walk), CAMERAS.index(camera), sorted(folder.iterdir())


def _new(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _read(frame):
    return cv2.imread(str(frame), cv2.IMREAD_GRAYSCALE)


def exported(films, root):
    return films


def placed(place):
    """A writer of frames. `place` gives a sequence's paths, with {} for the frame's number."""

    def write(films, root):
        for *ids, frames in _sequences(films):
            start = _new(root / place(*ids))
            for frame in frames:
                path = Path(str(start).replace("{}", frame.stem))
                if path.suffix == frame.suffix:
                    path.hardlink_to(frame)
                else:
                    cv2.imwrite(str(path), _read(frame))
        return root

    return write


folders = placed(lambda subject, walk, camera: f"{subject}/{walk}/{camera}/{{}}.png")


def zipped(films, root):
    return Path(shutil.make_archive(root, "zip", folders(films, root)))


def tarred(films, root):
    with tarfile.open(root.with_suffix(".tgz"), "w:gz", compresslevel=1, dereference=True) as tar:
        tar.add(folders(films, root), "set")
    return root.with_suffix(".tgz")


def pickles(films, root):
    """Cropped to 64 x 64, as OpenGait's pretreatment leaves them."""

    def cropped(image):
        left, top, width, height = cv2.boundingRect(image)
        square = cv2.getRectSubPix(image, (height, height), (left + width / 2, top + height / 2))
        return cv2.resize(square, (64, 64), interpolation=cv2.INTER_CUBIC)

    for subject, walk, camera, frames in _sequences(films):
        images = np.array([cropped(image) for image in map(_read, frames) if image.any()])
        _new(root / f"{subject}/nm-0{walk}/{camera}/0.pkl").write_bytes(pickle.dumps(images))
    return root


def videos(films, root):
    """MPEG-4 from the side camera: a dark walker before a mottled wall, with noise."""
    random = np.random.default_rng(0)
    wall = cv2.resize(random.integers(110, 200, (12, 16, 3), np.uint8), (320, 240))
    grain = random.integers(0, 6, (7, *wall.shape), np.uint8)
    for subject, walk, _, frames in _sequences(films, ["side"]):
        path = _new(root / f"{subject}/{walk}/side/0.mp4")
        video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 25, (320, 240))
        for number, frame in enumerate(frames):
            picture = wall + grain[number % len(grain)]
            picture[_read(frame) > 0] = (60, 40, 30)
            video.write(picture)
        video.release()
    return root


def _with_volumes(save, films, root):
    first = save(_new(root / "volume"))
    for subject, walk, _, frames in _sequences(films, ["side"]):
        _new(root / f"{subject}/{walk}/side/0.png").hardlink_to(frames[0])
        for frame in range(VOLUMES_A_WALK):
            _new(root / f"{subject}/{walk}/{frame}{first.suffix}").hardlink_to(first)
    return root


def _save_grid(path):
    centres = np.stack(np.meshgrid(*(np.arange(-r, r, 0.01) for r in _BODY), indexing="ij"), -1)
    inside = np.linalg.norm(centres / _BODY, axis=-1) < 1
    np.savez_compressed(path, occupancy=inside, origin=np.zeros(3), voxel=0.01)
    return path.with_suffix(".npz")


def _save_mesh(path):
    import trimesh

    mesh = trimesh.creation.icosphere(5).apply_translation((0, 0, 1)).apply_scale(_BODY)
    mesh.export(path.with_suffix(".ply"))
    return path.with_suffix(".ply")


grids, meshes = partial(_with_volumes, _save_grid), partial(_with_volumes, _save_mesh)


def captures(films, root):
    """A straight and a curved walk of each person, as BVH."""
    for seed, (subject, walk, _, _) in enumerate(_sequences(films, ["side"])):
        text, _ = write_walk(walk / hall.RADIUS, seed=seed)
        _new(root / f"{subject}/{walk}.bvh").write_text(text)
    return root
