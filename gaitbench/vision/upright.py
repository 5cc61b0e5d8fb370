"""Upright views: a walker as a level virtual camera sees them from a real camera's position.

The view is aimed at a `target` on the floor and zoomed to frame a person who stands there, so it
has no lens distortion and about the same scale at any distance. It depends only on the `eye`, the
camera's position, and the target. A probe's silhouette is warped into it, and a volume is rendered
into it; moving and turning a volume is the same as moving the eye and the target the other way.

Upright lines stay upright, so a run of voxels fills part of one column. A view is therefore stored
by columns, as `Bits`: (WIDTH, WORDS) 64-bit words whose lowest bit is the lowest pixel.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .camera import Camera, Floats
from .jit import kernel
from .silhouettes import Silhouette
from .volume import Volume

Bits = NDArray[np.uint64]
Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]

WIDTH, WORDS = 128, 3
HEIGHT = 64 * WORDS
PIXEL = 0.0125
"""Metres per pixel at the target. A view from close by and above is coarser, to fit the feet."""
NEAREST = 0.8
"""The least distance over the floor from eye to target, in metres, at which a view is of use."""

# What a view must hold: feet this far from the target, and a head this high and this far from it.
_FEET_REACH, _TALLEST, _HEAD_REACH = 0.5, 2.05, 0.2
_NEAR_SIDE = 1.2
"""How much larger the near side of a walker may look than the target."""
_FARTHEST = 1e9
_WARP_MESH, _SUPERSAMPLING = 8, 2


def pack(images: ArrayLike) -> Bits:
    """Bool images (..., HEIGHT, WIDTH), top row first, as bits."""
    columns = np.swapaxes(np.asarray(images, bool)[..., ::-1, :], -1, -2)
    return np.ascontiguousarray(np.packbits(columns, axis=-1, bitorder="little")).view(np.uint64)


def unpack(views: Bits) -> NDArray[np.bool_]:
    """Bits as bool images (..., HEIGHT, WIDTH), top row first."""
    columns = np.unpackbits(views.view(np.uint8), axis=-1, bitorder="little").view(bool)
    return np.swapaxes(columns, -1, -2)[..., ::-1, :]


@kernel
def is_blank(view: Bits, column: int) -> bool:
    """Whether a column of a view has no pixel set. For other kernels."""
    bits = np.uint64(0)
    for word in range(WORDS):
        bits |= view[column, word]
    return not bits


def upright_camera(eye: ArrayLike, target: ArrayLike, *, sharp: bool = False) -> Camera:
    """The virtual camera of a view, for projecting points into its unpacked image."""
    centre = np.asarray(eye, float)
    (x, y), across, focal, horizon = _framing(centre, np.asarray(target, float), sharp)
    R = np.array([[y, -x, 0], [0, 0, -1], [x, y, 0]])
    K = np.array([[across, 0, (WIDTH - 1) / 2], [0, focal, HEIGHT - horizon - 0.5], [0, 0, 1]])
    return Camera((WIDTH, HEIGHT), K, R, -R @ centre)


def warp_upright(silhouette: Silhouette, camera: Camera, target: ArrayLike) -> Bits:
    """A camera's silhouette in the upright view from that camera's position."""
    if silhouette.blank:
        return np.zeros((WIDTH, WORDS), np.uint64)
    view = upright_camera(camera.centre, target)
    # The map is smooth: it is worked out on a mesh one cell larger all round, then interpolated.
    rows, columns = np.indices((HEIGHT // _WARP_MESH + 2, WIDTH // _WARP_MESH + 2))
    mesh = np.stack([columns, rows, np.ones_like(rows)], axis=-1) * 1.0
    mesh[..., :2] = (mesh[..., :2] - 0.5) * _WARP_MESH - 0.5
    points = view.centre + mesh @ np.linalg.inv(view.K).T @ view.R
    source = camera.project(points) - (silhouette.left, silhouette.top)
    source[~camera.faces(points)] = np.nan
    cell = _WARP_MESH * _SUPERSAMPLING
    # Nothing is copied: fresh arrays of this size cost more than all the arithmetic.
    x, y = (
        cv2.patchNaNs(cv2.resize(axis, None, fx=cell, fy=cell), -2)[cell:-cell, cell:-cell]
        for axis in cv2.split(source.astype(np.float32))
    )
    fine = cv2.remap(silhouette.mask.view(np.uint8) * np.uint8(255), x, y, cv2.INTER_LINEAR)
    return pack(cv2.resize(fine, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA) > 127)


def render_upright(
    volumes: Sequence[Volume],
    eyes: ArrayLike,
    targets: ArrayLike,
    *,
    chosen: ArrayLike | None = None,
    sharp: bool = False,
) -> Bits:
    """Each volume's view (n, WIDTH, WORDS) from its eye (n, 3) to its target (n, 2).

    Where volumes are seen many times, it is quicker to list each once, and give the position of
    each view's in `chosen`. A `sharp` view's columns are `PIXEL` wide even if its rows are coarser.
    """
    eyes = np.asarray(eyes, float)
    own = np.arange(len(volumes)) if chosen is None else np.asarray(chosen)
    forward, across, focal, horizon = _framing(eyes, np.asarray(targets, float), sharp)
    voxels = np.array([volume.voxel for volume in volumes])[own]
    corners = np.array([volume.origin for volume in volumes])[own] - eyes
    # A voxel that may be wider than a pixel is drawn in slices, or there would be gaps.
    slices = np.ceil(_NEAR_SIDE * voxels / PIXEL)
    scaled = corners / voxels[:, None]
    poses = np.column_stack([scaled, forward, focal, horizon, across / focal, slices])
    # The kernel checks no bounds, so it gets nothing that single precision cannot hold.
    poses[~(np.abs(poses) < _FARTHEST).all(axis=1)] = 0
    views = np.zeros((len(own), WIDTH, HEIGHT // 8), np.uint8)
    tops, order = np.zeros((HEIGHT + 1) * WIDTH, np.uint8), np.argsort(own)
    stops = np.bincount(own, minlength=len(volumes)).cumsum().tolist()
    # Volume by volume, so that each is fetched from memory once.
    for volume, start, stop in zip(volumes, [0, *stops], stops, strict=False):
        if start < stop:
            _draw(volume.runs, order[start:stop], poses, tops, views)
    return views.view(np.uint64)


def _framing(eye: Floats, target: Floats, sharp: bool) -> tuple[Floats, Floats, Floats, Floats]:
    """The level axis, the focal lengths across and up, and the horizon's row from the bottom."""
    forward = target - eye[..., :2]
    distance = np.hypot(forward[..., 0], forward[..., 1])
    forward = forward / distance[..., None]
    distance, height = np.maximum(distance, NEAREST), eye[..., 2]
    lowest = -height / (distance - _FEET_REACH)
    highest = (_TALLEST - height) / (distance - np.copysign(_HEAD_REACH, _TALLEST - height))
    focal = np.minimum(distance / PIXEL, HEIGHT / (highest - lowest))
    across = distance / PIXEL if sharp else focal
    return forward, across, focal, HEIGHT / 2 - focal * (highest + lowest) / 2


@kernel
def _draw(runs: NDArray[np.int16], chosen: Ints, poses: Floats, tops: Bytes, views: Bytes) -> None:
    """Draw some views. A run costs one store: at its lowest pixel, `tops` notes where it ends."""
    rows, spans = np.empty((HEIGHT // 8 + 1, WIDTH), np.uint8), np.empty(runs.shape[1], np.uint32)
    for n in chosen:
        slices = int(poses[n, -1])
        for part in range(slices):
            _project(runs, poses[n], (part + 0.5) / slices - 0.5, spans)
            for span in spans:
                pixel = span >> np.uint32(8)
                tops[pixel] = max(tops[pixel], np.uint8(span))
        _fill(tops, rows, views[n])


@kernel
def _project(
    runs: NDArray[np.int16], pose: Floats, aside: float, spans: NDArray[np.uint32]
) -> None:
    """Give each run its lowest pixel's number and, in the last byte, the row above its highest.

    `pose` is the origin from the eye, in voxels, and then the framing. Runs are moved `aside`.
    """
    cos, sin, focal = np.float32(pose[3]), np.float32(pose[4]), np.float32(pose[5])
    ahead = np.float32(pose[0] * cos + pose[1] * sin)
    right = np.float32(pose[0] * sin - pose[1] * cos + aside)
    floor, horizon = np.float32(pose[2] - 0.5), np.float32(pose[6] + 0.5)
    stretch = np.float32(pose[7])
    zero, one, top = np.float32(0), np.float32(1), np.float32(HEIGHT)
    middle, edge = np.float32(WIDTH / 2), np.float32(WIDTH / 2 - 0.01)
    for run in range(runs.shape[1]):
        x, y = np.float32(runs[0, run]), np.float32(runs[1, run])
        scale = focal / max(ahead + x * cos + y * sin, one)
        u = stretch * scale * (right + x * sin - y * cos)
        base = horizon + scale * floor
        low = np.int32(min(max(base + scale * np.float32(runs[2, run]), zero), top))
        high = np.int32(min(max(base + scale * np.float32(runs[3, run]), zero), top))
        pixel = low * WIDTH + np.int32(middle + u)
        spans[run] = pixel << 8 | high if abs(u) < edge else 0


@kernel
def _fill(tops: Bytes, rows: Bytes, view: Bytes) -> None:
    """Sweep up all columns at once, setting pixels below the highest top so far. Clears `tops`."""
    highest = rows[-1]
    highest[:] = 0
    for byte in range(HEIGHT // 8):
        for column in range(WIDTH):
            top, bits = highest[column], np.uint8(0)
            for bit in range(8):
                row = 8 * byte + bit
                top = max(top, tops[row * WIDTH + column])
                bits |= np.uint8(1 << bit) if top > np.uint8(row) else np.uint8(0)
            highest[column], rows[byte, column] = top, bits
    for pixel in range(len(tops)):
        tops[pixel] = 0
    for column in range(WIDTH):
        if highest[column]:
            for byte in range(HEIGHT // 8):
                view[column, byte] = rows[byte, column]
