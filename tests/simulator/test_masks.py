"""The faults of each kind of segmentation."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from gaitbench_plugins.simulator.chance import chance
from gaitbench_plugins.simulator.ellipse import Ellipse
from gaitbench_plugins.simulator.outfit import Part
from gaitbench_plugins.simulator.room import Room
from gaitbench_plugins.simulator.studio import Studio
from gaitbench_plugins.simulator.subtraction import Subtraction


def test_a_garment_is_lost_only_before_a_background_of_its_shade():
    studio = Studio(seed=1)
    camera, scene = studio.rig["c05"].camera, studio.scene("001", "straight-1")
    shades = np.full(len(Part), 0.1)
    shades[Part.TOP] = 0.6
    scene, frame = replace(scene, shades=shades), len(scene.ellipsoids) // 2
    top, bottom = camera.project([(0, 0, 1.25), (0, 0, 1.1)])[:, 1].astype(int)

    def image(shade, right=camera.size[0]):
        behind = np.array([[0, top, right, bottom, shade]])
        return Subtraction(scene, camera, behind, 1, chance("take"))(frame).image(camera.size)

    whole, cut = image(0.35), image(0.6)
    assert cut[top:bottom].sum() < 0.25 * whole[top:bottom].sum()
    cut[top:bottom] = whole[top:bottom]
    assert np.array_equal(cut, whole)
    assert np.array_equal(image(0.6, right=100), whole)


def test_bands_go_missing_more_outdoors_than_in():
    def share(kind, walk, camera):
        films = (kind(seed=seed).film("001", walk, camera) for seed in range(60))
        frames = (film[int(place * len(film))] for film in films for place in (0.3, 0.5, 0.7))
        # The head and the feet are left out, because specks lie beyond them.
        return np.mean(
            [not f.mask[len(f.mask) // 5 : -len(f.mask) // 5].any(1).all() for f in frames]
        )

    assert 0 < share(Studio, "straight-1", "c05") < share(Ellipse, "G-A-NB-may", "L") < 0.17


def images(**parameters):
    room = Room(seed=1, **parameters)
    films = [room.film(subject, "left-1", "c1") for subject in ("001", "002", "003")]
    return np.array([film[frame].image(film.size) for film in films for frame in range(0, 40, 2)])


@pytest.fixture(scope="module")
def exact():
    return images(noise=0)


def test_without_noise_both_kinds_draw_the_exact_outline(exact):
    assert np.array_equal(exact, images(noise=0, masks="subtraction"))


def test_a_learned_segmenter_is_smooth_and_worsens_with_noise(exact):
    def outline(frames):
        found = (
            cv2.findContours(f.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE) for f in frames
        )
        return sum(cv2.arcLength(each, True) for contours, _ in found for each in contours)

    assert outline(images()) < 0.95 * outline(exact) < outline(images(masks="subtraction"))
    wrong = [(images(noise=noise) ^ exact).sum() / exact.sum() for noise in (0.5, 1, 3, 10)]
    assert np.all(np.diff(wrong) > 0.005)
    assert 0.02 < wrong[1] < 0.1


def test_a_learned_segmenter_loses_hands_and_feet_and_merges_legs():
    room, exact = Room(seed=1), Room(seed=1, noise=0)
    camera, lost, filled = room.rig["c1"].camera, {part: [] for part in Part}, []
    for subject in ("001", "002", "003", "004"):
        scene = room.scene(subject, "left-1")
        film, true = room.film(subject, "left-1", "c1"), exact.film(subject, "left-1", "c1")
        for frame, ellipsoids in enumerate(scene.ellipsoids):
            image = film[frame].image(film.size)
            for part in (Part.TOP, Part.HANDS, Part.SHOES):
                tip = scene.pieces[scene.parts == part][-1 if part != Part.TOP else 0, 1]
                x, y = camera.project(ellipsoids[tip, :, 3]).round().astype(int)
                lost[part].append(not image[y, x])
            knees = true[frame].top + int(0.72 * len(true[frame].mask))
            legs = [
                np.diff(each[knees]).sum() // 2 for each in (true[frame].image(film.size), image)
            ]
            if legs[0] == 2:
                filled.append(legs[1] == 1)
    assert not any(lost[Part.TOP])
    assert 0.1 < np.mean(lost[Part.HANDS]) < 0.7
    assert 0.05 < np.mean(lost[Part.SHOES]) < 0.6
    assert 0.15 < np.mean(filled) < 0.8
