"""Describes the footage behind each clip of a plan, with keys for the cache."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..choices import Choice
from ..degradation import Degradation
from ..hashing import digest
from ..sources import source_of
from . import handover
from .catalogue import calibration_values
from .handover import Footage
from .plan import Clip
from .survey import Survey


@dataclass(frozen=True)
class Library:
    survey: Survey
    degradation: Choice[Degradation]
    calibrated: bool
    """Whether the method is given calibrations. They would tell any other the view."""
    shaded: bool = False
    """Whether it is given the stored pictures."""

    def footage(self, clip: Clip, *, is_probe: bool = False) -> Footage:
        survey, row, span = self.survey, clip.row, (clip.start, clip.stop)
        recording = survey.catalogue.recordings[row]
        degraded = is_probe and bool(self.degradation.changed)
        harm = (self.degradation.params, survey.fps(row)) if degraded else None
        pictures = recording.pictures if self.shaded and not degraded else None
        # The content's hash is of the masks alone.
        shades = [recording.stamp, survey.catalogue.dataset.source.key] if pictures else None
        return Footage(
            digest(self._code, survey.key(row), survey.timing(row), span, harm, shades),
            survey.loader(row),
            survey.fps(row),
            survey.camera(row) if self.calibrated else None,
            survey.extent(row),
            span,
            self.degradation.plugin if degraded else None,
            seed=int(survey.findings[row].content[:8], 16),
            pictures=pictures,
        )

    def key(self, footage: Footage) -> str:
        return digest(footage.key, footage.fps, calibration_values(footage.camera))

    def rig(
        self, clip: Clip, without: str
    ) -> tuple[str, tuple[Footage, ...], Callable[[int], Any] | None]:
        """The key, the cameras and any supplied volumes of a walk that is to be enrolled in 3D."""
        catalogue = self.survey.catalogue
        rig = tuple(
            self.footage(clip._replace(row=row)) for row in catalogue.rig_of(clip.row, without)
        )
        recordings = (catalogue.recordings[row] for row in catalogue.walk_of(clip.row))
        supplier = next((each for each in recordings if each.volumes), None)
        supply = supplier and (
            supplier.stamp,
            catalogue.dataset.keys,
            catalogue.dataset.source.key,
        )
        return digest(list(map(self.key, rig)), supply), rig, supplier.volumes if supplier else None

    @cached_property
    def _code(self) -> str:
        return source_of(handover).key
