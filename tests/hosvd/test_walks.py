from dataclasses import replace
from itertools import islice, product

import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator
from scipy.ndimage import median_filter
from scipy.spatial.distance import cdist

from gaitbench import Sample, Sequence, Unsuitable, Unusable
from gaitbench.vision.silhouettes import Silhouette
from gaitbench_plugins.hosvd import training
from gaitbench_plugins.hosvd.cycles import CycleModel
from gaitbench_plugins.hosvd.manifold import resampler, spaced
from gaitbench_plugins.hosvd.method import Hosvd
from gaitbench_plugins.hosvd.shapes import Shapes, median_filtered, signed_distance
from gaitbench_plugins.simulator.treadmill import Treadmill
from gaitbench_plugins.simulator.truth import truth

VIEWS = ("profile", "front-right", "front", "front-left")
PEOPLE = ("001", "002", "003", "004")
TREADMILL = Treadmill(seed=2, people=len(PEOPLE), arms="swinging")
METHOD = Hosvd()


@pytest.fixture(scope="module")
def walks():
    """By subject, speed and view: 160 frames of a slow walk, or 80 of a fast one."""
    return {
        (each.subject, each.walk, each.camera): METHOD.extract(
            Sequence(each.load().take(range(160 if each.walk == "slow" else 80)), each.fps)
        )
        for each in TREADMILL.open(None).recordings
        if each.walk in ("slow", "fast") and each.camera in VIEWS
    }


def cut(shapes, kept):
    return replace(shapes, distances=shapes.distances[kept], frames=shapes.frames[kept])


def slow(walks, people=PEOPLE, views=VIEWS):
    return [Sample(walks[p, "slow", v], p, {"view": v}) for p in people for v in views]


def recognised(walks, enrolled, views=VIEWS, learnt=None, method=METHOD):
    """The model, rank-1 on the fast walks, and the views guessed for them."""
    model = method.fit(learnt or enrolled)
    gallery = [replace(sample, data=method.embed(sample, model)) for sample in enrolled]
    keys = [(p, "fast", v) for p in PEOPLE for v in views]
    probes = [method.embed(Sample(walks[key]), model) for key in keys]
    nearest = method.match(probes, gallery, model).argmin(axis=1)
    hits = [gallery[i].subject == key[0] for i, key in zip(nearest, keys, strict=True)]
    return model, np.mean(hits), [method.guess(probe).get("view") for probe in probes]


def test_the_median_filter_is_scipys():
    mask = np.random.default_rng(0).random((30, 20)) < 0.55
    for size in (3, 5):
        ours = median_filtered(Silhouette(mask), size).image((20, 30))
        assert np.array_equal(ours, median_filter(mask, size, mode="constant"))


def test_the_signed_distance_of_a_disc():
    y, x = (np.mgrid[:320, :320] + 0.5) / 8
    radii = np.hypot(x - 20.3, y - 19.6).reshape(40, 8, 40, 8)
    coverage = np.rint(255 * (radii < 11).mean(axis=(1, 3))).astype(np.uint8)
    exact = 11 - radii.mean(axis=(1, 3))
    errors = np.abs(signed_distance(coverage) - exact)
    assert errors.max() < 1
    assert errors[np.abs(exact) < 0.5].max() < 0.1


@pytest.mark.parametrize("view", VIEWS)
def test_one_persons_model_finds_everyones_cycles_within_two_frames(walks, view):
    model, phases = CycleModel.learn([walks["001", "slow", view]]), []
    for subject in PEOPLE[1:]:
        for speed in ("slow", "fast"):
            steps = truth(TREADMILL, subject, speed).mid_stances
            cycles = model.detect(walks[subject, speed, view])
            assert len(cycles) >= 2
            for cycle in cycles:
                length = np.interp(cycle.start, steps[:-2], steps[2:] - steps[:-2])
                assert abs(cycle.length - length) <= 2
                middle = np.interp(cycle.start + cycle.length / 2, steps, range(len(steps)))
                phases.append(middle - 2 * cycle.phase)
    turns = np.exp(2j * np.pi * np.array(phases))
    assert np.abs(np.angle(turns / turns.mean())).max() < 0.15 * 2 * np.pi, "out of step"


@pytest.mark.parametrize("view", VIEWS)
def test_the_papers_detection_minimises_the_error_of_section_2_3(walks, view):
    def circle(phases):
        return np.column_stack([np.cos(2 * np.pi * phases), np.sin(2 * np.pi * phases)])

    model = CycleModel.learn([walks["001", "slow", view]], "paper")
    # Both the pose and the phase are searched in 64ths of a turn.
    poses = RBFInterpolator(circle(np.arange(16) / 16), model.poses)(circle(np.arange(64) / 64))
    for subject in PEOPLE[1:]:
        walk = walks[subject, "slow", view]
        norms = cdist(walk.distances[:70], poses)

        def error(k, delta, norms=norms):
            return norms[
                np.arange(k), np.rint(64 * np.arange(k) / k + delta).astype(int) % 64
            ].mean()

        k, delta = min(product(range(20, 71), range(64)), key=lambda pair: error(*pair))
        first = model.detect(walk)[0]
        assert (first.start, first.length, first.phase) == (0, k, delta / 64)


def test_detection_ends_when_the_last_cycle_is_far_shorter_than_the_rest(walks):
    model = CycleModel.learn([walks["001", "slow", "profile"]], "paper")
    model = replace(model, length=40)
    phases = np.concatenate([np.arange(300) / 60, np.arange(60) / 24])
    distances = resampler(spaced(16), phases, 16) @ model.poses
    chain = model._chain(Shapes(distances, np.arange(360)), 40)
    starts = [cycle.start for cycle in islice(chain, 20)]
    assert starts == [0, 60, 120, 180, 240, 300]


def test_cycles_at_a_third_of_the_frame_rate_give_the_same_poses(walks):
    model, walk = (
        CycleModel.learn([walks["001", "slow", "profile"]]),
        walks["002", "slow", "profile"],
    )
    thinned = cut(walk, walk.frames % 3 == 0)
    thinned = replace(thinned, frames=thinned.frames // 3, fps=10)
    full, sparse = (model.detect(each)[0].resample(each, 16) for each in (walk, thinned))
    assert np.abs(full - sparse).mean() < 0.3 * np.abs(full - np.roll(full, 2, axis=0)).mean()


def test_gaps_are_time_and_part_of_a_cycle_is_unusable(walks):
    model, walk = (
        CycleModel.learn([walks["001", "slow", "profile"]]),
        walks["002", "slow", "profile"],
    )
    length = truth(TREADMILL, "002", "slow").cycle_length
    holed = cut(walk, walk.frames % 20 > 4)
    paused = replace(walk, frames=walk.frames + 10**9 * (walk.frames >= 80))
    for damaged in (holed, paused):
        lengths = np.array([cycle.length for cycle in model.detect(damaged)])
        assert len(lengths) >= 3
        assert np.abs(lengths - length).max() <= 3
    for frames in (1, 5, 12, int(0.6 * length)):
        with pytest.raises(Unusable, match="no whole gait cycle"):
            model.detect(cut(walk, slice(frames)))


PAPER = {"detection": "paper", "regularisation": 0, "movement": 1, "metric": "euclidean"}
REDUCED = {"style_rank": 6, "view_rank": 4, "pose_rank": 5, "pixel_rank": 60}


@pytest.mark.parametrize("settings", [{}, PAPER, REDUCED, {"classifier": "neighbour"}])
def test_fast_walks_are_recognised_with_their_views(walks, settings):
    model, rank1, views = recognised(walks, slow(walks), method=Hosvd(**settings))
    assert rank1 >= 0.9
    assert views == list(VIEWS) * len(PEOPLE)
    assert model.notes == []
    assert {each.detection for each in model.cycle_models} == {settings.get("detection", "steady")}


def test_a_new_person_is_enrolled_from_one_cycle_with_no_refit(walks):
    known = slow(walks, PEOPLE[:3])
    newcomer = Sample(cut(walks["004", "slow", "front"], slice(46)), "004", {"view": "front"})
    assert recognised(walks, [*known, newcomer], ["front"], learnt=known)[1] == 1


def test_missing_views_are_reported_even_if_nobody_has_them_all(walks):
    samples = [s for i, s in enumerate(slow(walks)) if i % 5]
    model, rank1, views = recognised(walks, samples)
    assert "profile for 1 of 4 people" in model.notes[0]
    assert rank1 >= 0.75
    assert views == list(VIEWS) * len(PEOPLE)


def test_unlabelled_views_are_stood_in_for_by_three_cycles(walks):
    samples = [replace(sample, attributes={}) for sample in slow(walks, views=["profile"])]
    model, rank1, views = recognised(walks, samples, ["profile"])
    assert model.estimator.decomposition.core.shape[:2] == (4, 3)
    assert "3 representative cycles" in model.notes[0]
    assert (rank1, set(views)) == (1, {None})


@pytest.mark.parametrize("attributes", [{}, {"view": "front"}])
def test_one_cycle_of_each_person_in_one_view(walks, attributes):
    shapes = [cut(walks[p, "slow", "front"], slice(46)) for p in PEOPLE]
    samples = [
        Sample(replace(each, rough_cycle=(0, each.rough_cycle[1])), p, attributes)
        for each, p in zip(shapes, PEOPLE, strict=True)
    ]
    model, rank1, _ = recognised(walks, samples, ["front"])
    assert model.estimator.decomposition.core.shape[:2] == (4, 1)
    assert rank1 == 1


def test_a_large_training_set_is_cut_down_and_everyone_is_still_enrolled(walks, monkeypatch):
    monkeypatch.setattr(training, "MOST_STYLES", 9)
    model, rank1, _ = recognised(walks, slow(walks, views=["front"]), ["front"])
    assert "3 of 4 people" in model.notes[0]
    assert rank1 == 1


def test_training_with_no_cycle_is_declined(walks):
    still = replace(cut(walks["001", "slow", "front"], slice(6)), rough_cycle=None)
    for samples in ([], [Sample(still, "001")]):
        with pytest.raises(Unsuitable, match="no whole gait cycle"):
            METHOD.fit(samples)
