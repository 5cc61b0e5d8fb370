"""`gaitbench inspect` and `gaitbench export`."""

import csv
import shutil
from dataclasses import replace

import cv2
import numpy as np
from loaders.made_files import opened, pixels, put, put_frames, put_people, scores, walk
from loaders.test_calibrations import as_json

from gaitbench import Contents, DataSet, Recording
from gaitbench.exporting import export
from gaitbench.running.request import open_dataset
from gaitbench.running.workers import Workers
from gaitbench.vision.silhouettes import Silhouettes


def exported(dataset, out):
    with Workers(1) as workers:
        export(open_dataset(dataset, None, {}), out, workers)
    return out


def test_inspect_counts_and_finds_each_fault(cli, tmp_path):
    root = put_people(tmp_path / "c", "{person}/fn0{take}", frames=45)
    put(root / "007/fn00/001.png", b"")
    put_frames(root / "007/fn02", [walk()[0] * 0] * 5)
    put_frames(root / "007/fn03", walk()[:6])
    shutil.copytree(root / "008/fn00", root / "008/fn02")
    found = cli("inspect", "-d", "casia-c", "--root", root, "-f", "json").json
    counts = {each["what"]: (each["found"], each["expected"]) for each in found["counts"]}
    assert (counts["subject"], counts["sequences"]) == ((2, 153), (7, 1530))
    (short,) = found["faults"].pop("short")
    assert short.startswith("007/fn03/side (")
    assert found["faults"] == {
        "corrupt": ["007/fn00/001.png"],
        "blank": ["007/fn02/side"],
        "partly blank": ["007/fn00/side (1 of 45 frames)"],
        "duplicate": ["008/fn00/side = 008/fn02/side"],
    }
    assert (found["protocols"]["casia-c"], found["methods"]["gei"]) == (None, None)
    assert "trajectory" in found["protocols"]["straight-curved"]
    assert "calibration" in found["methods"]["alignment3d"]
    assert found["calibration"] == "not given"
    assert (cv2.imread(found["sheet"]) == 255).mean() > 0.05
    assert "007/fn02/side" in cli("inspect", "-d", "casia-c", "--root", root).stdout


def test_inspect_judges_the_calibration(cli, studio, tmp_path):
    simulation, root = studio
    command = ("inspect", "-d", "folder", "--root", root, "-s", "dataset.calibration=c.json")
    command += ("-s", "dataset.trust_calibration=true", "-f", "json")
    cameras = simulation.calibrations()
    put(tmp_path / "c.json", as_json(cameras))
    assert cli(*command).json["calibration"] == "plausible for 5 cameras"
    put(tmp_path / "c.json", as_json({n: replace(c, t=c.t * 1000) for n, c in cameras.items()}))
    assert cli(*command).json["calibration"].startswith("implausible: the walker would be 1,")


def test_a_walk_is_never_matched_with_its_copy(tmp_path):
    root = put_people(tmp_path / "set")
    shutil.copytree(root / "008/w0", root / "008/copy")
    assert min(row[2] for row in scores("folder", root)) > 0


def test_an_exported_simulation_scores_the_same_and_stays_simulated(studio, tmp_path):
    simulation, _ = studio
    out = exported(simulation, tmp_path / "out")
    for method in ("gei", "alignment3d"):
        assert scores("folder", out, "straight-curved", method) == scores(
            simulation, None, "straight-curved", method
        )
    assert opened(out).simulated
    assert opened(tmp_path, "ky4d").simulated


def test_export_keeps_awkward_ids_and_flags_and_writes_only_inside(tmp_path):
    ids = [
        "007",
        "Ann B",
        "ann-b",
        "../up",
        "=1+1",
        "'=x",
        ".hidden",
        'a,"b"',
        "步态",
        "sequences.csv",
    ]

    class Awkward(DataSet):
        def open(self, root):
            def load(number):
                silhouettes = Silhouettes.of(walk(0, number)[:2], [4, 9])
                silhouettes.fitted = number == 1
                return silhouettes

            return Contents(
                [
                    Recording(
                        subject=name,
                        walk=name,
                        camera="volumes",
                        load=lambda n=n: load(n),
                        stamp=name,
                        attributes={"note": name},
                        fps=30000 / 1001,
                        probe=n % 2 == 0,
                        synchronised=n % 3 == 0,
                    )
                    for n, name in enumerate(ids)
                ]
            )

    out = exported(Awkward, tmp_path / "out")
    assert list(tmp_path.iterdir()) == [out]
    source, copy = open_dataset(Awkward, None, {}), opened(out)
    assert copy.index == source.index
    assert not copy.simulated
    for before, after in zip(source.recordings, copy.recordings, strict=True):
        assert (after.fps, after.load().fitted) == (before.fps, before.load().fitted)
        assert after.load().frames.tolist() == [4, 9]
        np.testing.assert_array_equal(pixels(after), pixels(before))
    cells = csv.reader((out / "sequences.csv").read_text("utf-8-sig").splitlines())
    assert not any(cell.startswith(("=", "-", "+", "@")) for row in cells for cell in row)


def test_export_overwrites_nothing_and_leaves_nothing_when_it_fails(cli, tmp_path):
    root = put_people(tmp_path / "set", frames=2)
    assert "not an empty folder" in cli("export", "-d", "folder", "--root", root, "-o", root).stderr
    put(root / "008/w1/c1/002.png", b"P4\n50000 50000\n\0")
    assert cli("export", "-d", "folder", "--root", root, "-o", "out").exit_code == 1
    assert not list((tmp_path / "out").iterdir())


def test_an_export_cannot_come_to_stand_for_its_own_source(cli, tmp_path):
    root = put_people(tmp_path / "set", frames=1)
    assert "inside the root" in cli("export", "-d", "folder", "--root", root, "-o", "set/x").stderr
    assert not (root / "x").exists()
