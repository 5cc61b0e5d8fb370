"""The method's stages before matching, as a worker runs them."""

import pickle
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import cloudpickle

from .. import cache, dependencies
from ..errors import Unsuitable
from ..method import Method, Sample, VolumeMethod
from ..vision.errors import Unusable
from .handover import Footage, sequence_of, walk_of


class Entry(NamedTuple):
    """A sample whose data is in the cache. Where there is no data, `Unusable` is kept instead."""

    key: str
    subject: str | None
    attributes: Mapping[str, str]

    def sample(self, data: Any) -> Sample[Any]:
        return Sample(data, self.subject, dict(self.attributes))


class Frozen:
    """Features pickled while their frames could still be read. Unpickling gives the features."""

    def __init__(self, features: Any) -> None:
        self._pickled = cloudpickle.dumps(features, protocol=5)

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self._pickled,)


def extract(method: Method, footage: Footage) -> Frozen | Unusable:
    try:
        with sequence_of(footage) as sequence:
            return Frozen(_returned("extract", method.extract(sequence)))
    except Unusable as reason:
        return Unusable(str(reason))


def enrol(
    method: VolumeMethod, rig: tuple[Footage, ...], volumes: Callable[[int], Any] | None
) -> Frozen | Unusable:
    try:
        with walk_of(rig, volumes) as walk:
            return Frozen(_returned("enrol", method.enrol(walk)))
    except Unusable as reason:
        return Unusable(str(reason))


def fit(method: Method, training: list[Entry]) -> Any:
    samples = [entry.sample(cache.load(entry.key)) for entry in training]
    usable = [sample for sample in samples if not isinstance(sample.data, Unusable)]
    if not usable:
        reason = f" The first is unusable: {samples[0].data}." if samples else ""
        raise Unsuitable(f"It learns, and the trial leaves it no training sequences.{reason}")
    return method.fit(usable)


def embed(method: Method, entry: Entry, model_key: str | None) -> Any:
    features = cache.load(entry.key)
    if isinstance(features, Unusable):
        return features
    try:
        return _returned("embed", method.embed(entry.sample(features), load_model(model_key)))
    except Unusable as reason:
        return Unusable(str(reason))


def load_model(key: str | None) -> Any:
    return None if key is None else _load_model(key, dependencies.token())


@lru_cache(maxsize=1)
def _load_model(key: str, _token: str) -> Any:
    return cache.load(key)


def _returned(stage: str, value: Any) -> Any:
    if value is None:
        raise TypeError(f"{stage} returned None")
    return value
