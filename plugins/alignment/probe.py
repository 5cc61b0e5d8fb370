"""What one camera saw of a walk: its cycles on the floor, and a box around each of their frames."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gaitbench.vision.boxes import Mesh, box_camera, box_mesh, cut_box
from gaitbench.vision.camera import Camera, Floats
from gaitbench.vision.stride import Stride
from gaitbench.vision.tracking import Track
from gaitbench.vision.upright import Bits

MOST_CYCLES = 8


@dataclass(frozen=True, eq=False)
class Probe:
    """Each cycle shares a step with the next, so a frame is kept, and later rendered, only once."""

    camera: Camera
    strides: list[Stride]
    frames: NDArray[np.int64]
    """The numbers of the frames that show all of the walker. What follows has a row for each."""
    places: Floats
    headings: Floats
    shares: Floats
    """How much of its step has passed, from 0 to 1."""
    boxes: Bits
    meshes: Mesh

    @classmethod
    def of(cls, track: Track) -> Self:
        strides = middle(track.strides, MOST_CYCLES)
        frames = np.unique(np.concatenate([track.whole_frames(each.keys) for each in strides]))
        progress = np.array([stride.progress(frames) for stride in strides])
        owners, rows = np.abs(progress - 1).argmin(axis=0), np.arange(len(frames))
        progress = progress[owners, rows]
        places = np.array([stride.position(frames) for stride in strides])[owners, rows]
        headings = np.array([stride.headings for stride in strides])[owners, 1 * (progress >= 1)]
        boxes, meshes = [], []
        for frame, place in zip(frames, places, strict=True):
            box = box_camera(track.camera, place)
            boxes.append(cut_box(track.silhouettes.at(frame), track.camera, box))
            meshes.append(box_mesh(box, place))
        pictures = np.array(boxes), np.array(meshes)
        return cls(track.camera, strides, frames, places, headings, progress % 1, *pictures)

    def sample(self, stride: Stride, count: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows nearest to `count` evenly spaced phases of a cycle, and the half each is in."""
        rows = stride.nearest(self.frames, np.arange(count) / count)
        return rows, np.floor(stride.progress(self.frames[rows])).astype(np.intp) % 2


def middle(strides: list[Stride], count: int) -> list[Stride]:
    first = max(len(strides) + 1 - count, 0) // 2
    return strides[first : first + count]
