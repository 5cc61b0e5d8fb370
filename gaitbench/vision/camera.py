"""A calibrated camera, in OpenCV's convention, with lens distortion."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .lens import TERMS, Fisheye, Pinhole
from .silhouettes import Size

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Camera:
    """Sees the world point X at K distort(R X + t)."""

    size: Size
    K: Floats
    R: Floats
    t: Floats
    dist: Floats = field(default_factory=lambda: np.zeros(5))
    """OpenCV's 4, 5, 8, 12 or 14 terms, from k1, k2, p1, p2, k3 on. A fisheye's are k1 to k4."""
    fisheye: bool = False
    """Whether the lens follows `cv2.fisheye`."""

    @classmethod
    def looking_at(
        cls,
        target: ArrayLike,
        *,
        position: ArrayLike,
        focal: float,
        size: Size,
        dist: ArrayLike = (0, 0, 0, 0, 0),
    ) -> Self:
        """An upright camera with `target` in the middle of its picture; `focal` is in pixels."""
        centre = np.asarray(position, float)
        forward = np.asarray(target, float) - centre
        right = np.cross(forward, (0, 0, 1))
        R = np.array([right, np.cross(forward, right), forward])
        R /= np.linalg.norm(R, axis=1, keepdims=True)
        K = np.array([[focal, 0, (size[0] - 1) / 2], [0, focal, (size[1] - 1) / 2], [0, 0, 1]])
        return cls(size, K, R, -R @ centre, np.asarray(dist, float))

    @cached_property
    def lens(self) -> Pinhole | Fisheye:
        terms = np.append(self.dist, np.zeros(TERMS))
        return Fisheye(terms[:4]) if self.fisheye else Pinhole(terms[:TERMS])

    @property
    def centre(self) -> Floats:
        return -self.R.T @ self.t

    @property
    def focal(self) -> Floats:
        """The focal length in pixels, across and down."""
        return np.abs(np.diag(self.K)[:2])

    def project(self, points: ArrayLike) -> Floats:
        """World points (..., 3) to pixels (..., 2)."""
        local = np.asarray(points, float) @ self.R.T + self.t
        bent = self.lens.distort(local[..., :2] / local[..., 2:])
        pixels: Floats = bent @ self.K[:2, :2].T + self.K[:2, 2]
        return pixels

    def coverage(self) -> tuple[float, float]:
        """How far off the axis the lens model holds, and the most that it magnifies until there.

        The first is a tangent. Past it, the model may fold points back into the picture.
        """
        corner = np.hypot(*(np.maximum(self.K[:2, 2], self.size - self.K[:2, 2]) / self.focal))
        return self.lens.coverage(corner)

    def faces(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Whether world points (..., 3) are in front of the camera, where `project` holds."""
        x, y, depth = np.moveaxis(np.asarray(points, float) @ self.R.T + self.t, -1, 0)
        faced: NDArray[np.bool_] = np.hypot(x, y) < self.coverage()[0] * depth
        return faced

    def sees(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Whether world points (..., 3) are in the picture."""
        with np.errstate(all="ignore"):
            pixels = self.project(points) + 0.5
        inside = ((pixels >= 0) & (pixels < self.size)).all(axis=-1)
        return np.asarray(inside & self.faces(points))

    def rays(self, pixels: ArrayLike) -> Floats:
        """Pixels (n, 2) to directions in the world (n, 3), each of depth 1."""
        bent = (np.asarray(pixels, float) - self.K[:2, 2]) @ np.linalg.inv(self.K[:2, :2]).T
        ideal = self.lens.undistort(bent)
        directions: Floats = np.column_stack([ideal, np.ones(len(ideal))]) @ self.R
        return directions

    def to_floor(self, pixels: ArrayLike, height: float = 0.0) -> Floats:
        """Where the rays through pixels (n, 2) meet a level plane, as x and y (n, 2)."""
        rays, centre = self.rays(pixels), self.centre
        points: Floats = centre[:2] + rays[:, :2] * ((height - centre[2]) / rays[:, 2:])
        return points


def meeting_point(centres: Floats, rays: Floats) -> tuple[Floats, Floats]:
    """The point nearest to lines from centres (n, 3) along rays (n, 3), and its distance to each.

    Lines that pass far from it are discounted, so one wrong camera does not implicate the rest.
    """
    across = np.eye(3) - rays[:, :, None] * rays[:, None, :] / np.vecdot(rays, rays)[:, None, None]
    weights = np.ones(len(rays))
    for _ in range(8):
        weighted = across * weights[:, None, None]
        pull = np.einsum("nij,nj->i", weighted, centres)
        point = np.linalg.lstsq(weighted.sum(axis=0), pull)[0]
        misses = np.linalg.norm(np.einsum("nij,nj->ni", across, point - centres), axis=1)
        weights = 1 / (misses + 0.1 * misses.mean() + 1e-9)
    return point, misses
