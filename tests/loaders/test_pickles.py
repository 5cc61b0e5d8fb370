"""Pickles give up their arrays and run nothing."""

import contextlib
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from loaders.made_files import opened, put

from gaitbench import GaitbenchError
from gaitbench_plugins.loaders.pickles import read_images
from gaitbench_plugins.loaders.trees import Folder

FRAMES = np.random.default_rng(0).integers(0, 255, (3, 8, 9))


@given(
    st.integers(2, 5),
    st.sampled_from(["u1", "?", "<u2", ">u2", "f4"]),
    st.sampled_from("CF"),
    st.booleans(),
)
def test_arrays_come_back_as_pickle_itself_reads_them(protocol, kind, order, as_list):
    array = FRAMES.astype(kind, order=order)
    data = pickle.dumps(list(array) if as_list else array, protocol)
    np.testing.assert_array_equal(read_images(data, "x.pkl"), pickle.loads(data))


def test_numpy_1s_names_are_read_too():
    data = pickle.dumps(FRAMES, 2).replace(b"numpy._core", b"numpy.core")
    np.testing.assert_array_equal(read_images(data, "x.pkl"), FRAMES)


def test_a_pickle_that_would_call_something_is_refused_and_does_not(cli, tmp_path):
    class Toucher:
        def __reduce__(self):
            return Path.touch, (tmp_path / "touched",)

    put(tmp_path / "set/001/nm-01/000/000.pkl", pickle.dumps([FRAMES[0], Toucher()]))
    outcome = cli("inspect", "-d", "opengait", "--root", "set")
    assert outcome.exit_code == 1
    assert "000.pkl holds pathlib" in outcome.stderr
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize(
    "content",
    [{"a": FRAMES}, "text", FRAMES.astype(object), FRAMES[0], np.zeros((4, 17, 3))],
    ids=type,
)
def test_anything_but_frames_is_refused(content):
    with pytest.raises(GaitbenchError, match="Only plain arrays"):
        read_images(pickle.dumps(content), "x.pkl")


@settings(max_examples=400)
@given(st.integers(2, 5), st.integers(0, 400), st.binary(min_size=1, max_size=5))
def test_a_damaged_pickle_never_crashes(protocol, place, junk):
    data = pickle.dumps(FRAMES.astype("u1"), protocol)
    with contextlib.suppress(GaitbenchError):
        images = read_images(data[:place] + junk + data[place + len(junk) :], "x.pkl")
        assert images is None or all(image.ndim == 2 for image in images)


def test_a_truncated_pickle_is_an_unreadable_sequence(tmp_path):
    put(tmp_path / "001/nm-01/000/000.pkl", pickle.dumps(FRAMES)[:-40])
    (recording,) = opened(tmp_path, "opengait").recordings
    assert recording.attributes == {"condition": "nm", "view": "000"}
    assert recording.load().unreadable == ["001/nm-01/000/000.pkl"]


def test_a_file_that_goes_after_it_was_listed_is_not_taken_for_a_blank_one(tmp_path):
    file = tmp_path / "data" / "001" / "nm-01" / "090" / "090.pkl"
    file.parent.mkdir(parents=True)
    file.write_bytes(pickle.dumps(FRAMES.astype("u1")))
    tree = Folder(tmp_path / "data")
    assert tree.read("001/nm-01/090/090.pkl") == file.read_bytes()
    file.unlink()
    for use in (tree.read, tree.on_disk):
        with pytest.raises(GaitbenchError, match="has gone since it was listed"):
            use("001/nm-01/090/090.pkl")
    file.symlink_to("nowhere")
    assert tree.read("001/nm-01/090/090.pkl") == b""
