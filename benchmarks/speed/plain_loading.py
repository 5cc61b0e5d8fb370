"""What the loaders are set against. Each reads a folder, and returns how many frames it read."""

import logging
import pickle
import runpy
import tempfile
from functools import cache
from pathlib import Path

import cv2
import numpy as np


@cache
def opengait(checkout):
    """OpenGait's own pretreatment, which goes from PNG to normalised silhouettes, as we do."""
    logging.disable()
    convert = runpy.run_path(str(checkout / "datasets" / "pretreatment.py"))["imgs2pickle"]

    def pretreatment(root):
        sequences = [list(folder.iterdir()) for folder in {p.parent for p in root.rglob("*.png")}]
        with tempfile.TemporaryDirectory() as out:
            for number, frames in enumerate(sequences):
                convert(((str(number), "walk", "view"), frames), Path(out))
        return sum(map(len, sequences))

    return pretreatment


def imread(root):
    """Less than we do: it only decodes."""
    frames = root.rglob("*.png")
    return len([cv2.imread(str(frame), cv2.IMREAD_GRAYSCALE).shape for frame in frames])


def unpickle(root):
    """Less than we do: it trusts the file, and neither cleans nor centres."""
    return sum(len(pickle.loads(path.read_bytes())) for path in root.rglob("*.pkl"))


def mog2(root):
    """Less than we do: OpenCV's background subtractor, with no cleaning or normalisation."""
    frames = 0
    for path in (*root.rglob("*.mp4"), *root.rglob("*.avi")):
        video, subtractor = cv2.VideoCapture(str(path)), cv2.createBackgroundSubtractorMOG2()
        while (result := video.read())[0]:
            subtractor.apply(result[1])
            frames += 1
    return frames


def numpy_load(root):
    """Less than we do: it only decodes."""
    return len([np.load(path)["occupancy"].shape for path in root.rglob("*.npz")])


def trimesh_load(root):
    """Less than we do: the mesh is not filled."""
    import trimesh

    return len([len(trimesh.load_mesh(path).faces) for path in root.rglob("*.ply")])
