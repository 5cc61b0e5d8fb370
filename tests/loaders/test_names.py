"""Names of files and folders that are easily misread."""

import io
import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loaders.made_files import encoded, opened, put, put_frames, put_people, walk

from gaitbench import GaitbenchError
from gaitbench_plugins.loaders import frames


def clock(seconds, form):
    return datetime.fromtimestamp(seconds, UTC).strftime(form)


NAMES = {
    "seconds": lambda t: f"{t:.3f}",
    "seconds, unpadded": lambda t: f"img_{round(t, 3)}",
    "seconds from the start": lambda t: f"{t % 1000:.2f}",
    "milliseconds": lambda t: f"{t * 1e3:.0f}",
    "milliseconds from the start": lambda t: f"cam2_{t % 1000 * 1e3:.0f}",
    "nanoseconds": lambda t: f"{t * 1e9:.0f}",
    "seconds and nanoseconds": lambda t: f"{int(t)}_{t % 1 * 1e9:09.0f}",
    "a clock": lambda t: clock(t, "%Y-%m-%d_%H-%M-%S.%f"),
    "a compact clock": lambda t: clock(t, "%Y%m%d_%H%M%S_%f")[:-3],
    "one number": lambda t: clock(t, "%Y%m%d%H%M%S%f")[:-3],
    "one number, to the microsecond": lambda t: clock(t, "%Y%m%d%H%M%S%f"),
}


@pytest.mark.parametrize("form", NAMES)
@given(
    st.sampled_from([10, 25, 29.97, 60]),
    st.integers(0, 700),
    st.sets(st.integers(1, 70), max_size=6),
)
def test_times_are_put_in_order_and_keep_their_gaps(form, fps, start, lost):
    if form == "seconds from the start":
        fps = min(fps, 25)  # Hundredths of a second cannot tell a lost frame from a late one.
    kept = [frame for frame in range(72) if frame not in lost]
    # The start is within a minute of midnight, on either side.
    files = [f"w/{NAMES[form](1700006350.25 + start / 10 + frame / fps)}.png" for frame in kept]
    found = frames.number([(path, None) for path in sorted(files)])
    assert found == list(zip(kept, files, strict=True))


def test_a_timecode_and_a_count_beside_a_time_are_followed():
    for name in (lambda n: f"10-00-{n // 25:02}-{n % 25:02}", lambda n: f"{n:04}_{n * 41 + n % 3}"):
        files = [f"{name(n)}.png" for n in range(15, 70)]
        numbers, paths = zip(*frames.number([(path, None) for path in files]), strict=True)
        assert (list(paths), numbers[-1] - numbers[0]) == (files, 54)


def test_cameras_that_start_at_different_times_stay_in_step(tmp_path):
    for camera, late in (("early", 0), ("late", 7)):
        for frame in range(late, 20):
            name = f"{1700000000.8 + frame / 30 + late / 2000:.3f}.png"
            put(tmp_path / "a/w1" / camera / name, encoded(walk()[frame]))
    early, late = (each.load().frames.tolist() for each in opened(tmp_path).recordings)
    assert (early, late) == (list(range(20)), list(range(7, 20)))


@pytest.mark.parametrize("place", ["7/w2/c1", "007/W0/c2", "008/w2/C1"])
def test_two_spellings_of_one_name_are_refused(tmp_path, place):
    put_frames(put_people(tmp_path, frames=2) / place, walk()[:2])
    with pytest.raises(GaitbenchError, match="Spell them alike"):
        opened(tmp_path)


@pytest.mark.parametrize(
    ("name", "encoding"), [("José", "utf-8"), ("Mu\u0308ller", "utf-8"), ("José", "cp437")]
)
def test_accents_survive_a_zip_from_macos_or_windows(tmp_path, name, encoding):
    written = name.encode(encoding)
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr(f"{'#' * len(written)}/w1/c1/1.png", encoded(walk()[0]))
    put(tmp_path / "set.zip", stream.getvalue().replace(b"#" * len(written), written))
    (recording,) = opened(tmp_path / "set.zip").recordings
    assert (recording.subject, recording.load().unreadable) == (name, [])


def test_one_person_in_the_default_layout_is_read_or_both_readings_are_offered(tmp_path):
    put_frames(tmp_path / "plain/anna/walk1/cam1", walk()[:2])
    assert [each.subject for each in opened(tmp_path / "plain").recordings] == ["anna"]
    put_frames(tmp_path / "unclear/anna/monday/door", walk()[:2])
    with pytest.raises(GaitbenchError) as refusal:
        opened(tmp_path / "unclear")
    patterns = [line.partition("=")[2][:-1] for line in str(refusal.value).splitlines()[1::2]]
    read = [opened(tmp_path / "unclear", pattern=each).recordings[0].subject for each in patterns]
    assert read == ["anna", "monday"]
