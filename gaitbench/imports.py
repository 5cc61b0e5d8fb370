"""What Python files import, and where those modules lie, found without running anything."""

import ast
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from .hashing import digest
from .opened import status


class Mentions(NamedTuple):
    imports: list[tuple[int, str]]
    """Each with its level, which is 0 unless it is relative."""
    names: set[str]
    """Its variables and attributes."""
    digest: str


def mentions(path: Path) -> Mentions:
    return _mentions_at(path, status(str(path)))


def code_digest(path: Path) -> str:
    """Of what a Python file does, whatever its comments, docstrings and layout."""
    return mentions(path).digest


def top_level(module: str) -> str:
    return module.partition(".")[0]


def locate(module: str) -> Path | None:
    """A module's source file, found without importing anything."""
    if not (origin := _origin(top_level(module))):
        return None
    path = origin.joinpath(*module.split(".")[1:])
    candidates = (path.with_suffix(".py"), path / "__init__.py")
    return next((candidate for candidate in candidates if candidate.is_file()), None)


def is_library(package: str) -> bool:
    """Whether it is installed code that changes only by an upgrade."""
    if package in ("gaitbench", "__main__"):
        return False
    origin = _origin(package)
    return origin is None or origin.parent.name in ("site-packages", "dist-packages")


def hidden_neighbour(path: Path) -> tuple[Path, Path] | None:
    """A module beside a script that it imports, and the user's namesake that would be loaded."""
    seen, pending = {path}, [path]
    while pending:
        file = pending.pop()
        for name in sorted({top_level(name) for _, name in mentions(file).imports}):
            places = {path.parent / f"{name}.py", path.parent / name / "__init__.py"}
            for beside in filter(Path.is_file, places - seen):
                if not is_library(name) and (found := locate(name)) and not found.samefile(beside):
                    return beside, found
                seen.add(beside)
                pending.append(beside)
    return None


def import_fault(module: str) -> str | None:
    """Why importing it is sure to fail, if it is."""
    needed = [module]
    if path := locate(module):
        try:
            statements = ast.parse(path.read_bytes(), path.name).body
        except SyntaxError as error:
            return str(error)
        for statement in statements:
            if isinstance(statement, ast.Import):
                needed += [alias.name for alias in statement.names]
            elif isinstance(statement, ast.ImportFrom) and not statement.level:
                needed.append(str(statement.module))
    absent = [name for name in needed if not find_spec(top_level(name))]
    return f"{absent[0]} is not installed" if absent else None


def _origin(package: str) -> Path | None:
    """A top-level module's file, or its folder if it is a package, found without importing it."""
    if package in sys.stdlib_module_names or package in ("", "__main__"):
        return None
    if not (spec := find_spec(package)):
        return None
    place = next(iter(spec.submodule_search_locations or ()), spec.origin)
    return Path(place) if place else None


@cache
def _mentions_at(path: Path, _status: str) -> Mentions:
    imports, names, text = [], set(), path.read_bytes()
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):  # Importing it will say so.
        return Mentions([], set(), digest(text.hex()))
    outline: list[object] = []
    for node in _running_nodes(tree, outline):
        if isinstance(node, ast.Import):
            imports += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = node.module or ""
            imports += [(node.level, module)] if module else []
            imports += [(node.level, f"{module}.{alias.name}".strip(".")) for alias in node.names]
        elif isinstance(node, ast.Name | ast.Attribute):
            names.add(node.id if isinstance(node, ast.Name) else node.attr)
    return Mentions(imports, names, digest(repr(outline)))


def _running_nodes(tree: ast.AST, outline: list[object]) -> Iterator[ast.AST]:
    """Also describes each in `outline`, which spares `ast.dump` a second walk."""
    pending: list[object] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            kept = [each for each in node if not _is_docstring(each)]
            outline.append(len(kept))
            pending += kept
        elif not isinstance(node, ast.AST):
            outline.append(node)
        elif isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
            pending.append(node.orelse)
        else:
            yield node
            outline.append(type(node).__name__)
            pending += [getattr(node, name, None) for name in node._fields]


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
