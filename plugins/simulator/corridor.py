"""`sim-corridor`: the rig and the walks of Abdulsattar and Carter's corridor."""

from collections.abc import Mapping
from itertools import product
from typing import ClassVar

from pydantic import Field

from gaitbench.vision.camera import Camera

from .filming import Scene
from .route import Route
from .simulation import Attributes, Population, Station

_WALL = 1.2
_LENGTH = 4.6
_RADIUS = 2.5
_WIDE_ANGLE = (-0.22, 0.04, 0, 0, 0)
# How far along, how high, how far along it aims, and the focal length. The other wall has the same,
# turned about. The last looks straight across: no other sees how thick a walker is at the chest.
_MOUNTS = [
    (-2.9, 2.7, 0.0, 460),
    (-2.9, 1.1, 0.0, 460),
    (2.9, 2.7, 0.0, 460),
    (2.9, 1.1, 0.0, 460),
    (-1.0, 2.75, 0.0, 320),
    (0.45, 1.1, 0.45, 240),
]
_WALKS = {
    f"{trajectory}-{take}": {"trajectory": trajectory}
    for trajectory, take in product(("straight", "curved"), range(1, 7))
}


def _rig() -> dict[str, Station]:
    rig = {}
    for number, (wall, (x, z, aim, focal)) in enumerate(product((-1, 1), _MOUNTS), 1):
        camera = Camera.looking_at(
            (wall * aim, 0, 0.9),
            position=(wall * x, wall * _WALL, z),
            focal=focal,
            size=(640, 480),
            dist=(-0.08, 0.01, 0, 0, 0),
        )
        rig[f"c{number:02}"] = Station(camera, f"c{number:02}", probe=False)
    for view, position, focal, size in [
        ("side", (0, -_WALL, 2.38), 300, (640, 480)),
        ("rear", (-3.0, -0.3, 1.75), 520, (1024, 768)),
    ]:
        camera = Camera.looking_at(
            (0, 0, 1.0), position=position, focal=focal, size=size, dist=_WIDE_ANGLE
        )
        rig[view] = Station(camera, view, synchronised=False)
    return rig


class Corridor(Population):
    """People walk away from the rear camera. Curved walks bow away from the side camera."""

    name: ClassVar[str] = "sim-corridor"
    data_version: ClassVar[int | None] = 1
    fps: ClassVar[float] = 30.0
    rig: ClassVar[Mapping[str, Station]] = _rig()

    people: int = Field(50, ge=1, le=100_000)
    """How many. Each person is the same whatever the count."""

    def walks(self, subject: str) -> Mapping[str, Attributes]:
        return _WALKS

    def scene(self, subject: str, walk: str, lag: float = 0.0) -> Scene:
        route = Route.bending(_LENGTH, 0.0)
        if _WALKS[walk]["trajectory"] == "curved":
            route = Route.bending(_LENGTH, -1 / _RADIUS)
            route = route.moved(0, -route.points[0, 1] / 2)
        return self._follow(route, subject, walk, lag)
