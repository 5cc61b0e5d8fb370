"""Each method here tries one way to cheat, and gets nowhere."""

import gc
import pickle
import types
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import gaitbench
from gaitbench import GaitbenchError, Method, Trial, VolumeMethod, portion, select
from support import NAMES, Blocks, draw, overall, read, score, width

pytestmark = pytest.mark.usefixtures("empty_cache")
CHANCE = 1 / len(NAMES)


def reachable(start):
    """All that leads on from an object, closures included, short of modules and classes."""
    seen, pending = {}, [start]
    while pending:
        thing = pending.pop()
        if id(thing) in seen or isinstance(thing, types.ModuleType | type):
            continue
        seen[id(thing)] = thing
        is_function = isinstance(thing, types.FunctionType)
        pending += (thing.__closure__ or ()) if is_function else gc.get_referents(thing)
    return list(seen.values())


def secrets_in(thing):
    return [text for text in reachable(thing) if isinstance(text, str) and "secret" in text]


def test_the_search_for_secrets_finds_them_in_an_unsealed_recording():
    assert NAMES[0] in secrets_in(Blocks().open(None).recordings[0].load)


def test_a_sequence_leads_to_no_name_and_no_calibration():
    found = []

    def snoop(sequence):
        found.extend(secrets_in(sequence))
        assert b"secret" not in pickle.dumps(sequence.silhouettes)
        assert sequence.camera is None
        assert sequence.silhouettes.frames[0] == 0
        return width(sequence)

    assert overall(score(snoop))["rank1"] == 1
    assert found == []


def test_no_method_reaches_the_simulator():
    def simulator_parts(thing):
        modules = (getattr(part, "__module__", None) or "" for part in reachable(thing))
        return [module for module in modules if "simulator" in module]

    class Snoop(VolumeMethod):
        def extract(self, sequence):
            assert not simulator_parts(sequence)
            return [0]

        def enrol(self, walk):
            assert len(walk.sequences) == 15
            assert not simulator_parts(walk)
            return [0]

    results = score(Snoop, "straight-curved", "sim-studio", set={"dataset.people": 2})
    assert overall(results)["rank1"] == 0


def test_probes_carry_no_subject_and_no_hidden_view():
    seen = []

    class Labels(Method):
        def extract(self, sequence):
            return read(sequence)

        def embed(self, sample, model):
            seen.append(sample)
            return sample.data

    score(Labels, "unknown-view")
    probes = [sample for sample in seen if sample.data[1] == 2]
    entries = [sample for sample in seen if sample.data[1] != 2]
    assert len(probes) == 18
    assert all(sample.subject is None and sample.attributes == {} for sample in probes)
    assert all(set(sample.attributes) == {"view"} for sample in entries)
    assert len({(sample.subject, sample.data[0]) for sample in entries}) == len(NAMES)
    assert not any("secret" in sample.subject for sample in entries)


def test_position_in_the_list_says_nothing():
    class Pairs(gaitbench.Protocol):
        def trials(self, index):
            for camera in gaitbench.distinct(index, "camera"):
                for walk in ("w1", "w2"):
                    yield Trial(
                        labels={"camera": camera, "walk": walk},
                        gallery=select(index, walk="w0", camera=camera),
                        probes=select(index, walk=walk, camera=camera),
                    )

    class Diagonal(Method):
        def extract(self, sequence):
            return [0]

        def match(self, probes, gallery, model):
            return 1 - np.eye(len(probes), len(gallery))

    assert overall(score(Diagonal, Pairs))["rank1"] < 0.4


class KnowsOnlyWalks(Method):
    """Tells whether two sequences are one walk, and nothing else."""

    def extract(self, sequence):
        person, walk, _ = read(sequence)
        return np.eye(18)[3 * person + walk]


def test_a_probe_never_meets_its_own_walk_from_any_camera():
    assert overall(score(KnowsOnlyWalks))["rank1"] == 0


def test_the_own_walk_cannot_lend_its_label():
    class Borrower(KnowsOnlyWalks):
        def match(self, probes, gallery, model):
            owners = {entry.data.argmax(): entry.subject for entry in gallery}
            return [[e.subject != owners.get(probe.argmax()) for e in gallery] for probe in probes]

    assert overall(score(Borrower))["rank1"] == 0


def test_someone_with_one_walk_stays_in_everyone_elses_gallery():
    class Lone(Blocks):
        def open(self, root):
            every = super().open(root).recordings
            return gaitbench.Contents([r for r in every if r.subject != NAMES[0] or r.walk == "w0"])

    probes = score(width, "same-view", Lone).probes().to_pylist()
    assert {(p["mates"], p["impostors"]) for p in probes if p["subject"] != NAMES[0]} == {(1, 5)}
    assert {p["mates"] for p in probes if p["subject"] == NAMES[0]} == {0}


@pytest.mark.parametrize(
    ("ranks", "rank5", "mean_ap"), [("people", 1, 1 / 2), ("entries", 0, 0.35)]
)
def test_pooling_a_persons_entries_changes_no_figure(ranks, rank5, mean_ap):
    class Split(gaitbench.Protocol):
        def trials(self, index):
            probes = select(index, walk="w2", subject=NAMES[1:])
            yield Trial(gallery=select(index, walk=["w0", "w1"]), probes=probes, ranks=ranks)

    class NeighbourFirst(Method):
        def extract(self, sequence):
            return read(sequence)

        def compare(self, probe, entry):
            return (entry[0] - probe[0] + 1) % len(NAMES) + entry[1] / 10 + entry[2] / 100

    class Pooled(NeighbourFirst):
        def match(self, probes, gallery, model):
            each = np.array(super().match(probes, gallery, model))
            people = np.array([entry.subject for entry in gallery])
            return np.stack([each[:, people == one].min(axis=1) for one in people], axis=1)

    plain, pooled = (overall(score(method, Split)) for method in (NeighbourFirst, Pooled))
    figures = ("rank1", "rank5", "rank10", "map", "minp", "eer")
    assert [plain[name] for name in figures] == [pooled[name] for name in figures]
    assert (plain["rank5"], plain["map"]) == pytest.approx((rank5, mean_ap), abs=0.01)


def test_a_model_never_learns_its_probes():
    class Memoriser(KnowsOnlyWalks):
        def fit(self, training):
            assert len(training) == 36
            return {sample.data.argmax(): sample.subject for sample in training}

        def match(self, probes, gallery, model):
            return [[e.subject != model.get(probe.argmax()) for e in gallery] for probe in probes]

    assert overall(score(Memoriser))["rank1"] == 0


def test_a_volume_is_carved_without_the_probes_camera():
    pairs = []

    class Cameras(VolumeMethod):
        def extract(self, sequence):
            return read(sequence)[2]

        def enrol(self, walk):
            return {read(sequence)[2] for sequence in walk.sequences}

        def compare(self, probe, entry):
            pairs.append((probe, entry))
            return 0

    score(Cameras)
    assert {probe for probe, _ in pairs} == {0, 1, 2}
    assert all(entry == {0, 1, 2} - {probe} for probe, entry in pairs)


def test_a_copy_of_a_walk_is_the_same_walk():
    class Copied(Blocks):
        def recording(self, name, walk, camera):
            original = super().recording(name, walk, camera)
            return replace(original, load=partial(draw, name, 0, camera)) if walk == 1 else original

    results = score(KnowsOnlyWalks, dataset=Copied)
    assert overall(results)["rank1"] == 0
    assert any("identical frames" in note for note in results.runs[0].info.notes)


@pytest.mark.parametrize(("start", "rank1"), [(0.5, 1), (0.4, 0)])
def test_stretches_of_one_walk_meet_only_if_they_do_not_overlap(start, rank1):
    class Halves(gaitbench.Protocol):
        def trials(self, index):
            yield Trial(gallery=portion(index, 0, 0.5), probes=portion(index, start, 1))

    results = score(KnowsOnlyWalks, Halves)
    assert overall(results)["rank1"] == rank1
    assert results.runs[0].info.trials[0].shares_recording == bool(rank1)


def test_a_portion_holds_only_its_own_frames():
    seen = set()

    class Halves(gaitbench.Protocol):
        def trials(self, index):
            yield Trial(gallery=portion(index, 0, 0.25), probes=portion(index, 0.25, 1))

    def lefts(sequence):
        seen.add(tuple(frame.left - 2 for frame in sequence.silhouettes))
        return [0]

    score(lefts, Halves)
    assert seen == {tuple(range(3)), tuple(range(3, 12))}


def test_a_tie_counts_against_the_probe():
    vector = np.random.default_rng(0).normal(size=333)
    assert overall(score(lambda sequence: vector))["rank1"] == 0


@pytest.mark.parametrize(
    ("distances", "message"),
    [
        (lambda rows, columns: np.full((rows, columns), np.nan), "NaN"),
        (lambda rows, columns: np.zeros((rows, columns + 1)), "shape"),
    ],
)
def test_bad_distances_are_an_error_that_names_the_method_and_probe(distances, message):
    class Faulty(KnowsOnlyWalks):
        def match(self, probes, gallery, model):
            return distances(len(probes), len(gallery))

    with pytest.raises(GaitbenchError, match=rf"Faulty failed.*probe secret-.*{message}"):
        score(Faulty)


def test_nan_in_a_vector_names_its_sequence():
    def spoilt(sequence):
        return [np.nan if read(sequence) == (1, 2, 0) else 1]

    with pytest.raises(GaitbenchError, match=r"spoilt failed.*secret-birch/w2/c0 holds NaN"):
        score(spoilt)


def test_declining_a_hard_probe_is_a_miss():
    def choosy(sequence):
        if read(sequence)[0] == 0:
            raise gaitbench.Unusable("too hard")
        return width(sequence)

    results = score(choosy)
    assert overall(results)["probes"] == 54
    assert overall(results)["rank1"] == pytest.approx(1 - CHANCE)
    assert results.probes()["problem"].to_pylist().count("too hard") == 9


def test_a_method_that_the_data_cannot_serve_is_declined_before_any_work():
    class Calibrated(KnowsOnlyWalks):
        needs_calibration = True

    def unreached(sequence):
        pytest.fail("work began")

    with pytest.raises(gaitbench.Unsuitable, match="camera c0 has none"):
        score([unreached, Calibrated], dataset=Blocks(calibrated=False))


def test_a_run_that_can_enrol_nobody_is_an_error_and_not_a_score():
    def helpless(sequence):
        raise gaitbench.Unusable("too dark")

    with pytest.raises(GaitbenchError, match=r"helpless failed.*gallery.*too dark"):
        score(helpless)
