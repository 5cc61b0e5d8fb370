"""A sequence on its way to becoming a `Recording`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from gaitbench import GaitbenchError, Recording
from gaitbench.vision.camera import Camera
from gaitbench.vision.volume import Volume

from .finding import Source
from .loading import load, pictures
from .patterns import VIDEOS, Fields

_TRUTHS = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0"), False)
_NOT_ATTRIBUTES = frozenset(
    {"subject", "walk", "camera", "fps", "probe", "synchronised"}
    | {"fitted", "calibration", "volumes"}
)


@dataclass(slots=True)
class Entry:
    labels: Fields
    source: Source
    span: tuple[int, int] | None = None
    """The frame numbers of one pass of a video."""
    calibration: Camera | None = None
    volumes: Callable[[int], Volume] | None = None
    volumes_stamp: str = ""

    @property
    def walk(self) -> tuple[str, str]:
        return self.labels["subject"], self.labels["walk"]

    @property
    def calibration_name(self) -> str:
        return self.labels.get("calibration", self.labels["camera"])

    @property
    def origin(self) -> str:
        """Where a wrong label is to be mended."""
        return f"{self.source.row}," if self.source.row else self.source.path

    @property
    def is_video(self) -> bool:
        return self.source.path.lower().endswith(VIDEOS)

    def flag(self, name: str, default: bool) -> bool:
        text = self.labels.get(name)
        if text is not None and text.lower() not in _TRUTHS:
            raise GaitbenchError(f"{self.origin} has {name} '{text}'. Write true or false.")
        return default if text is None else _TRUTHS[text.lower()]

    def number(self, name: str) -> float | None:
        text = self.labels.get(name)
        try:
            value = None if text is None else float(text.replace(",", "."))
        except ValueError:
            value = math.nan
        if value is not None and not 0 < value < math.inf:
            raise GaitbenchError(
                f"{self.origin} has {name} '{text}'. Write a positive number, or nothing."
            )
        return value

    def recording(self) -> Recording:
        fitted = self.flag("fitted", False)
        size = self.calibration.size if self.calibration else None
        has_pictures = self.source.count and not self.is_video
        return Recording(
            subject=self.labels["subject"],
            walk=self.labels["walk"],
            camera=self.labels["camera"],
            load=partial(load, self.source, self.span, fitted, size),
            stamp=f"{self.source.stamp} {self.span} {fitted} {size} {self.volumes_stamp}",
            attributes={k: v for k, v in self.labels.items() if k not in _NOT_ATTRIBUTES},
            fps=self.number("fps"),
            calibration=self.calibration,
            probe=self.flag("probe", True),
            synchronised=self.flag("synchronised", True),
            volumes=self.volumes,
            pictures=partial(pictures, self.source) if has_pictures else None,
        )
