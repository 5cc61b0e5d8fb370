from dataclasses import replace

import cv2
import numpy as np
import pytest

import gaitbench
from gaitbench import GaitbenchError, Sample
from gaitbench.vision.hull_cycle import HullCycle
from gaitbench.vision.silhouettes import Silhouette, Silhouettes
from gaitbench.vision.stride import Stride
from gaitbench.vision.volume import Volume
from gaitbench_plugins.alignment.alignment3d import Alignment3d
from gaitbench_plugins.alignment.descriptors import cycle_distance
from gaitbench_plugins.alignment.gfd import Gfd
from gaitbench_plugins.alignment.probe import middle
from gaitbench_plugins.simulator.studio import Studio
from oracles import alignment

PEOPLE = ("001", "002", "003")
SMALL = (
    *("-p", "straight-straight", "-s", "protocol.views=front"),
    *("-s", "dataset.people=2", "-s", "dataset.seed=3", "-s", "dataset.arms=swinging"),
)


def test_the_neighbouring_frame_distance_is_the_oracles():
    probe, *gallery = np.random.default_rng(0).normal(size=(4, 7, 5)).astype(np.float32)
    expected = [alignment.cycle_distance(probe, cycle) for cycle in gallery]
    np.testing.assert_allclose(cycle_distance(probe, np.array(gallery)), expected, rtol=1e-5)


def test_distances_and_rankings_are_the_oracles(filmed, enrolled):
    method, cycles = (
        Alignment3d(frames=9, cycles=2),
        [enrolled(subject) for subject in PEOPLE],
    )
    probes = [method.extract(filmed(subject, "straight-2")[2]) for subject in PEOPLE]
    surfaces = [[alignment.surface(volume) for volume in cycle.volumes] for cycle in cycles]
    expected = [
        alignment.distances(probe, middle(probe.strides, 2), cycles, surfaces, 9, 2, 2)
        for probe in probes
    ]
    distances = method.match(probes, [Sample(cycle) for cycle in cycles], None)
    np.testing.assert_allclose(distances, expected, rtol=0.1)
    assert distances.argmin(axis=1).tolist() == np.argmin(expected, axis=1).tolist() == [0, 1, 2]


def test_it_does_not_matter_where_or_which_way_a_person_was_enrolled(filmed, enrolled):
    def turned(volume):
        i, j, bottom, top = volume.runs
        x, y, z = volume.origin
        return Volume(np.array([200 - j, i, bottom, top]), np.array([5 - y - 2, x, z]), 0.01)

    method, cycle = Alignment3d(), enrolled()
    x, y = cycle.stride.feet.T
    stride = replace(cycle.stride, feet=np.column_stack([5 - y, x]))
    elsewhere = HullCycle(stride, cycle.frames, [turned(volume) for volume in cycle.volumes])
    probe = method.extract(filmed("001", "circle-3")[0])
    ((here, there),) = method.match([probe], [Sample(cycle), Sample(elsewhere)], None)
    assert there == pytest.approx(here, rel=1e-3)


def test_it_does_not_matter_on_which_foot_the_enrolled_cycle_starts(filmed, enrolled):
    method, cycle = Alignment3d(), enrolled()
    (start, middle, end), feet = cycle.stride.keys, cycle.stride.feet
    period, advance = round(end - start), feet[2] - feet[0]
    again = cycle.frames + period > cycle.frames[-1]
    moved = [replace(v, origin=v.origin + np.append(advance, 0)) for v in cycle.volumes]
    later = HullCycle(
        Stride(np.array([middle, end, middle + period]), np.array([*feet[1:], feet[1] + advance])),
        np.concatenate([cycle.frames, cycle.frames[again] + period]),
        cycle.volumes + moved[again.argmax() :],
    )
    probe = method.extract(filmed("001", "straight-2")[0])
    ((first, second),) = method.match([probe], [Sample(cycle), Sample(later)], None)
    assert second == pytest.approx(first, rel=0.05)


def test_gfd_ignores_place_and_size_in_the_picture_but_not_the_view(filmed):
    def doubled(seen):
        return Silhouette(seen.mask.repeat(2, 0).repeat(2, 1), 2 * seen.left + 9, 2 * seen.top + 9)

    method, (front, *_, side) = Gfd(), filmed()[:5]
    masks = side.silhouettes
    large = Silhouettes((2200, 1600), masks.frames, lambda n: doubled(masks[n]))
    others = [replace(side, silhouettes=large), filmed("002")[4], front]
    gallery = [Sample(method.extract(sequence)) for sequence in others]
    ((same, stranger, turned),) = method.match([method.extract(side)], gallery, None)
    assert 2 * same < stranger < turned


def test_a_sweep_and_a_picture_from_the_command_line(cli):
    sweep = ("-s", "areas=4,6", "-s", "frames=10")
    rows = cli("run", "-m", "alignment3d", *SMALL, *sweep, "--format", "json").json
    overall = [row for row in rows if row["trial"] == "overall"]
    assert sorted(row["params"]["areas"] for row in overall) == [4, 6]
    assert [(row["probes"], row["rank1"]) for row in overall] == [(8, 1), (8, 1)]

    drawn = cli(
        "explain", "-m", "alignment3d", *SMALL, "--probe", "001/straight-1", "--out", "a.png"
    )
    assert drawn.exit_code == 0, drawn.stderr
    blue, _, red = cv2.imread("a.png").reshape(-1, 3).T.astype(int)
    assert min(np.sum(blue - red > 200), np.sum(red - blue > 200)) > 1000


def test_a_number_of_areas_that_the_paper_lacks_is_refused(cli):
    refused = cli("run", "-m", "alignment3d", *SMALL, "-s", "areas=5")
    assert refused.exit_code != 0
    assert "1, 2, 4, 6 or 8" in refused.stderr


class InMillimetres(Studio):
    def calibrations(self):
        return {name: replace(c, t=c.t * 1000) for name, c in super().calibrations().items()}


def test_a_run_in_which_nothing_carves_stops_and_says_why():
    with pytest.raises(GaitbenchError, match="another unit"):
        gaitbench.run(
            Alignment3d, "straight-curved", InMillimetres(people=1), jobs=1, leaderboards=None
        )
