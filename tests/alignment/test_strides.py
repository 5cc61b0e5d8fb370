import pickle
from dataclasses import replace

import numpy as np
import pytest

from gaitbench import Sequence, Unusable
from gaitbench.vision.hull_cycle import hull_cycle
from gaitbench.vision.silhouettes import Silhouettes
from gaitbench.vision.stride import Stride
from gaitbench.vision.tracking import Track
from gaitbench.vision.volume import Volume
from gaitbench_plugins.simulator.corridor import Corridor
from gaitbench_plugins.simulator.truth import truth
from oracles.strides import errors


def keeping(sequences, positions):
    return [replace(each, silhouettes=each.silhouettes.take(positions)) for each in sequences]


def test_a_stride_is_two_line_segments():
    stride = Stride(np.array([10.0, 20, 40]), np.array([[0.0, 0], [1, 0], [1, 1]]))
    np.testing.assert_allclose(stride.position([9, 15, 30]), [(-0.1, 0), (0.5, 0), (1, 0.5)])
    np.testing.assert_allclose(stride.headings, [0, np.pi / 2])
    np.testing.assert_allclose(stride.phase([15, 30]), [0.25, 0.75])
    assert stride.nearest(np.array([10, 14, 21, 31]), [0, 0.25, 0.75]).tolist() == [0, 1, 3]


@pytest.mark.parametrize("subject", ["001", "002", "003"])
def test_key_volumes_and_their_feet_are_the_true_ones(studio, enrolled, subject):
    frames, feet, _ = errors(enrolled(subject).stride, truth(studio, subject, "straight-1"))
    assert frames.max() < 1
    assert feet.max() < 0.05
    assert len(pickle.dumps(enrolled(subject))) < 20_000 * len(enrolled(subject).frames)


def test_only_the_frames_around_one_cycle_are_read(filmed):
    read = set()

    def watched(masks):
        return Silhouettes(masks.size, masks.frames, lambda n: read.add(n) or masks[n])

    cycle = hull_cycle([replace(s, silhouettes=watched(s.silhouettes)) for s in filmed()[1:]])
    assert set(cycle.frames) <= read
    assert len(read) <= len(cycle.frames) + 10


@pytest.mark.parametrize("kept", [lambda n: n % 2 == 0, lambda n: n % 9 != 4])
def test_missing_frames_keep_their_place_in_time(studio, filmed, kept):
    front, *rig = keeping(filmed(), np.flatnonzero(kept(filmed()[0].silhouettes.frames)))
    for stride in (
        hull_cycle(rig).stride,
        Track(front.silhouettes, front.camera, front.fps).middle,
    ):
        frames, feet, _ = errors(stride, truth(studio, "001", "straight-1"))
        assert frames.max() < 1.5
        assert feet.max() < 0.12


def test_less_than_a_cycle_is_unusable(filmed):
    with pytest.raises(Unusable, match="no whole gait cycle"):
        hull_cycle(keeping(filmed(), range(35, 47)))
    with pytest.raises(Unusable):
        hull_cycle(keeping(filmed(), []))


def test_supplied_volumes_are_used_and_no_silhouette_is_read(filmed, enrolled):
    carved = enrolled()
    known = dict(zip(carved.frames.tolist(), carved.volumes, strict=True))
    # Mirrored in time about its ends, the cycle has frames on both sides of each key frame.
    first, last = min(known), max(known)
    empty = Volume.from_occupancy(np.zeros((1, 1, 1)), (0, 0, 0), 0.01)
    known |= {first - n: known[first + n + 1] for n in (1, 2, 3, 4)}
    known |= {last + n: known[last - n - 1] for n in (1, 2, 3, 4)}
    unread = [Sequence(Silhouettes((9, 9), range(100), pytest.fail), 20, filmed()[0].camera)]
    cycle = hull_cycle(unread, lambda frame: known.get(frame, empty))
    np.testing.assert_allclose(cycle.stride.keys, carved.stride.keys, atol=1)
    with pytest.raises(Unusable, match="metres"):
        hull_cycle(unread, lambda _: replace(carved.volumes[0], voxel=10.0))


@pytest.mark.parametrize("camera", [0, 2, 4])
def test_a_probes_feet_and_headings_are_the_true_ones(studio, filmed, camera):
    found = []
    for subject in ("001", "002", "003"):
        for walk in ("straight-1", "circle-3"):
            seen = filmed(subject, walk)[camera]
            strides = Track(seen.silhouettes, seen.camera, seen.fps).strides
            found += [errors(stride, truth(studio, subject, walk)) for stride in strides]
    _, feet, headings = (np.median(np.concatenate(each)) for each in zip(*found, strict=True))
    assert feet < 0.1
    assert headings < 5


@pytest.mark.parametrize("name", ["side", "rear"])
def test_so_are_they_through_the_corridors_wide_lenses(name):
    corridor = Corridor(seed=3, people=1)
    track = Track(corridor.film("001", "curved-1", name), corridor.calibrations()[name], 30)
    true = truth(corridor, "001", "curved-1", name)
    feet = np.concatenate([errors(stride, true)[1] for stride in track.strides])
    assert np.median(feet) < 0.09
    assert feet.max() < 0.15


def test_a_probe_whose_calibration_is_in_millimetres_is_unusable(filmed):
    front = filmed()[0]
    with pytest.raises(Unusable, match="calibrated floor"):
        Track(front.silhouettes, replace(front.camera, t=front.camera.t * 1000), front.fps)
