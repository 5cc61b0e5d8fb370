"""Silhouettes and passes from the video of a fixed camera."""

import zipfile

import cv2
import numpy as np
import pytest
from loaders.made_files import opened, pixels, put, walk

from gaitbench import GaitbenchError
from gaitbench_plugins.loaders.subtraction import Background

PATTERN = "{subject}_{walk}.avi"


def there_and_back(person, take, pause=12):
    masks = list(walk(person, take))
    return masks + [masks[0] * 0] * pause + list(walk(person, take + 1))[::-1]


def put_video(path, masks, zoom=1, as_masks=False):
    """A dark walker on a textured scene, under an exposure that drifts."""
    random, size = np.random.default_rng(0), (120 * zoom, 72 * zoom)
    scene = cv2.resize(random.uniform(110, 170, (18, 30, 3)), size)
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 20, size)
    for frame, mask in enumerate(masks):
        mask = cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST)
        picture = np.where(mask[..., None], (60, 40, 30), scene) * (1 + 0.2 * np.sin(frame / 20))
        writer.write(cv2.merge([mask] * 3) if as_masks else picture.astype(np.uint8))
    writer.release()


@pytest.mark.parametrize(("zoom", "as_masks"), [(2, False), (4, False), (2, True)])
def test_the_walker_is_cut_out(tmp_path, zoom, as_masks):
    put_video(tmp_path / "a_1.avi", walk(), zoom, as_masks)
    (recording,) = opened(tmp_path, pattern=PATTERN).recordings
    found, true = pixels(recording), np.array(walk()).repeat(zoom, 1).repeat(zoom, 2) > 0
    assert recording.fps == 20
    assert (found & true).sum() / (found | true).sum() > 0.9


@pytest.mark.parametrize("count", [1, 2, 31, 64])
def test_the_scene_is_each_pixels_median(count):
    pictures = np.random.default_rng(count).integers(0, 256, (count, 24, 30, 3), np.uint8)
    pictures[:, ::6, ::6] = 100  # Where the exposure is judged.
    expected = np.sort(pictures, axis=0)[count // 2]
    np.testing.assert_array_equal(Background([*pictures]).scene, expected)


@pytest.mark.parametrize("pause", [12, 0])
def test_passes_are_split_whether_the_walker_leaves_or_turns(tmp_path, pause):
    put_video(tmp_path / "a_1.avi", there_and_back(0, 0, pause))
    there, back = opened(tmp_path, pattern=PATTERN).recordings
    assert (there.attributes["direction"], back.attributes["direction"]) == ("right", "left")
    assert there.load().frames[-1] == pytest.approx(29, abs=2)
    assert back.load().frames[0] == pytest.approx(30 + pause, abs=2)
    assert len(opened(tmp_path, pattern=PATTERN, passes="whole").recordings) == 1


def test_passes_of_one_video_are_one_walk_unless_the_user_says(cli, tmp_path):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for person in range(2):
            put_video(tmp_path / "video.avi", there_and_back(person, 0))
            archive.write(tmp_path / "video.avi", f"videos/{person}.avi")
        archive.writestr("sequences.csv", "subject,walk,source\na,1,videos/0.avi\nb,1,videos/1.avi")
    command = ("run", "-m", "gei", "-p", "same-view", "-d", "folder", "--root", "set.zip")
    assert "Nobody has two walks" in cli(*command).stderr
    assert cli(*command, "-s", "dataset.passes=walks", "-f", "json").json[-1]["probes"] == 4
    assert "flatters" in cli("leaderboard").stdout


def test_passes_seen_by_two_cameras_cannot_be_walks(tmp_path):
    for camera in "LR":
        put_video(tmp_path / f"a_1_{camera}.avi", walk()[:2])
    with pytest.raises(GaitbenchError, match="cannot be paired"):
        opened(tmp_path, pattern="{subject}_{walk}_{camera}.avi", passes="walks")


def test_a_damaged_video_is_an_unreadable_sequence(tmp_path):
    put(tmp_path / "a_1.avi", b"not a video")
    assert opened(tmp_path, pattern=PATTERN).recordings[0].load().unreadable == ["a_1.avi"]


def test_a_real_video_has_four_passes_of_an_upright_walker(real_data, tmp_path):
    name = "kth-walking/person04_walking_d1_uncomp.avi"
    zipfile.ZipFile(real_data / "kth-walking.zip").extract(name, tmp_path)
    passes = opened(tmp_path, pattern="person{subject}_walking_{walk}_uncomp.avi").recordings
    assert [each.attributes["direction"] for each in passes] == ["left", "right"] * 2
    for each in passes:
        height, width = np.median([frame.mask.shape for frame in each.load()], axis=0)
        assert 75 < height < 100
        assert width < 0.6 * height


def test_half_a_video_is_reported(tmp_path):
    put_video(path := tmp_path / "a_1.avi", walk(), as_masks=True)
    assert opened(tmp_path, pattern=PATTERN).recordings[0].load().unreadable == []
    put(path, path.read_bytes()[: path.stat().st_size // 2])
    (damage,) = opened(tmp_path, pattern=PATTERN).recordings[0].load().unreadable
    assert damage.endswith("of 1.5 s)")
