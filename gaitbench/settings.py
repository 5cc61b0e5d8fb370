"""Routes `--set NAME=VALUE` to the parameters that it names, and expands lists into sweeps."""

import csv
from collections.abc import Collection, Iterable, Mapping
from enum import Enum
from itertools import product
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from .choices import Choice
from .errors import GaitbenchError, nearest_hint
from .parameters import Parameters

P = TypeVar("P", bound=Parameters)


def parse_settings(texts: Iterable[str]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals):
            raise GaitbenchError(f"--set takes NAME=VALUE, not '{text}'.")
        if name in settings:
            raise GaitbenchError(
                f"{name} is set twice. To sweep it: {name}={settings[name]},{value}"
            )
        settings[name] = value
    return settings


class Settings:
    """Hands each plugin its settings, and notices those that none of them took."""

    def __init__(self, settings: Mapping[str, object], *, may_sweep: bool) -> None:
        self._settings, self._may_sweep = settings, may_sweep
        self._known: set[str] = set()

    def sweep(self, choice: Choice[P], *prefixes: str) -> list[Choice[P]]:
        """The choice at each point of the sweep. A later prefix overrides an earlier one."""
        options = {}
        for prefix, (name, field) in product(prefixes, choice.model.model_fields.items()):
            self._known.add(prefix + name)
            if prefix + name in self._settings:
                options[name] = _points(self._settings[prefix + name], field.annotation)
                if not options[name]:
                    raise GaitbenchError(f"{prefix + name} is set to nothing. Give it a value.")
        if not self._may_sweep and any(len(points) > 1 for points in options.values()):
            raise GaitbenchError("Only `run` sweeps. Give each parameter one value.")
        return [
            choice.with_values(dict(zip(options, point, strict=True)))
            for point in product(*options.values())
        ]

    def check_all_taken(self) -> None:
        for name in self._settings:
            if name not in self._known:
                namesakes = {known for known in self._known if known.endswith(f".{name}")}
                hint = nearest_hint(min(namesakes, default=name), self._known)
                raise GaitbenchError(f"Nothing in this run has a parameter '{name}'. {hint}")


def _points(value: object, annotation: Any) -> list[object]:
    """Commas and lists sweep a parameter, unless it is itself a list. Quotes protect a comma."""
    types = _alternatives(annotation)
    takes_list = any(
        isinstance(kind, type) and issubclass(kind, Collection) and not issubclass(kind, str | Enum)
        for kind in types
    )
    if not isinstance(value, str):
        return list(value) if isinstance(value, list | range) and not takes_list else [value]
    words = [word for row in csv.reader(value.splitlines(), skipinitialspace=True) for word in row]
    # Validation turns text into numbers, but not into a Literal's numbers, nor into None.
    named = {
        str(kind).lower(): kind for kind in types if kind is None or isinstance(kind, int | float)
    }
    points: list[object] = [named.get(word.lower(), word) for word in words]
    return [points] if takes_list and points != [None] else points


def _alternatives(annotation: Any) -> list[Any]:
    """The classes and literal values that a type allows."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return list(arguments)
    if origin is Annotated:
        return _alternatives(arguments[0])
    if arguments and not (isinstance(origin, type) and issubclass(origin, Collection)):
        return [kind for argument in arguments for kind in _alternatives(argument)]
    return [None if annotation is type(None) else origin or annotation]
