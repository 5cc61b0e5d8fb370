"""Each named set, from files that the test writes in its layout."""

import json
import pickle
import shutil
import zipfile
from dataclasses import replace

import cv2
import numpy as np
import pytest
from loaders.made_files import (
    as_text,
    encoded,
    opened,
    put,
    put_frames,
    put_recordings,
    scores,
    shrunk,
    walk,
)
from loaders.test_calibrations import Y_UP, as_json, as_opencv, extrinsics

import gaitbench
from gaitbench import GaitbenchError
from gaitbench.registry import cards, installed
from gaitbench.vision.cleaning import clean
from gaitbench.vision.hulls import walker_hull
from gaitbench_plugins.simulator.corridor import Corridor
from gaitbench_plugins.simulator.ellipse import Ellipse
from gaitbench_plugins.simulator.treadmill import Treadmill

NAMED = ("casia-a", "casia-b", "casia-c", "oumvlp", "gait3d", "mobo", "usf", "ky4d", "corridor")


def assert_close(found, expected):
    assert [row[:2] for row in found] == [row[:2] for row in expected]
    np.testing.assert_allclose([row[2:] for row in found], [row[2:] for row in expected], rtol=1e-3)


def test_ky4d_in_millimetres_with_y_up_scores_as_the_simulation(studio, tmp_path):
    simulation, root = studio
    for name, camera in simulation.calibrations().items():
        stated = replace(camera, R=camera.R @ Y_UP, t=camera.t * 1000)
        put(tmp_path / f"{name}.txt", as_text(stated.K, stated.dist, extrinsics(stated)))
    settings = {"calibration": f"{tmp_path}/{{camera}}.txt", "units": "mm", "up": "y"}
    assert "front=c01 oblique=c03 side=c05" in opened(root, "ky4d", **settings).notes[0]
    for protocol, method in (("straight-straight", "gei"), ("straight-curved", "alignment3d")):
        expected = scores(simulation, None, protocol, method)
        assert_close(scores("ky4d", root, protocol, method, **settings), expected)


def test_supplied_volumes_stand_in_for_carving(studio, tmp_path):
    simulation, root = studio
    cameras = simulation.calibrations()
    for subject in ("001", "002"):
        films = [simulation.film(subject, "straight-1", name) for name in cameras]
        for frame in films[0].frames[10:-10]:
            hull = walker_hull([*cameras.values()], [clean(film.at(frame)) for film in films])
            grid = np.zeros(hull.indices().max(axis=0) + 1, bool)
            grid[*hull.indices().T] = True
            for owner in (f"own/{subject}", f"swapped/00{3 - int(subject)}"):
                path = put(tmp_path / f"{owner}/straight-1/{frame}.npz", b"")
                np.savez(path, occupancy=grid, origin=hull.origin, voxel=hull.voxel)
    protocol = put(
        tmp_path / "p.toml",
        '[gallery]\nwalk="straight-1"\ncamera="c05"\n[probes]\nwalk="straight-2"\ncamera="c05"',
    )
    calibration = str(put(tmp_path / "c.json", as_json(cameras)))
    own, swapped = (
        scores("ky4d", root, protocol, "alignment3d", calibration=calibration, volumes=volumes)
        for volumes in (
            f"{tmp_path}/{top}/{{subject}}/{{walk}}/*.npz" for top in ("own", "swapped")
        )
    )
    # With each other's volumes, the two people's genuine and impostor distances change places.
    genuine, impostor = np.sort([row[2:] for row in own], axis=0).T
    assert not np.allclose(genuine, impostor, rtol=0.02)
    np.testing.assert_allclose(sorted(row[3] for row in swapped), genuine, rtol=0.02)


def test_ky4d_asks_for_what_it_cannot_know(studio, tmp_path):
    _, root = studio
    put_frames(tmp_path / "KY4D/ann/t1", walk()[:1])
    with pytest.raises(GaitbenchError, match=r"Found: +KY4D/ann/t1/001"):
        opened(tmp_path, "ky4d")
    with pytest.raises(GaitbenchError, match="No calibration was found"):
        opened(root, "ky4d")
    with pytest.raises(GaitbenchError, match="'circle-3', which is neither straight"):
        opened(root, "ky4d", curved="t5=3")
    with pytest.raises(GaitbenchError, match="Did you mean 'c03'"):
        opened(root, "ky4d", views="front=c003")
    probes = [each for each in opened(root, "ky4d", views="front=c03").recordings if each.probe]
    assert {(each.camera, each.attributes["view"]) for each in probes} == {("c03", "front")}


def test_the_corridor_with_opencv_calibrations_scores_as_the_simulation(tmp_path):
    simulation = shrunk(
        Corridor, ("c01", "c04", "c08", "side", "rear"), ("straight-1", "curved-1"), 0.3
    )
    put_recordings(simulation, tmp_path, lambda r, n: f"{r.subject}/{r.walk}/{r.camera}/{n}.png")
    for number, (name, camera) in enumerate(simulation.calibrations().items()):
        suffix = (".xml", ".yml")[number % 2]
        put(tmp_path / "calibration" / f"{name}{suffix}", as_opencv(camera, suffix))
    found = opened(tmp_path, "corridor")
    assert found.notes == ()
    assert {each.camera for each in found.recordings if not each.synchronised} == {"side", "rear"}
    expected = scores(simulation, None, "straight-curved", "alignment3d")
    assert_close(scores("corridor", tmp_path, "straight-curved", "alignment3d"), expected)


def test_mobo_from_its_tgz_scores_as_the_simulation(tmp_path):
    simulation = shrunk(Treadmill, ("profile", "front"), ("slow", "fast"), 0.15)
    names = {"profile": "vr03_7", "front": "vr07_7"}
    top = tmp_path / "moboBgSub"
    put_recordings(
        simulation,
        top,
        lambda r, n: f"{r.subject}/{r.walk}Walk/{names[r.camera]}/sil{10001 + n}.pbm",
    )
    put_frames(top / "001/slowWalk/vr03_7_disk07", walk()[:2], "sil1000{}.pbm")
    archive = shutil.make_archive(str(top), "gztar", tmp_path, top.name)
    expected = scores(simulation, None, "slow-fast", views="profile,front")
    assert scores("mobo", archive, "slow-fast", views="profile,front", fps=30) == expected
    notes = opened(top, "mobo").notes
    assert "unconfirmed" in notes[0]
    assert "vr03_7_disk07" in notes[1]
    assert opened(top, "mobo", views="front=vr03_7").recordings[0].attributes["view"] == "front"


def test_usf_scores_as_the_simulation_by_its_paths_or_by_lists(tmp_path):
    simulation = shrunk(Ellipse, "LR", ("G-A-NB-may", "C-A-NB-may"), 0.3)
    root = tmp_path / "usf"
    put_recordings(
        simulation, root, lambda r, n: f"{r.subject}/may/{r.walk[0]}-A-{r.camera}-NB/{n}.png"
    )
    expected = scores(simulation, None, "usf-challenge")
    assert {row[0] for row in expected} == {"probe A", "probe D", "probe F"}
    assert scores("usf", root, "usf-challenge", fps=30) == expected

    for folder in list(root.glob("*/may/*")):
        folder.rename(root / f"{folder.parts[-3]}{folder.name[0]}0A{folder.name[4]}")
    for name, tail in {"Gallery": "G0AR", "ProbeA": "G0AL", "d": "C0AR", "F": "C0AL"}.items():
        put(
            root / "lists" / f"{name}.txt",
            f"\ufeff# ids\r\n001{tail}\r\n\r\n2 D:\\usf\\002{tail}.sil",
        )
    pattern = "{subject}{surface}*{shoe}{view}/{frame}.png"
    assert scores("usf", root, "usf-challenge", fps=30, pattern=pattern) == expected


def test_usf_lists_that_do_not_fit(tmp_path):
    for place in ("1/may/G-A-R-NB", "2/may/G-A-R-NB"):
        put_frames(tmp_path / place, walk()[:1])
    put(tmp_path / "lists/gallery.txt", "1/may/G-A-R-NB\n3/may/G-A-R-NB")
    found = opened(tmp_path, "usf")
    assert [each.attributes.get("lists") for each in found.recordings] == ["gallery", None]
    assert "'3/may/G-A-R-NB'" in found.notes[0]
    for text, message in (("G-A-R-NB", "could be 1/may"), ("other", "names none")):
        put(tmp_path / "lists/gallery.txt", text)
        with pytest.raises(GaitbenchError, match=message):
            opened(tmp_path, "usf")


def overall(cli, root, dataset, protocol=None):
    run = cli(
        "run", "-m", "gei", "-p", protocol or dataset, "-d", dataset, "--root", root, "-f", "json"
    )
    return run.json[-1]["probes"], run.json[-1]["rank1"]


def test_part_of_casia_b_runs_as_non_standard_from_frames_or_pickles(cli, tmp_path):
    for person, take, view in np.ndindex(2, 2, 2):
        place = f"{75 + person:03}/{('nm-01', 'bg-01')[take]}/{18 * view:03}"
        images = walk(person, 2 * take + view)
        put_frames(tmp_path / "frames" / place, images, place.replace("/", "-") + "-{:03}.png")
        put(tmp_path / "pickles" / place / f"{18 * view:03}.pkl", pickle.dumps(np.array(images)))
    assert overall(cli, "frames", "casia-b") == (4, 1)
    assert "2 of the protocol's 50 test subjects" in " ".join(cli("leaderboard").stdout.split())
    expected = scores("casia-b", tmp_path / "frames", "casia-b")
    assert scores("opengait", tmp_path / "pickles", "casia-b", fps=25) == expected
    assert (
        opened(tmp_path / "pickles", "casia-b").index
        == opened(tmp_path / "frames", "casia-b").index
    )
    for person in (75, 76):
        (tmp_path / f"frames/{person:03}").rename(tmp_path / f"frames/{person - 70:03}")
    none = cli("run", "-m", "gei", "-p", "casia-b", "--root", "frames")
    assert none.exit_code == 1
    assert "075..124" in none.stderr


def test_casia_c(cli, tmp_path):
    for person, take in np.ndindex(2, 3):
        put_frames(tmp_path / f"c/00{person}/{('fn00', 'fs00', 'fb01')[take]}", walk(person, take))
    assert overall(cli, "c", "casia-c") == (4, 1)


def test_oumvlp(cli, tmp_path):
    for person, take, view in np.ndindex(2, 2, 2):
        place = f"Silhouette_{15 * view:03}-0{take}/{2 + 2 * person:05}"
        put_frames(tmp_path / "ou" / place, walk(person, 2 * take + view), "{:04}.png")
    assert overall(cli, "ou", "oumvlp") == (4, 1)


def test_gait3d_takes_its_probes_from_the_split(cli, tmp_path):
    for person, take in np.ndindex(3, 2):
        place = f"g/2D_Silhouettes/000{person}/camid3_videoid2/seq{take}"
        put_frames(tmp_path / place, walk(person, take), "human_crop_f{:05}.png")
    assert "set dataset.split" in opened(tmp_path / "g", "gait3d").notes[0]
    split = {"TRAIN_SET": ["0000"], "TEST_SET": ["0001", "0002"]}
    split["PROBE_SET"] = ["0001-camid3_videoid2-seq0"]
    put(tmp_path / "g/Gait3D.json", json.dumps(split))
    splits = [each.attributes["split"] for each in opened(tmp_path / "g", "gait3d").recordings]
    assert splits == ["train", "train", "probe", "test", "test", "test"]
    assert overall(cli, "g", "gait3d") == (1, 1)
    put(tmp_path / "leaky.json", json.dumps(split | {"TRAIN_SET": ["0001"]}))
    with pytest.raises(GaitbenchError, match="0001 in both training and test"):
        opened(tmp_path / "g", "gait3d", split="leaky.json")
    put(tmp_path / "other.json", json.dumps({"TRAIN_SET": ["0000"], "TEST_SET": ["s1"]}))
    with pytest.raises(GaitbenchError, match="named like '0000'"):
        opened(tmp_path / "g", "gait3d", split="other.json")


def test_embeddings_from_opengait_are_found_for_gait3ds_own_frames(cli, tmp_path):
    ids = [(f"000{person}", "camid3_videoid2", f"seq{take}") for person, take in np.ndindex(2, 2)]
    for number, names in enumerate(ids):
        put(
            tmp_path.joinpath("g", *names, "s.pkl"),
            pickle.dumps(np.array(walk(*divmod(number, 2)))),
        )
    split = {"TRAIN_SET": [], "TEST_SET": ["0000", "0001"], "PROBE_SET": ["-".join(ids[0])]}
    put(tmp_path / "g/Gait3D.json", json.dumps(split))
    labels = dict(zip(("labels", "types", "views"), zip(*ids, strict=True), strict=True))
    np.savez("m.npz", embeddings=[[0], [1], [5], [6]], **labels)
    for dataset in ("gait3d", "opengait"):
        data = ("-d", dataset, "--root", "g", "-s", "dataset.split=Gait3D.json", "-f", "json")
        total = cli("run", "-m", "embeddings", "-s", "file=m.npz", "-p", "gait3d", *data).json[-1]
        assert (total["probes"], total["rank1"]) == (1, 1)


@pytest.mark.parametrize(
    ("dataset", "walks", "conditions"),
    [
        ("casia-c", ["fn00", "fn01", "fq00"], {"fn", "fq"}),
        ("opengait", ["fn00", "fn01", "fq00"], {"fn", "fq"}),
        ("oumvlp", ["00", "01"], {None}),
    ],
)
def test_a_sets_opengait_tree_is_read_as_it_is(tmp_path, dataset, walks, conditions):
    for name in walks:
        put(tmp_path / f"001/{name}/090/090.pkl", pickle.dumps(np.array(walk())))
    recordings = opened(tmp_path, dataset).recordings
    assert [each.walk for each in recordings] == walks
    assert {each.attributes.get("condition") for each in recordings} == conditions


@pytest.mark.parametrize("name", NAMED)
def test_a_cards_example_path_is_read_and_its_figures_name_real_protocols(tmp_path, name):
    card = cards()[name]
    put(tmp_path / card.layout["example"], encoded(walk()[0]))
    (recording,) = opened(
        tmp_path, name, **({"views": "front=c01"} if name == "ky4d" else {})
    ).recordings
    assert len(recording.load()) == 1
    assert {figure.protocol for figure in card.published} <= installed().offers["protocol"].keys()


def test_real_mobo_frames_clean_up_to_the_walker_alone(real_data, tmp_path):
    zipfile.ZipFile(real_data / "mobo-frames.zip").extractall(tmp_path / "04002/slowWalk")
    (tmp_path / "04002/slowWalk/mobo-frames").rename(tmp_path / "04002/slowWalk/vr03_7")
    silhouettes = opened(tmp_path, "mobo").recordings[0].load()
    assert (silhouettes.size, silhouettes.frames.tolist()) == ((486, 640), [10001, 10011, 10017])
    for raw in silhouettes:
        walker = clean(raw).mask
        assert cv2.connectedComponents(raw.mask.view(np.uint8))[0] > 30
        assert cv2.connectedComponents(walker.view(np.uint8))[0] <= 4
        assert walker.shape[1] < 0.7 * walker.shape[0]
        assert walker.sum() > 0.85 * raw.mask.sum()


RESAVED = {
    "0/1": lambda image: image // 255,
    "inverted": lambda image: 255 - image,
    "rgb": lambda image: cv2.merge([image] * 3),
}


def test_real_casia_a_scores_alike_however_it_is_stored(real_data, tmp_path):
    source = zipfile.ZipFile(real_data / "casia-a.zip")
    names = [
        n
        for n in source.namelist()
        if n.split("/")[-1][:8] in ("fyc-00_1", "fyc-00_3", "lqf-00_1", "lqf-00_3")
    ]
    source.extractall(tmp_path / "unpacked", names)
    with zipfile.ZipFile(tmp_path / "part.zip", "w") as part:
        for name in names:
            part.writestr(name, source.read(name))
    expected = scores("casia-a", tmp_path / "part.zip")
    assert scores("casia-a", tmp_path / "unpacked") == expected
    for number, change in enumerate(RESAVED.values()):
        for name in names:
            image = change(cv2.imread(str(tmp_path / "unpacked" / name), cv2.IMREAD_GRAYSCALE))
            _, person, take, file = name.split("/")
            put(
                tmp_path / f"{number}/00-left/{person}/{take}/{int(file[-7:-4]) + 95}.png",
                encoded(image),
            )
        pattern = "{view}/{subject}/{walk}/{frame}.png"
        assert scores("folder", tmp_path / str(number), pattern=pattern, fps=25) == expected


def test_real_casia_a_is_whole(real_data):
    index = opened(real_data / "casia-a.zip", "casia-a").index
    assert (len(index), len(gaitbench.distinct(index, "subject"))) == (240, 20)
    assert set(
        index.group_by(["subject", "view"]).aggregate([([], "count_all")])[2].to_pylist()
    ) == {2}
