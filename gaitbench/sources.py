"""Hashes of the code behind a plugin, so that an edit never leaves a stale result in the cache."""

import inspect
import io
import os
import pickletools
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from .hashing import digest, file_digest, is_file
from .imports import FILE_NAME, is_library, locate, mentions, top_level

FILE_MODULE_PREFIX = "_gaitbench_file_"
"""Starts the module name of a user's file. The name changes whenever the file does."""

_STARTED = time.time_ns()


@dataclass(frozen=True)
class Source:
    own: str
    """Of the files in the code's own package that it uses. The same on every machine."""
    key: str
    """Also of the parts of gaitbench and the libraries that it imports. For cache keys."""


def source_of(code: Any, state: object = None) -> Source:
    """For a class, a function or a module: its file, and all that this imports or names.

    `state` is anything else that shapes what it does.
    """
    pieces = [
        piece
        for piece in getattr(code, "__mro__", [code])
        if (package := _package(piece)) == _package(code) or not is_library(package)
    ]
    homes = [module for piece in pieces if (module := inspect.getmodule(piece))]
    files: dict[Path, str] = {}
    libraries: set[str] = set()
    for module in homes:
        if (name := getattr(module, "__file__", None)) and Path(name).is_file():
            _follow(Path(name), module.__name__, _package(code), files, libraries)
    used: set[str] = set()
    texts: set[str] = set()
    things = [*filter(_is_defined_at_run_time, pieces), *filter(None, [state])]
    live = [_live_state(thing, used, texts) for thing in things]
    for name in used & sys.modules.keys():
        _follow_import(name, _package(code), files, libraries)
    hashes = {path: _content(path) for path in files}
    # Scripts and notebooks, unlike packages, also name files from the current folder.
    for path, name in files.items():
        if "." not in name and ":" not in name and path.name != "__init__.py":
            texts.update(mentions(path).texts)
    borrowed = () if _package(code) == "gaitbench" else ("gaitbench",)
    owned = (path for path, name in files.items() if top_level(_module(name)) not in borrowed)
    own = digest(sorted(hashes[path] for path in owned), live)
    key = digest(
        own,
        getattr(code, "__qualname__", None),
        [module.__name__ for module in homes],
        sorted(hashes.values()),
        [_content(Path(text).absolute()) for text in sorted(texts) if is_file(text)],
        [_library_stamp(name) for name in sorted(libraries)],
        # What was imported before an edit no longer matches its file: share nothing made by it.
        [os.getpid(), _STARTED, id(code)]
        if any(map(_edited_since_start, files, files.values()))
        else None,
    )
    return Source(own, key)


def named_files(path: Path) -> dict[Path, str]:
    """The content of the files that a script names, beside itself or from the current folder."""
    texts = mentions(path).texts
    places = (folder / text for folder in (path.parent, Path.cwd()) for text in texts)
    return {place: _content(place) for place in places if is_file(place)}


def outdated_modules() -> list[str]:
    """The modules whose files have changed since this process began to use gaitbench."""
    files = {
        name: getattr(module, "__dict__", {}).get("__file__")
        for name, module in sys.modules.copy().items()
    }
    return [
        name
        for name, file in files.items()
        if isinstance(file, str) and is_file(file) and _edited_since_start(Path(file), name)
    ]


def _follow(path: Path, name: str, own: str, files: dict[Path, str], libraries: set[str]) -> None:
    if path in files:
        return
    files[path] = name
    imports, texts = mentions(path)
    package = name if path.name == "__init__.py" else name.rpartition(".")[0]
    for level, imported in imports:
        if level:
            imported = f"{package.rsplit('.', level - 1)[0]}.{imported}".strip(".")
        _follow_import(imported, own, files, libraries)
    for text in texts:
        if is_file(data := path.parent / text):
            files.setdefault(data, name + ":data")


def _follow_import(module: str, own: str, files: dict[Path, str], libraries: set[str]) -> None:
    if top_level(module) != own and is_library(top_level(module)):
        libraries.add(top_level(module))
    elif found := locate(module):
        _follow(found, module, own, files, libraries)


def _content(path: Path) -> str:
    return _content_at(path, path.stat().st_mtime_ns)


@cache
def _content_at(path: Path, _modified: int) -> str:
    if path.suffix in (".py", ".json", ".toml"):  # Git changes their line endings on Windows.
        return digest(path.read_bytes().replace(b"\r\n", b"\n").hex())
    return file_digest(path)


def _library_stamp(package: str) -> int | None:
    path = locate(package)
    return path.stat().st_mtime_ns if path else None


def _edited_since_start(path: Path, module: str) -> bool:
    module = _module(module)
    imported = module in sys.modules and not module.startswith(FILE_MODULE_PREFIX)
    return imported and _STARTED < path.stat().st_mtime_ns <= time.time_ns()


def _is_defined_at_run_time(code: Any) -> bool:
    if isinstance(code, ModuleType):
        return False
    name = getattr(code, "__qualname__", "<object>")
    return code.__module__ == "__main__" or code.__module__ not in sys.modules or "<" in name


def _live_state(code: Any, used: set[str], texts: set[str]) -> str:
    """Code from a notebook or a closure has no file that says all of what it does.

    Adds the modules that it refers to to `used`, and what might name files to `texts`.
    """
    if isinstance(code, type):
        members = vars(code) | getattr(code, "__private_attributes__", {})
        code = {
            name: value
            for name, value in members.items()
            if inspect.isfunction(value) or not name.startswith(("__", "_abc_", "model_"))
        }

    class Watchful(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, thing: Any) -> Any:
            is_module = isinstance(thing, ModuleType)
            used.add(thing.__name__ if is_module else str(getattr(thing, "__module__", "")))
            if isinstance(thing, Path):
                texts.update(FILE_NAME.findall(str(thing)))
            return super().reducer_override(thing)

    Watchful(pickled := io.BytesIO()).dump(code)
    for _, argument, _ in pickletools.genops(pickled.getvalue()):
        texts.update(FILE_NAME.findall(argument) if isinstance(argument, str) else ())
    return digest(pickled.getvalue().hex())


def _module(name: str) -> str:
    """A data file goes by the module that names it, with `:data` added."""
    return name.removesuffix(":data")


def _package(code: Any) -> str:
    return top_level(code.__name__ if isinstance(code, ModuleType) else code.__module__)
