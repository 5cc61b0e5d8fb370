"""Other days, and what people do with their arms."""

from collections import Counter

import numpy as np
import pytest
from bvh_writer import write_walk

import gaitbench
from gaitbench_plugins.simulator.arms import POSTURES
from gaitbench_plugins.simulator.body import Body
from gaitbench_plugins.simulator.chance import chance
from gaitbench_plugins.simulator.corridor import Corridor
from gaitbench_plugins.simulator.ellipse import Ellipse
from gaitbench_plugins.simulator.mocap import Mocap
from gaitbench_plugins.simulator.movement import turned
from gaitbench_plugins.simulator.outfit import Part
from gaitbench_plugins.simulator.pose import FOREARM, PELVIS
from gaitbench_plugins.simulator.room import Room
from gaitbench_plugins.simulator.studio import Studio
from gaitbench_plugins.simulator.treadmill import Treadmill
from support import width


def outfits(dataset):
    """Each walk's, told apart by their colours."""
    return {walk: tuple(dataset.scene("001", walk).shades) for walk in dataset.walks("001")}


@pytest.mark.parametrize("kind", [Studio, Corridor, Room])
def test_straight_walks_are_from_the_first_day_and_curves_from_their_own(kind):
    (first,) = set(outfits(kind()).values())
    worn = outfits(kind(another_day=True))
    later = [outfit for walk, outfit in worn.items() if not walk.startswith("straight")]
    assert {outfit for walk, outfit in worn.items() if walk.startswith("straight")} == {first}
    assert len({first, *later}) == len(later) + 1


@pytest.mark.parametrize(
    "dataset", [Studio(another_day="each"), Treadmill(another_day=True), Ellipse(another_day=True)]
)
def test_no_two_walks_share_a_day(dataset):
    assert len(set(outfits(dataset).values())) == len(dataset.walks("001"))


def test_motion_capture_has_other_days(tmp_path):
    (tmp_path / "a").mkdir()
    for number, curvature in enumerate((0.0, 0.0, 0.5)):
        (tmp_path / "a" / f"{number}.bvh").write_text(write_walk(curvature, seed=number)[0])
    for days, count in ((False, 1), (True, 2), ("each", 3)):
        clips = Mocap(another_day=days).clips(tmp_path)[0]
        assert len({tuple(clip.scene("a", clip.walk).shades) for clip in clips}) == count


@pytest.mark.parametrize(
    ("protocol", "recorded"),
    [
        ("straight-curved", True),
        ("curved-curved", True),
        ("straight-straight", "each"),
        ("unknown-view", "each"),
    ],
)
def test_no_protocol_matches_walks_of_one_day(protocol, recorded):
    settings = {"dataset.people": 2, "dataset.another_day": "true"}
    (run,) = gaitbench.run(width, protocol, "sim-room", set=settings, leaderboards=None).runs
    assert run.info.dataset.params["another_day"] == recorded
    assert f"dataset.another_day={str(recorded).lower()}" in run.info.command


def test_a_sweep_that_adapts_to_one_data_set_runs_once():
    settings = {"dataset.people": 2, "dataset.another_day": "true,each"}
    assert (
        len(gaitbench.run(width, "same-view", "sim-room", set=settings, leaderboards=None).runs)
        == 1
    )


def test_a_day_changes_stature_and_girth_but_no_bone():
    random = chance("days")
    pairs = [(body, body.on_another_day(random)) for body in map(Body.draw, [random] * 500)]

    def changes(measure):
        return np.array([measure(later) - measure(first) for first, later in pairs])

    assert 0.012 < changes(lambda body: body.outfit.sole + body.outfit.hair).std() < 0.03
    assert 0.002 < changes(lambda body: body.measures["waistdepth"]).std() < 0.007
    assert not changes(lambda body: body.leg).any()
    bags = Counter(later.outfit.bag for _, later in pairs)
    assert set(bags) == {None, "backpack", "shoulder bag", "hand bag"}
    assert bags[None] == pytest.approx(350, abs=35)


def test_bags_are_drawn_and_the_hands_that_hold_a_ball_are_free():
    treadmill, carried = Treadmill(another_day=True), set()
    for subject in map(str, range(20)):
        bag = treadmill._dressed(subject, "slow").outfit.bag
        carried.add(bag)
        assert (Part.BAG in treadmill.scene(subject, "slow").parts) == (bag is not None)
        assert treadmill._dressed(subject, "ball").outfit.full_hand is None
    assert len(carried) > 2


def test_held_arms_are_partly_a_habit():
    studio = Studio(seed=1)
    postures = [[studio.posture(str(n), walk) for walk in studio.walks("")] for n in range(600)]
    held = np.array(postures) != None  # noqa: E711
    assert held.mean() == pytest.approx(0.2, abs=0.04)
    assert 0.25 < np.corrcoef(held[:, 0], held[:, 1])[0, 1] < 0.6
    assert {name for walks in postures for name in walks} == {None, *POSTURES}


def test_held_arms_hardly_swing():
    def swing(arms, subject):
        pose = Studio(seed=1, arms=arms).scene(subject, "straight-1").pose
        hands = (
            pose.origins[:, FOREARM : FOREARM + 2] - 0.3 * pose.axes[:, FOREARM : FOREARM + 2, :, 2]
        )
        ahead = turned(hands - pose.origins[:, [PELVIS]], -pose.heading[:, None])[..., 0]
        return ahead.std(0).min()

    ratios = [swing("held", subject) / swing("swinging", subject) for subject in "1234567"]
    assert np.median(ratios) < 0.4
