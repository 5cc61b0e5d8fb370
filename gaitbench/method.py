"""The method contract: from sequences to probe-by-gallery distances.

    extract (each sequence) -> fit (the training set) -> embed (each sample) -> match

Only `extract` is required. The harness caches every stage and spreads it over workers, so a stage
must depend on nothing but its arguments and the method's parameters, and must change neither.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import Unsuitable
from .parameters import Parameters

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .sequence import Sequence, Walk

T = TypeVar("T")


@dataclass(frozen=True)
class Sample(Generic[T]):
    """What an earlier stage made of a sequence, with the labels that the trial lets it carry."""

    data: T
    subject: str | None = None
    """An alias that is the same for all of one person's samples. None for a probe."""
    attributes: Mapping[str, str] = field(default_factory=dict)
    """Those that the trial shows, usually `view`."""


@dataclass(frozen=True)
class Case:
    """One probe and two of its candidates, for `Method.explain` to draw."""

    probe: Sequence
    template: Any
    """What `embed` made of the probe."""
    candidates: Mapping[str, Sample[Any]]
    """By caption: the true person's closest gallery entry, then the closest of anyone else's."""
    model: Any


class Method(Parameters):
    """A way to recognise people. Its fields are reached by `--set NAME=VALUE`."""

    needs_calibration: ClassVar[bool] = False
    """Whether sequences must come with their `camera`."""
    needs_shades: ClassVar[bool] = False
    """Whether `Sequence.picture` is to keep the grey edges that masks were stored with."""
    late_parameters: ClassVar[frozenset[str]] = frozenset()
    """Parameters that `extract` and `enrol` do without, so that a sweep shares their work.
    Those two stages see them at their defaults."""
    caveats: ClassVar[tuple[str, ...] | str] = ()
    """Sentences to show and store with every result, such as what it was trained on elsewhere."""
    batch: ClassVar[int] = 1024
    """Probes per call of `match`. A slow matcher lowers it, to keep every worker busy."""

    @abstractmethod
    def extract(self, sequence: Sequence) -> Any:
        """The features of one sequence: a vector, or anything that pickles.

        Raise `Unusable` if it has none. Such a probe counts as a miss.
        """

    def fit(self, training: list[Sample[Any]]) -> Any:
        """Learn a model from the features of the trial's training set.

        Raise `Unsuitable` if that set cannot serve. If the model has `notes`, a list of
        sentences on what was done, they are shown and stored with the result.
        """
        return None

    def embed(self, sample: Sample[Any], model: Any) -> Any:
        """The template of a probe or gallery entry: by default, its features as they are."""
        return sample.data

    def compare(self, probe: Any, entry: Any) -> float:
        """The distance between two templates. Override this to score pairs one at a time."""
        return float(euclidean([probe], [entry])[0, 0])

    def match(self, probes: list[Any], gallery: list[Sample[Any]], model: Any) -> ArrayLike:
        """Distances from probe templates (rows) to gallery templates (columns); less is closer.

        A row must not depend on the other probes. The gallery never holds a probe's own walk.
        """
        entries = [entry.data for entry in gallery]
        if self.overrides("compare"):
            return [[self.compare(probe, entry) for entry in entries] for probe in probes]
        return euclidean(probes, entries)

    def guess(self, probe: Any) -> Mapping[str, str]:
        """Attributes that a probe's template suggests, such as its `view`, to be scored too."""
        return {}

    def explain(self, figure: Figure, case: Case) -> None:
        """Draw why the probe matched or did not, for `gaitbench explain`."""
        raise Unsuitable("This method has no picture: it does not define `explain`.")

    @classmethod
    def overrides(cls, stage: str) -> bool:
        return getattr(cls, stage) is not getattr(Method, stage)


class VolumeMethod(Method):
    """A method that enrols people in 3D. `extract` reads probes; `enrol` reads all the rest."""

    needs_calibration: ClassVar[bool] = True

    @abstractmethod
    def enrol(self, walk: Walk) -> Any:
        """The features of a gallery or training walk. Raise `Unusable` if it has none."""


class StoredMethod(Method):
    """Templates that were computed elsewhere. The harness cannot vouch for how they were made."""

    caveats: ClassVar[tuple[str, ...] | str] = (
        "The templates were made elsewhere, from training data that gaitbench cannot see.",
    )

    @abstractmethod
    def lookup(self, sequences: list[tuple[str, str, str]]) -> list[Any]:
        """The template of each subject, walk and camera; None where there is none."""

    def extract(self, sequence: Sequence) -> Any:
        raise Unsuitable("This method looks its templates up, and reads no silhouettes.")


def euclidean(probes: ArrayLike, gallery: ArrayLike) -> NDArray[np.float64]:
    """Every probe's Euclidean distance to every gallery entry. Templates may have any one shape."""
    left, right = (np.array(side, np.float64) for side in (probes, gallery))
    left, right = left.reshape(len(left), -1), right.reshape(len(right), -1)
    # Measuring from one entry keeps the digits of vectors far from the origin, and makes equal
    # vectors tie exactly.
    origin = right[0].copy()
    left -= origin
    right -= origin
    squares = left @ right.T
    squares *= -2
    squares += np.einsum("ij,ij->i", left, left)[:, None]
    squares += np.einsum("ij,ij->i", right, right)
    distances: NDArray[np.float64] = np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
    return distances
