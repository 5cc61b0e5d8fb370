"""Read cameras as labs store them: matrices in text, and OpenCV's XML and YAML.

A camera read here is as its file states it: in the lab's units, and of size (0, 0) if none is said.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import cv2
import numpy as np

from gaitbench import GaitbenchError, nearest_hint
from gaitbench.vision.camera import Camera

Lens = Literal["pinhole", "fisheye"]

_FISHEYES = ("fisheye", "equidistant", "equi", "opencvfisheye", "kannalabrandt", "kannalabrandt8")
_PINHOLES = (
    *("pinhole", "plumbbob", "radtan", "radialtangential", "brownconrady", "opencv", "fullopencv"),
    *("rational", "rationalpolynomial", "thinprism", "tilted", "none", ""),
)
_OPENCV_NAMES = {
    "K": ("k", "cameramatrix", "intrinsic", "intrinsics", "intrinsicmatrix", "m", "mtx"),
    "dist": ("d", "kc", "dist"),
    "R": ("r", "rvec", "rotation", "rotationmatrix", "rotationvector"),
    "t": ("t", "tvec", "translation", "translationvector"),
    "P": ("p", "projection", "projectionmatrix"),
    "size": ("size", "imagesize"),
    "width": ("width", "imagewidth"),
    "height": ("height", "imageheight"),
}
_SHAPES: dict[str, list[tuple[int, ...]]] = {
    "K": [(3, 3), (9,)],
    "R": [(3, 3), (9,), (3,)],
    "t": [(3,)],
    "P": [(3, 4), (12,)],
    "size": [(2,)],
    "dist": [(count,) for count in (0, 2, 4, 5, 8, 12, 14)] + [(3, 4)],
}
_BLOCK = re.compile(
    r"(?P<index>1)?(?:(?P<K>333)(?P<dist>444(?=444|333[31])|[24589])?"
    r"(?:(?P<Rt>444)|(?P<R>333)(?P<t>3|111))|(?P<P>444))"
)
"""One camera, as the count of numbers on each of its lines. Twelve count as three lines of four."""


def is_fisheye(model: object, where: str) -> bool:
    name = re.sub(r"[-_ ]", "", str(model).lower())
    if name not in _FISHEYES + _PINHOLES:
        raise GaitbenchError(
            f"{where} has the lens model '{model}', which is neither OpenCV's pinhole nor its "
            f"fisheye. {nearest_hint(name, ('pinhole', 'fisheye'))}"
        )
    return name in _FISHEYES


def with_lens(camera: Camera, fisheye: bool, where: str) -> Camera:
    """The same terms under either model, with no zeros that would set equal cameras apart."""
    used = len(np.trim_zeros(camera.dist, "b"))
    if fisheye and used > 4:
        raise GaitbenchError(f"{where} has {used} distortion terms, but a fisheye has four.")
    count = 4 if fisheye else min(count for count in (5, 8, 12, 14) if count >= used)
    return replace(camera, dist=np.append(camera.dist, np.zeros(count))[:count], fisheye=fisheye)


def make_camera(parts: Mapping[str, Any], where: str, fisheye: bool = False) -> Camera:
    """From `P`, or `K` with `R` (a matrix or a Rodrigues vector) and `t`; `dist` and `size` too."""
    arrays = {name: _array(name, value, where) for name, value in parts.items()}
    if {"K", "R", "t"} <= arrays.keys():
        K, R, t = arrays["K"].reshape(3, 3), arrays["R"], arrays["t"]
        R = cv2.Rodrigues(R)[0] if R.size == 3 else R.reshape(3, 3)
    elif "P" in arrays:
        K, R, t = _decompose(arrays["P"].reshape(3, 4), where)
    else:
        missing = " or ".join(name for name in ("K", "R", "t") if name not in arrays)
        raise GaitbenchError(f"{where} has no {missing}. A camera needs K, R and t, or else P.")
    if not (np.allclose([K[1, 0], *K[2]], [0, 0, 0, 1], atol=1e-6) and min(K[0, 0], K[1, 1]) > 0):
        raise GaitbenchError(
            f"{where}: K should read [[fx, skew, cx], [0, fy, cy], [0, 0, 1]]. Is it transposed?"
        )
    if not np.allclose(R @ R.T, np.eye(3), atol=5e-3) or np.linalg.det(R) < 0:
        raise GaitbenchError(
            f"{where}: R is not a rotation. Look for a mistyped number or a mirrored axis."
        )
    dist = arrays.get("dist", np.zeros(0))
    width, height = arrays.get("size", (0, 0))
    camera = Camera((int(width), int(height)), K, np.asarray(R, float), t, dist)
    return with_lens(camera, fisheye, where)


def _array(name: str, value: Any, where: str) -> Any:
    try:
        array = np.array(value, float).squeeze()
    except (TypeError, ValueError, OverflowError):
        array = np.array(np.nan)
    if array.shape not in _SHAPES[name] or not (np.abs(array) < 1e15).all():
        wanted = "4, 5, 8, 12 or 14" if name == "dist" else " x ".join(map(str, _SHAPES[name][0]))
        raise GaitbenchError(f"{where}: {name} should be {wanted} finite numbers.")
    return array.ravel()


def _decompose(P: Any, where: str) -> tuple[Any, Any, Any]:
    from scipy.linalg import rq

    if np.linalg.matrix_rank(P[:, :3]) < 3:
        raise GaitbenchError(f"{where}: P is not the matrix of a perspective camera.")
    # P is known only up to a factor, sign included.
    P = P / np.linalg.norm(P[2, :3])
    P *= np.sign(np.linalg.det(P[:, :3]))
    K, R = rq(P[:, :3])
    signs = np.sign(np.diag(K))
    K, R = K * signs, R * signs[:, None]
    return K / K[2, 2], R, np.linalg.solve(K, P[:, 3])


def read_opencv(text: str, where: str) -> Camera:
    try:
        storage = cv2.FileStorage(text.lstrip(), cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        root = storage.root()
        nodes = {_plain(key): root.getNode(key) for key in root.keys()}  # noqa: SIM118
        parts = {
            part: _value(nodes[name])
            for part, names in _OPENCV_NAMES.items()
            for name in names
            if name in nodes
        }
        fisheye = any(_says_fisheye(name, node, where) for name, node in nodes.items())
    except (cv2.error, SystemError):
        raise GaitbenchError(
            f"{where} is not XML or YAML as OpenCV's FileStorage writes it. Is it complete?"
        ) from None
    size = [parts.pop(side, None) for side in ("width", "height")]
    return make_camera(parts if None in size else parts | {"size": size}, where, fisheye)


def _says_fisheye(name: str, node: cv2.FileNode, where: str) -> bool:
    if name in ("fisheye", "fisheyemodel"):  # The second is in OpenCV's calibration tutorial.
        return bool(node.string().lower() == "true" if node.isString() else _value(node))
    if not node.isString():
        return False
    if name in ("model", "cameramodel", "modeltype", "lens"):  # These may name the product instead.
        return _plain(node.string()) in _FISHEYES
    return name in ("distortionmodel", "distortiontype", "lensmodel") and is_fisheye(
        node.string(), where
    )


def _plain(key: str) -> str:
    """Distortion is optional, so under a name that went unrecognised it would be lost unseen."""
    key = re.sub(r"[-_ ]", "", key.lower())
    return "dist" if re.search(r"dist(?!ance|ortion(?:model|type))", key) else key


def _value(node: cv2.FileNode) -> Any:
    if node.isMap():
        return node.mat()
    if node.isSeq():
        return [_value(node.at(position)) for position in range(node.size())]
    return node.real() if node.isReal() or node.isInt() else None


def read_text(text: str, where: str) -> dict[str, Camera]:
    """One camera or several, by the index before each or else by their order from 0."""
    lines = [(n, row) for n, line in enumerate(text.splitlines(), 1) for row in _rows(line)]
    widths = "".join(str(min(len(row), 9)) for _, row in lines)
    rows = [row for _, row in lines]
    cameras: dict[str, Camera] = {}
    at, fisheye = 0, bool(re.search(r"(?im)^\W*(\w+\s*[:=]\s*)?(fisheye|equidistant)\s*$", text))
    while at < len(rows) or not cameras:
        block = _BLOCK.match(widths, at)
        # A fourth row of 0 0 0 1 ends a square matrix; it does not make the first one distortion.
        if block and block["dist"] == "4" and rows[block.end() - 1] == [0, 0, 0, 1]:
            del rows[block.end() - 1], lines[block.end() - 1]
            widths = widths[: block.end() - 1] + widths[block.end() :]
            continue
        if block is None:
            found = (
                f"from line {lines[at][0]} it has rows of {', '.join(widths[at : at + 9])}"
                if rows
                else "it has no"
            )
            raise GaitbenchError(
                f"{where} should hold a 3 x 4 matrix P, or a 3 x 3 K, then perhaps a line of "
                f"distortion terms, then a 3 x 4 [R|t]; but {found} numbers."
            )
        parts: dict[str, Any] = {
            name: np.array(rows[slice(*block.span(name))])
            for name, found in block.groupdict().items()
            if found
        }
        name = f"{parts.pop('index').item():g}" if "index" in parts else str(len(cameras))
        if "Rt" in parts:
            parts["R"], parts["t"] = np.hsplit(parts.pop("Rt"), [3])
        if name in cameras:
            raise GaitbenchError(f"{where} has camera {name} twice. Remove one.")
        cameras[name] = make_camera(parts, f"{where}, line {lines[at][0]}", fisheye)
        at = block.end() + (rows[block.end() : block.end() + 1] == [[0, 0, 0, 1]])
    return cameras


def _rows(line: str) -> list[list[float]]:
    """The numbers on a line, after any label. A line of words has none."""
    line = re.split(r"#|%|//", line)[0].replace("\N{MINUS SIGN}", "-")
    line = re.sub(r"(?i)^\s*(?:dist(?!ance)[a-z_ ]*|d\b|kc\b)", "", line)
    words = re.sub(r"[\[\]();\"]|,(?=\s|$)", " ", re.split(r"[=:]", line)[-1]).split()
    # Commas between spaced numbers are decimal; with no spaces, they separate.
    words = words[0].split(",") if len(words) == 1 else [word.replace(",", ".") for word in words]
    try:
        numbers = [float(word) for word in words if word]
    except ValueError:
        return []
    if len(numbers) == 12:
        return [numbers[:4], numbers[4:8], numbers[8:]]
    if len(numbers) == 9:
        return [numbers[:3], numbers[3:6], numbers[6:]]
    return [numbers] if numbers else []
