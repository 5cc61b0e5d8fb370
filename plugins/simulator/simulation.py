"""What every simulated data set shares: a rig, people, and walks that are filmed on demand."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from math import ceil
from pathlib import Path
from typing import ClassVar, Literal

from numpy.random import Generator
from pydantic import Field

from gaitbench import Contents, DataSet, GaitbenchError, Recording, Trial, distinct
from gaitbench.vision.camera import Camera
from gaitbench.vision.silhouettes import Silhouette, Silhouettes

from . import gait
from .arms import POSTURES, Habit, fit_to, free_sides, hold
from .body import Body
from .chance import chance
from .figure import dress
from .filming import Scene, miscalibrated
from .movement import NECK, THORAX, Floats, Movement
from .pose import Pose, pose
from .route import Route
from .segmenter import Segmenter
from .subtraction import Subtraction, background

Attributes = Mapping[str, str]
Masks = Literal["subtraction", "learned"]

_SLOWEST_POSING = 20.0
"""Frames a second. With fewer, a foot's landing falls between them."""


@dataclass(frozen=True)
class Station:
    """A camera of a rig, as it truly is."""

    camera: Camera
    view: str
    probe: bool = True
    synchronised: bool = True


class Filmed(DataSet):
    """A data set whose pictures are simulated."""

    simulated: ClassVar[bool] = True

    seed: int = Field(0, ge=0)
    """Another seed gives other people, walks, noise and calibration errors."""
    noise: float = Field(1.0, ge=0, le=10)
    """Multiplies the faults of segmentation. 0 gives exact outlines."""
    masks: Masks = "subtraction"
    """Whose faults the masks have: background `subtraction`'s or a `learned` segmenter's."""
    another_day: bool | Literal["each"] = False
    """Probes come in other clothes, shoes, hair and weight, sometimes with a bag. With `true`,
    straight walks share the first day unless they are probes. With `each`, no two walks do."""
    calibration_error: float = Field(1.0, ge=0, le=100)
    """Multiplies the calibrations' error, which at 1 is about a pixel."""

    def adapt(self, trials: list[Trial]) -> Mapping[str, object]:
        """Straight walks that are matched with each other cannot all be from the first day."""
        if self.another_day is True and any(
            "trajectory" in trial.probes.column_names
            and "straight" in distinct(trial.probes, "trajectory")
            for trial in trials
        ):
            return {"another_day": "each"}
        return {}


class Simulation(Filmed):
    """Walks in front of a rig, whose silhouettes are drawn when they are read."""

    name: ClassVar[str]
    fps: ClassVar[float]
    rig: ClassVar[Mapping[str, Station]]
    clutter: ClassVar[float] = 0.15
    """The share of the background that has the colours of clothes. Studios are kept plain."""

    @abstractmethod
    def attributes(self, subject: str, walk: str) -> Attributes:
        """What the index says of a walk."""

    @abstractmethod
    def scene(self, subject: str, walk: str, lag: float = 0.0) -> Scene:
        """One walk, with every frame taken `lag` frames later than by a synchronised camera."""

    def film(self, subject: str, walk: str, camera: str) -> Silhouettes:
        scene = _shared_scene(self, subject, walk, self.lag(subject, walk, camera))
        lens, random = self.rig[camera].camera, self._chance("noise", subject, walk, camera)
        take: Callable[[int], Silhouette]
        if self.masks == "learned":
            take = Segmenter(scene, lens, self.noise, random)
        else:
            behind = _background(type(self), self.seed, camera)
            take = Subtraction(scene, lens, behind, self.noise, random)
        return Silhouettes(lens.size, range(len(scene.ellipsoids)), take)

    def lag(self, subject: str, walk: str, camera: str) -> float:
        if self.rig[camera].synchronised:
            return 0.0
        return self._chance("lag", subject, walk, camera).uniform(-8, 8)

    def body(self, subject: str) -> Body:
        """As on the first day."""
        return Body.draw(self._chance("body", subject))

    def on_first_day(self, subject: str, walk: str) -> bool:
        if self.another_day is True:
            return self.attributes(subject, walk).get("trajectory") == "straight"
        return not self.another_day

    def calibrations(self) -> Mapping[str, Camera]:
        return _calibrations(type(self), self.seed, self.calibration_error)

    def _recordings(self, subject: str, walk: str) -> list[Recording]:
        stamp, calibrations = f"{self._stamp()}/{subject}/{walk}", self.calibrations()
        return [
            Recording(
                subject=subject,
                walk=walk,
                camera=camera,
                load=partial(self.film, subject, walk, camera),
                stamp=f"{stamp}/{camera}",
                attributes={**self.attributes(subject, walk), "view": station.view},
                fps=self.fps,
                calibration=calibrations[camera],
                probe=station.probe,
                synchronised=station.synchronised,
            )
            for camera, station in self.rig.items()
        ]

    def _chance(self, *purpose: object) -> Generator:
        return chance(self.name, self.seed, *purpose)

    def _dressed(self, subject: str, walk: str) -> Body:
        body = self._that_day(subject, walk)
        return replace(body, outfit=body.outfit.draped(self._chance("drape", subject, walk)))

    def _that_day(self, subject: str, walk: str) -> Body:
        if self.on_first_day(subject, walk):
            return self.body(subject)
        return self.body(subject).on_another_day(self._chance("day", subject, walk))

    def _stamp(self) -> str:
        """All that the frames depend on, besides the code and which recording they are."""
        return f"{self.name}/{self.seed}/{self.noise}/{self.masks}/{self.another_day}"


class Population(Simulation):
    """A simulation whose people, and their ways of walking, are drawn from the statistics."""

    people: int = Field(42, ge=1, le=100_000)
    """How many. Each person is the same whatever the count."""
    arms: Literal["usual", "swinging", "held"] = "usual"
    """`usual` follows each person's habits. Or arms are `swinging` or `held` on all walks."""

    @abstractmethod
    def walks(self, subject: str) -> Mapping[str, Attributes]:
        """A person's walks."""

    def attributes(self, subject: str, walk: str) -> Attributes:
        return self.walks(subject)[walk]

    def open(self, root: Path | None) -> Contents:
        if root is not None:
            raise GaitbenchError(f"{self.name} is simulated and reads no files. Leave out --root.")
        return Contents(
            [
                recording
                for subject in (f"{number:03}" for number in range(1, self.people + 1))
                for walk in self.walks(subject)
                for recording in self._recordings(subject, walk)
            ]
        )

    def style(self, subject: str) -> gait.Style:
        return gait.Style.draw(self._chance("style", subject), self.body(subject).leg)

    def posture(self, subject: str, walk: str) -> str | None:
        """How the arms are held on a walk, as a key of `arms.POSTURES`. None if they swing."""
        if self.arms == "swinging":
            return None
        random = self._chance("posture", subject, walk)
        return self._habit(subject).posture(random, always=self.arms == "held")

    def _habit(self, subject: str) -> Habit:
        return Habit.draw(self._chance("habit", subject))

    def _follow(self, route: Route, subject: str, walk: str, lag: float) -> Scene:
        random, body = self._chance("walk", subject, walk), self._dressed(subject, walk)
        every, route = ceil(_SLOWEST_POSING / self.fps), route.as_walked(random)
        movement = gait.walk(self.style(subject), route, every * self.fps, random, every * lag)
        self._act(subject, walk, body, movement)
        return Scene.of(dress(body), self._without_run_up(pose(body, movement))[::every])

    def _act(self, subject: str, walk: str, body: Body, movement: Movement) -> None:
        """Add to a movement all that is not gait."""
        movement.angles[:, [THORAX, NECK], 0] += body.stoop, 1.5 * body.stoop
        fit_to(body, movement)
        if name := self.posture(subject, walk):
            random = self._chance("arms", subject, walk)
            for side in free_sides(body, POSTURES[name], self._habit(subject).side):
                hold(movement, POSTURES[name], side, random)

    def _without_run_up(self, whole: Pose) -> Pose:
        margin = round(gait.RUN_UP * whole.fps)
        return whole[margin:-margin]

    def _stamp(self) -> str:
        return f"{super()._stamp()}/{self.arms}"


@lru_cache(maxsize=64)
def _background(kind: type[Simulation], seed: int, camera: str) -> Floats:
    random = chance(kind.name, seed, "background", camera)
    return background(kind.rig[camera].camera, kind.clutter, random)


@lru_cache(maxsize=4)
def _calibrations(kind: type[Simulation], seed: int, error: float) -> Mapping[str, Camera]:
    return {
        name: miscalibrated(station.camera, error, chance(kind.name, seed, "rig", name))
        for name, station in kind.rig.items()
    }


@lru_cache(maxsize=4)
def _shared_scene(simulation: Simulation, subject: str, walk: str, lag: float) -> Scene:
    """A walk's cameras are read one after another."""
    return simulation.scene(subject, walk, lag)
