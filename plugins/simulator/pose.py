"""Gives a movement a body's bones, and plants its feet."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from . import movement as bones
from .body import Body
from .movement import Floats, Movement, mid_stances, sample, to_directions, turned, unit

PELVIS, CHEST, HEAD = range(3)
THIGH, SHANK, FOOT, TOES, ARM, FOREARM = range(3, 15, 2)
"""The left one. The right one is next."""

STANCE = (-0.5, 0.6)
"""When a foot is held in place, in steps from its mid-stance."""

_SIDES = np.array([1.0, -1.0])[:, None]
# The share of a stiff-legged walker's rise and fall. Retargeted motion capture loses most of it.
_BOB = 0.55
_CLEARANCE = 0.012
_FLAT = np.radians(8)
_UPWARD_ACCELERATION = 4.0


@dataclass(frozen=True)
class Pose:
    """Each segment's place in each frame."""

    origins: Floats
    """(frames, segments, 3): the joint that it hangs from or stands on."""
    axes: Floats
    """(frames, segments, 3, 3), whose columns point forward, left and up when it is at rest."""
    heading: Floats
    fps: float

    def __getitem__(self, frames: slice) -> "Pose":
        fps = self.fps / (frames.step or 1)
        return Pose(self.origins[frames], self.axes[frames], self.heading[frames], fps)


def pose(body: Body, movement: Movement, slope: float = 0.0) -> Pose:
    """The floor's height is `slope` times x."""
    heading = movement.heading
    directions = to_directions(movement.angles, heading)
    across = directions[:, bones.HIPS]
    pelvis = np.column_stack([movement.pelvis, np.zeros(len(heading))])
    hips = pelvis[:, None] + _SIDES * body.hip_offset * unit(across * (1, 1, 0))[:, None]
    thighs = body.thigh * directions[:, bones.THIGHS]
    ankles = hips + thighs + (body.leg - body.thigh) * directions[:, bones.SHANKS]
    ankles, feet, rise = _plant(body, movement, hips, _clear_ankles(body, ankles, heading), slope)
    pelvis[:, 2] += rise
    hips[..., 2] += rise[:, None]
    knees, ankles = _bend_knees(body, hips, ankles, thighs, feet[..., 0])
    balls = ankles + feet @ (body.ball, 0, -body.ankle_height)
    toes = _bend_toes(body, feet, balls[..., 2] - slope * balls[..., 0], slope)

    lower = _upright(directions[:, bones.LUMBAR], across)
    upper = _upright(directions[:, bones.THORAX], directions[:, bones.SHOULDERS])
    neck = directions[:, bones.NECK]
    head = _upright(neck, np.cross(neck, directions[:, bones.GAZE]))
    waist_height = body.above_hips("waistheightomphalion")
    waist = pelvis + waist_height * lower[..., 2]
    nape = waist + (body.above_hips("cervicaleheight") - waist_height) * upper[..., 2]
    drop = body.above_hips("acromialheight") - waist_height - 0.8 * body.shoulder_radius
    shoulders = (waist + drop * upper[..., 2])[:, None]
    shoulders = shoulders + _SIDES * body.shoulder_offset * directions[:, [bones.SHOULDERS]]
    upper_arm = body.measures["acromionradialelength"] - 0.8 * body.shoulder_radius
    elbows = shoulders + upper_arm * directions[:, bones.ARMS]

    sideways = upper[:, None, :, 1]
    segments = [
        (np.stack([pelvis, waist, nape], 1), np.stack([lower, upper, head], 1)),
        (hips, _upright(unit(hips - knees), across[:, None])),
        (knees, _upright(unit(knees - ankles), across[:, None])),
        (ankles, feet),
        (balls, toes),
        (shoulders, _upright(-directions[:, bones.ARMS], sideways)),
        (elbows, _upright(-directions[:, bones.FOREARMS], sideways)),
    ]
    origins, axes = (np.concatenate(parts, 1) for parts in zip(*segments, strict=True))
    return Pose(origins, axes, heading, movement.fps)


def _plant(
    body: Body, movement: Movement, hips: Floats, ankles: Floats, slope: float
) -> tuple[Floats, Floats, Floats]:
    """Hold each foot on its footprint while it rolls from heel to ball.

    Returns the ankles, the feet's axes and the height of the pelvis.
    """
    times, planted = mid_stances(ankles, movement.heading)
    steps = _count_steps(times, planted, len(ankles))
    # For each foot: steps since its nearest mid-stance, from -1 to 1, and which one that is.
    stance, since = np.divmod(steps[:, None] + (1, 0), 2)
    since -= 1
    down = (since >= STANCE[0]) & (since <= STANCE[1])
    middles = np.interp(2 * stance + (0, 1), steps, np.arange(len(steps)))

    def at_mid_stance(values: Floats) -> Floats:
        return np.stack([sample(values[:, side], middles[:, side]) for side in range(2)], 1)

    pitch, toe_out = np.moveaxis(movement.angles[:, bones.FEET], -1, 0)
    yaw = toe_out + movement.heading[:, None]
    recorded = (middles > 0) & (middles < len(steps) - 1)
    pitch = pitch - _through_swing(at_mid_stance(pitch), down & recorded)
    # A foot that is nearly flat is flat.
    pitch *= 1 - np.exp(-((pitch / _FLAT) ** 2))
    yaw = yaw + _through_swing(at_mid_stance(yaw) - yaw, down)
    feet = _foot_axes(pitch + np.arctan(slope), yaw)
    pivot = np.where(pitch > 0, -body.heel, body.ball)
    rolled = body.ankle_height * feet[..., 2] - pivot[..., None] * feet[..., 0]
    rolled += pivot[..., None] * _foot_axes(np.full_like(yaw, np.arctan(slope)), yaw)[..., 0]
    prints = ankles - rolled
    for axis in range(2):
        prints[..., axis] += _through_swing(
            at_mid_stance(prints[..., axis]) - prints[..., axis], down
        )

    # On average the pelvis rides at the height that leaves the standing knees as bent as they were.
    floor = slope * prints[..., 0]
    standing = np.dstack([prints[..., :2], floor]) + rolled - hips
    level = (standing[..., :2] ** 2).sum(-1)
    wanted = standing[..., 2] + np.sqrt((((ankles - hips) ** 2).sum(-1) - level).clip(0.01))
    highest = standing[..., 2] + np.sqrt(((0.999 * body.leg) ** 2 - level).clip(0.01))
    load = np.cos(np.pi / 2 * (since / 0.7).clip(-1, 1)) ** 2
    ground = slope * movement.pelvis[:, 0]
    rise = ground + _over_a_step((load * wanted).sum(1) / load.sum(1) - ground, steps)
    travel = np.linalg.norm(np.gradient(movement.pelvis, axis=0), axis=1) / np.gradient(steps)
    rise += _BOB * _over_a_step(travel, steps) ** 2 / (16 * body.leg) * np.cos(2 * np.pi * steps)
    rise = _cushioned(np.minimum(rise, np.where(down, highest, np.inf).min(1)), movement.fps)

    lift = prints[..., 2] + rise[:, None] - floor
    lift -= _through_swing(lift, down)
    swing = (since - STANCE[1]) % 2 / (2 - STANCE[1] + STANCE[0])
    prints[..., 2] = floor + np.maximum(lift, np.where(down, 0, _CLEARANCE * np.sin(np.pi * swing)))
    return prints + rolled, feet, rise


def _over_a_step(values: Floats, steps: Floats) -> Floats:
    """A moving mean that leaves nothing of the rhythm of the steps."""
    weights = (1 - np.abs(steps[:, None] - steps)).clip(0)
    means: Floats = weights @ values / weights.sum(1)
    return means


def _cushioned(height: Floats, fps: float) -> Floats:
    """The highest curve below this one that never accelerates upwards faster than a body does."""
    reach = round(0.25 * fps)
    seconds = np.arange(-reach, reach + 1) / fps
    nearby = sliding_window_view(np.pad(height, reach, mode="edge"), len(seconds))
    lowest: Floats = (nearby + _UPWARD_ACCELERATION / 2 * seconds**2).min(1)
    return lowest


def _clear_ankles(body: Body, ankles: Floats, heading: Floats) -> Floats:
    """Another body's leg angles can make the feet collide as they pass, so they are moved apart."""
    gaps = turned(ankles[:, 0] - ankles[:, 1], -heading)[:, 1]
    gap = sample(gaps, mid_stances(ankles, heading)[0]).mean()
    extra = np.hypot(max(gap, 0), body.measures["footbreadthhorizontal"] + 0.02) - gap
    left = np.column_stack([-np.sin(heading), np.cos(heading), np.zeros_like(heading)])
    apart: Floats = ankles + _SIDES * extra / 2 * left[:, None]
    return apart


def _count_steps(times: Floats, planted: NDArray[np.int64], frames: int) -> Floats:
    """Each frame's time in steps, which is even at the left foot's mid-stances."""
    step = np.diff(times).mean()
    knots = [times[0] - frames * step, *times, times[-1] + frames * step]
    counts = np.array([-frames, *range(len(times)), len(times) - 1 + frames]) + planted[0]
    steps: Floats = np.interp(np.arange(frames), knots, counts)
    return steps


def _through_swing(values: Floats, down: NDArray[np.bool_]) -> Floats:
    """Values (frames, 2) where each foot is down, joined by straight lines where it is not."""
    frames = np.arange(len(values))
    sides = zip(values.T, down.T, strict=True)
    return np.column_stack([np.interp(frames, frames[held], side[held]) for side, held in sides])


def _bend_knees(
    body: Body, hips: Floats, ankles: Floats, thighs: Floats, forward: Floats
) -> tuple[Floats, Floats]:
    """The knees that join hips to ankles, and the ankles, drawn in where they were out of reach."""
    along = unit(ankles - hips)
    reach = np.minimum(np.linalg.norm(ankles - hips, axis=-1, keepdims=True), 0.9995 * body.leg)
    # A straight leg says nothing of where its knee would go, so the foot does.
    hint = thighs + 0.1 * unit(forward * (1, 1, 0) + 1e-9)
    outward = unit(hint - along * (hint * along).sum(-1, keepdims=True))
    down = (body.thigh**2 - (body.leg - body.thigh) ** 2 + reach**2) / (2 * reach)
    knees = hips + down * along + np.sqrt((body.thigh**2 - down**2).clip(0)) * outward
    return knees, hips + reach * along


def _bend_toes(body: Body, feet: Floats, height: Floats, slope: float) -> Floats:
    """Toes continue the foot, unless the floor is in their way."""
    pitch = np.arctan2(feet[..., 2, 0], feet[..., 2, 2])
    lowest = np.arctan(slope) - np.arcsin((height / body.toes).clip(0, 1))
    return _foot_axes(np.maximum(pitch, lowest), np.arctan2(-feet[..., 0, 1], feet[..., 1, 1]))


def _upright(up: Floats, left: Floats) -> Floats:
    forward = unit(np.cross(left, up))
    return np.stack([forward, np.cross(up, forward), up], -1)


def _foot_axes(pitch: Floats, yaw: Floats) -> Floats:
    cos, sin, zero = np.cos(pitch), np.sin(pitch), np.zeros_like(pitch)
    columns = [(cos, zero, sin), (zero, zero + 1, zero), (-sin, zero, cos)]
    return np.stack([turned(np.stack(column, -1), yaw) for column in columns], -1)
