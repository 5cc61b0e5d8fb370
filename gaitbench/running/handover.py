"""Builds what a method is handed, so that nothing in it leads back to a name, file or simulator."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import cache
from ..degradation import Degradation
from ..dependencies import recording
from ..hashing import digest
from ..sequence import Sequence, Walk
from ..vision.camera import Camera
from ..vision.normalisation import Normalised, normalise
from ..vision.silhouettes import Silhouettes

# Loaders stay here. A method holds only a random token, and only until it returns.
_sealed: dict[str, Callable[..., Any]] = {}


@dataclass(frozen=True)
class Footage:
    """How to make one `Sequence`, in any process."""

    key: str
    """Changes whenever the sequence's pixels might."""
    load: Callable[[], Silhouettes]
    fps: float | None
    camera: Camera | None
    extent: tuple[int, int] | None
    """The walk's first and last frame numbers, over all its synchronised cameras, if known."""
    span: tuple[float, float] = (0.0, 1.0)
    degradation: Degradation | None = None
    seed: int = 0
    pictures: Callable[[], Mapping[int, Any]] | None = None

    def frames(self, *, in_step: bool = False) -> Silhouettes:
        """Numbered from their own first frame, or from the walk's to stay in step with others."""
        whole = self.load()
        if not len(whole):
            return whole
        kept = self._kept(whole)
        numbers = whole.frames[kept]
        origin = self.origin if in_step else numbers[:1]
        return Silhouettes(
            whole.size, numbers - origin, lambda i: whole[int(kept[i])], fitted=whole.fitted
        )

    def stored(self) -> list[Any]:
        """The picture of each of `frames`, or None."""
        whole, pictures = self.load(), self.pictures() if self.pictures else {}
        return [pictures.get(frame) for frame in whole.frames[self._kept(whole)].tolist()]

    def _kept(self, whole: Silhouettes) -> NDArray[np.intp]:
        first, last = self.extent or (whole.frames[0], whole.frames[-1])
        progress = (whole.frames - first) / (last - first + 1)
        return np.flatnonzero((self.span[0] <= progress) & (progress < self.span[1]))

    @property
    def origin(self) -> int:
        return self.extent[0] if self.extent else 0


@contextmanager
def sequence_of(footage: Footage, *, in_step: bool = False) -> Iterator[Sequence]:
    with recording(None):  # The footage's key covers the data's files.
        sequence = Sequence(footage.frames(in_step=in_step), footage.fps, footage.camera)
        if footage.degradation is not None:
            sequence = footage.degradation.apply(sequence, footage.seed)
    frames = sequence.silhouettes

    def shared_normalise(silhouettes: Silhouettes, height: int, width: int) -> Normalised:
        compute = partial(normalise, silhouettes, height, width)
        if silhouettes is not handed:
            return compute()
        return cache.remember(f"normalised/{digest(footage.key, in_step, height, width)}", compute)

    stored = lru_cache(footage.stored)
    with (
        _seal(frames.__getitem__) as load,
        _seal(shared_normalise) as normaliser,
        _seal(lambda position: stored()[position]) as picture,
    ):
        handed = Silhouettes(frames.size, frames.frames, load, fitted=frames.fitted)
        yield replace(
            sequence,
            silhouettes=handed,
            _normalise=normaliser,
            _stored=picture if footage.pictures else None,
        )


@contextmanager
def walk_of(rig: tuple[Footage, ...], volumes: Callable[[int], Any] | None) -> Iterator[Walk]:
    with ExitStack() as stack:
        sequences = tuple(stack.enter_context(sequence_of(each, in_step=True)) for each in rig)
        if volumes is None:
            yield Walk(sequences)
        else:
            origin = rig[0].origin
            yield Walk(sequences, stack.enter_context(_seal(lambda frame: volumes(frame + origin))))


class _Sealed:
    """Calls a hidden function. What outlives the handover can no longer reach it."""

    def __init__(self, token: str) -> None:
        self._token = token

    def __call__(self, *arguments: Any) -> Any:
        if self._token not in _sealed:
            raise RuntimeError("Keep a sequence's silhouettes as features, not the sequence itself")
        with recording(None):
            return _sealed[self._token](*arguments)


@contextmanager
def _seal(function: Callable[..., Any]) -> Iterator[Callable[..., Any]]:
    token = secrets.token_hex(8)
    _sealed[token] = function
    try:
        yield _Sealed(token)
    finally:
        del _sealed[token]
