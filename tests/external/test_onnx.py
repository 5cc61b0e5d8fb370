import pickle

import cv2
import numpy as np
import pytest
from loaders.made_files import put, put_frames, walk

from gaitbench import GaitbenchError, Sequence
from gaitbench_plugins.external.network import Network, Onnx
from gaitbench_plugins.simulator.studio import Studio
from networks import export, weights
from oracles.pretreatment import pretreated
from support import overall, score

SEPARATE_WEIGHTS = {"save_as_external_data": True, "location": "m.data", "size_threshold": 0}


@pytest.fixture(scope="module")
def sequence():
    return Sequence(Studio(seed=1).film("001", "straight-1", "c05").take(range(30, 50)))


def expected(sequence, frames=slice(None), seed=0):
    images = [frame.image(sequence.silhouettes.size) for frame in sequence.silhouettes]
    clip = np.array([pretreated(image * np.uint8(255))[:, 10:-10] for image in images])
    return (clip[frames].mean(axis=0) / 255 @ weights(seed)).T


@pytest.mark.parametrize(
    "shape",
    [
        (1, "frames", 64, 44),
        ("batch", "frames", "height", "width"),
        ("batch", 1, "frames", 64, 44),
        (1, "frames", 1, 64, 44),
        ("frames", 64, 44),
        (1, 10, 64, 44),
    ],
    ids=str,
)
def test_the_network_is_fed_as_its_input_asks(tmp_path, sequence, shape):
    assert len(sequence.normalised().images) == 20
    found = Onnx(model=export(tmp_path / "m.onnx", shape)).extract(sequence)
    assert found == pytest.approx(expected(sequence), abs=1e-4)


def test_a_network_may_have_the_built_ins_frames_instead(tmp_path, sequence):
    found = Onnx(model=export(tmp_path / "m.onnx"), preprocessing="gaitbench").extract(sequence)
    mean = sequence.normalised().images.mean(axis=0) / 255
    assert found == pytest.approx((mean @ weights(0)).T, abs=1e-4)


@pytest.mark.usefixtures("empty_cache")
@pytest.mark.parametrize("stored", ["masks", "soft masks", "0/1", "pickles"])
def test_a_network_gets_opengaits_input_exactly(tmp_path, monkeypatch, stored):
    wanted, fed = set(), set()
    for person, take in np.ndindex(2, 2):
        images = list(walk(person, take, 8))
        images[0] = images[0] | np.roll(images[0], 70) // 255 * 255 * (np.arange(72)[:, None] > 55)
        images = [np.uint8(image) for image in images]
        if stored == "soft masks":
            images = [cv2.GaussianBlur(image, (0, 0), 0.8) for image in images]
        clip = np.array(list(map(pretreated, images)))
        wanted.add((clip[..., 10:-10] / 255).astype(np.float32).tobytes())
        folder = tmp_path / f"data/{person}/w{take}/c"
        if stored == "pickles":
            put(folder / "c.pkl", pickle.dumps(clip))
        else:
            put_frames(folder, [i // (255 if stored == "0/1" else 1) for i in images])
    monkeypatch.setattr(
        Network, "embed", lambda _, clip: fed.add(clip.tobytes()) or np.ones((1, 2))
    )
    dataset, model = "opengait" if stored == "pickles" else "folder", export(tmp_path / "m.onnx")
    score("onnx", "same-view", dataset, root=tmp_path / "data", set={"model": model})
    assert fed == wanted


def test_a_short_sequence_is_repeated_to_fill_a_fixed_length(tmp_path, sequence):
    found = Onnx(model=export(tmp_path / "m.onnx", (1, 30, 64, 44))).extract(sequence)
    assert found == pytest.approx(expected(sequence, np.arange(30) % 20), abs=1e-4)


def test_a_changed_model_is_a_different_run(tmp_path):
    runs = [
        score("onnx", set={"model": export(tmp_path / "m.onnx", seed=seed)}) for seed in (0, 1, 0)
    ]
    first, second, third = (run.probes()["impostor"] for run in runs)
    assert first == third != second
    assert overall(runs[0])["params"] != overall(runs[1])["params"]
    assert "cannot see" in overall(runs[0])["notes"]


def test_separate_weights_count_as_part_of_the_model(tmp_path, monkeypatch, sequence):
    monkeypatch.chdir(tmp_path)
    file = export(tmp_path / "m.onnx", **SEPARATE_WEIGHTS)
    with pytest.raises(GaitbenchError, match="weights in another file"):
        Onnx(model=file)
    assert Onnx(model=tmp_path).extract(sequence) == pytest.approx(expected(sequence), abs=1e-4)


def test_one_of_several_outputs_must_be_named(tmp_path, sequence):
    file = export(tmp_path / "m.onnx", outputs=("logits", "features"))
    with pytest.raises(GaitbenchError, match="features, logits"):
        Onnx(model=file)
    assert Onnx(model=file, output="features").extract(sequence).shape == (8, 64)


@pytest.mark.parametrize("shape", [("batch", 1, 64, 44), (1, 3, "frames", 64, 44), (8, 30, 64, 44)])
def test_an_input_of_another_shape_is_refused(tmp_path, shape):
    with pytest.raises(GaitbenchError, match=r"in the shape \(1, frames, 64, 44\)"):
        Onnx(model=export(tmp_path / "m.onnx", shape))


@pytest.mark.parametrize(
    "shape", [(1, 60, 17, 3), (1, 3, 256, 128), (1, 64, 44, 1), (1, 10, 60, 17)]
)
def test_a_network_of_joints_or_colour_pictures_is_declined(tmp_path, shape, monkeypatch):
    monkeypatch.setattr("networks.weights", lambda _: np.ones((shape[-1], 8), np.float32))
    with pytest.raises(GaitbenchError, match="joints or a colour picture"):
        Onnx(model=export(tmp_path / "m.onnx", shape))


@pytest.mark.parametrize(("file", "message"), [("m.pt", "Cannot load m.pt"), ("x", "neither")])
def test_what_is_no_model_is_refused(cli, tmp_path, file, message):
    (tmp_path / "m.pt").write_bytes(b"PK\x03\x04 a checkpoint")
    result = cli("run", "-m", "onnx", "--set", f"model={file}", "-p", "same-view")
    assert result.exit_code == 1
    assert message in result.stderr
