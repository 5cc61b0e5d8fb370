"""A clothed body as ellipsoids. Each piece of it is the convex hull of two of them."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .body import Body
from .movement import Floats
from .outfit import Part
from .pose import ARM, CHEST, FOOT, FOREARM, HEAD, PELVIS, SHANK, THIGH, TOES, Pose

Triple = tuple[float, float, float]


@dataclass
class Figure:
    shades: tuple[float, ...]
    """Of each part."""
    segments: list[int] = field(default_factory=list)
    centres: list[Triple] = field(default_factory=list)
    radii: list[Triple] = field(default_factory=list)
    links: list[tuple[int, int]] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    """Of each link."""

    def add(self, segment: int, centre: Triple, radii: Triple | float) -> int:
        """An ellipsoid that moves with a segment, in that segment's axes."""
        self.segments.append(segment)
        self.centres.append(centre)
        self.radii.append(radii if isinstance(radii, tuple) else (radii, radii, radii))
        return len(self.segments) - 1

    def join(self, part: Part, *chain: int) -> None:
        self.links += pairwise(chain)
        self.parts += [part] * (len(chain) - 1)

    @property
    def pieces(self) -> NDArray[np.int64]:
        return np.array(self.links, np.int64)

    def posed(self, pose: Pose) -> Floats:
        """(frames, ellipsoids, 3, 4): each maps the unit sphere into the world."""
        axes = pose.axes[:, self.segments]
        centres = pose.origins[:, self.segments] + np.einsum("feij,ej->fei", axes, self.centres)
        return np.concatenate([axes * np.array(self.radii)[:, None], centres[..., None]], -1)


def dress(body: Body) -> Figure:
    figure = Figure(body.outfit.shades)
    seat, hem, collar = _add_trunk(figure, body)
    _add_head(figure, body)
    for side in range(2):
        _add_leg(figure, body, side)
        _add_arm(figure, body, side, collar)
    if body.outfit.skirt:
        _add_skirt(figure, body, Part.TROUSERS, seat, body.outfit.skirt, 0.015)
    if body.outfit.coat:
        _add_skirt(figure, body, Part.TOP, hem, body.outfit.coat, body.outfit.top_ease)
    _add_bag(figure, body)
    return figure


def _add_trunk(figure: Figure, body: Body) -> tuple[int, int, int]:
    """Returns the seat, the hem and the collar."""
    size, ease = body.measures, body.outfit.top_ease
    waist_height = body.above_hips("waistheightomphalion")
    chest_height = body.above_hips("chestheight") - waist_height
    nape_height = body.above_hips("cervicaleheight") - waist_height
    shoulder_height = body.above_hips("acromialheight") - waist_height
    chest_depth, chest_width = size["chestdepth"] / 2, size["chestbreadth"] / 2 + 0.015
    seat_depth, seat_width = size["buttockdepth"] / 2, size["hipbreadth"] / 2
    # Loose cloth hangs from the chest instead of following the waist.
    hang = min(1.0, ease / 0.03)
    waist_depth = max(size["waistdepth"] / 2, hang * 0.95 * chest_depth)
    waist_width = max(size["waistbreadth"] / 2, hang * chest_width)

    snug = body.outfit.trouser_ease
    seat = figure.add(PELVIS, (-0.018, 0, -0.005), (seat_depth + snug, seat_width + snug, 0.115))
    waist = figure.add(CHEST, (0.008, 0, 0), (waist_depth + ease, waist_width + ease, 0.07))
    hem_radii = (max(seat_depth, waist_depth) + ease, max(seat_width, waist_width) + ease, 0.02)
    hem = figure.add(PELVIS, (-0.008, 0, -body.outfit.hem), hem_radii)
    chest = figure.add(
        CHEST, (0.008, 0, chest_height), (chest_depth + 0.7 * ease, chest_width + ease, 0.13)
    )
    yoke_radii = (0.66 * chest_depth + 0.5 * ease, body.shoulder_offset + 0.02, 0.06)
    yoke = figure.add(CHEST, (-0.018, 0, shoulder_height - 0.04), yoke_radii)
    collar_radius = body.radius("neckcircumference") + 0.5 * ease
    collar = figure.add(
        CHEST, (-0.008, 0, nape_height - 0.03), (collar_radius, collar_radius, 0.03)
    )
    figure.join(Part.TOP, seat, waist, chest, yoke, collar)
    figure.join(Part.TOP, hem, waist)
    return seat, hem, collar


def _add_skirt(figure: Figure, body: Body, part: Part, top: int, share: float, ease: float) -> None:
    """Cloth that spans both thighs, for a share of their length."""
    radius = body.radius("thighcircumference") + ease
    hem = (0, 0, -share * body.thigh)
    left, right = (figure.add(THIGH + side, hem, (radius, radius, 0.02)) for side in range(2))
    figure.join(part, top, left, right, top)


def _add_head(figure: Figure, body: Body) -> None:
    size, hair = body.measures, body.outfit.hair
    length, breadth = size["headlength"] / 2, size["headbreadth"] / 2
    top = size["stature"] - size["cervicaleheight"]
    ears = top - size["tragiontopofhead"]
    chin = ears + 0.02 - size["mentonsellionlength"]
    dome = 0.68 * size["tragiontopofhead"]
    neck = 0.92 * body.radius("neckcircumference")
    skull = figure.add(HEAD, (0.022, 0, top - dome), (length + hair, breadth + hair, dome + hair))
    jaw = figure.add(HEAD, (0.022 + 0.42 * length, 0, chin + 0.045), (0.055, 0.052, 0.045))
    nose = figure.add(HEAD, (0.024 + length, 0, ears - 0.012), (0.017, 0.015, 0.022))
    figure.join(
        Part.HEAD, figure.add(HEAD, (0, 0, -0.02), neck), figure.add(HEAD, (0.012, 0, ears), neck)
    )
    figure.join(Part.HEAD, skull, jaw)
    figure.join(Part.HEAD, nose, nose)
    if body.hair_length and body.outfit.hair_tied:
        bun = figure.add(HEAD, (0.022 - 0.85 * length, 0, top + hair - 0.03), 0.045)
        figure.join(Part.HEAD, bun, bun)
    elif fall := body.hair_length:
        ends = (-0.045 - 0.15 * fall, 0, ears - fall + 0.03)
        figure.join(Part.HEAD, skull, figure.add(HEAD, ends, (0.05, breadth + hair, 0.035)))


def _add_leg(figure: Figure, body: Body, side: int) -> None:
    outfit, shank = body.outfit, body.leg - body.thigh
    ease = 0.0 if outfit.skirt else outfit.trouser_ease
    ankle = body.radius("anklecircumference") if outfit.skirt else outfit.cuff
    thigh = body.radius("thighcircumference") + 0.6 * ease
    knee = max(0.95 * body.radius("lowerthighcircumference") + ease, ankle)
    calf = max(body.radius("calfcircumference") + ease, ankle)
    figure.join(
        Part.TROUSERS,
        figure.add(THIGH + side, (0.004, 0, -0.1), (thigh, 0.93 * thigh, 0.13)),
        figure.add(SHANK + side, (0, 0, 0), (knee, 0.95 * knee, knee)),
        figure.add(SHANK + side, (-0.012, 0, -0.33 * shank), (calf, 0.95 * calf, 0.09)),
        figure.add(SHANK + side, (0, 0, 0.015 - shank), (ankle, 0.88 * ankle, 0.025)),
    )
    width, floor = body.measures["footbreadthhorizontal"] / 2 + 0.006, -body.ankle_height
    instep = figure.add(FOOT + side, (0.005, 0, -0.012), (0.052, 0.038, 0.045))
    heel = figure.add(
        FOOT + side, (0.012 - body.heel, 0, floor + 0.022), (0.04, 0.8 * width, 0.022)
    )
    ball = figure.add(TOES + side, (0, 0, 0.027), (0.04, width, 0.027))
    tip = figure.add(TOES + side, (body.toes - 0.035, 0, 0.022), (0.035, 0.72 * width, 0.02))
    figure.join(Part.SHOES, instep, heel, ball, instep)
    figure.join(Part.SHOES, ball, tip)


def _add_arm(figure: Figure, body: Body, side: int, collar: int) -> None:
    size, sleeve = body.measures, 0.6 * body.outfit.top_ease
    lower_sleeve = sleeve + 0.003 if body.outfit.long_sleeves else 0.0
    forearm, hand = size["radialestylionlength"], size["handlength"]
    elbow = 0.92 * body.radius("forearmcircumferenceflexed") + lower_sleeve
    wrist, upper = body.radius("wristcircumference"), body.shoulder_radius + sleeve
    cuff = wrist + lower_sleeve
    figure.join(
        Part.TOP,
        collar,
        figure.add(ARM + side, (-0.005, 0, -0.045), (upper + 0.004, upper, 1.35 * upper)),
        figure.add(FOREARM + side, (0, 0, -0.01), elbow),
        figure.add(FOREARM + side, (0, 0, 0.01 - forearm), (cuff, cuff, 0.02)),
    )
    palm = (size["handbreadth"] / 2, 0.022, 0.045)
    figure.join(
        Part.HANDS,
        figure.add(FOREARM + side, (0, 0, -forearm), 0.9 * wrist),
        figure.add(FOREARM + side, (0.004, 0, -forearm - 0.42 * hand), palm),
        figure.add(FOREARM + side, (0.004, 0, -forearm - 0.72 * hand), (0.028, 0.018, 0.022)),
    )


def _add_bag(figure: Figure, body: Body) -> None:
    size, outfit = body.measures, body.outfit
    outward, hand = 1 - 2 * outfit.bag_side, FOREARM + outfit.bag_side
    grip = size["radialestylionlength"] + 0.75 * size["handlength"]
    if outfit.bag == "backpack":
        back = -size["chestdepth"] / 2 - outfit.top_ease
        shoulders = size["acromialheight"] - size["waistheightomphalion"]
        top = figure.add(CHEST, (back - 0.04, 0, shoulders - 0.11), (0.07, 0.12, 0.07))
        bottom = figure.add(CHEST, (back - 0.07, 0, shoulders - 0.42), (0.1, 0.16, 0.05))
    elif outfit.bag == "shoulder bag":
        hip = outward * (size["hipbreadth"] / 2 + outfit.top_ease + 0.04)
        top = figure.add(PELVIS, (-0.07, hip, 0.14), (0.15, 0.04, 0.02))
        bottom = figure.add(PELVIS, (-0.07, hip, -0.08), (0.17, 0.06, 0.03))
    elif outfit.bag:
        half, depth = (0.22, 0.31) if outfit.bag == "briefcase" else (0.15, 0.27)
        top = figure.add(hand, (0, 0.01 * outward, -grip - 0.02), (half, 0.05, 0.015))
        bottom = figure.add(hand, (0, 0.01 * outward, -grip - depth), (half, 0.05, 0.015))
    else:
        return
    figure.join(Part.BAG, top, bottom)
