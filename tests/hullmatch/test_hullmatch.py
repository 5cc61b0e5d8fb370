from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

from gaitbench import Case, Sample, Sequence, Unusable, Walk
from gaitbench.vision.hull_cycle import hull_cycle
from gaitbench.vision.silhouettes import Silhouettes
from gaitbench.vision.volume import Volume
from gaitbench_plugins.hullmatch.distance import _BETWEEN, _WITHIN, Metric, Pool
from gaitbench_plugins.hullmatch.evidence import MEAN, gather
from gaitbench_plugins.hullmatch.method import Hullmatch
from gaitbench_plugins.hullmatch.path import first_path
from gaitbench_plugins.hullmatch.profiles import BAND_HEIGHTS, CROWN, VALUES, WIDTHS
from gaitbench_plugins.hullmatch.registration import Placed, place, register
from gaitbench_plugins.simulator.studio import Studio
from gaitbench_plugins.simulator.truth import truth
from postures import ArmsHeld

STUDIO = Studio(seed=3, people=3)
PEOPLE = "001", "002", "003"
METHOD = Hullmatch()


def film(subject, walk, camera, studio=STUDIO):
    return Sequence(studio.film(subject, walk, camera), studio.fps, studio.calibrations()[camera])


def rig(subject, walk, cameras=(2, 4, 6, 9, 11, 13, 16), studio=STUDIO):
    return Walk(tuple(film(subject, walk, f"c{number:02}", studio) for number in cameras))


def registered(probe, walks):
    return register(place(probe, first_path(probe), lean=True), walks, lean=True, refine=True)


@pytest.fixture(scope="module")
def gallery():
    walks = "straight-1", "straight-2"
    return [Sample(METHOD.enrol(rig(who, walk)), who) for who in PEOPLE for walk in walks]


@pytest.fixture(scope="module")
def probes():
    return [METHOD.extract(film(who, "circle-1.5", "c01")) for who in PEOPLE]


def named(distances, gallery):
    return tuple(gallery[column].subject for column in np.argmin(distances, axis=1))


def test_people_are_recognised_on_a_tight_curve(gallery, probes):
    assert named(METHOD.match(probes, gallery, None), gallery) == PEOPLE


@pytest.mark.parametrize("camera", ["c01", "c05"])
def test_path_and_phase_agree_with_the_truth(gallery, camera):
    probe = METHOD.extract(film("001", "circle-1.5", camera))
    fit = registered(probe, [entry.data for entry in gallery[2:]])
    true, path = truth(STUDIO, "001", "circle-1.5"), fit.placed.path
    misses = probe.places(path.ranges) - true.pelvis[probe.frames, :2] @ (1, 1j)
    turns = np.angle(path.headings * np.exp(-1j * true.frame_headings[probe.frames]), deg=True)
    assert np.median(np.abs(misses)) < 0.1
    assert np.median(np.abs(turns)) < 4
    keys = [key for key in true.mid_stances if probe.frames[0] < key < probe.frames[-1]]
    steps = 2 * np.interp(keys, probe.frames, fit.phases)
    assert np.abs(steps - steps.round()).max() < 0.2
    assert (np.diff(steps.round()) == 1).all()


def test_every_walk_is_enrolled_from_the_left_foot(gallery):
    for entry in gallery:
        pose = min(entry.data.poses, key=lambda pose: abs(pose.phase - 0.25))
        feet = pose.volume.footprint(0.15) @ (1, 1j) / pose.heading
        ahead = feet.real > feet.real.mean()
        assert feet[ahead].imag.mean() < feet[~ahead].imag.mean()


def test_silhouettes_correct_a_hull_from_few_cameras():
    enrolled = METHOD.enrol(rig("001", "straight-1", cameras=(2, 4, 7, 10)))
    fit = registered(METHOD.extract(film("001", "straight-1", "c05")), [enrolled])

    def error(walk):
        expected = fit.placed.lookup.profiles(walk.atlas, fit.phases)
        return np.abs((fit.placed.seen - expected)[:, WIDTHS].mean(axis=0)).mean()

    assert error(enrolled) < 0.7 * error(enrolled.uncorrected())


def test_curved_walks_can_be_enrolled(probes):
    gallery = [Sample(METHOD.enrol(rig(who, "circle-3")), who) for who in PEOPLE]
    assert named(METHOD.match(probes, gallery, None), gallery) == PEOPLE


def test_supplied_volumes_need_no_calibrated_gallery_cameras(gallery, probes):
    walk = rig("002", "straight-3")
    cycle = hull_cycle(walk.sequences)
    first = cycle.frames[0]
    stride = np.append(np.diff(cycle.stride.feet[::2], axis=0), 0)

    def volume(frame):
        cycles, rest = divmod(frame - first, len(cycle.frames) - 1)
        one = cycle.volumes[rest]
        return Volume(one.runs, one.origin + cycles * stride, one.voxel)

    supplied = Walk((replace(walk.sequences[0], camera=None),), volume)
    entries = [gallery[0], Sample(METHOD.enrol(supplied), "002"), gallery[4]]
    assert named(METHOD.match(probes[1:2], entries, None), entries) == ("002",)


@pytest.mark.parametrize(
    "idea", ["correct", "lean", "refine", "search", "dynamics", "slack", "arms", "learn", "pool"]
)
def test_each_switch_does_something(gallery, probes, idea):
    without = Hullmatch(**{idea: False}).match(probes[:1], gallery, None)
    assert np.isfinite(without).all()
    assert not np.allclose(without, METHOD.match(probes[:1], gallery, None), rtol=1e-3)


@pytest.mark.parametrize("error", [-0.05, 0.05])
def test_the_search_finds_a_range_that_is_out(gallery, error):
    probe = METHOD.extract(film("001", "straight-3", "c05"))
    fit = registered(probe, [entry.data for entry in gallery[:2]])

    def best_range(shift):
        path = replace(fit.placed.path, ranges=fit.placed.path.ranges + shift)
        evidence = gather(replace(fit, placed=Placed(probe, path)), search=True, slack=False)
        reference = np.zeros_like(evidence.expected)[None]
        return Metric(evidence, MEAN, None).costs(reference).sum(axis=0).argmin()

    assert np.sign(best_range(error) - best_range(0)) == -np.sign(error)


def test_a_cost_splits_into_that_of_the_head_and_legs_and_the_remainder(gallery, probes):
    evidence = gather(registered(probes[0], [gallery[0].data]), search=False, slack=True)
    share = BAND_HEIGHTS / evidence.expected[0, CROWN]
    candidates = np.zeros((3, *evidence.expected.shape), np.float32)
    candidates[1, 0, WIDTHS] = 0.05 * ((share > 0.5) & (share < 0.75))
    candidates[2, 0, WIDTHS] = 0.05 * (share > 0.85)
    rest, arms = Metric(evidence, MEAN, None).costs(candidates)[:, 0]
    assert rest[1] == pytest.approx(rest[0])
    assert arms[1] > 2 * arms[0]
    assert rest[2] > 2 * rest[0]


def test_someone_enrolled_with_folded_arms_is_recognised_with_them_down(gallery, probes):
    held = ArmsHeld(seed=3, held_on="straight")
    assert held.posture("003", "straight-1") == "folded"
    entries = [*gallery[:4], Sample(METHOD.enrol(rig("003", "straight-1", studio=held)), "003")]
    assert named(METHOD.match(probes[2:], entries, None), entries) == ("003",)
    assert named(Hullmatch(arms=False).match(probes[2:], entries, None), entries) != ("003",)


def test_a_pool_has_the_means_and_covariances_of_the_textbook():
    people = np.array([2, 0, 1, 0, 2, 2])
    walks = np.random.default_rng(0).normal(0, 0.05, (6, 1, VALUES)).astype(np.float32)
    groups = [walks[people == person, 0] for person in range(3)]
    means = np.array([group.mean(axis=0) for group in groups])
    within = (np.cov(groups[0].T) + 2 * np.cov(groups[2].T)) / 3
    expected = _WITHIN * within + _BETWEEN * np.cov(means.T, bias=True)
    pool = Pool(walks, people)
    np.testing.assert_allclose(pool.means[:, 0], means, atol=1e-7)
    np.testing.assert_allclose(pool.variation(MEAN), expected, atol=1e-7)


def test_those_off_the_short_list_rank_last_in_any_order(gallery, probes):
    method = Hullmatch(shortlist=1)
    distances = method.match(probes, gallery, None)
    for row, who in zip(distances, PEOPLE, strict=True):
        own = np.array([entry.subject == who for entry in gallery])
        assert row[own].max() < row[~own].min()
    backwards = method.match(probes[::-1], gallery[::-1], None)
    np.testing.assert_allclose(backwards[::-1, ::-1], distances, rtol=1e-4)


@pytest.mark.parametrize(
    "kept", [np.s_[::3], np.r_[0:25, 45:70], np.s_[30:52]], ids=["slow", "gap", "one cycle"]
)
def test_part_of_a_walk_is_enough(gallery, kept):
    whole = film("003", "circle-3", "c05")
    part = whole.silhouettes.take(np.arange(len(whole.silhouettes))[kept])
    probe = METHOD.extract(replace(whole, silhouettes=part))
    assert named(METHOD.match([probe], gallery, None), gallery) == ("003",)


def test_someone_standing_still_is_unusable():
    walking = film("001", "straight-1", "c05")
    still = Silhouettes(walking.silhouettes.size, range(40), lambda _: walking.silhouettes[40])
    with pytest.raises(Unusable, match="stays in one place"):
        METHOD.extract(replace(walking, silhouettes=still))


def test_the_picture_has_the_floor_key_frames_and_each_candidate(gallery, probes):
    figure, candidates = Figure(layout="constrained"), {"True": gallery[0], "Other": gallery[2]}
    METHOD.explain(figure, Case(film("001", "circle-1.5", "c01"), probes[0], candidates, None))
    titles = [axes.get_title() or axes.get_title("left") for axes in figure.axes]
    assert titles[0].startswith("The floor")
    assert titles[1].startswith("Key 1")
    assert candidates.keys() <= set(titles)


def test_from_the_command_line(cli):
    options = "-m hullmatch -p straight-curved -s dataset.people=2 -s dataset.seed=3 -f json"
    overall = next(row for row in cli("run", *options.split()).json if row["trial"] == "overall")
    assert (overall["probes"], overall["rank1"]) == (4, 1)
