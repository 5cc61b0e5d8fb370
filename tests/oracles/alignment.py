"""Sections 2.3 to 2.5 of the alignment paper in plain NumPy and OpenCV, step by step."""

from functools import cache

import cv2
import numpy as np

from gaitbench.vision.boxes import box_camera
from gaitbench.vision.fourier import RADIUS
from gaitbench.vision.upright import PIXEL, unpack
from gaitbench_plugins.alignment.descriptors import BOX_HEIGHT
from oracles.hulls import project


def surface(volume):
    """The centres (3, n) of the voxels that have a bare face."""
    indices = volume.indices() + 1
    grid = np.zeros(indices.max(axis=0) + 2, bool)
    grid[tuple(indices.T)] = True
    buried = np.all([np.roll(grid, by, axis) for by in (-1, 1) for axis in range(3)], axis=0)
    points = volume.origin + volume.voxel * (np.argwhere(grid & ~buried) - 1)
    return np.ascontiguousarray(points.T, np.float32)


def move(points, pivot, angle, destination):
    """Turn about the upright through `pivot`, and carry that to `destination`."""
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    x, y = points[0] - float(pivot[0]), points[1] - float(pivot[1])
    return (
        cos * x - sin * y + float(destination[0]),
        sin * x + cos * y + float(destination[1]),
        points[2],
    )


def render(points, camera):
    """Mark each point's pixel, and close the gaps."""
    u, v, _ = project(camera, *points)
    width, height = camera.size
    image = np.zeros((height, width), np.uint8)
    image[
        np.clip(v + 0.5, 0, height - 1).astype(int), np.clip(u + 0.5, 0, width - 1).astype(int)
    ] = 1
    return cv2.morphologyEx(
        image, cv2.MORPH_CLOSE, np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], np.uint8)
    )


def describe(image, crop, rows, columns=1, rings=64, angles=64):
    """The Fourier transform of each area's part of the polar image about the centroid."""
    image = image.astype(np.float32)
    moments = cv2.moments(image)
    centroid = [round(2 * moments[name] / moments["m00"]) / 2 for name in ("m10", "m01")]
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    polar = cv2.warpPolar(image, (rings, angles), centroid, RADIUS, flags)
    parts = polar * _areas(crop, rows, columns, rings, angles)
    # Rows go down, so the angles run the other way round.
    spectra = np.fft.fft(np.fft.rfft(parts)[..., :4], axis=1)[:, -np.arange(15)]
    magnitudes = np.abs(spectra).mT.reshape(len(parts), -1)
    descriptors = magnitudes / np.maximum(magnitudes[:, :1], 1e-9)
    descriptors[:, 0] = magnitudes[:, 0] / polar.size
    return descriptors.ravel()


@cache
def _areas(crop, rows, columns, rings, angles):
    """The share of each polar sample that lies in each area (areas, angles, rings)."""
    spread = (np.arange(4) - 1.5) / 4
    radii = RADIUS / rings * (np.arange(rings)[:, None] + spread)
    turns = np.exp(-2j * np.pi / angles * (np.arange(angles)[:, None] + spread))
    points = turns[:, :, None, None] * radii
    row = np.digitize(points.imag, np.rint(crop * np.linspace(-1, 1, rows + 1)) / 2) - 1
    column = (points.real > 0) * (columns - 1)
    areas = [(row == r) & (column == c) & (radii > 0) for c, r in np.ndindex(columns, rows)]
    return np.mean(areas, axis=(2, 4), dtype=np.float32)


def cycle_distance(probe, gallery):
    """Equations 6 and 7."""
    return sum(
        min(np.linalg.norm(frame - other) for other in gallery[max(i - 1, 0) : i + 2])
        for i, frame in enumerate(probe)
    )


def distances(probe, strides, cycles, surfaces, frames, rows, columns):
    """From some of a probe's cycles to each enrolled one, begun on whichever foot is closer.

    A frame that is in two cycles is rendered once, as it is by the method.
    """

    def described(image):
        return describe(image, BOX_HEIGHT / PIXEL, rows, columns)

    seen = cache(lambda row: described(unpack(probe.boxes[row])))
    camera = cache(lambda row: box_camera(probe.camera, probe.places[row]))

    @cache
    def synthetic(walk, row, half):
        cycle = cycles[walk]
        start, stop = cycle.stride.keys[half : half + 2]
        nearest = np.abs(cycle.frames - (start + probe.shares[row] * (stop - start))).argmin()
        turn = probe.headings[row] - cycle.stride.headings[half]
        moved = move(surfaces[walk][nearest], cycle.places[nearest], turn, probe.places[row])
        return described(render(moved, camera(row)))

    def distance(walk, own, halves):
        return min(
            cycle_distance(
                [seen(row) for row in own],
                [synthetic(walk, *each) for each in zip(own, paired, strict=True)],
            )
            for paired in (halves, 1 - halves)
        )

    samples = [probe.sample(stride, frames) for stride in strides]
    each = np.array(
        [[distance(walk, *sample) for sample in samples] for walk in range(len(cycles))]
    )
    return np.mean(each**-4, axis=1) ** -0.25
