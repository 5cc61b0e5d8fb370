"""Finding sequences in folders and archives."""

import os
import pickle
import re
import shutil
import tarfile
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from loaders.made_files import encoded, opened, pixels, put, put_frames, put_people, scores, walk

from gaitbench import GaitbenchError
from gaitbench_plugins.loaders import frames
from gaitbench_plugins.loaders.patterns import Pattern

IDS = [("007", "w0", "c1"), ("007", "w1", "c1"), ("008", "w0", "c1"), ("008", "w1", "c1")]


def ids(catalogue):
    return [catalogue.ids(row) for row in range(len(catalogue.recordings))]


@pytest.mark.parametrize("form", ["zip", "tar", "gztar", "xztar"])
def test_an_archive_reads_as_its_folder_does(tmp_path, form):
    root = put_people(tmp_path / "步态 data" / "set", frames=3)
    archive = shutil.make_archive(str(tmp_path / "步态 set"), form, tmp_path, "步态 data")
    for place in (tmp_path / archive, root, root.parent):
        found = opened(place)
        assert ids(found) == IDS
        np.testing.assert_array_equal(pixels(found.recordings[2]), np.array(walk(1, 0, 3)) > 0)


def test_an_archive_for_each_person_inside_a_zip(tmp_path):
    root = put_people(tmp_path / "set", "{person}/nm-0{take}/090", frames=3)
    for person in ("007", "008"):
        shutil.make_archive(str(tmp_path / "download" / "silh" / person), "gztar", root, person)
    shutil.make_archive(str(tmp_path / "all"), "zip", tmp_path / "download")
    found = opened(tmp_path / "all.zip", "casia-b")
    assert ids(found) == ids(opened(root, "casia-b"))
    np.testing.assert_array_equal(pixels(found.recordings[3]), np.array(walk(1, 1, 3)) > 0)


def test_clutter_is_ignored(tmp_path):
    root = put_people(tmp_path / "set", frames=3)
    for junk in (".DS_Store", "007/Thumbs.db", "007/w0/c1/._001.png", "__MACOSX/007/w0/1.png"):
        put(root / junk, b"junk")
    put(root / "007/w0/c1/preview.png", encoded(walk()[0]))
    for place in (root, shutil.make_archive(str(tmp_path / "set"), "zip", root)):
        found = opened(tmp_path / place, pattern="{subject}/{walk}/{camera}")
        assert (ids(found), found.notes) == (IDS, ())
        assert found.recordings[0].load().frames.tolist() == [1, 2, 3]


@pytest.mark.parametrize("file", ["{frame}.png", "*", "*.png"])
def test_frames_go_in_numeric_order_and_keep_their_gaps(tmp_path, file):
    for name, frame in (("1.png", 0), ("2.PNG", 1), ("10.png", 9)):
        put(tmp_path / "a/w" / name, encoded(walk()[frame]))
    (recording,) = opened(tmp_path, pattern="{subject}/{walk}/" + file).recordings
    assert recording.load().frames.tolist() == [1, 2, 10]
    np.testing.assert_array_equal(pixels(recording), np.array(walk())[[0, 1, 9]] > 0)


@given(
    st.sets(st.integers(0, 9999), min_size=2, max_size=8),
    st.sampled_from(["", "f", "001-nm-01-090-", "cam2_take3_"]),
    st.sampled_from(["", "_mask", "_cam2"]),
    st.integers(1, 6),
)
def test_the_frame_number_is_the_one_that_varies(numbers, head, tail, padding):
    files = [(f"s1/{head}{number:0{padding}}{tail}.png", None) for number in numbers]
    assert [frame for frame, _ in frames.number(files)] == sorted(numbers)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["1.png", "01.png"], "both frame 1"),
        ([f"{camera}.{n:03}.png" for camera in (1, 2) for n in range(20)], "both frame 0"),
        (["1.png", "500000.png"], "limit is 100,000"),
        ([f"{n}.png" for n in range(100_001)], "more than 100,000 frames"),
    ],
    ids=["repeated", "two cameras", "far apart", "too many"],
)
def test_numbers_that_cannot_be_frames_are_refused(names, message):
    with pytest.raises(GaitbenchError, match=message):
        frames.number([(name, None) for name in names])


@pytest.mark.parametrize(
    "pattern",
    [
        "{subject}-{walk}-{camera}-{frame}.png",
        "{subject}/{walk}/{frame}/{camera}.png",
        "cam_{camera}/{walk}/{subject}/{subject}_{frame}.png",
    ],
)
def test_fields_may_stand_anywhere(tmp_path, pattern):
    for person, camera, frame in np.ndindex(2, 2, 3):
        path = pattern.format(subject=f"p{person}", walk="w", camera=camera, frame=frame)
        put(tmp_path / path, encoded(walk(person, camera)[frame]))
    found = opened(tmp_path, pattern=pattern.replace("/", "\\"))
    assert ids(found) == [(f"p{p}", "w", str(c)) for p, c in np.ndindex(2, 2)]
    np.testing.assert_array_equal(pixels(found.recordings[2]), np.array(walk(1, 0)[:3]) > 0)


NAMES = st.text("abAB01 .+(é步", min_size=1, max_size=5)


@given(NAMES, NAMES, st.integers(0, 10**6), st.sampled_from(["-", "_", "[x]"]))
def test_a_pattern_reads_back_what_was_put_into_it(subject, speed, frame, mark):
    text = f"{{subject}}{mark}{{speed}}{mark}*{{frame}}.png"
    name = text.replace("*", "f").format(subject=subject, speed=speed, frame=frame)
    fields = Pattern.parse(text).step(0, name, {})
    assert fields == {"subject": subject, "speed": speed, "frame": str(frame)}


@given(st.text("{}*/\\.a1_ ()?", max_size=12))
def test_any_text_is_a_pattern_or_a_clear_error(text):
    try:
        assert Pattern.parse(text).levels
    except GaitbenchError as error:
        assert text in str(error)  # noqa: PT017


def test_a_misspelt_field_is_pointed_out(tmp_path):
    with pytest.raises(GaitbenchError, match=r"Is {subjcet} a misspelling"):
        opened(tmp_path, pattern="{subjcet}/{walk}")


def test_other_fields_are_attributes_and_may_join_the_walk(tmp_path):
    put_people(tmp_path, "{person}/speed{take}/1", frames=2)
    pattern = "{subject}/speed{speed}/{walk}"
    with pytest.raises(GaitbenchError, match=re.escape("dataset.walk={speed}-{walk}")):
        opened(tmp_path, pattern=pattern)
    second = opened(tmp_path, pattern=pattern, walk="{speed}-{walk}").recordings[1]
    assert (second.walk, second.attributes) == ("1-1", {"speed": "1"})


@pytest.mark.parametrize(
    "place", ["top/{person}/take{take}", "{person}_{take}", "x/{person}/{take}/front"]
)
def test_another_layout_shows_what_was_found_and_a_pattern_that_works(cli, tmp_path, place):
    root = put_people(tmp_path / "data", place, frames=2)
    message = cli("inspect", "-d", "casia-b", "--root", root).stderr
    assert "Expected:  {subject}/{walk}/{view}/*" in message
    assert f"Found:     {place.format(person='007', take=0)}/001.png" in message
    found = opened(root, pattern=re.search("dataset.pattern=(.*)'", message)[1])
    assert [each.subject for each in found.recordings] == ["007", "007", "008", "008"]


def test_the_top_folder_is_never_taken_for_the_only_subject(tmp_path):
    with pytest.raises(GaitbenchError, match=re.escape("pattern={subject}/{walk}/*")):
        opened(put_people(tmp_path, "top/{person}/{take}", frames=2))


def test_a_stray_picture_does_not_hide_the_data_below(tmp_path):
    put_people(tmp_path / "data", frames=2)
    put_frames(tmp_path / "paper/figures/old", walk()[:1])
    assert ids(opened(tmp_path)) == IDS


def test_a_root_with_no_images_or_none_at_all(cli, tmp_path):
    put(tmp_path / "data/readme.txt", "hello")
    assert "only files such as readme.txt" in cli("inspect", "-d", "mobo", "--root", "data").stderr
    assert "--root" in cli("inspect", "-d", "mobo").stderr
    assert (
        "neither a folder nor" in cli("inspect", "-d", "mobo", "--root", "data/readme.txt").stderr
    )


def test_what_is_left_out_is_said(tmp_path):
    put_people(tmp_path, "{person}/nm-0{take}/090", frames=2)
    (tmp_path / "007/nm-03/090").mkdir(parents=True)
    assert "(1): 007/nm-03/090" in opened(tmp_path, "casia-b").notes[0]


@pytest.mark.parametrize(
    "name", ["../escaped.png", "a/../../escaped.png", "..\\escaped.png", "/escaped.png"]
)
@pytest.mark.parametrize("suffix", [".zip", ".tar"])
def test_an_entry_that_leaves_the_archive_is_refused(tmp_path, empty_cache, name, suffix):
    archive = tmp_path / f"set{suffix}"
    if suffix == ".zip":
        with zipfile.ZipFile(archive, "w") as file:
            file.writestr(name, b"x")
    else:
        with tarfile.open(archive, "w") as file:
            file.addfile(tarfile.TarInfo(name))
    with pytest.raises(GaitbenchError, match="leaves the archive"):
        opened(archive)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [archive]


def test_an_archive_that_expands_too_far_is_refused_before_it_does(tmp_path):
    member = tarfile.TarInfo("a/w/c/1.png")
    member.size = 2**40
    put(tmp_path / "set.tar", member.tobuf() + bytes(1024))
    with zipfile.ZipFile(tmp_path / "set.zip", "w", zipfile.ZIP_BZIP2) as file:
        file.writestr(member.name, bytes(2**21))
    for name in ("set.tar", "set.zip"):
        with pytest.raises(GaitbenchError, match="2,000 times its size"):
            opened(tmp_path / name)


def test_a_tars_hard_links_are_read_and_its_symbolic_links_are_reported(tmp_path):
    root = put_people(tmp_path / "set", frames=3)
    (root / "008/w1/c1/004.png").hardlink_to(root / "007/w0/c1/002.png")
    (root / "008/w1/c1/005.png").symlink_to("001.png")
    *_, last = opened(tmp_path / shutil.make_archive(str(root), "gztar", root)).recordings
    np.testing.assert_array_equal(pixels(last)[3], walk(0, 0, 3)[1] > 0)
    assert last.load().unreadable == ["008/w1/c1/005.png"]


def test_a_tar_that_lacks_what_it_links_to_says_so(tmp_path):
    member = tarfile.TarInfo("a/w/c/2.png")
    member.type, member.linkname = tarfile.LNKTYPE, "a/w/c/1.png"
    with pytest.raises(GaitbenchError, match=r"links to a/w/c/1\.png"):
        opened(put(tmp_path / "set.tar", member.tobuf() + bytes(1024)))


@pytest.mark.parametrize("form", ["zip", "gztar"])
def test_half_a_download_says_so(tmp_path, form):
    archive = tmp_path / shutil.make_archive(
        str(tmp_path / "set"), form, put_people(tmp_path / "set")
    )
    os.truncate(archive, archive.stat().st_size // 2)
    with pytest.raises(GaitbenchError, match="Is the download complete"):
        opened(archive)


def test_an_edit_is_noticed_even_at_the_same_size_and_time(tmp_path):
    put_people(tmp_path)
    (frame := tmp_path / "007/w0/c1/010.png").unlink()
    frame = put(frame.with_suffix(".bmp"), encoded(walk(0)[9], ".bmp"))
    before, status = scores("folder", tmp_path), frame.stat()
    put(frame, encoded(walk(1)[9], ".bmp"))
    os.utime(frame, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert scores("folder", tmp_path) != before


def test_a_recording_does_not_grow_with_its_frames(tmp_path):
    put_frames(tmp_path / "a/w/c", walk()[:2])
    put_frames(tmp_path / "b/w/c", walk() * 5)
    short, long = (len(pickle.dumps(each.load)) for each in opened(tmp_path).recordings)
    assert short == long


@pytest.mark.parametrize(("slip", "meant"), [("camra", "camera"), ("Frames", "frame")])
def test_a_misspelt_optional_field_does_not_become_an_attribute(tmp_path, slip, meant):
    with pytest.raises(GaitbenchError, match=f"Did you mean {{{meant}}}"):
        opened(tmp_path, pattern=f"{{subject}}/{{walk}}/{{{slip}}}")


def test_names_of_the_wrong_form_are_explained(tmp_path):
    with pytest.raises(GaitbenchError, match=re.escape("{walk} is (nm|bg|cl)-")):
        opened(put_people(tmp_path, "{person}/nm0{take}/090", frames=1), "casia-b")


def test_people_who_are_still_packed_are_mentioned(tmp_path):
    root = put_people(tmp_path / "set", "{person}/fn0{take}", people=3, frames=1)
    for person in ("008", "009"):
        shutil.make_archive(str(root / person), "gztar", root, person)
    shutil.rmtree(root / "009")
    assert "not read (1): 009.tar.gz" in opened(root, "casia-c").notes[0]
