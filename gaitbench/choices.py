"""Turns what a user asks for (a name, a file or an object) into a plugin with its parameters."""

import inspect
import os
import pkgutil
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from . import cache, opened
from .cards import Card
from .dataset import DataSet
from .dependencies import Scope, recording, so_far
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
        with recording(Scope(self.source.files), cache.folder()):
            plugin = validated(self.model, self.values, self.name)
        for name, value in self.private.items():
            setattr(plugin, name, value)
        # Workers may be in another folder.
        absolute = self._paths(plugin, lambda path: path.expanduser().absolute())
        plugin = plugin.model_copy(update=absolute)
        self._paths(plugin, lambda path: opened.discard(self.source.files, [str(path)]))
        return plugin

    @cached_property
    def params(self) -> dict[str, JsonValue]:
        """Every parameter as it is recorded: a file by its name and content, never its place."""
        return self._dump(_by_content, texts=True)

    @cached_property
    def keys(self) -> dict[str, JsonValue]:
        """Every parameter as the cache knows it."""
        return self._dump(_by_content, texts=False)

    @cached_property
    def files(self) -> tuple[Path, ...]:
        """Those that its parameters name."""
        found: list[Path] = []
        self._paths(self.plugin, found.append)
        return tuple(found)

    @property
    def doubt(self) -> str | None:
        """Why nothing that it computes can be used again, unless parameters name its files."""
        return None if self.files else self.source.doubt

    @property
    def code_key(self) -> str:
        return self.source.key + (self.source.nonce if self.doubt else "")

    def scope(self) -> Scope:
        """For its jobs, which inherit what it has read in this process."""
        scope = Scope(self.source.files, self.files, outdated=self.source.outdated)
        with recording(scope, cache.folder()):
            return replace(scope, inherited=so_far())

    @property
    def typed_params(self) -> dict[str, JsonValue]:
        """Every parameter as it would be typed, in the folder that holds any files."""
        return self._dump(lambda path: path.name, texts=True)

    def _dump(self, as_text: Callable[[Path], str], *, texts: bool) -> dict[str, JsonValue]:
        """With `texts`, any text that is an absolute path is taken for one."""
        params = self.plugin.model_dump(mode="json") | to_jsonable_python(
            self._paths(self.plugin, as_text)
        )
        if texts:
            params = _without_places(params, as_text)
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


def _by_content(path: Path) -> str:
    return path.name + (f"#{file_digest(path)[:16]}" if path.exists() else "")


def _without_places(value: Any, as_text: Callable[[Path], str]) -> Any:
    if isinstance(value, dict):
        return {name: _without_places(each, as_text) for name, each in value.items()}
    if isinstance(value, list):
        return [_without_places(each, as_text) for each in value]
    if isinstance(value, str) and len((path := Path(value)).parts) > 1 and path.is_absolute():
        return as_text(path) if is_file(value) else _pattern_of(path)
    return value


def _pattern_of(path: Path) -> str:
    """Its last part, or all from the one before its first field, as in `masks/{subject}/*`."""
    fields = (i for i, part in enumerate(path.parts) if "{" in part or "*" in part)
    return "/".join(path.parts[max(next(fields, len(path.parts)) - 1, 1) :])


def choose(kind: Kind, wanted: object) -> Choice[Any]:
    """`wanted` is a listed name, a file's path, a class, an instance, or a method's function."""
    try:
        with redirect_stdout(sys.stderr):
            if not isinstance(wanted, str | os.PathLike):
                return _of_object(kind, wanted)
            text = os.fspath(wanted)
            if file := _FILE.fullmatch(text):
                path = Path(file["path"]).expanduser().absolute()
                return _of_file(kind, path, file["name"] or "")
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
    source = source_of(target, private, package_data=kind == "dataset")
    return Choice(name, model, source, name, values, private or {})
