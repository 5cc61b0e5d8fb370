"""Loads a plugin from a single Python file, with no packaging."""

import inspect
import os
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from . import opened
from .errors import GaitbenchError, nearest_hint
from .hashing import digest
from .imports import code_digest, hidden_neighbour
from .sources import files_behind, outdated_reads


def import_file(path: Path) -> ModuleType:
    """Under a name that changes with its code, so that a notebook sees each edit."""
    name = _module_name(path)
    if name not in sys.modules:
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))  # It may import its neighbours.
        spec = spec_from_file_location(name, path)
        assert spec is not None
        module = sys.modules[name] = module_from_spec(spec)
        try:
            # Not the loader: its bytecode cache misses an edit made within the same second.
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def forget_if_outdated(path: Path) -> None:
    """If it or a module that it imports has changed, or a file that they read, import them anew."""
    files = files_behind(path)
    if outdated_reads(files) or any(map(opened.is_edited, files)):
        for name, module in sys.modules.copy().items():
            file = getattr(module, "__dict__", {}).get("__file__")
            if name != "__main__" and isinstance(file, str) and os.path.normpath(file) in files:
                del sys.modules[name]
        for file in files:
            opened.forget(file)


def find_in_file(path: Path, name: str, contract: type, *, functions: bool) -> Any:
    """The definition with this name; given none, the file's one subclass or public function."""
    if clash := hidden_neighbour(path):
        raise GaitbenchError(
            f"{path.name} would get {clash[1]} in place of {clash[0]}: Python holds one module of "
            "each name. Rename one, or run the two in separate commands."
        )
    forget_if_outdated(path)
    module = import_file(path)
    defined = {
        key: value
        for key, value in vars(module).items()
        if getattr(value, "__module__", None) == module.__name__ and not key.startswith("_")
    }
    if name:
        if name not in defined:
            raise GaitbenchError(f"{path.name} has no '{name}'. {nearest_hint(name, defined)}")
        return defined[name]
    found = [key for key, value in defined.items() if _implements(value, contract)]
    if functions and not found:
        found = [key for key, value in defined.items() if inspect.isfunction(value)]
        found = [key for key in found if key == path.stem] or found
    if not found:
        wanted = f"a subclass of gaitbench.{contract.__name__}" + " or a function" * functions
        raise GaitbenchError(f"{path.name} must define {wanted}.")
    if len(found) > 1:
        raise GaitbenchError(
            f"{path.name} defines {', '.join(found)}. Name one, as in {path.name}:{found[-1]}"
        )
    return defined[found[0]]


def _module_name(path: Path) -> str:
    return f"_gaitbench_file_{digest(str(path), code_digest(path))}"


def _implements(value: object, contract: type) -> bool:
    return isinstance(value, type) and issubclass(value, contract) and not inspect.isabstract(value)
