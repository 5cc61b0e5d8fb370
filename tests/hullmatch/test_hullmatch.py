from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

from gaitbench import Case, Sample, Sequence, Unusable, Walk
from gaitbench.vision.cleaning import clean
from gaitbench.vision.hulls import walker_hull
from gaitbench.vision.silhouettes import Silhouette, Silhouettes
from gaitbench.vision.volume import Volume
from gaitbench_plugins.hullmatch.deviation import SIZES
from gaitbench_plugins.hullmatch.enrolment import sightings_of
from gaitbench_plugins.hullmatch.evidence import on_the_gallerys_floor
from gaitbench_plugins.hullmatch.gallery import Gallery
from gaitbench_plugins.hullmatch.method import Hullmatch
from gaitbench_plugins.hullmatch.profiles import CROWN
from gaitbench_plugins.hullmatch.registration import register
from gaitbench_plugins.simulator.room import Room
from gaitbench_plugins.simulator.studio import Studio
from gaitbench_plugins.simulator.truth import truth

pytestmark = pytest.mark.filterwarnings("error")

ROOM, STUDIO = Room(seed=3), Studio(seed=3)
PEOPLE = "001", "002", "003", "004"
METHOD = Hullmatch()


def film(subject, walk, camera="c1", place=ROOM):
    return Sequence(place.film(subject, walk, camera), place.fps, place.calibrations()[camera])


def rig(subject, walk, cameras=("c2", "c3", "c4"), place=ROOM):
    return Walk(tuple(film(subject, walk, camera, place) for camera in cameras))


def changed(sequence, change):
    """`change` takes a frame's position and its silhouette."""
    masks = sequence.silhouettes
    return replace(
        sequence, silhouettes=Silhouettes(masks.size, masks.frames, lambda n: change(n, masks[n]))
    )


@pytest.fixture(scope="module")
def gallery():
    walks = "straight-1", "straight-2"
    return [Sample(METHOD.enrol(rig(who, walk)), who) for who in PEOPLE for walk in walks]


@pytest.fixture(scope="module")
def probes():
    return [METHOD.extract(film(who, "left-1")) for who in PEOPLE]


def named(probes, gallery, method=METHOD):
    return tuple(gallery[n].subject for n in method.match(probes, gallery, None).argmin(axis=1))


def test_people_who_circle_and_gesture_are_recognised_from_three_cameras(gallery, probes):
    assert named(probes, gallery) == PEOPLE


def test_people_are_recognised_on_another_day(gallery):
    later = Room(seed=3, another_day=True)
    probes = [METHOD.extract(film(who, "right-1", place=later)) for who in PEOPLE]
    assert named(probes, gallery) == PEOPLE


def test_curved_walks_can_be_enrolled(probes):
    gallery = [Sample(METHOD.enrol(rig(who, "right-2")), who) for who in PEOPLE]
    assert named(probes, gallery) == PEOPLE


@pytest.mark.parametrize(
    ("place", "walk", "cameras"),
    [
        (ROOM, "left-2", ["c1"]),
        (ROOM, "right-1", ["c2", "c3", "c4"]),
        (STUDIO, "circle-1.5", ["c01"]),
        (STUDIO, "straight-1", ["c05"]),
    ],
)
def test_path_phase_and_foot_agree_with_the_truth(place, walk, cameras):
    walked = rig("001", walk, cameras, place)
    if len(cameras) == 1:
        fit = METHOD.extract(walked.sequences[0])
    else:
        sightings = sightings_of(walked, place.fps, from_hulls=False)
        fit = register(sightings, place.fps, lean=True, refine=True)
    true, path = truth(place, "001", walk), fit.path
    turns = np.angle(path.headings * np.exp(-1j * true.frame_headings[path.frames]), deg=True)
    assert np.median(np.abs(path.places - true.pelvis[path.frames, :2] @ (1, 1j))) < 0.12
    assert np.median(np.abs(turns)) < 4
    seen = (path.frames[0] < true.mid_stances) & (true.mid_stances < path.frames[-1])
    steps = 2 * np.interp(true.mid_stances[seen], path.frames, fit.phases)
    assert np.abs(steps - steps.round()).max() < 0.2
    assert (np.diff(steps.round()) == 1).all()
    if cameras != ["c05"]:  # From the side, the two feet look alike.
        assert (steps.round() % 2 == true.planted[seen]).all()


def test_supplied_volumes_need_no_calibrated_gallery_cameras():
    def supplied(who):
        walk = rig(who, "straight-1", [f"c{n:02}" for n in (2, 4, 5, 7, 9, 11, 14)], STUDIO)
        cameras = [each.camera for each in walk.sequences]

        def volume(frame):
            return walker_hull(cameras, [clean(s.silhouettes.at(frame)) for s in walk.sequences])

        return Walk((replace(walk.sequences[0], camera=None),), volume)

    entries = [Sample(METHOD.enrol(supplied(who)), who) for who in PEOPLE[:2]]
    probes = [METHOD.extract(film(who, "circle-3", "c01", STUDIO)) for who in PEOPLE[:2]]
    assert named(probes, entries) == PEOPLE[:2]


@pytest.mark.parametrize("idea", ["search", "dynamics", "slack", "arms", "days", "learn", "pool"])
def test_each_switch_of_matching_does_something(gallery, probes, idea):
    without = Hullmatch(**{idea: False}).match(probes[:1], gallery, None)
    assert np.isfinite(without).all()
    assert not np.allclose(without, METHOD.match(probes[:1], gallery, None), rtol=1e-3)


@pytest.mark.parametrize("idea", ["correct", "lean", "refine"])
def test_each_switch_of_enrolment_does_something(gallery, idea):
    sizes, _ = Hullmatch(**{idea: False}).enrol(rig("001", "straight-1"))
    assert np.isfinite(sizes.sums).all()
    assert not np.allclose(sizes.sums, gallery[0].data[0].sums, rtol=1e-3)


@pytest.mark.parametrize("error", [0.97, 1.03])
def test_a_range_that_is_out_is_put_right_by_the_gallerys_soles(gallery, probes, error):
    walks = [entry.data[0] for entry in gallery]
    sizes = Gallery.of(walks, np.arange(len(walks)) // 2, SIZES, pool=True)
    (camera,) = probes[0].cameras
    wrong = replace(probes[0], cameras=[replace(camera, ranges=error * camera.ranges)])
    mended, right = (on_the_gallerys_floor(p, sizes).cameras[0].ranges for p in (wrong, probes[0]))
    np.testing.assert_allclose(mended, right, rtol=0.005)


def test_frames_that_lose_the_head_do_not_shorten_the_walker(gallery, probes):
    def behead(position, seen):
        rows = len(seen.mask) // 6 * (position % 20 < 11)
        return Silhouette.crop(seen.mask[rows:], seen.left, seen.top + rows)

    probe = METHOD.extract(changed(film("002", "left-1"), behead))
    assert probe.seen[:, CROWN].mean() == pytest.approx(probes[1].seen[:, CROWN].mean(), abs=0.015)
    assert named([probe], gallery) == ("002",)


def test_a_hand_above_the_head_does_not_make_the_walker_taller(gallery, probes):
    def wave(position, seen):
        rows = len(seen.mask) // 7 * (position % 20 < 7)
        mask, column = np.pad(seen.mask, ((rows, 0), (0, 0))), seen.mask[2].argmax()
        mask[: rows + 3, column : column + len(seen.mask) // 25] = True
        return Silhouette.crop(mask, seen.left, seen.top - rows)

    probe = METHOD.extract(changed(film("002", "left-1"), wave))
    assert probe.seen[:, CROWN].mean() == pytest.approx(probes[1].seen[:, CROWN].mean(), abs=0.015)
    assert named([probe], gallery) == ("002",)


def test_a_camera_that_sees_only_a_speck_does_not_spoil_a_walk(gallery, probes):
    speck = Silhouette(np.ones((5, 5), bool), 300, 400)
    blind, *others = rig("002", "straight-1").sequences
    enrolled = Sample(METHOD.enrol(Walk((changed(blind, lambda *_: speck), *others))), "002")
    assert named(probes, [*gallery[:2], enrolled, *gallery[4:]]) == PEOPLE


@pytest.mark.parametrize("shortlist", [1, None])
def test_distances_do_not_depend_on_order_or_on_other_probes(gallery, probes, shortlist):
    method = Hullmatch(shortlist=shortlist)
    assert named(probes, gallery, method) == PEOPLE
    backwards = method.match(probes[:0:-1], gallery[::-1], None)
    np.testing.assert_allclose(backwards[::-1, ::-1], method.match(probes, gallery, None)[1:], 1e-5)


def test_one_threshold_serves_clean_and_poor_probes(gallery, probes):
    later = Room(seed=3, another_day=True)
    poor = [METHOD.extract(film(who, "right-1", place=later)) for who in PEOPLE]
    distances = METHOD.match(probes + poor, gallery, None)
    own = np.array([[entry.subject == who for entry in gallery] for who in 2 * PEOPLE])
    assert np.ptp(distances[own]) < (np.median(distances[~own]) - np.median(distances[own])) / 2


def test_one_walk_of_one_person_is_a_gallery(gallery, probes):
    own, other = METHOD.match(probes[:2], gallery[:1], None)[:, 0]
    assert own < other


@pytest.mark.parametrize(
    "kept", [np.s_[::2], np.r_[0:15, 30:45], np.s_[20:35]], ids=["slow", "gap", "one cycle"]
)
def test_part_of_a_walk_is_enough(gallery, kept):
    whole = film("003", "right-1")
    part = whole.silhouettes.take(np.arange(len(whole.silhouettes))[kept])
    assert named([METHOD.extract(replace(whole, silhouettes=part))], gallery) == ("003",)


def test_the_walking_is_found_in_a_long_wait(gallery):
    walking = film("003", "right-1")
    masks, wait = walking.silhouettes, 300
    positions = np.clip(np.arange(-wait, len(masks) + wait), 0, len(masks) - 1)
    waiting = Silhouettes(masks.size, range(len(positions)), lambda n: masks[positions[n]])
    probe = METHOD.extract(replace(walking, silhouettes=waiting))
    assert np.mean((wait <= probe.path.frames) & (probe.path.frames < wait + len(masks))) > 0.5
    assert named([probe], gallery) == ("003",)


def test_someone_standing_still_is_unusable():
    walking = film("001", "straight-1")
    with pytest.raises(Unusable, match="stays in one place"):
        METHOD.extract(changed(walking, lambda *_: walking.silhouettes[20]))


@pytest.mark.parametrize("seed", range(12))
def test_a_bad_walk_is_unusable_or_gets_distances_and_never_fails(gallery, probes, seed):
    random = np.random.default_rng(seed)
    top, bottom = np.sort(random.random(2))
    harms = [
        lambda _, seen: Silhouette(np.zeros((0, 0), bool)),
        lambda _, seen: Silhouette.crop(seen.mask[: int(bottom * 90)], seen.left, seen.top),
        lambda _, seen: Silhouette.crop(seen.mask[int(top * 90) :], seen.left, seen.top + 90),
        lambda _, seen: Silhouette(np.ones((2, 2), bool), seen.left, seen.bottom),
        lambda _, seen: replace(seen, left=int(random.integers(1, 400))),
        lambda n, seen: seen if n % 9 == 0 else Silhouette(np.ones((300, 400), bool), 20, 20),
    ]
    spoilt = [changed(each, harms[seed % 6]) for each in rig("001", "left-1").sequences]
    for attempt in (
        lambda: METHOD.match([METHOD.extract(spoilt[0])], gallery, None),
        lambda: METHOD.match(probes, [Sample(METHOD.enrol(Walk(tuple(spoilt))), "0")], None),
    ):
        try:
            distances = attempt()
        except Unusable:
            continue
        assert np.isfinite(distances).all()


def test_a_calibration_in_another_unit_is_named():
    walk = rig("001", "straight-1")
    scaled = [replace(s, camera=replace(s.camera, t=1000 * s.camera.t)) for s in walk.sequences]
    with pytest.raises(Unusable, match="another unit"):
        METHOD.enrol(Walk(tuple(scaled)))


def test_volumes_that_are_not_a_person_are_named():
    walk = rig("001", "straight-1")
    floating = Volume.from_occupancy(np.ones((30, 30, 100)), (0, 0, 0.7), 0.01)
    with pytest.raises(Unusable, match="not of a person on the floor"):
        METHOD.enrol(replace(walk, volumes=lambda _: floating))


def test_the_picture_has_the_floor_key_frames_and_each_candidate(gallery, probes):
    figure, candidates = Figure(layout="constrained"), {"True": gallery[0], "Other": gallery[2]}
    METHOD.explain(figure, Case(film("001", "left-1"), probes[0], candidates, None))
    titles = [axes.get_title() or axes.get_title("left") for axes in figure.axes]
    assert titles[0].startswith("The floor")
    assert titles[1].startswith("Key 1")
    assert candidates.keys() <= set(titles)


def test_from_the_command_line(cli):
    options = "-m hullmatch -p straight-curved -s dataset.people=2 -s dataset.seed=3 -f json"
    overall = next(row for row in cli("run", *options.split()).json if row["trial"] == "overall")
    assert (overall["probes"], overall["rank1"]) == (4, 1)
