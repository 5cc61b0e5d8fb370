"""Turns what a user asks for (a name, a file or an object) into a plugin with its parameters."""

import inspect
import os
import pkgutil
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from .cards import Card
from .dataset import DataSet
from .errors import GaitbenchError, describe
from .function_method import method_class
from .hashing import file_digest, is_file
from .method import Method
from .parameters import Parameters, validated
from .protocol import Protocol
from .protocol_file import protocol_class
from .registry import Kind, installed
from .sources import Source, source_of
from .user_files import find_in_file

P = TypeVar("P", bound=Parameters)

CONTRACTS: dict[Kind, type[Parameters]] = {
    "method": Method,
    "dataset": DataSet,
    "protocol": Protocol,
}
_FILE = re.compile(r"(?P<path>.+\.(?:py|toml))(?::(?P<name>\w+))?", re.IGNORECASE)


@dataclass(frozen=True)
class Choice(Generic[P]):
    """A method, data set or protocol, with the parameters given so far."""

    name: str
    model: type[P]
    source: Source
    typed_as: str
    """What to type on the command line to get it."""
    values: Mapping[str, Any] = field(default_factory=dict)
    private: Mapping[str, Any] = field(default_factory=dict)
    """Private attributes of the instance that the user gave."""
    package: str = ""
    version: str = ""
    card: Card | None = None
    file: Path | None = None
    """The user's Python file, which workers must load too."""

    def with_values(self, values: Mapping[str, Any]) -> "Choice[P]":
        return replace(self, values={**self.values, **values})

    @cached_property
    def plugin(self) -> P:
        plugin = validated(self.model, self.values, self.name)
        for name, value in self.private.items():
            setattr(plugin, name, value)
        # Workers may be in another folder.
        return plugin.model_copy(
            update=self._paths(plugin, lambda path: path.expanduser().absolute())
        )

    @cached_property
    def params(self) -> dict[str, JsonValue]:
        """Every parameter as it is recorded: a file by its name and content, never its place."""
        return self._dump(
            lambda path: path.name + (f"#{file_digest(path)[:16]}" if path.exists() else "")
        )

    @cached_property
    def keys(self) -> dict[str, object]:
        """Every parameter as the cache knows it: text that names a file stands for its content."""
        files = {name: text for name, text in self.plugin if type(text) is str and is_file(text)}
        return self.params | {name: (text, file_digest(Path(text))) for name, text in files.items()}

    @property
    def typed_params(self) -> dict[str, JsonValue]:
        """Every parameter as it would be typed, in the folder that holds any files."""
        return self._dump(lambda path: path.name)

    def _dump(self, as_text: Callable[[Path], str]) -> dict[str, JsonValue]:
        params = self.plugin.model_dump(mode="json") | to_jsonable_python(
            self._paths(self.plugin, as_text)
        )
        unordered = [name for name, value in self.plugin if isinstance(value, set | frozenset)]
        return {
            name: sorted(value) if name in unordered else value for name, value in params.items()
        }

    @staticmethod
    def _paths(plugin: Parameters, change: Callable[[Path], object]) -> dict[str, Any]:
        """The parameters that are a path or a list of paths, with each path changed."""
        changed: dict[str, Any] = {}
        for name, value in plugin:
            if isinstance(value, Path):
                changed[name] = change(value)
            elif isinstance(value, tuple | list) and all(isinstance(each, Path) for each in value):
                changed[name] = type(value)(map(change, value))
        return changed

    @cached_property
    def changed(self) -> tuple[str, ...]:
        fields = self.model.model_fields
        return tuple(
            name
            for name, value in self.plugin
            if value != fields[name].get_default(call_default_factory=True, validated_data={})
        )


def choose(kind: Kind, wanted: object) -> Choice[Any]:
    """`wanted` is a listed name, a file's path, a class, an instance, or a method's function."""
    try:
        if not isinstance(wanted, str | os.PathLike):
            return _of_object(kind, wanted)
        text = os.fspath(wanted)
        if file := _FILE.fullmatch(text):
            return _of_file(kind, Path(file["path"]).expanduser().absolute(), file["name"] or "")
        return _of_listing(kind, text)
    except GaitbenchError:
        raise
    except (Exception, SystemExit) as error:
        name = getattr(wanted, "__name__", wanted)
        raise GaitbenchError(f"The {kind} {name} failed to load: {describe(error)}") from error


def _of_listing(kind: Kind, name: str) -> Choice[Any]:
    offer = installed().find(kind, name)
    target, card = offer.listing.target, offer.listing.card
    if isinstance(target, Path):
        choice = _of_file(kind, target, "")
    else:
        choice = _of_object(
            kind, pkgutil.resolve_name(target) if isinstance(target, str) else target
        )
    return replace(
        choice,
        name=name,
        typed_as=name,
        package=offer.package,
        version=offer.version,
        card=Card.read(card) if card else None,
    )


def _of_file(kind: Kind, path: Path, name: str) -> Choice[Any]:
    if not path.is_file():
        raise GaitbenchError(f"There is no file {path}.")
    if path.suffix.lower() == ".toml":
        if kind != "protocol":
            raise GaitbenchError(f"A TOML file can be a protocol, but not a {kind}.")
        content = file_digest(path)
        return Choice(path.stem, protocol_class(path), Source(content, content), path.name)
    choice = _of_object(kind, find_in_file(path, name, CONTRACTS[kind], functions=kind == "method"))
    typed_as = f"{path.name}:{name}" if name else path.name
    return replace(choice, name=name or path.stem, typed_as=typed_as, file=path)


def _of_object(kind: Kind, target: Any) -> Choice[Any]:
    contract, values, private = CONTRACTS[kind], {}, None
    if isinstance(target, contract):
        target, values, private = type(target), dict(target), target.__pydantic_private__
    name = getattr(target, "__name__", type(target).__name__)
    if isinstance(target, type) and issubclass(target, contract):
        if inspect.isabstract(target):
            missing = " and ".join(sorted(target.__abstractmethods__))
            raise GaitbenchError(f"The {kind} {name} must define {missing}.")
        model: type[Parameters] = target
    elif kind == "method" and callable(target) and not isinstance(target, type):
        model = method_class(target)
    else:
        raise GaitbenchError(f"{name} is not a subclass of gaitbench.{contract.__name__}.")
    return Choice(name, model, source_of(target, private), name, values, private or {})
