import json
import os
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gaitbench
from gaitbench_plugins.external import distance
from gaitbench_plugins.external.embeddings import Embeddings
from oracles import embeddings as oracle
from oracles.retrieval import rank_ap_inp
from support import NAMES, overall, score

IDS = list(product(NAMES, ("w0", "w1", "w2"), ("c0", "c1", "c2")))
LABELS = dict(zip(("subject", "walk", "camera"), map(list, zip(*IDS, strict=True)), strict=True))
VECTORS = np.random.default_rng(0).integers(0, 99, (len(IDS), 5, 3)).astype(np.float32)
PERFECT = np.repeat(np.eye(len(NAMES)), 9, axis=0)


def npz(folder, embedding=VECTORS, leave_out=None, **changes):
    labels = {name: values for name, values in (LABELS | changes).items() if name != leave_out}
    np.savez(folder / "e.npz", embedding=embedding, **labels)
    return folder / "e.npz"


def parquet(folder, embedding, **changes):
    pq.write_table(pa.table(LABELS | changes | {"embedding": embedding}), folder / "e.parquet")
    return folder / "e.parquet"


def run(cli, file, *more, protocol="same-view", root=None):
    data = ("--dataset", "embeddings", "--root", root or file)
    return cli("run", "-m", "embeddings", "--set", f"file={file}", "-p", protocol, *data, *more)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_casia_b_matches_the_fields_evaluation_to_two_decimals(cli, metric):
    data = oracle.like_casia_b(views=3)
    np.savez("model.npz", **data)
    *trials, total = run(
        cli, "model.npz", "-s", f"metric={metric}", "-f", "json", protocol="casia-b"
    ).json
    expected = oracle.casia_b_rank1(data, metric)
    found = {tuple(row["labels"].values()): round(100 * row["rank1"], 2) for row in trials}
    assert found == expected
    across = [rate for (_, left, right), rate in expected.items() if left != right]
    assert 100 * total["rank1"] == pytest.approx(np.mean(across), abs=0.005)
    assert min(across) < 60 < max(across)
    assert total["nonstandard"] == ["probes of 3 of the protocol's 11 views"]


@settings(max_examples=30)
@given(
    st.tuples(*[st.integers(1, 9)] * 4),
    st.sampled_from(["euclidean", "cosine"]),
    st.sampled_from([0, 1000]),
)
def test_distances_match_the_oracle_across_tiles_and_far_from_the_origin(sizes, metric, offset):
    probes, entries, channels, parts = sizes
    vectors = np.random.default_rng(sizes).normal(offset, 1, (probes + entries, channels, parts))
    vectors = vectors.astype(np.float32)
    templates = list(vectors.transpose(0, 2, 1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distance, "_TILE", 4)
        found = distance.part_distances(templates[:probes], templates[probes:], metric)
    expected = oracle.distances(vectors[:probes], vectors[probes:], metric)
    assert found == pytest.approx(expected, abs=1e-3)


def test_a_constant_recognises_nobody(tmp_path):
    file = npz(tmp_path, np.full((len(IDS), 37, 3), 0.1))
    assert overall(score("embeddings", set={"file": file}))["rank1"] == 0


def compressed(folder):
    np.savez_compressed(folder / "e.npz", embedding=VECTORS, note="extra", **LABELS)
    return folder / "e.npz"


FORMS = {
    "npz": npz,
    "compressed": compressed,
    "half precision": lambda folder: npz(folder, VECTORS.astype(np.float16)),
    "big-endian doubles": lambda folder: npz(folder, VECTORS.astype(">f8")),
    "column-major": lambda folder: npz(folder, np.asfortranarray(VECTORS)),
    "a batch axis": lambda folder: npz(folder, VECTORS[:, None]),
    "OpenGait's names as well": lambda folder: npz(folder, labels=range(len(IDS))),
    "bytes for ids": lambda folder: npz(folder, subject=np.array(LABELS["subject"], "S")),
    "nested lists": lambda folder: parquet(folder, VECTORS.tolist()),
    "fixed lists": lambda folder: parquet(
        folder, pa.array(VECTORS.tolist(), pa.list_(pa.list_(pa.float32(), 3), 5))
    ),
    "tensors": lambda folder: parquet(folder, pa.FixedShapeTensorArray.from_numpy_ndarray(VECTORS)),
    "categories": lambda folder: parquet(
        folder, VECTORS.tolist(), walk=pa.array(LABELS["walk"]).dictionary_encode()
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_file_gives_the_same_templates(tmp_path, monkeypatch, form):
    monkeypatch.setattr("gaitbench_plugins.external.files._SLICE", 7)
    *found, absent = Embeddings(file=FORMS[form](tmp_path)).lookup([*IDS[::-1], ("a", "b", "c")])
    assert np.array_equal(found, VECTORS[::-1].transpose(0, 2, 1))
    assert absent is None


def test_vectors_need_no_parts(cli, tmp_path):
    assert run(cli, parquet(tmp_path, PERFECT.tolist()), "-f", "json").json[-1]["rank1"] == 1


def test_a_batch_axis_does_not_turn_channels_into_parts(tmp_path):
    (found,) = Embeddings(file=npz(tmp_path, VECTORS[:, None, :, 0])).lookup(IDS[:1])
    assert np.array_equal(found, [VECTORS[0, :, 0]])


def test_integer_ids_find_the_data_sets_padded_ones(tmp_path):
    file = tmp_path / "e.parquet"
    columns = {"subject": [99, 100], "walk": ["nm-01"] * 2, "view": [0, 180]}
    pq.write_table(pa.table(columns | {"embedding": [[1.0], [2.0]]}), file)
    wanted = [("099", "nm-01", "000"), ("100", "nm-01", "180"), ("010", "nm-01", "180")]
    assert Embeddings(file=file).lookup(wanted) == [1, 2, None]


def test_a_changed_file_is_a_different_run_on_the_same_board(cli, tmp_path):
    file = npz(tmp_path, PERFECT)
    before, first = file.stat(), run(cli, file, "-f", "json").json[-1]
    npz(tmp_path, np.zeros_like(PERFECT))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    second = run(cli, file, "-f", "json").json[-1]
    assert (first["rank1"], second["rank1"]) == (1, 0)
    assert first["params"] != second["params"]

    other = parquet(tmp_path, VECTORS.tolist())
    assert run(cli, other, "-f", "json").json[-1]["board"] == first["board"] == second["board"]


def test_a_truncated_conversion_is_made_again(tmp_path, empty_cache):
    method = Embeddings(file=npz(tmp_path))
    (converted,) = empty_cache.rglob("vectors")
    os.truncate(converted, 100)
    assert np.array_equal(method.lookup(IDS[-1:])[0], VECTORS[-1].T)


def test_a_sequence_that_the_file_lacks_is_a_miss(tmp_path):
    file = npz(tmp_path, PERFECT[1:], **{name: each[1:] for name, each in LABELS.items()})
    assert overall(score("embeddings", set={"file": file}))["rank1"] == pytest.approx(53 / 54)


def test_ids_spelt_another_way_are_refused(tmp_path):
    file = npz(tmp_path, walk=[walk[1] for walk in LABELS["walk"]])
    with pytest.raises(gaitbench.GaitbenchError, match=r"secret-ash/w./c0.*secret-ash/0/c0"):
        score("embeddings", set={"file": file})


def test_a_space_after_an_id_does_not_make_another_person(cli, tmp_path):
    spaced = [name + " " * (walk == "w1") for name, walk, _ in IDS]
    row = run(cli, npz(tmp_path, PERFECT, subject=spaced), "-f", "json").json[-1]
    assert (row["people"], row["rank1"]) == (len(NAMES), 1)


def test_other_columns_are_attributes(cli, tmp_path):
    split = [{"w0": "train", "w1": "test", "w2": "probe"}[walk] for walk in LABELS["walk"]]
    total = run(cli, npz(tmp_path, PERFECT, split=split), "-f", "json", protocol="gait3d").json[-1]
    assert (total["probes"], total["rank1"]) == (18, 1)


@pytest.mark.parametrize("given", ["PROBE_SET", "GALLERY_SET", "a column"])
def test_gait3d_matches_each_walk_with_the_others_in_its_video(cli, given):
    ids = list(
        product(
            ["0001", "0002", "0003", "0004"],
            ["camid1_videoid2", "camid7_videoid1"],
            ["seq0", "seq1"],
        )
    )
    people, types, views = map(np.array, zip(*ids, strict=True))
    vectors = np.random.default_rng(0).normal(size=(len(ids), 4, 1))
    vectors += np.unique(np.char.add(people, types), return_inverse=True)[1][:, None, None]
    is_probe = (people > "0001") & (types == types[0]) & (views == "seq0")
    is_entry = (people > "0001") & ~is_probe
    split = {"TRAIN_SET": ["0001"], "TEST_SET": ["0002", "0003", "0004"]}
    columns, settings = {}, ["-s", "dataset.split=split.json"]
    if given == "a column":
        columns, settings = (
            {"split": np.select([is_probe, is_entry], ["probe", "test"], "train")},
            [],
        )
    else:
        listed = np.flatnonzero(is_probe if given == "PROBE_SET" else is_entry)
        Path("split.json").write_text(
            json.dumps(split | {given: ["-".join(ids[i]) for i in listed]})
        )
    np.savez("m.npz", labels=people, types=types, views=views, embeddings=vectors, **columns)

    total = run(cli, "m.npz", *settings, "-f", "json", protocol="gait3d").json[-1]
    distances = gaitbench.euclidean(vectors[is_probe], vectors[is_entry])
    rows = zip(distances, people[is_probe, None] == people[is_entry], strict=True)
    ranks, precisions, penalties = np.array([rank_ap_inp(*row) for row in rows]).T
    expected = np.mean([ranks == 1, ranks <= 5, precisions, penalties], axis=1)
    assert [total[name] for name in ("rank1", "rank5", "map", "minp")] == pytest.approx(expected)
    assert (total["probes"], total["gallery"]) == (3, 9)


def test_a_partition_keeps_its_training_people_out_of_the_probes(cli, tmp_path):
    Path("split.json").write_text(json.dumps({"TRAIN_SET": NAMES[:2], "TEST_SET": NAMES[2:]}))
    total = run(cli, npz(tmp_path), "-s", "dataset.split=split.json", "-f", "json").json[-1]
    assert total["people"] == 4


def test_a_partition_of_other_people_is_refused_and_absent_people_are_counted(cli, tmp_path):
    def scored(tested):
        Path("split.json").write_text(json.dumps({"TRAIN_SET": [], "TEST_SET": tested}))
        return run(cli, npz(tmp_path), "-s", "dataset.split=split.json")

    assert "Nobody in split.json's TEST_SET" in scored(["nobody"]).stderr
    assert "Only 2 of the split's 3 test people" in scored([*NAMES[:2], "nobody"]).stdout


def test_casia_c_has_four_conditions_and_7_is_007(cli):
    walks = ["fn00", "fn01", "fn02", "fn03", "fs00", "fs01", "fq00", "fq01", "fb00", "fb01"]
    people = [*["007"] * 5, *["7"] * 5, *["008"] * 10]
    np.savez("m.npz", labels=people, types=walks * 2, views=["0"] * 20, embeddings=np.eye(20))
    *trials, total = run(cli, "m.npz", "-f", "json", protocol="casia-c").json
    assert [row["labels"]["condition"] for row in trials] == ["fb", "fn", "fq", "fs"]
    assert total["people"] == 2


def test_a_method_that_needs_images_is_told_there_are_none(cli, tmp_path):
    result = cli("run", "-m", "gei", "-p", "same-view", "-d", "embeddings", "--root", npz(tmp_path))
    assert result.exit_code == 1
    assert "holds no silhouettes" in result.stderr


def garbage(path, size=None):
    path.write_bytes(path.read_bytes()[:size] if size else b"subject,walk\n")
    return path


def wide(path):
    pq.write_table(pa.table(LABELS | {f"e{i}": each for i, each in enumerate(PERFECT.T)}), path)
    return path


BAD = {
    "NaN or infinity for secret-ash/w0/c0": lambda f: npz(f, np.where(VECTORS > 9, np.nan, 0)),
    "2 rows for secret-ash/w0/c0": lambda f: npz(f, camera=["c0", "c0", *LABELS["camera"][2:]]),
    "shape (1,), where (54,) is needed": lambda f: npz(f, walk=["w0"]),
    "lacks walk": lambda f: npz(f, leave_out="walk"),
    "not double": lambda f: parquet(f, PERFECT.tolist(), subject=[None, *map(float, range(53))]),
    "e4 and 1 more": lambda f: wide(f / "e.parquet"),
    "NaN or infinity for secret-ash/w0/c1": lambda f: parquet(f, [[1], [None], *[[1]] * 52]),
    "its subject holds pickled objects": lambda f: npz(
        f, subject=np.array(LABELS["subject"], object)
    ),
    "in the shape (5, 3, 2)": lambda f: npz(f, VECTORS[..., None] * [1, 2]),
    "must be numbers": lambda f: parquet(f, ["[1, 2]"] * len(IDS)),
    "differ in size": lambda f: parquet(f, [[1.0], *PERFECT[1:].tolist()]),
    "is null": lambda f: parquet(f, [None, *PERFECT[1:].tolist()]),
    "no subject": lambda f: parquet(f, PERFECT.tolist(), subject=[None, *LABELS["subject"][1:]]),
    "as NPZ": lambda f: garbage(npz(f), 3000),
    "as Parquet": lambda f: garbage(f / "e.csv"),
    "Parquet or NPZ only": lambda f: garbage(f / "e.npy"),
    "no file": lambda f: f / "absent.npz",
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_file_is_refused_with_its_cause(cli, tmp_path, message):
    result = run(cli, BAD[message](tmp_path))
    assert result.exit_code == 1
    assert message in result.stderr
