"""A video's timestamps, orientation and damage."""

import json
import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from loaders.made_files import opened, pixels, put, walk

CODECS = {
    "avi": "libx264",
    "mp4": "libx264",
    "mkv": "libx264",
    "mts": "libx264",
    "mpg": "mpeg2video",
    "webm": "libvpx",
    "wmv": "wmv2",
}


def clock(seconds):
    """A mask that tells the time by where its bar is: a pixel is 20 ms."""
    mask = np.zeros((48, 160), np.uint8)
    mask[8:40, round(50 * seconds) + 4 :][:, :8] = 255
    return mask


def told(recording):
    """The time of each frame by its number, and by its picture."""
    silhouettes = recording.load()
    shown = [(frame.left - 4) / 50 for frame in silhouettes]
    return silhouettes.frames / recording.fps, np.array(shown)


def film(path, times, fps=25, masks=None, codec=None, sound=0):
    masks = list(map(clock, times)) if masks is None else masks
    tick = 1 / Fraction(fps) if path.suffix in (".avi", ".mpg") else Fraction(1, 30000)
    options = {"movflags": "faststart", "movie_timescale": "1000"} if path.suffix == ".mp4" else {}
    with av.open(str(path), "w", options=options) as file:
        stream = file.add_stream(codec or CODECS[path.suffix[1:]], rate=fps)
        encoder = stream.codec_context
        encoder.height, encoder.width = masks[0].shape
        encoder.time_base, encoder.bit_rate, encoder.thread_count = tick, 10**6, 1
        encoder.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if sound:
            audio = file.add_stream("pcm_s16le", rate=8000, layout="mono")
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * sound), "i2"), layout="mono")
            silence.sample_rate, silence.pts = 8000, 0
            file.mux(audio.encode(silence))
        for seconds, mask in zip(times, masks, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(mask), "gray")
            frame.pts, frame.time_base = round(seconds / tick), tick
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def read(path, **settings):
    pattern = f"{{subject}}_{{walk}}{path.suffix}"
    return opened(path.parent, pattern=pattern, **{"passes": "whole"} | settings).recordings


def patch(path, box, offset, form, *values):
    """Overwrite part of one of an MP4's boxes."""
    data = bytearray(path.read_bytes())
    struct.pack_into(form, data, data.index(box, data.index(b"moov")) + offset, *values)
    put(path, bytes(data))


# The last has hardly any timestamps.
@pytest.mark.parametrize(("suffix", "codec"), [*CODECS.items(), ("mpg", "libx264")])
def test_a_steady_video_keeps_every_frame(tmp_path, suffix, codec):
    fps = Fraction(30000, 1001)
    path = film(tmp_path / f"a_1.{suffix}", np.arange(40) / float(fps), fps, codec=codec)
    (recording,) = read(path)
    assert (recording.fps, recording.load().unreadable) == (29.97, [])
    assert recording.load().frames.tolist() == list(range(40))
    np.testing.assert_allclose(*told(recording), atol=0.011)


@pytest.mark.parametrize(
    ("suffix", "codec"), [("mp4", None), ("mkv", None), ("webm", None), ("avi", "mjpeg")]
)
def test_a_rate_that_halves_leaves_gaps(tmp_path, suffix, codec):
    numbers = [*range(20), *range(20, 70, 2)]
    (recording,) = read(film(tmp_path / f"a_1.{suffix}", np.array(numbers) / 25, codec=codec))
    assert (recording.fps, recording.load().unreadable) == (25, [])
    assert recording.load().frames.tolist() == numbers


def test_an_unsteady_rate_keeps_time_whatever_the_file_states(tmp_path):
    steps = np.linspace(1 / 30, 1 / 17, 55) + np.random.default_rng(0).normal(0, 0.003, 55)
    (recording,) = read(film(tmp_path / "a_1.mkv", np.append(0, steps.cumsum()), fps=120))
    assert 20 < recording.fps < 30
    np.testing.assert_allclose(*told(recording), atol=0.5 / recording.fps + 0.011)


def test_a_stated_rate_overrides_the_clock_of_slow_motion(tmp_path):
    (recording,) = read(film(tmp_path / "a_1.mp4", np.arange(30) / 25), fps=100)
    assert (recording.fps, recording.load().frames.tolist()) == (100, list(range(30)))


def test_joined_clips_whose_clock_starts_again_follow_each_other(tmp_path):
    path = film(tmp_path / "a_1.mts", np.arange(40) / 25)
    (recording,) = read(put(path, path.read_bytes() * 2))
    assert (recording.fps, recording.load().frames.tolist()) == (25, list(range(80)))


def test_passes_are_measured_in_time_and_end_where_the_recording_pauses(tmp_path):
    numbers = np.array([*range(30), *range(200, 230, 3)])
    film(path := tmp_path / "a_1.mp4", numbers / 25, masks=[*walk(), *walk()[::3]])
    passes = [each.load().frames.tolist() for each in read(path, passes="sequences")]
    assert passes == [list(range(30)), list(range(200, 230, 3))]


@pytest.mark.parametrize("calibrated", [True, False])
def test_cameras_of_different_rates(tmp_path, calibrated):
    rates = {"c1": 25, "c2": 30, "c3": 50}
    for camera, fps in rates.items():
        film(tmp_path / f"a_1_{camera}.mp4", np.arange(2 * fps + 1) / fps, fps)
    if calibrated:
        lens = {"K": [[99, 0, 80], [0, 99, 24], [0, 0, 1]], "R": [0, 0, 0], "t": [0, 0, 5]}
        put(tmp_path / "cameras.json", json.dumps({"cameras": dict.fromkeys(rates, lens)}))
    settings = {"passes": "whole", "trust_calibration": True}
    recordings = opened(tmp_path, pattern="{subject}_{walk}_{camera}.mp4", **settings).recordings
    for recording in recordings:
        np.testing.assert_allclose(*told(recording), atol=0.021)
    found = [(each.fps, each.synchronised, len(each.load())) for each in recordings]
    own = [(25, True, 51), (30, False, 61), (50, False, 101)]
    assert found == ([(25, True, 51)] * 3 if calibrated else own)


@pytest.mark.parametrize(
    ("matrix", "stored"),
    [
        ((0, 1, -1, 0), np.rot90),  # A phone held upright.
        ((0, -1, 1, 0), lambda mask: np.rot90(mask, -1)),
        ((-1, 0, 0, -1), lambda mask: np.rot90(mask, 2)),
        ((-1, 0, 0, 1), np.fliplr),
    ],
)
def test_pictures_are_turned_as_a_player_turns_them(tmp_path, matrix, stored):
    path = film(tmp_path / "a_1.mp4", np.arange(30) / 25, masks=list(map(stored, walk())))
    a, b, c, d = (value << 16 for value in matrix)
    patch(path, b"tkhd", 44, ">5i", a, b, 0, c, d)
    assert np.mean(pixels(read(path)[0]) != (np.array(walk()) > 0)) < 0.001


@pytest.mark.parametrize(("start", "count"), [(11, 39), (0, 30), (11, 20)])
def test_a_trimmed_clip_is_whole(tmp_path, start, count):
    path = film(tmp_path / "a_1.mp4", np.arange(50) / 25, codec="mpeg4")
    patch(path, b"elst", 12, ">II", 40 * count, 1200 * start)
    patch(path, b"mvhd", 20, ">I", 40 * count)
    (recording,) = read(path)
    by_number, shown = told(recording)
    assert (len(shown), recording.load().unreadable) == (count, [])
    np.testing.assert_allclose(by_number + start / 25, shown, atol=0.011)


def test_sound_that_outlasts_the_pictures_is_no_damage(tmp_path):
    (recording,) = read(film(tmp_path / "a_1.mkv", np.arange(25) / 25, sound=3))
    assert (len(recording.load()), recording.load().unreadable) == (25, [])


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_half_a_file_is_reported_and_ffmpeg_prints_nothing(tmp_path, capfd, suffix):
    path = film(tmp_path / f"a_1.{suffix}", np.arange(50) / 25, codec="mjpeg")
    (recording,) = read(put(path, path.read_bytes()[: path.stat().st_size // 2]))
    (damage,) = recording.load().unreadable
    assert damage.endswith("of 2.0 s)")
    assert capfd.readouterr() == ("", "")


def test_a_broken_frame_is_a_gap_and_is_reported(tmp_path):
    path = film(tmp_path / "a_1.avi", np.arange(30) / 25, codec="mjpeg")
    with av.open(str(path)) as file:
        start, size = [(packet.pos, packet.size) for packet in file.demux()][10]
    data = path.read_bytes()
    silhouettes = read(put(path, data[:start] + bytes(size) + data[start + size :]))[0].load()
    assert silhouettes.frames.tolist() == [*range(10), *range(11, 30)]
    assert silhouettes.unreadable == ["a_1.avi (1 of its frames)"]


def test_a_title_in_an_old_encoding_does_no_harm(tmp_path):
    path = film(tmp_path / "a_1.avi", np.arange(30) / 25)
    (recording,) = read(put(path, path.read_bytes().replace(b"Lavf", b"L\xe9vf")))
    assert len(recording.load()) == 30
