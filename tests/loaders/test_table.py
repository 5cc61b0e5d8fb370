"""sequences.csv, as people and spreadsheets save it."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loaders.made_files import opened, put, put_people

from gaitbench import GaitbenchError
from gaitbench_plugins.loaders.table import parse

CLEAN = """subject,walk,camera,source,fps,trajectory,radius,shoes
007,1,left,007/w0/c1,29.97,curved,1.5,boots
007,2,left,007/w1/c1,29.97,straight,,
008,1,left,008/w0/c1,25,curved,3,"red, flat"
"""
SPREADSHEET = (
    "\ufeffsep=;\r\nWalks, spring\r\n;;;\r\n"
    " Subject ;WALK;Camera;Source;FPS;Trajectory;Radius;Shoes;;\r\n"
    "007;1;left;007\\w0\\c1\\;29,97;Curved;1,50;boots;;\r\n;;;;;;;\r\n\r\n"
    "007;2;left; .\\007\\w1\\c1 ;29,97;Straight;NA\r\n"
    '"008";1;left;008/w0/c1;25.0;curved;3.0;red, flat\r\n'
)


@pytest.fixture
def read(tmp_path):
    root = put_people(tmp_path / "set", frames=2)

    def read(content):
        put(root / "sequences.csv", content)
        found = opened(tmp_path).recordings
        return [(r.subject, r.walk, r.camera, r.fps, r.attributes, len(r.load())) for r in found]

    return read


def test_a_spreadsheets_file_reads_as_a_clean_one(read):
    clean = read(CLEAN)
    attributes = {"trajectory": "curved", "radius": "1.5", "shoes": "boots"}
    assert clean[0] == ("007", "1", "left", 29.97, attributes, 2)
    assert read(SPREADSHEET) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("subject,", "person,", "no column subject"),
        ("trajectory", "trajectroy", "Did you mean 'trajectory'"),
        ("shoes", "walk", "two columns named walk"),
        ("007,2,", ",2,", "line 3, has no subject"),
        ("007,2,", "007,1,", "both subject 007, walk 1, camera left"),
        ('"red, flat"', "red, flat", "line 4, has more cells"),
        ('"red, flat"', '"red, flat', "line 4, is not CSV"),
        ("007/w1/c1", "007/w1/c11", "line 3: .* Did you mean '.*007/w1/c1'"),
        ("007/w1/c1", "../other", "outside the table's folder"),
        ("007/w1/c1", "C:\\data", "outside the table's folder"),
        ("007,2,left", "007,2,Left", "camera 'Left', and an earlier line has 'left'"),
        ("007,2,", "7.0,2,", "subject '7.0', and an earlier line has '007'"),
        ("boots", "\x1b[32mboots", "control character"),
        ("straight", "zigzag", "Write straight or curved"),
        (",25,", ",-25,", "fps '-25'"),
        (",25,", ",fast,", "line 4, has fps 'fast'"),
    ],
)
def test_a_mistake_is_named(read, old, new, message):
    with pytest.raises(GaitbenchError, match=message):
        read(CLEAN.replace(old, new))


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_excels_encodings_are_read(read, encoding):
    text = CLEAN.replace("boots", "bóots à Zoë")
    assert read(text.encode(encoding)) == read(text.encode()) != read(CLEAN.encode())


def test_an_accent_is_the_same_whether_or_not_it_is_stored_apart(tmp_path):
    whole, apart = "Jos\u00e9", "Jose\u0301"
    put_people(tmp_path, f"{apart}/{whole}{{take}}", people=1, frames=2)
    rows = f"{whole},1,{whole}/{whole}0\n{apart},2,{apart}/{apart}1"
    put(tmp_path / "sequences.csv", f"subject,walk,source\n{rows}")
    found = [(each.subject, len(each.load())) for each in opened(tmp_path).recordings]
    assert found == [(whole, 2)] * 2


def test_an_empty_folder_stays_as_a_blank_sequence(tmp_path):
    (put_people(tmp_path, frames=2) / "empty").mkdir()
    put(tmp_path / "sequences.csv", CLEAN.replace("007/w1/c1", "empty"))
    assert [frame.blank for frame in opened(tmp_path).recordings[1].load()] == [True]


CELLS = st.text('a17é步,;"\t\n| ', min_size=1, max_size=5).map(str.strip).filter(bool)


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_cells_come_back_as_they_were_written(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("subject", "walk", "source"), *rows])
    assert [tuple(row.values()) for _, row in parse(text.getvalue(), "t")] == rows


@given(st.text('a,;"\r\n ', max_size=30))
def test_any_rows_parse_or_name_their_line(text):
    try:
        assert all(len(row) == 3 for _, row in parse("subject,walk,source\n" + text, "t"))
    except GaitbenchError as error:
        assert "line" in str(error)  # noqa: PT017


def test_once_a_row_is_marked_as_a_probe_the_blank_ones_are_not(tmp_path):
    put_people(tmp_path, frames=1)
    for mark, probes in (("TRUE", [True, False]), ("FALSE", [False, True])):
        rows = f"subject,walk,source,probe\n7,0,007/w0/c1,{mark}\n7,1,007/w1/c1,"
        put(tmp_path / "sequences.csv", rows)
        assert [each.probe for each in opened(tmp_path).recordings] == probes
