"""The visual hull: the voxels whose centres project into the silhouettes.

Each camera that has a voxel in its picture votes on it. Blocks of voxels are tested against
summed-area tables and split, so only those on the surface are opened up.

A camera that alone rejects part of the body may have a hole in its mask or a bad calibration, or
may just have the best view. It is overruled only if, without that part, the hull would leave some
of the other cameras' silhouettes unexplained.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple
from numpy.typing import ArrayLike, NDArray

from .camera import Camera, Floats
from .jit import kernel
from .lens import Pinhole
from .silhouettes import Silhouette
from .volume import Volume

Single = np.float32
Lens = tuple[Single, ...]
Singles = NDArray[np.float32]
Bytes = NDArray[np.uint8]
Extra = tuple[Single, ...] | None
"""What five distortion terms cannot say. For None, Numba compiles the kernels without it."""

QUORUM = 3
"""The fewest cameras that must see the walker at a voxel, unless there are fewer in all."""
SUBSTANTIAL = 16
"""How many of a block's 64 voxels make it worth a dispute, or able to explain a silhouette."""
WITNESSES = 2
"""In how many cameras a disputed block must be unexplained to be kept."""
MAX_CAMERAS = 255

_SIDES = (16, 8, 4)
_LEAF = _SIDES[-1] ** 3
_OCTANTS = np.indices((2, 2, 2), np.float32).reshape(3, 1, -1) - np.float32(0.5)
_LEAF_VOXELS = np.indices((4, 4, 4), np.float32).reshape(3, -1) - np.float32(1.5)
_HIDING = 3.0
"""How near, in voxels across a line of sight, one block must be to another to hide it."""
_LENS_SIZE = 28
_UNSEEN, _BACKGROUND, _WALKER, _MIXED = range(4)


def carve(
    cameras: Sequence[Camera],
    silhouettes: Sequence[Silhouette],
    box: ArrayLike,
    voxel: float = 0.01,
    *,
    strict: bool = False,
    dissenters: int = 1,
) -> Volume:
    """The hull of simultaneous silhouettes within a box, given by its lowest and highest corner.

    The box and `voxel` are in the cameras' unit, and any axis may be up. A camera with a blank
    silhouette has no vote. The volume is empty if the silhouettes agree nowhere. Up to
    `dissenters` cameras may be overruled at one place; in a `strict` hull, none.
    """
    if len(cameras) > MAX_CAMERAS:
        raise ValueError(f"A hull is carved from at most {MAX_CAMERAS} cameras.")
    low, high = np.asarray(box, float)
    origin, shape = low + voxel / 2, np.round((high - low) / voxel).astype(int)
    voters = [
        _Voter(camera, silhouette, origin, voxel)
        for camera, silhouette in zip(cameras, silhouettes, strict=True)
        if not silhouette.blank
    ]
    quorum = max(2, min(QUORUM, len(voters)))
    dissenters = 0 if strict else dissenters
    centres, verdicts = _surviving_blocks(voters, shape, quorum, dissenters)
    if not centres.size:
        return Volume.from_occupancy(np.zeros((0, 0, 0)), origin, voxel)

    hits, votes = (
        np.repeat(cast.sum(axis=0, dtype=np.uint8)[:, None], _LEAF, axis=1)
        for cast in (verdicts == _WALKER, (verdicts == _WALKER) | (verdicts == _BACKGROUND))
    )
    for voter, verdict in zip(voters, verdicts, strict=True):
        _vote(voter.lens, voter.extra, voter.mask, centres, verdict, hits, votes)
    quorate = hits >= quorum
    inside = quorate & (votes == hits)
    for overruled in range(1, dissenters + 1):
        disputed = quorate & (votes - hits <= overruled) & ~inside
        needed = _unexplained(voters, centres, inside, disputed)
        inside[needed] |= disputed[needed]

    blocks = (centres // 4).astype(np.intp)
    first = blocks.min(axis=1)
    i, j, k = blocks - first[:, None]
    # Four voxels along z travel as one 32-bit word.
    words = np.zeros((i.max() + 1, 4, j.max() + 1, 4, k.max() + 1), np.uint32)
    words[i, :, j, :, k] = inside.view(np.uint32).reshape(-1, 4, 4)
    grid = words.view(bool).reshape(4 * words.shape[0], 4 * words.shape[2], -1)
    x, y, z = shape - 4 * first
    return Volume.from_occupancy(grid[:x, :y, :z], origin + voxel * 4 * first, voxel)


class _Voter:
    """A camera and its silhouette, as the kernels take them."""

    def __init__(self, camera: Camera, silhouette: Silhouette, origin: Floats, voxel: float):
        # The blank margin answers for all the rest of the picture.
        mask = cv2.copyMakeBorder(silhouette.mask.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
        self.mask = np.asarray(mask, np.uint8)
        self.sums = np.asarray(cv2.integral(mask), np.int32)
        self.lens, self.extra = _lens(camera).copy(), _extra(camera)
        self.lens[9:12] = (camera.R @ origin + camera.t) / voxel
        self.lens[-2:] = silhouette.left - 1, silhouette.top - 1


@lru_cache(maxsize=256)
def _lens(camera: Camera) -> Singles:
    """R, room for t in voxels, distortion, K, coverage, size, and room for the mask's corner."""
    tangent, stretch = camera.coverage()
    (fx, skew, cx), (_, fy, cy) = camera.K[:2]
    scale = stretch * (camera.focal.max() + max(abs(skew), abs(camera.K[1, 0])))
    intrinsics = fx, skew, cx + 0.5, fy, cy + 0.5, tangent, scale, *camera.size
    terms = camera.lens.terms
    usual = (terms[0], terms[1], 0, 0, terms[2]) if camera.fisheye else terms[:5]
    return np.array([*camera.R.flat, 0, 0, 0, *usual, *intrinsics, 0, 0], np.float32)


@lru_cache(maxsize=256)
def _extra(camera: Camera) -> Extra:
    """Whether it is a fisheye, k4 to k6, s1 to s4, and the homography of the tilt and K."""
    lens = camera.lens
    if not isinstance(lens, Pinhole):
        terms, tilt = [1, lens.terms[3], *[0] * 6], np.eye(3)
    elif lens.terms[5:].any() or abs(camera.K[1, 0]) > 1e-6:
        terms, tilt = [0, *lens.terms[5:12]], lens.tilt
    else:
        return None
    to_corner = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    return tuple(np.array([*terms, *(to_corner @ camera.K @ tilt).flat], np.float32))


def _surviving_blocks(
    voters: list[_Voter], shape: NDArray[np.int64], quorum: int, dissenters: int
) -> tuple[Singles, Bytes]:
    """The centres (3, n) of the smallest blocks that may hold hull, and each camera's verdicts."""
    side = _SIDES[0]
    centres = np.indices(list(-(-shape // side)), np.float32).reshape(3, -1) * side + (side - 1) / 2
    verdicts = np.full((len(voters), centres.shape[1]), _MIXED, np.uint8)
    for side in _SIDES:
        if side != _SIDES[0]:
            centres = (centres[:, :, None] + side * _OCTANTS).reshape(3, -1)
            verdicts = np.repeat(verdicts, 8, axis=1)
        for voter, verdict in zip(voters, verdicts, strict=True):
            _judge(
                voter.lens,
                voter.extra,
                voter.sums,
                centres,
                np.float32((side - 1) * math.sqrt(3) / 2),
                verdict,
            )
        hopes = (verdicts >= _WALKER).sum(axis=0, dtype=np.uint8)
        misses = (verdicts == _BACKGROUND).sum(axis=0, dtype=np.uint8)
        kept = np.flatnonzero((hopes >= quorum) & (misses <= dissenters))
        centres, verdicts = centres.take(kept, axis=1), verdicts.take(kept, axis=1)
    return centres, verdicts


def _unexplained(
    voters: list[_Voter], centres: Singles, inside: NDArray[np.bool_], disputed: NDArray[np.bool_]
) -> NDArray[np.intp]:
    """The disputed blocks that enough cameras see clear of the undisputed hull."""
    solid, doubtful = (
        np.flatnonzero(np.bitwise_count(np.packbits(voxels).view(np.uint64)) >= SUBSTANTIAL)
        for voxels in (inside, disputed)
    )
    blocks = centres.take(np.concatenate([doubtful, solid]), axis=1)
    witnesses = np.zeros(len(doubtful), np.uint8)
    for voter in voters:
        _witness(voter.lens, voter.extra, voter.mask, blocks, witnesses)
    return np.asarray(doubtful[witnesses >= WITNESSES])


@kernel
def _project(
    lens: Lens, extra: Extra, i: Single, j: Single, k: Single
) -> tuple[Single, Single, Single, Single]:
    """A voxel's place in the picture, measured from its corner; its depth; its tangent squared."""
    one, two = np.float32(1), np.float32(2)
    depth = lens[6] * i + lens[7] * j + lens[8] * k + lens[11]
    x = (lens[0] * i + lens[1] * j + lens[2] * k + lens[9]) / depth
    y = (lens[3] * i + lens[4] * j + lens[5] * k + lens[10]) / depth
    r2 = x * x + y * y
    if extra is not None:
        if extra[0]:
            r = np.sqrt(r2) + np.float32(1e-12)
            angle = np.arctan(r)
            a2 = angle * angle
            gain = one + a2 * (lens[12] + a2 * (lens[13] + a2 * (lens[16] + a2 * extra[1])))
            gain *= angle / r
        else:
            gain = one + r2 * (lens[12] + r2 * (lens[13] + r2 * lens[16]))
            gain /= one + r2 * (extra[1] + r2 * (extra[2] + r2 * extra[3]))
            gain += two * (lens[14] * y + lens[15] * x)
        x = x * gain + r2 * (lens[15] + extra[4] + r2 * extra[5])
        y = y * gain + r2 * (lens[14] + extra[6] + r2 * extra[7])
        w = extra[14] * x + extra[15] * y + extra[16]
        u, v = extra[8] * x + extra[9] * y + extra[10], extra[11] * x + extra[12] * y + extra[13]
        return u / w, v / w, depth, r2
    gain = one + r2 * (lens[12] + r2 * (lens[13] + r2 * lens[16]))
    gain += two * (lens[14] * y + lens[15] * x)
    x, y = x * gain + lens[15] * r2, y * gain + lens[14] * r2
    return lens[17] * x + lens[18] * y + lens[19], lens[20] * y + lens[21], depth, r2


# In these kernels, arithmetic and look-ups are in separate loops, so that the first is vectorised.


@kernel
def _judge(
    numbers: Singles,
    extra: Extra,
    sums: NDArray[np.int32],
    centres: Singles,
    radius: Single,
    verdicts: Bytes,
) -> None:
    """Settle the mixed blocks whose bounding balls lie wholly on the walker, off it or unseen."""
    lens: Lens = to_fixed_tuple(numbers, _LENS_SIZE)  # type: ignore[call-arg]
    tangent, scale, width, height, left, top = lens[22:]
    zero, one = np.float32(0), np.float32(1)
    right, bottom = np.float32(sums.shape[1] - 2), np.float32(sums.shape[0] - 2)
    boxes = np.empty((5, len(verdicts)), np.uint16)
    for n in range(len(verdicts)):
        u, v, depth, r2 = _project(lens, extra, centres[0, n], centres[1, n], centres[2, n])
        spread = radius * np.sqrt(one + r2) / (depth - radius)
        u0, u1, v0, v1 = (
            u - scale * spread,
            u + scale * spread,
            v - scale * spread,
            v + scale * spread,
        )
        ahead, faced = depth > radius, r2 < tangent * tangent
        inside = ahead & faced & (u0 >= zero) & (v0 >= zero) & (u1 < width) & (v1 < height)
        outside = faced & ((u1 < zero) | (v1 < zero) | (u0 >= width) | (v0 >= height))
        outside = (depth < -radius) | ahead & (outside | (np.sqrt(r2) - spread > tangent))
        boxes[0, n] = np.int32(min(max(u0 - left, zero), right))
        boxes[1, n] = np.int32(min(max(v0 - top, zero), bottom))
        boxes[2, n] = np.int32(min(max(u1 - left, zero), right) + one)
        boxes[3, n] = np.int32(min(max(v1 - top, zero), bottom) + one)
        boxes[4, n] = inside & (verdicts[n] == _MIXED)
        verdicts[n] *= not outside
    for n in range(len(verdicts)):
        if boxes[4, n]:
            x0, y0, x1, y1 = boxes[0, n], boxes[1, n], boxes[2, n], boxes[3, n]
            count = sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]
            verdicts[n] = (
                _BACKGROUND + (count > 0) + ((count > 0) & (count < np.int32(x1 - x0) * (y1 - y0)))
            )


@kernel
def _vote(
    numbers: Singles,
    extra: Extra,
    mask: Bytes,
    centres: Singles,
    verdicts: Bytes,
    hits: Bytes,
    votes: Bytes,
) -> None:
    """Add one camera's vote on each voxel of the blocks that it found mixed."""
    lens: Lens = to_fixed_tuple(numbers, _LENS_SIZE)  # type: ignore[call-arg]
    tangent, _, width, height, left, top = lens[22:]
    zero = np.float32(0)
    right, bottom = np.float32(mask.shape[1] - 1), np.float32(mask.shape[0] - 1)
    stride, pixels = np.int32(mask.shape[1]), mask.reshape(-1)
    places = np.empty(_LEAF, np.uint32)
    for block in range(len(verdicts)):
        if verdicts[block] != _MIXED:
            continue
        i, j, k = centres[0, block], centres[1, block], centres[2, block]
        for n in range(_LEAF):
            u, v, depth, r2 = _project(
                lens, extra, i + _LEAF_VOXELS[0, n], j + _LEAF_VOXELS[1, n], k + _LEAF_VOXELS[2, n]
            )
            seen = (depth > zero) & (r2 < tangent * tangent)
            seen &= (u >= zero) & (v >= zero) & (u < width) & (v < height)
            x = np.int32(min(max(u - left, zero), right))
            y = np.int32(min(max(v - top, zero), bottom))
            places[n] = y * stride + x if seen else 0
            votes[block, n] += seen
        for n in range(_LEAF):
            hits[block, n] += pixels[places[n]]


@kernel
def _witness(
    numbers: Singles, extra: Extra, mask: Bytes, centres: Singles, witnesses: Bytes
) -> None:
    """Count this camera for each leading block that is on its walker and clear of the rest."""
    lens: Lens = to_fixed_tuple(numbers, _LENS_SIZE)  # type: ignore[call-arg]
    places = np.empty((3, centres.shape[1]), np.float32)
    for n in range(centres.shape[1]):
        u, v, depth, _ = _project(lens, extra, centres[0, n], centres[1, n], centres[2, n])
        places[0, n], places[1, n] = u - lens[26], v - lens[27]
        places[2, n] = np.float32(_HIDING) * lens[23] / depth
    for block in range(len(witnesses)):
        x, y, reach = places[0, block], places[1, block], places[2, block]
        if reach > 0 and 0 <= x < mask.shape[1] and 0 <= y < mask.shape[0] and mask[int(y), int(x)]:
            hidden = False
            for n in range(len(witnesses), centres.shape[1]):
                other = np.uint64(n)
                hidden |= (abs(places[0, other] - x) < reach) & (abs(places[1, other] - y) < reach)
            witnesses[block] += not hidden
