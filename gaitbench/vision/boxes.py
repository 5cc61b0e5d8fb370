"""A box of fixed size around a walker, in a camera's own picture and through its own lens.

The size is fixed in metres at the walker, so it suits any resolution and distance, and a taller
person fills more of it. A box is held as `Bits`, like an upright view, but is square.

A volume is quickest to draw in an upright view. That view and the camera share an eye, so one is
a warp of the other, and `Warp` carries only the outline across.
"""

from dataclasses import replace

import cv2
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import ArrayLike, NDArray

from .camera import Camera
from .jit import kernel
from .silhouettes import Silhouette
from .upright import HEIGHT, PIXEL, WIDTH, WORDS, Bits, is_blank, pack, upright_camera

Mesh = NDArray[np.float32]
Corners = NDArray[np.uint16]

SIDE = HEIGHT

# In metres. A post of this height sets the scale, and feet reach this far towards the camera.
_POST, _FEET_REACH = 2.0, 0.3
_CELL = 8
_MESH_SHAPE = WIDTH // _CELL + 1, HEIGHT // _CELL + 1
_SUPERSAMPLING = 2


def box_camera(camera: Camera, target: ArrayLike) -> Camera:
    """The same camera, with its picture scaled and cut to the box around a place on the floor."""
    x, y = place = np.asarray(target, float)
    towards = camera.centre[:2] - place
    toe = place + _FEET_REACH * towards / np.linalg.norm(towards)
    top, foot, lowest = camera.project([(x, y, _POST), (x, y, 0), (*toe, 0)])
    zoom = _POST / PIXEL / np.linalg.norm(top - foot)
    K = np.diag([zoom, zoom, 1]) @ camera.K
    K[:2, 2] += (SIDE - 1) / 2 - zoom * (top + lowest) / 2
    return replace(camera, size=(SIDE, SIDE), K=K)


def cut_box(silhouette: Silhouette, camera: Camera, box: Camera) -> Bits:
    """A camera's silhouette in one of its boxes (SIDE, WORDS)."""
    if silhouette.blank:
        return np.zeros((SIDE, WORDS), np.uint64)
    scale, margin = _SUPERSAMPLING, (_SUPERSAMPLING - 1) / 2
    to_picture = np.array([[1, 0, silhouette.left], [0, 1, silhouette.top], [0, 0, 1]])
    to_fine = np.array([[scale, 0, margin], [0, scale, margin]]) @ box.K @ np.linalg.inv(camera.K)
    grey = silhouette.mask.view(np.uint8) * np.uint8(255)
    fine = cv2.warpAffine(grey, to_fine @ to_picture, (scale * SIDE, scale * SIDE))
    return pack(cv2.resize(fine, (SIDE, SIDE), interpolation=cv2.INTER_AREA) > 127)


def box_mesh(box: Camera, target: ArrayLike) -> Mesh:
    """Where every eighth pixel corner of the sharp upright view of `target` is in the box.

    It is (2, columns, rows): pixels from the box's left edge, and from its lower edge.
    """
    view = upright_camera(box.centre, target, sharp=True)
    columns, rows = np.indices(_MESH_SHAPE) * _CELL
    corners = np.stack([columns - 0.5, HEIGHT - 0.5 - rows, np.ones_like(rows)], axis=-1)
    rays = corners @ np.linalg.inv(view.K).T @ view.R @ box.R.T
    # Outside the lens model's reach, rays would fold back into the picture.
    aside = np.linalg.norm(rays[..., :2], axis=-1)
    rays[..., 2] = np.maximum(rays[..., 2], aside / box.coverage()[0])
    x, y = np.moveaxis(box.project(box.centre + rays @ box.R), -1, 0)
    return np.array([x + 0.5, SIDE - 0.5 - y], np.float32)


class Warp:
    """From the upright views of some places to their boxes, given the meshes (n, 2, ...)."""

    def __init__(self, meshes: Mesh) -> None:
        if meshes.shape[1:] != (2, *_MESH_SHAPE):
            raise ValueError("A warp is made from meshes from `box_mesh`.")
        corners = np.empty((len(meshes), WIDTH + 1, HEIGHT + 1), np.uint16)
        for mesh, own in zip(np.where(np.isfinite(meshes), meshes, 0), corners, strict=True):
            _place_corners(mesh, own)
        slanted = (corners[..., 1:] ^ corners[..., :-1]) > 255
        self._slanted = np.packbits(slanted, axis=-1, bitorder="little").view(np.uint64)
        self._corners = corners.reshape(len(meshes), -1)

    def __call__(self, views: Bits) -> Bits:
        """Sharp upright views (n, k, WIDTH, WORDS), k of each place, as (n, k, SIDE, WORDS)."""
        if len(views) != len(self._corners) or views.shape[2:] != (WIDTH, WORDS):
            raise ValueError("A warp takes a row of upright views for each of its meshes.")
        boxes = np.zeros((*views.shape[:2], SIDE, WORDS), np.uint64)
        _warp(views, self._corners, self._slanted, boxes)
        return boxes


@kernel
def _place_corners(mesh: Mesh, corners: Corners) -> None:
    """Round each pixel corner to the box's nearest: its x in the high byte, its y in the low."""
    line = np.empty((2, HEIGHT + 1), np.float32)
    steps = np.arange(_CELL).astype(np.float32) / np.float32(_CELL)
    for column in range(WIDTH + 1):
        cell = min(column // _CELL, WIDTH // _CELL - 1)
        share = np.float32(column / _CELL - cell)
        for axis in range(2):
            left, right = mesh[axis, cell], mesh[axis, cell + 1]
            high = left[0] + share * (right[0] - left[0])
            for row in range(HEIGHT // _CELL):
                low, high = high, left[row + 1] + share * (right[row + 1] - left[row + 1])
                for step in range(_CELL):
                    line[axis, _CELL * row + step] = low + steps[step] * (high - low)
            line[axis, HEIGHT] = high
        zero, half = np.float32(0), np.float32(0.5)
        for row in range(HEIGHT + 1):
            x = np.int32(min(max(line[0, row] + half, zero), np.float32(SIDE)))
            y = np.int32(min(max(line[1, row] + half, zero), np.float32(SIDE - 1)))
            corners[column, row] = x << 8 | y


@kernel
def _warp(views: Bits, corners: Corners, slanted: Bits, boxes: Bits) -> None:
    for place in range(len(views)):
        for n in range(views.shape[1]):
            box = boxes[place, n].reshape(-1)
            _mark_outline(views[place, n], corners[place], slanted[place], box)
            _fill_between(box)


@kernel
def _mark_outline(view: Bits, corners: Corners, slanted: Bits, box: Bits) -> None:
    """Mark where the outline crosses the middle of each of the box's columns.

    `slanted` marks the upright sides of pixels that cross one. From a level camera, few do.
    """
    one, pitch = np.uint64(1), np.uint64(HEIGHT + 1)
    for column in range(WIDTH + 1):
        if is_blank(view, min(column, WIDTH - 1)) and is_blank(view, max(column - 1, 0)):
            continue
        carry = np.uint64(0)
        for word in range(WORDS):
            bits = view[column, word] if column < WIDTH else np.uint64(0)
            beside = view[column - 1, word] if column else np.uint64(0)
            first = np.uint64(column) * pitch + np.uint64(64 * word)
            _mark(bits ^ (bits << one | carry), first, pitch, corners, box)
            _mark((bits ^ beside) & slanted[column, word], first, one, corners, box)
            carry = bits >> np.uint64(63)
        _mark(carry, np.uint64(column) * pitch + np.uint64(HEIGHT), pitch, corners, box)


@kernel
def _mark(
    edges: np.uint64, first: np.uint64, onward: np.uint64, corners: Corners, box: Bits
) -> None:
    """Bit k of `edges` is the edge from corner `first + k` to the corner `onward` of that."""
    one, byte = np.uint64(1), np.uint64(8)
    while edges:
        start = first + np.uint64(trailing_zeros(edges))  # type: ignore[call-arg]
        edges &= edges - one
        a, b = np.uint64(corners[start]), np.uint64(corners[start + onward])
        row = ((a & np.uint64(255)) + (b & np.uint64(255))) >> one
        column, past = min(a, b) >> byte, max(a, b) >> byte
        while column < past:
            box[column * np.uint64(WORDS) + (row >> np.uint64(6))] ^= one << (row & np.uint64(63))
            column += one


@kernel
def _fill_between(box: Bits) -> None:
    """Set the pixels that have an odd number of marks at or below them."""
    for word in range(SIDE * WORDS):
        bits = box[word]
        for power in range(6):
            bits ^= bits << np.uint64(1 << power)
        box[word] = bits
    for column in range(SIDE):
        for word in range(WORDS * column + 1, WORDS * column + WORDS):
            box[word] ^= np.uint64(0) - (box[word - 1] >> np.uint64(63))
