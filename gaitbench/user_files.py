"""Loads a plugin from a single Python file, with no packaging."""

import inspect
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from .errors import GaitbenchError, nearest_hint
from .hashing import digest, file_digest
from .imports import hidden_neighbour
from .sources import FILE_MODULE_PREFIX, named_files

_named: dict[Path, dict[Path, str]] = {}


def import_file(path: Path) -> ModuleType:
    """Under a name that changes with the file, so that a notebook sees each edit."""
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


def forget_file(path: Path) -> None:
    """Have the next import run it again."""
    sys.modules.pop(_module_name(path), None)


def find_in_file(path: Path, name: str, contract: type, *, functions: bool) -> Any:
    """The definition with this name; given none, the file's one subclass or public function."""
    if clash := hidden_neighbour(path):
        raise GaitbenchError(
            f"{path.name} would get {clash[1]} in place of {clash[0]}: Python holds one module of "
            "each name. Rename one, or run the two in separate commands."
        )
    if _named.get(path) != (named := named_files(path)):
        forget_file(path)  # It may have read them when it was imported.
    module, _named[path] = import_file(path), named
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
    return FILE_MODULE_PREFIX + digest(str(path), file_digest(path))


def _implements(value: object, contract: type) -> bool:
    return isinstance(value, type) and issubclass(value, contract) and not inspect.isabstract(value)
