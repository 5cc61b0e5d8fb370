"""What a user asked to run, resolved and checked before any work starts."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..choices import Choice, choose
from ..dataset import DataSet
from ..degradation import Degradation
from ..errors import GaitbenchError, nearest_hint
from ..hashing import digest
from ..method import Method, StoredMethod
from ..protocol import Protocol, Trial
from ..settings import Settings
from ..sources import Source
from .catalogue import Catalogue, open_catalogue
from .trials import check_needs, trials_of
from .workers import Workers


@dataclass(frozen=True)
class Experiment:
    catalogue: Catalogue
    protocol: Choice[Protocol]
    trials: list[Trial]


@dataclass(frozen=True)
class Request:
    """Every method meets every experiment at every degradation. Sweeps make these lists long."""

    methods: list[Choice[Method]]
    experiments: list[Experiment]
    degradations: list[Choice[Degradation]]


def resolve(
    methods: Iterable[object],
    protocol: object,
    dataset: object | None,
    root: str | os.PathLike[str] | None,
    values: Mapping[str, object],
    workers: Workers,
    *,
    may_sweep: bool = True,
) -> Request:
    settings = Settings(values, may_sweep=may_sweep)
    named = [choose("method", method) for method in methods]
    if not named:
        raise GaitbenchError("Name at least one method.")
    for each in named:
        _check_declarations(each)
        workers.require(each.file)
    swept = [point for each in named for point in settings.sweep(each, "", f"{each.name}.")]
    base: Choice[Protocol] = choose("protocol", protocol)
    protocols = settings.sweep(base, "protocol.")
    datasets = settings.sweep(_dataset(dataset, base, root is not None), "dataset.")
    degradations = settings.sweep(Choice("probes", Degradation, Source("", ""), ""), "probes.")
    settings.check_all_taken()
    choices: list[Choice[Any]] = [*swept, *protocols, *datasets, *degradations]
    for choice in choices:
        choice.plugin  # noqa: B018 - validates the parameters
    for method in swept:
        if issubclass(method.model, StoredMethod) and any(each.changed for each in degradations):
            raise GaitbenchError(
                f"{method.name} reads no silhouettes, so probes cannot be degraded."
            )

    # Two data sets of a sweep may adapt to the same one.
    experiments: dict[str, Experiment] = {}
    for data in datasets:
        catalogue = open_catalogue(data, Path(root) if root else None, workers)
        for each in protocols:
            experiment = _experiment(catalogue, each, workers)
            for method in named:
                check_needs(method, experiment.trials, experiment.catalogue)
            experiments[digest(experiment.catalogue.dataset.keys, each.keys)] = experiment
    return Request(swept, list(experiments.values()), degradations)


def _experiment(catalogue: Catalogue, protocol: Choice[Protocol], workers: Workers) -> Experiment:
    trials = trials_of(protocol, catalogue)
    if changes := catalogue.dataset.plugin.adapt(trials):
        catalogue = open_catalogue(catalogue.dataset.with_values(changes), catalogue.root, workers)
        trials = trials_of(protocol, catalogue)
    return Experiment(catalogue, protocol, trials)


def open_dataset(
    dataset: object, root: Path | None, values: Mapping[str, object], workers: Workers | None = None
) -> Catalogue:
    """For commands that work on one data set alone."""
    settings = Settings(values, may_sweep=False)
    (choice,) = settings.sweep(choose("dataset", dataset), "dataset.")
    settings.check_all_taken()
    return open_catalogue(choice, root, workers)


def _check_declarations(method: Choice[Method]) -> None:
    fields = method.model.model_fields
    if unknown := sorted(set(method.model.late_parameters) - set(fields)):
        hint = nearest_hint(unknown[0], fields)
        raise GaitbenchError(f"{method.name} has no parameter '{unknown[0]}' to be late. {hint}")
    if "batch" not in fields and method.model.batch < 1:
        raise GaitbenchError(f"The batch of {method.name} must be at least 1.")


def _dataset(wanted: object | None, protocol: Choice[Protocol], has_root: bool) -> Choice[DataSet]:
    if wanted is not None:
        return choose("dataset", wanted)
    if protocol.model.default_dataset is None:
        raise GaitbenchError(f"{protocol.name} has no default data set. Name one with --dataset.")
    default: Choice[DataSet] = choose("dataset", protocol.model.default_dataset)
    if has_root and default.model.simulated:
        raise GaitbenchError("Say what --root holds with --dataset. See `gaitbench list datasets`.")
    return default
