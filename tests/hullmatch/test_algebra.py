"""The pooling of walks and the split distance, against the textbook's direct forms."""

import numpy as np
import pytest
from scipy.spatial.distance import mahalanobis

from gaitbench_plugins.hullmatch.deviation import KINDS, Deviations
from gaitbench_plugins.hullmatch.distance import squares_by_part
from gaitbench_plugins.hullmatch.evidence import gather
from gaitbench_plugins.hullmatch.gallery import _SHARED, Gallery
from gaitbench_plugins.hullmatch.profiles import VALUES

PEOPLE = np.array([1, 0, 1, 2, 0, 1])
FRAMES = 12


def any_walk(random, kind):
    waves = random.normal(size=(FRAMES, len(kind.person)))
    waves[:, 0] = 1
    profiles = random.normal(size=(FRAMES, VALUES))
    return Deviations(waves, random.uniform(0.2, 1, FRAMES), profiles, profiles)


@pytest.mark.parametrize("kind", KINDS)
def test_pooled_weights_are_those_of_one_gaussian_process_over_every_frame(kind):
    random = np.random.default_rng(0)
    walks = [any_walk(random, kind) for _ in PEOPLE]
    waves = np.vstack([walk.waves for walk in walks])
    seen = np.vstack([walk.profiles[:, kind.values] for walk in walks])
    whose, which = np.repeat(PEOPLE, FRAMES), np.repeat(range(len(PEOPLE)), FRAMES)
    covariance = np.diag(1 / np.concatenate([walk.weights for walk in walks]))
    covariance += (waves * kind.person) @ waves.T * (_SHARED + (whose[:, None] == whose))
    covariance += (waves * kind.walk) @ waves.T * (which[:, None] == which)
    gallery = Gallery.of([walk.summary(kind) for walk in walks], PEOPLE, kind, pool=True)
    for person, weights in enumerate(gallery.candidates):
        with_frames = (waves * kind.person).T * (_SHARED + (whose == person))
        np.testing.assert_allclose(
            weights, with_frames @ np.linalg.solve(covariance, seen), 0, 1e-8
        )


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_level_responds_to_a_change_of_every_frame(kind):
    random = np.random.default_rng(1)
    walks = [any_walk(random, kind).summary(kind) for _ in PEOPLE]
    gallery = Gallery.of(walks, PEOPLE, kind, pool=True)
    level, view, swing = gather(any_walk(random, kind), gallery)
    assert level.filters.sum() > 0.5
    np.testing.assert_allclose(np.vstack([view.filters, swing.filters]).sum(axis=1), 0, atol=1e-8)


def test_the_parts_add_up_and_none_depends_on_a_later_one():
    random = np.random.default_rng(2)
    parts, misses = random.permutation(np.arange(20) % 4), random.normal(size=(3, 20))
    covariance = np.cov(random.normal(size=(20, 60)))
    squares = squares_by_part(misses, covariance, parts)
    for last in range(4):
        kept = parts <= last
        inverse = np.linalg.inv(covariance[kept][:, kept])
        expected = [mahalanobis(miss[kept], 0 * miss[kept], inverse) ** 2 for miss in misses]
        np.testing.assert_allclose(squares[:, : last + 1].sum(axis=1), expected)
