"""The data set contract: say what was recorded, and how to load it."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from .parameters import Parameters
from .vision.camera import Camera
from .vision.silhouettes import Silhouettes

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .protocol import Trial
    from .vision.volume import Volume


@dataclass(frozen=True, slots=True, kw_only=True)
class Recording:
    """One walk seen by one camera. Protocols see its labels; methods see its pixels."""

    subject: str
    walk: str
    """Unique within the subject. Frames of one walk with the same number are simultaneous."""
    camera: str
    load: Callable[[], Silhouettes]
    """Called in a worker, so it should pickle small: a `partial` of a module's function."""
    stamp: str
    """Cheap to work out, unique to this recording, and changed by any change to its files."""
    attributes: Mapping[str, str] = field(default_factory=dict)
    """Columns of the index, such as `view`, `trajectory`, `radius` or `speed`."""
    fps: float | None = None
    calibration: Camera | None = None
    probe: bool = True
    """Whether this camera supplies probes."""
    synchronised: bool = True
    """Whether this camera may build volumes with the walk's others."""
    volumes: "Callable[[int], Volume] | None" = None
    """Loads the data set's own volume for a frame number, to be used instead of carving."""
    pictures: "Callable[[], Mapping[int, NDArray[Any]]] | None" = None
    """Loads the masks as they are stored, in shades of grey, by frame number."""


@dataclass(frozen=True)
class Contents:
    """All that a data set found."""

    recordings: list[Recording]
    notes: tuple[str, ...] = ()
    """Anything that the user should know about them. Notes are stored with each result."""
    simulated: bool = False
    """Set by a loader whose files say that they were simulated."""
    as_recorded: bool = False
    """Hand methods every frame as it is: do not turn pictures upright, leave out standing, bring
    cameras into step or estimate frame rates."""


class DataSet(Parameters):
    """A source of recordings. Its fields are reached by `--set dataset.NAME=VALUE`."""

    simulated: ClassVar[bool] = False
    """Simulated data is labelled wherever it appears."""
    stamps_are_content: ClassVar[bool] = False
    """Whether stamps are the same on every machine and stand in for the content, so that frames
    need not be read to fingerprint them. Always so for simulated data."""
    data_version: ClassVar[int | None] = None
    """Of data whose stamps stand for its content. Raise it whenever the frames or calibrations
    change, and other edits will keep their leaderboards. With none, every edit starts new ones.
    A subclass does not inherit it."""

    @abstractmethod
    def open(self, root: Path | None) -> Contents:
        """List the recordings under `root` without loading them.

        Raise `GaitbenchError` if the root is missing, unwanted or in another layout.
        """

    def adapt(self, trials: "list[Trial]") -> Mapping[str, object]:
        """Parameters to change for these trials, if one would otherwise have no effect on them.

        The data set is then opened again, and results record the changed values.
        """
        return {}
