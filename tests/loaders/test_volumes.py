"""Volumes that a data set supplies."""

import io

import numpy as np
import pytest
import trimesh
from loaders.made_files import opened, put, put_people
from loaders.test_calibrations import Y_UP

from gaitbench import GaitbenchError
from gaitbench_plugins.loaders.volumes import read_volume
from gaitbench_plugins.loaders.world import World

CENTRE, RADII = np.array([0.5, -1, 0.9]), np.array([0.15, 0.25, 0.8])
GRID = np.moveaxis(np.mgrid[-20:21, -20:21, -45:46], 0, -1) * 0.02
INSIDE = np.linalg.norm(GRID / RADII, axis=-1) < 1


def egg(suffix, scale=1, turn=None):
    """An ellipsoid of human size, as a file."""
    turn, stream = np.eye(3) if turn is None else turn, io.BytesIO()
    if suffix == "npz":
        np.savez(
            stream, occupancy=INSIDE, origin=(GRID[0, 0, 0] + CENTRE) * scale, voxel=0.02 * scale
        )
    elif suffix == "xyz":
        np.savetxt(stream, (GRID[INSIDE] + CENTRE) @ turn * scale)
    elif suffix == "points.ply":
        trimesh.PointCloud((GRID[INSIDE] + CENTRE) @ turn * scale).export(stream, "ply")
    else:
        ball = trimesh.creation.icosphere(4)
        trimesh.Trimesh((ball.vertices * RADII + CENTRE) @ turn * scale, ball.faces).export(
            stream, suffix
        )
    return stream.getvalue()


@pytest.mark.parametrize("suffix", ["npz", "xyz", "points.ply", "ply", "obj"])
@pytest.mark.parametrize("units", ["m", "mm"])
def test_every_format_fills_the_same_solid(suffix, units):
    turned = units == "mm" and suffix != "npz"
    data = egg(suffix, 1000 if units == "mm" else 1, Y_UP if turned else None)
    volume = read_volume(data, f"1.{suffix}", World(units, "y" if turned else "z"))
    assert len(volume) * volume.voxel**3 == pytest.approx(4 / 3 * np.pi * RADII.prod(), rel=0.02)
    assert np.linalg.norm((volume.points() - CENTRE) / RADII, axis=1).max() < 1.001


@pytest.mark.parametrize("suffix", ["npz", "xyz", "ply"])
def test_wrong_units_and_damage_are_named(suffix):
    with pytest.raises(GaitbenchError, match="calibration's units"):
        read_volume(egg(suffix, 1000), f"1.{suffix}", World())
    with pytest.raises(GaitbenchError, match="Cannot read the volume"):
        read_volume(egg(suffix)[:310], f"1.{suffix}", World())


def test_other_volumes_make_another_board_and_the_same_ones_do_not(cli, tmp_path):
    root, boards = put_people(tmp_path / "set", frames=3), []
    (tmp_path / "none.py").write_text("def none(sequence): return [0]")
    for folder, scale in (("a", 1), ("b", 1), ("c", 1.1)):
        put(root / folder / "007_w0_2.npz", egg("npz", scale))
        data = ("-d", "folder", "--root", root, "-p", "same-view", "-f", "json")
        volumes = f"dataset.volumes={folder}/{{subject}}_{{walk}}_{{frame}}.npz"
        boards.append(cli("run", "-m", "none.py", *data, "-s", volumes).json[-1]["board"])
    assert boards[0] == boards[1] != boards[2]


def test_volumes_are_used_only_when_asked_and_survive_export(cli, tmp_path):
    root = put_people(tmp_path / "set", frames=3)
    put(root / "hulls/007_w0_2.obj", egg("obj"))
    assert opened(root).recordings[0].volumes is None
    pattern = "hulls/{subject}_{walk}_{frame}.obj"
    found = opened(root, volumes=pattern)
    first = found.recordings[0]
    assert (len(first.volumes(1)), found.recordings[1].volumes) == (0, None)
    assert any("may have been built with the probe cameras" in note for note in found.notes)

    cli(
        "export", "-d", "folder", "--root", root, "-s", f"dataset.volumes={pattern}", "--out", "out"
    )
    copy = opened(tmp_path / "out").recordings[0]
    np.testing.assert_array_equal(copy.volumes(2).points(), first.volumes(2).points())
    put(root / "hulls/007_w0_2.obj", egg("obj", 1.1))
    assert opened(root, volumes=pattern).recordings[0].stamp != first.stamp
