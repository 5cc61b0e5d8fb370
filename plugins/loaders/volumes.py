"""From a file to a volume: a voxel grid, a list of voxels or a mesh."""

import io
import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaitbench import GaitbenchError
from gaitbench.vision.camera import Floats
from gaitbench.vision.jit import kernel
from gaitbench.vision.volume import Volume

from .limits import MAX_FILE_BYTES, MAX_VOXELS
from .world import World

_VOXEL = 0.01
"""Metres, for filling a mesh."""
NOTHING = Volume.from_occupancy(np.zeros((1, 1, 1)), (0, 0, 0), _VOXEL)


def read_volume(data: bytes, path: str, world: World) -> Volume:
    suffix = path.rpartition(".")[2].lower()
    try:
        if suffix == "npz":
            return _from_grid(data, path, world)
        points, faces = _read_points(data, suffix)
    except GaitbenchError:
        raise
    except Exception as error:  # The mesh readers raise whatever a damaged file leads them to.
        raise GaitbenchError(f"Cannot read the volume {path} ({error}). Is it complete?") from None
    if not len(points):
        return NOTHING
    points = world.points(points)
    _check_human(np.array([points.min(axis=0), points.max(axis=0)]), path)
    return _from_mesh(points, faces, path) if len(faces) else _from_centres(points, path)


def _from_grid(data: bytes, path: str, world: World) -> Volume:
    if (
        sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
        > MAX_FILE_BYTES
    ):
        raise GaitbenchError(f"{path} unpacks to more than {MAX_FILE_BYTES >> 20} MB, the limit.")
    arrays = np.load(io.BytesIO(data), allow_pickle=False)
    volume = Volume.from_occupancy(arrays["occupancy"], arrays["origin"], arrays["voxel"].item())
    if not len(volume):
        return NOTHING
    _check_human(np.sort(world.points(volume.bounds), axis=0), path)
    return volume if world == World() else _from_centres(world.points(volume.points()), path)


def _read_points(data: bytes, suffix: str) -> tuple[Floats, NDArray[np.int64]]:
    if suffix == "xyz":
        points = np.loadtxt(io.BytesIO(data), usecols=(0, 1, 2), ndmin=2)
        return points, np.zeros((0, 3), np.int64)
    import trimesh

    scene = trimesh.load_scene(io.BytesIO(data), suffix, process=False, skip_materials=True)
    shape: Any = scene.to_geometry()
    faces = np.array(getattr(shape, "faces", ()), np.int64).reshape(-1, 3)
    if faces.size and not 0 <= faces.min() <= faces.max() < len(shape.vertices):
        raise ValueError("a face refers to a vertex that is not there")
    return np.array(shape.vertices, float), faces


def _check_human(bounds: Floats, path: str) -> None:
    extent, top = bounds[1] - bounds[0], bounds[1, 2]
    if not (0.1 < extent.max() < 8 and 0 < top < 4):
        raise GaitbenchError(
            f"The volume {path} measures {' x '.join(f'{side:,.3g}' for side in extent)} m and "
            f"reaches a height of {top:,.3g} m. Volumes must have the calibration's units and axes."
        )


def _grid(extent: Floats, voxel: float, path: str) -> NDArray[np.int8]:
    shape = np.ceil(extent / voxel) + 3
    if shape.prod() > MAX_VOXELS:
        raise GaitbenchError(f"{path} would fill more than {MAX_VOXELS:,} voxels, the limit.")
    return np.zeros(shape.astype(int), np.int8)


def _from_centres(centres: Floats, path: str) -> Volume:
    """From the centres of the voxels in a body, or of those on its surface."""
    from scipy.ndimage import binary_fill_holes

    origin = centres.min(axis=0)
    levels = np.unique(np.round(centres[:, 2] - origin[2], 5))
    voxel = float(levels[-1] / max(round(levels[-1] / np.diff(levels).min(initial=1)), 1))
    places = (centres - origin) / max(voxel, 1e-9)
    if voxel < 0.002 or np.abs(places - np.rint(places)).max() > 0.1:
        raise GaitbenchError(
            f"The points in {path} are not the centres of upright cubic voxels. "
            "Supply a mesh, or leave out the volumes to have them carved."
        )
    grid = _grid(np.ptp(centres, axis=0), voxel, path)
    grid[*np.rint(places).astype(int).T] = 1
    return Volume.from_occupancy(binary_fill_holes(grid), origin, voxel)


def _from_mesh(vertices: Floats, faces: NDArray[np.int64], path: str) -> Volume:
    # The odd offsets keep columns off the edges of meshes that were themselves made from voxels.
    origin = vertices.min(axis=0) - _VOXEL * np.array([0.50013, 0.50029, 0.5])
    crossings = _grid(np.ptp(vertices, axis=0), _VOXEL, path)
    _cross((vertices - origin) / _VOXEL, faces, crossings)
    # Counted from above, since a mesh is often left open at the floor.
    winding = np.cumsum(crossings[..., ::-1], axis=2, dtype=np.int8)[..., ::-1]
    return Volume.from_occupancy(winding, origin, _VOXEL)


@kernel
def _cross(vertices: Floats, faces: NDArray[np.int64], crossings: NDArray[np.int8]) -> None:
    """Add each face's facing, up or down, to the voxel just below it in every column it covers."""
    for face in range(len(faces)):
        a, b, c = vertices[faces[face, 0]], vertices[faces[face, 1]], vertices[faces[face, 2]]
        area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        if abs(area) < 1e-12:
            continue
        for i in range(int(min(a[0], b[0], c[0])) + 1, int(max(a[0], b[0], c[0])) + 1):
            for j in range(int(min(a[1], b[1], c[1])) + 1, int(max(a[1], b[1], c[1])) + 1):
                u = ((b[0] - i) * (c[1] - j) - (b[1] - j) * (c[0] - i)) / area
                v = ((c[0] - i) * (a[1] - j) - (c[1] - j) * (a[0] - i)) / area
                if u >= 0 and v >= 0 and u + v <= 1:
                    k = int(u * a[2] + v * b[2] + (1 - u - v) * c[2])
                    crossings[i, j, k] += 1 if area > 0 else -1
