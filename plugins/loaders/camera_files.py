"""What a root's calibration files say: `cameras.json`, or whatever the lab already has."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, get_args

from gaitbench import GaitbenchError, nearest_hint
from gaitbench.vision.camera import Camera

from .calibrations import is_fisheye, make_camera, read_opencv, read_text
from .finding import Source
from .patterns import Fields
from .world import Pose, World

NAME = "cameras.json"
SUFFIXES = (".json", ".txt", ".xml", ".yml", ".yaml", ".csv", ".dat", ".cal", ".calib", ".p")

_GEOMETRY = ("size", "K", "dist", "R", "t", "P")
_FLAGS = ("probe", "synchronised")


@dataclass
class Stated:
    cameras: dict[str, Camera] = field(default_factory=dict)
    flags: dict[str, dict[str, bool]] = field(default_factory=dict)
    world: World = field(default_factory=World)


def read_files(files: list[tuple[Fields, Source]], names: Collection[str]) -> Stated:
    """From a file for each `{camera}`, or from one file for them all."""
    stated = Stated()
    for fields, source in files:
        if source.count > 1 or ("camera" not in fields and len(files) > 1):
            other = source.files()[1][0] if source.count > 1 else files[1][1].path
            raise GaitbenchError(
                f"Both {source.path} and {other} fit dataset.calibration. "
                "Name one file, or one for each {camera}."
            )
        text, path = source.tree.text(source.path), source.path
        if path.lower().endswith(".json") and "camera" not in fields:
            return read_json(text, path)
        if path.lower().endswith((".xml", ".yml", ".yaml", ".json")):
            cameras = {"0": read_opencv(text, path)}
        else:
            cameras = read_text(text, path)
        if "camera" in fields or len(names) == len(cameras) == 1:
            if len(cameras) > 1:
                raise GaitbenchError(f"{path} should hold one camera, and holds {len(cameras)}.")
            cameras = {fields.get("camera", next(iter(names))): next(iter(cameras.values()))}
        stated.cameras |= cameras
    if not stated.cameras.keys() >= {*names}:
        stated.cameras = _by_number(stated.cameras, names) or stated.cameras
    if not stated.cameras.keys() & names:
        raise GaitbenchError(
            f"The calibration ({files[0][1].path}) is of cameras {', '.join(stated.cameras)}, but "
            f"the sequences are from {', '.join(sorted(names))}. "
            "Give them the same names or numbers."
        )
    return stated


def _by_number(cameras: dict[str, Camera], names: Collection[str]) -> dict[str, Camera]:
    """Pair `cam07` with `7`. All must pair, or counting from 0 could pass for counting from 1."""

    def number(name: str) -> int | str:
        return int(found[-1]) if (found := re.findall(r"[0-9]{1,9}", name)) else name

    numbered = {number(name): camera for name, camera in cameras.items()}
    wanted = {name: number(name) for name in names}
    if len({*wanted.values()}) < len(wanted) or not numbered.keys() >= {*wanted.values()}:
        return {}
    return {name: numbered[key] for name, key in wanted.items()}


def read_json(text: str, path: str) -> Stated:
    def no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        keys = [key for key, _ in pairs]
        if len(set(keys)) < len(keys):
            raise GaitbenchError(f"{path} has '{max(keys, key=keys.count)}' twice. Remove one.")
        return dict(pairs)

    try:
        content = json.loads(text, object_pairs_hook=no_repeats)
    except (ValueError, RecursionError) as error:
        raise GaitbenchError(f"{path} is not valid JSON: {error}.") from None
    _check_keys(content, ("cameras", "units", "up", "pose", "floor"), path)
    cameras, pose = content.get("cameras"), content.get("pose", World.pose)
    if not isinstance(cameras, dict) or not cameras:
        raise GaitbenchError(f'{path} needs "cameras": an object with an entry for each camera.')
    if pose not in get_args(Pose):
        raise GaitbenchError(
            f"{path} has the pose {pose!r}. {nearest_hint(str(pose), get_args(Pose))}"
        )
    floor = content.get("floor", 0)
    if not isinstance(floor, int | float) or not abs(floor) < 1e15:
        raise GaitbenchError(f'{path}: "floor" should be a number.')
    units, up = content.get("units", World.units), content.get("up", World.up)
    up = " ".join(map(str, up)) if isinstance(up, list) else up
    stated = Stated(world=World(str(units), str(up), pose, floor))
    for name, entry in cameras.items():
        where = f"{path}, camera {name}"
        _check_keys(entry, (*_GEOMETRY, "lens", *_FLAGS), where)
        stated.flags[name] = {flag: entry[flag] for flag in _FLAGS if flag in entry}
        if not all(isinstance(value, bool) for value in stated.flags[name].values()):
            raise GaitbenchError(f"{where}: probe and synchronised are true or false, unquoted.")
        if geometry := {key: entry[key] for key in _GEOMETRY if entry.get(key) is not None}:
            if "P" in geometry and geometry.keys() & {"K", "R", "t"}:
                raise GaitbenchError(f"{where} has both P and K, R or t. Keep one form.")
            fisheye = is_fisheye(entry.get("lens", "pinhole"), where)
            stated.cameras[name] = make_camera(geometry, where, fisheye)
    return stated


def _check_keys(content: object, known: tuple[str, ...], where: str) -> None:
    if not isinstance(content, dict):
        raise GaitbenchError(f"{where} should be an object with the keys {', '.join(known)}.")
    for key in sorted(content.keys() - known):
        cased = next((name for name in known if name.lower() == key.lower()), key)
        raise GaitbenchError(f"{where} has an unknown key '{key}'. {nearest_hint(cased, known)}")
