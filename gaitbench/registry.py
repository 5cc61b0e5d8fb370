"""Finds the installed plugins. One that is broken is reported, and the rest still work."""

import sys
from collections import defaultdict
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING, Literal

import pluggy

from . import hookspecs
from .errors import GaitbenchError, nearest_hint
from .hookspecs import API_VERSION, Listing
from .imports import import_fault

if TYPE_CHECKING:
    from .cards import Card

Kind = Literal["method", "dataset", "protocol"]
HOOKS: dict[Kind, str] = {
    "method": "gaitbench_methods",
    "dataset": "gaitbench_datasets",
    "protocol": "gaitbench_protocols",
}


@dataclass(frozen=True)
class Offer:
    listing: Listing
    package: str
    version: str


@dataclass(frozen=True)
class Fault:
    package: str
    cause: str


@dataclass
class Registry:
    offers: defaultdict[Kind, dict[str, Offer]] = field(default_factory=lambda: defaultdict(dict))
    faults: list[Fault] = field(default_factory=list)

    def find(self, kind: Kind, name: str) -> Offer:
        if name in self.offers[kind]:
            return self.offers[kind][name]
        message = f"There is no {kind} named '{name}'. {nearest_hint(name, self.offers[kind])}"
        if self.faults:
            message += " A plugin failed to load: see `gaitbench list`."
        raise GaitbenchError(message)

    def unloadable(self) -> list[Fault]:
        """Third parties' targets that are sure to fail when used, found without importing them."""
        return [
            Fault(offer.package, f"{name} cannot be imported: {cause}")
            for offers in self.offers.values()
            for name, offer in offers.items()
            if offer.package != "gaitbench" and isinstance(offer.listing.target, str)
            if (cause := import_fault(offer.listing.target.partition(":")[0]))
        ]

    def add(self, kind: Kind, offer: Offer) -> None:
        first = self.offers[kind].setdefault(offer.listing.name, offer)
        if first is not offer:
            cause = f"the {kind} name '{offer.listing.name}' is taken by {first.package}"
            self.faults.append(Fault(offer.package, cause))


@cache
def installed() -> Registry:
    registry = Registry()
    points = [(_distribution(point), point) for point in entry_points(group="gaitbench")]
    # Built-ins go first, so that a clash never changes what a built-in's name means.
    points.sort(key=lambda pair: (pair[0][0] != "gaitbench", pair[0], pair[1].name))
    for (package, version), point in points:
        try:
            with redirect_stdout(sys.stderr):
                listings = _listings(point)
        except (Exception, SystemExit) as error:
            label = "" if isinstance(error, GaitbenchError) else f"{type(error).__name__}: "
            registry.faults.append(Fault(package, f"{label}{error}"))
            continue
        for kind, listing in listings:
            registry.add(kind, Offer(listing, package, version))
    return registry


def cards() -> dict[str, "Card"]:
    """Every data set's card that can be read, by the data set's name."""
    from .cards import Card

    found = {}
    for name, offer in installed().offers["dataset"].items():
        if offer.listing.card:
            try:
                found[name] = Card.read(offer.listing.card)
            except (OSError, ValueError):
                continue  # Reported when that data set is used.
    return found


def _distribution(point: EntryPoint) -> tuple[str, str]:
    metadata = point.dist.metadata if point.dist else None
    return (metadata["Name"], metadata["Version"]) if metadata else (point.name, "")


def _listings(point: EntryPoint) -> list[tuple[Kind, Listing]]:
    plugin = point.load()
    if (version := getattr(plugin, "GAITBENCH_API", API_VERSION)) != API_VERSION:
        raise GaitbenchError(f"it targets plugin API {version}; this gaitbench has {API_VERSION}")
    manager = pluggy.PluginManager("gaitbench")
    manager.add_hookspecs(hookspecs)
    manager.register(plugin)
    hooks = [hook.name for hook in manager.get_hookcallers(plugin) or ()]
    for name in hooks:
        if name not in HOOKS.values():
            raise GaitbenchError(f"there is no hook '{name}'. {nearest_hint(name, HOOKS.values())}")
    for name in HOOKS.values():
        if hasattr(plugin, name) and name not in hooks:
            raise GaitbenchError(f"{name} lacks the decorator @gaitbench.hookimpl")
    listings = [
        (kind, listing)
        for kind, hook in HOOKS.items()
        for result in getattr(manager.hook, hook)()
        for listing in result
    ]
    for _, each in listings:
        if not (isinstance(each, Listing) and type(each.name) is type(each.summary) is str):
            raise GaitbenchError("a hook must return a list of gaitbench.Listing(name, target)")
    return listings
