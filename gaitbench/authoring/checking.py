"""Finds a plugin and data to try it on, and applies the checks of its kind."""

import os
import sys
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

from ..choices import CONTRACTS, Choice, choose
from ..errors import GaitbenchError, Unsuitable, nearest_hint
from ..registry import Kind, installed
from ..running.catalogue import open_catalogue
from ..running.threads import one_thread
from ..settings import Settings
from . import dataset_checks, method_checks, protocol_checks
from .findings import Check, Finding, Report, apply, name_of
from .pipeline import Pipeline
from .specimens import pick

CHECKS: dict[Kind, list[Check]] = {
    "method": method_checks.CHECKS,
    "dataset": dataset_checks.CHECKS,
    "protocol": protocol_checks.CHECKS,
}
"""The others depend on the first of each kind."""


def check_plugin(
    plugin: object,
    kind: Kind | None,
    dataset: object | None,
    root: Path | None,
    values: Mapping[str, object],
    people: int,
    only: Collection[str] = (),
) -> Report:
    kind = kind or _kind_of(plugin)
    first, *others = CHECKS[kind]
    names = list(map(name_of, CHECKS[kind]))
    for name in set(only) - set(names):
        raise GaitbenchError(f"A {kind} has no check '{name}'. {nearest_hint(name, names)}")
    others = [check for check in others if not only or name_of(check) in only]
    with redirect_stdout(sys.stderr), one_thread():
        heading, bench = _bench(choose(kind, plugin), kind, dataset, root, values, people)
        findings = [apply(first, bench)]
        if findings[0].verdict == "FAILED":
            findings += [Finding(name_of(check), "skipped", "") for check in others]
        else:
            findings += [apply(check, bench) for check in others]
    return Report(heading, findings)


def _bench(
    choice: Choice[Any],
    kind: Kind,
    dataset: object | None,
    root: Path | None,
    values: Mapping[str, object],
    people: int,
) -> tuple[str, object]:
    settings = Settings(values, may_sweep=False)
    choice = _one(
        settings, choice, *([f"{kind}."] if kind != "method" else ["", f"{choice.name}."])
    )
    if kind == "dataset":
        settings.check_all_taken()
        return f"The data set {choice.name}", dataset_checks.Bench(choice, root)
    default = choice.model.default_dataset if kind == "protocol" else None
    if root is not None and not (dataset or default):
        raise GaitbenchError("Say what --root holds with --dataset.")
    data = _one(settings, choose("dataset", dataset or default or _usual_dataset()), "dataset.")
    settings.check_all_taken()
    catalogue = open_catalogue(data, root)
    heading = f"The {kind} {choice.name}, on {data.name}" + " (simulated)" * catalogue.simulated
    if kind == "protocol":
        return heading, protocol_checks.Bench(choice, catalogue)
    try:
        probes, gallery = pick(catalogue, choice.plugin, people)
    except Unsuitable as reason:
        raise Unsuitable(f"{choice.name} cannot be checked on {data.name}. {reason}") from None
    return heading, method_checks.Bench(Pipeline(choice.plugin), probes, gallery, choice.file)


def _one(settings: Settings, choice: Choice[Any], *prefixes: str) -> Choice[Any]:
    (point,) = settings.sweep(choice, *prefixes)
    point.plugin  # noqa: B018 - validates the parameters
    return point


def _kind_of(plugin: object) -> Kind:
    """The first kind that it loads as."""
    if isinstance(plugin, str | os.PathLike) and not Path(plugin).suffix:
        offers = installed().offers
        names = {name: kind for kind in reversed(CONTRACTS) for name in offers[kind]}
        if (name := os.fspath(plugin)) in names:
            return names[name]
        faults = "".join(
            f"\n{each.package} did not load: {each.cause}" for each in installed().faults
        )
        hint = nearest_hint(name, names)
        if Path(name).is_dir() or Path(f"gaitbench-{name}").is_dir():
            hint = "Install the package with pip, and give the name that it lists."
        raise GaitbenchError(f"Nothing is named '{name}'. {hint}{faults}")
    # A data set's or a protocol's file may hold a function too, which would pass for a method.
    others: tuple[Kind, ...] = ("dataset", "protocol")
    for kind in others:
        with suppress(GaitbenchError):
            choose(kind, plugin)
            return kind
    if str(plugin).endswith(".toml"):
        return "protocol"
    try:
        choose("method", plugin)
    except GaitbenchError as error:
        raise GaitbenchError(f"{error}\nFor a data set or a protocol, give --kind.") from None
    return "method"


def _usual_dataset() -> str:
    """The simulated data set that the most protocols have as their default."""
    defaults: Counter[str] = Counter()
    for name in installed().offers["protocol"]:
        with suppress(GaitbenchError):
            defaults[choose("protocol", name).model.default_dataset or ""] += 1
    for name, _ in defaults.most_common():
        with suppress(GaitbenchError):
            if choose("dataset", name).model.simulated:
                return name
    raise GaitbenchError("No simulated data set is installed. Name the data with --dataset.")
