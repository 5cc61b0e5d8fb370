"""OpenCV's lens models, which bend a ray's tangents before K makes pixels of them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

TERMS = 14

_WIDEST_TANGENT = 8.0
_WIDEST_ANGLE = np.radians(88)


@dataclass(frozen=True, eq=False)
class Pinhole:
    """The model of `cv2.projectPoints`: radial, tangential, rational, thin prism and tilted."""

    terms: Floats
    """k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau x and tau y."""

    @cached_property
    def tilt(self) -> Floats:
        """The homography from an untilted sensor to this one."""
        (cx, cy), (sx, sy) = np.cos(self.terms[12:]), np.sin(self.terms[12:])
        return np.array([[cx, 0, 0], [-sx * sy, cy, 0], [sy, -cy * sx, cy * cx]])

    def distort(self, ideal: Floats) -> Floats:
        k1, k2, p1, p2, k3, k4, k5, k6 = self.terms[:8]
        r2 = np.vecdot(ideal, ideal)[..., None]
        tangential, radial = np.array([p2, p1]), 1 + r2 * (k1 + r2 * (k2 + r2 * k3))
        if self.terms[5:8].any():
            radial = radial / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
        bent: Floats = ideal * (radial + 2 * (ideal @ tangential)[..., None]) + r2 * tangential
        if self.terms[8:].any():
            bent += r2 * (self.terms[8:12:2] + r2 * self.terms[9:12:2])
            tilted = bent @ self.tilt[:, :2].T + self.tilt[:, 2]
            bent = tilted[..., :2] / tilted[..., 2:]
        return bent

    def undistort(self, bent: Floats) -> Floats:
        aim = bent
        # The rough inverse falls pixels short in a wide lens, so its aim is corrected.
        for _ in range(20):
            ideal = self._roughly_undistort(aim)
            error = bent - self.distort(ideal)
            if np.abs(error).max() < 1e-6:
                break
            aim = aim + error
        return ideal

    def _roughly_undistort(self, bent: Floats) -> Floats:
        if not self.terms[5:].any():
            found = cv2.undistortPoints(bent[:, None], np.eye(3), self.terms[:5])
            return np.asarray(found, float).reshape(-1, 2)
        # OpenCV's iteration can run away on longer models. A table of the radial part cannot.
        r, radial, slope = self._profile
        rising = np.logical_and.accumulate(slope > 0)
        radius = np.linalg.norm(bent, axis=-1, keepdims=True) + 1e-12
        return np.asarray(bent * (np.interp(radius, (r * radial)[rising], r[rising]) / radius))

    @cached_property
    def _profile(self) -> tuple[Floats, Floats, Floats]:
        """Tangents, and how much the radial terms magnify at each: around the axis, and from it."""
        k1, k2, _, _, k3, k4, k5, k6 = self.terms[:8]
        r = np.linspace(0, _WIDEST_TANGENT, 1024)
        divisor = 1 + r**2 * (k4 + r**2 * (k5 + r**2 * k6))
        radial = (1 + r**2 * (k1 + r**2 * (k2 + r**2 * k3))) / divisor
        slope = 1 + r**2 * (3 * k1 + r**2 * (5 * k2 + r**2 * 7 * k3))
        slope = (slope - radial * r**2 * (2 * k4 + r**2 * (4 * k5 + r**2 * 6 * k6))) / divisor
        return r, radial, slope

    def coverage(self, corner: float) -> tuple[float, float]:
        """As `Camera.coverage`, for a picture whose farthest corner is so far off the axis."""
        (p1, p2), (s1, s2, s3, s4) = self.terms[2:4], self.terms[8:12]
        r, radial, slope = self._profile
        # A tilt shrinks one side of the picture and stretches the other, by no more than this.
        tilted = 1 / max(1 - np.hypot(*self.terms[12:]) * (1 + 1.1 * corner), 0.25)
        holds = np.logical_and.accumulate((slope > 0) & (r * radial < 1.1 * corner * tilted))
        tangent = float(r[holds][-1])
        stretch = np.maximum(radial, slope)[holds].max() + 6 * tangent * np.hypot(p1, p2)
        stretch += 2 * tangent * np.hypot(s1, s3) + 4 * tangent**3 * np.hypot(s2, s4)
        return tangent, float(stretch * tilted**2)


@dataclass(frozen=True, eq=False)
class Fisheye:
    """The model of `cv2.fisheye`, also called equidistant or Kannala-Brandt."""

    terms: Floats
    """k1, k2, k3 and k4."""

    def distort(self, ideal: Floats) -> Floats:
        r = np.linalg.norm(ideal, axis=-1, keepdims=True) + 1e-12
        return np.asarray(ideal * (self._radius(np.arctan(r)) / r))

    def undistort(self, bent: Floats) -> Floats:
        """Pixels past the lens's reach get the widest ray that it has."""
        angles, radii = self._table
        radius = np.linalg.norm(bent, axis=-1, keepdims=True) + 1e-12
        return np.asarray(bent * (np.tan(np.interp(radius, radii, angles)) / radius))

    def coverage(self, corner: float) -> tuple[float, float]:
        angles, radii = self._table
        count = max(int(np.searchsorted(radii, 1.1 * corner)), 2)
        tangents = np.tan(angles[:count])
        return float(tangents[-1]), float(np.max(np.diff(radii[:count]) / np.diff(tangents)))

    def _radius(self, angle: Floats) -> Floats:
        k1, k2, k3, k4 = self.terms
        a2 = angle * angle
        return np.asarray(angle * (1 + a2 * (k1 + a2 * (k2 + a2 * (k3 + a2 * k4)))))

    @cached_property
    def _table(self) -> tuple[Floats, Floats]:
        """Angles off the axis and their radii, for as long as those rise."""
        angles = np.linspace(0, _WIDEST_ANGLE, 4096)
        radii = self._radius(angles)
        count = max(1 + int(np.logical_and.accumulate(np.diff(radii) > 0).sum()), 2)
        return angles[:count], radii[:count]
