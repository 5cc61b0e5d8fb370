"""A bad walk is used or left out by name. It never raises anything else, and NumPy never warns."""

from dataclasses import replace

import numpy as np
import pytest

import gaitbench
from gaitbench import Sample, Sequence, Unusable, Walk
from gaitbench.vision.feet import foot_of_silhouette, foot_of_volume
from gaitbench.vision.hull_cycle import hull_cycle
from gaitbench.vision.silhouettes import Silhouette
from gaitbench.vision.volume import Volume
from gaitbench_plugins.alignment.alignment3d import Alignment3d
from gaitbench_plugins.alignment.gfd import Gfd
from gaitbench_plugins.simulator.room import Room

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

BLANK = Silhouette(np.zeros((0, 0), bool))


@pytest.fixture(scope="module")
def room():
    data = Room(seed=3, people=1)
    return [
        Sequence(data.film("001", "left-1", name), data.fps, camera)
        for name, camera in data.calibrations().items()
    ]


def masks(change):
    return lambda sequence: replace(sequence, silhouettes=sequence.silhouettes.map(change))


def upper(share):
    def cut(seen):
        return Silhouette.crop(seen.mask[: round(share * len(seen.mask))], seen.left, seen.top)

    return masks(cut)


def moved(by):
    def move(sequence):
        camera = sequence.camera
        return replace(sequence, camera=replace(camera, t=camera.t - camera.R @ by))

    return move


def frames(kept):
    return lambda sequence: replace(sequence, silhouettes=sequence.silhouettes.take(kept))


FAULTS = {
    "no feet": upper(0.89),
    "no legs": upper(0.5),
    "blank": masks(lambda _: BLANK),
    "a dot": masks(lambda seen: Silhouette(np.ones((1, 1), bool), seen.left, seen.top)),
    "a pole": masks(lambda seen: replace(seen, mask=np.ones((len(seen.mask), 1), bool))),
    "all foreground": masks(lambda _: Silhouette(np.ones((480, 640), bool))),
    "no frames": frames([]),
    "one frame": frames([9]),
    "floating": moved((0, 0, 0.19)),
    "cameras on the floor": moved((0, 0, -1.55)),
    "cameras under it": moved((0, 0, -3)),
    "NaN": moved((np.nan, 0, 0)),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_walk_is_matched_or_unusable(room, enrolled, fault):
    method, (probe, *rig) = Alignment3d(cycles=1, frames=4), map(FAULTS[fault], room)
    stages = [
        lambda: method.match([method.extract(probe)], [Sample(enrolled())], None),
        lambda: method.match([method.extract(room[0])], [Sample(method.enrol(Walk(rig)))], None),
        lambda: Gfd().extract(probe),
    ]
    for stage in stages:
        try:
            outcome = np.isfinite(stage()).all()
        except Unusable as reason:
            outcome = len(str(reason).split()) > 2
        assert outcome


def test_hulls_that_lost_their_feet_keep_their_steps_and_places(room):
    whole, floating = hull_cycle(room[1:]), hull_cycle(list(map(FAULTS["floating"], room[1:])))
    np.testing.assert_allclose(floating.stride.keys, whole.stride.keys, atol=0.5)
    np.testing.assert_allclose(floating.stride.feet, whole.stride.feet, atol=0.05)


def test_nothing_has_no_foot(room):
    with pytest.raises(Unusable, match="empty"):
        foot_of_volume(Volume.from_occupancy(np.zeros((2, 2, 2)), (0, 0, 0), 0.01))
    with pytest.raises(Unusable, match="blank"):
        foot_of_silhouette(BLANK, room[0].camera)
    with pytest.raises(Unusable, match="floor"):
        foot_of_silhouette(Silhouette(np.ones((40, 9), bool), 300, 1), room[0].camera)


@pytest.mark.parametrize("origin", [(np.nan, 0, 0), (0, np.inf, 0), (0, 0, np.nan), (0, 0, 1)])
def test_supplied_volumes_that_are_nowhere_are_unusable(room, enrolled, origin):
    volume = replace(enrolled().volumes[0], origin=np.array(origin, float))
    with pytest.raises(Unusable, match="not of a person"):
        hull_cycle(room, lambda _: volume)


def test_a_cycle_that_the_pictures_edge_cuts_is_passed_over(room):
    usual, masks = hull_cycle(room[1:]).frames, room[1].silhouettes

    def at_the_edge(position):
        # A line from the head to the top of the picture, as if the walker reached it.
        image = masks[position].image(masks.size)
        if masks.frames[position] in usual:
            top = masks[position].top
            image[: top + 3, image[top].argmax()] = True
        return Silhouette.crop(image)

    cut = replace(room[1], silhouettes=type(masks)(masks.size, masks.frames, at_the_edge))
    assert np.isin(hull_cycle([cut, *room[2:]]).frames, usual).sum() <= 1


class OneWalkWithoutLegs(Room):
    def film(self, subject, walk, camera):
        filmed = Sequence(super().film(subject, walk, camera))
        bad = (subject, walk) == ("002", "straight-2")
        return (FAULTS["no legs"](filmed) if bad else filmed).silhouettes


def test_a_run_names_a_bad_walk_and_goes_on(capsys):
    results = gaitbench.run(
        Alignment3d(cycles=1, frames=4),
        "straight-curved",
        OneWalkWithoutLegs(people=2, seed=3),
        set={"protocol.views": "c1"},
        jobs=1,
        leaderboards=None,
    )
    results.show()
    assert not results.failures
    assert "002/straight-2" in "".join(capsys.readouterr())
