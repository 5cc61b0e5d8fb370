"""Features that are noise score chance, under every protocol and whatever is done with them."""

import zlib
from collections import Counter
from functools import partial
from itertools import product

import numpy as np
import pytest
from scipy.stats import binom

import gaitbench
from gaitbench import Method, StoredMethod, Trial, VolumeMethod, euclidean
from gaitbench.registry import installed
from gaitbench.vision.camera import Camera
from gaitbench.vision.silhouettes import Silhouettes
from support import Everything, overall, score

PEOPLE = [f"{number:03}" for number in range(76, 92, 2)]
LENS = Camera.looking_at((0, 0, 1), position=(4, 0, 1), focal=9, size=(8, 8))
STRAIGHT = {f"w{n}": {"trajectory": "straight"} for n in range(3)}
PATHS = STRAIGHT | {f"c{n}": {"trajectory": "curved"} for n in range(2)}
TREADMILL = {speed: {"condition": speed} for speed in ("slow", "fast")}
WALKS = {
    **dict.fromkeys(("straight-straight", "straight-curved", "curved-curved"), PATHS),
    **dict.fromkeys(("slow-fast", "one-view-enrolment"), TREADMILL),
    "casia-b": {walk: {"condition": "nm"} for walk in ("nm-01", "nm-02", "nm-05", "nm-06")},
    "casia-c": {walk: {"condition": "fn"} for walk in ("fn00", "fn01", "fn02", "fn03")},
    "oumvlp": {"00": {}, "01": {}},
    "gait3d": {f"w{n}": {"split": split} for n, split in enumerate(["test", "probe"] * 2)},
    "usf-challenge": {shoe: {"surface": "G", "shoe": shoe} for shoe in "AB"},
}


def speckles(*ids):
    return Silhouettes.of(noise(repr(ids).encode(), (20, 8, 8)) > 0)


def noise(seed, shape=64):
    return np.random.default_rng(zlib.crc32(seed)).normal(size=shape)


def features(sequence):
    return noise(sequence.silhouettes[0].mask.tobytes())


class Speckles(gaitbench.DataSet):
    """Laid out to suit a protocol. If `ragged`, every third person lacks their last walk."""

    stamps_are_content = True
    protocol: str
    ragged: bool = False

    def open(self, root):
        walks = WALKS.get(self.protocol, STRAIGHT)
        trained = ["001", "003"] if self.protocol in ("casia-b", "oumvlp", "gait3d") else []
        return gaitbench.Contents(
            [
                gaitbench.Recording(
                    subject=subject,
                    walk=walk,
                    camera=camera,
                    load=partial(speckles, subject, walk, camera),
                    stamp=f"{subject} {walk} {camera}",
                    attributes=walks[walk]
                    | {"session": f"{subject} {walk}"}
                    | ({"split": "train"} if subject in trained else {}),
                    calibration=LENS,
                    probe=camera != "top",
                )
                for subject, walk, camera in product(trained + PEOPLE, walks, ["L", "R", "top"])
                if not (self.ragged and subject in PEOPLE[::3] and walk == max(walks))
            ]
        )


class Sums(Method):
    def extract(self, sequence):
        return features(sequence)

    def match(self, probes, gallery, model):
        distances = euclidean(probes, [entry.data for entry in gallery])
        people = np.array([entry.subject for entry in gallery])
        return distances @ (people[:, None] == people)


class CountsItsTraining(Sums):
    def fit(self, training):
        return Counter(sample.subject for sample in training)

    def match(self, probes, gallery, model):
        counts = [1000 * model[entry.subject] for entry in gallery]
        return euclidean(probes, [entry.data for entry in gallery]) + counts


class SumsVolumes(Sums, VolumeMethod):
    def enrol(self, walk):
        return features(walk.sequences[0])


class SumsStored(StoredMethod):
    match = Sums.match

    def lookup(self, sequences):
        return [noise(repr(ids).encode()) for ids in sequences]


class PairsPlacesWithAliases(Sums):
    def match(self, probes, gallery, model):
        _, people = np.unique([entry.subject for entry in gallery], return_inverse=True)
        return np.arange(len(probes))[:, None] != people


class OtherSessions(gaitbench.Protocol):
    def trials(self, index):
        probes = gaitbench.select(index, probe=True)
        yield Trial(probes=probes, gallery=probes, exclude_same=("camera", "session"))


METHODS = [features, Sums, CountsItsTraining, SumsVolumes, SumsStored, PairsPlacesWithAliases]
BUILT_IN = sorted(installed().offers["protocol"])
CUTTING = ("slow-fast", "one-view-enrolment", "usf-challenge")


def assert_chance(protocol, name, *, ragged=False):
    dataset = Speckles(protocol=name, ragged=ragged)
    settings = {"protocol.views": "L R"} if WALKS.get(name) is TREADMILL else {}
    methods = [each for each in METHODS if each is not SumsStored or name not in CUTTING]
    results = score(methods, protocol, dataset, set=settings)
    assert not results.failures
    for row in results.to_arrow().to_pylist():
        if row["trial"] == "overall":
            chance = 1 / (len(PEOPLE) // 2 if name == "open-set" else len(PEOPLE))
            most = binom.isf(1e-4, row["probes"], chance) / row["probes"]
            assert row["rank1"] <= most <= 0.75, row["method"]


@pytest.mark.parametrize("protocol", BUILT_IN)
def test_noise_scores_chance_under_each_built_in_protocol(protocol):
    assert_chance(protocol, protocol)


@pytest.mark.parametrize("protocol", ["same-view", Everything, OtherSessions])
def test_noise_scores_chance_where_people_have_unequal_numbers_of_walks(protocol):
    assert_chance(protocol, "", ragged=True)


@pytest.mark.parametrize("protocol", CUTTING)
def test_a_whole_sequences_template_cannot_stand_for_a_stretch_of_it(protocol):
    settings = {} if protocol == "usf-challenge" else {"protocol.views": "L R"}
    with pytest.raises(gaitbench.Unsuitable, match="cuts sequences into stretches"):
        score(SumsStored, protocol, Speckles(protocol=protocol), set=settings)


def test_leaving_one_out_takes_a_call_of_match_for_each_walk_and_not_for_each_probe(empty_cache):
    calls = []

    class Counted(Sums):
        def match(self, probes, gallery, model):
            calls.append((len(probes), len(gallery)))
            return super().match(probes, gallery, model)

    assert overall(score(Counted, "same-view", Speckles(protocol="")))["probes"] == 48
    assert calls == [(8, 16)] * 6
