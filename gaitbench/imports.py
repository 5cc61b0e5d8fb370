"""What Python files import, and where those modules lie, found without running anything."""

import ast
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

FILE_NAME = re.compile(r"\A[\w ./\\:-]{1,200}\.\w+\Z")


class Mentions(NamedTuple):
    imports: list[tuple[int, str]]
    """Each with its level, which is 0 unless it is relative."""
    texts: list[str]
    """Those that might name data files."""


def mentions(path: Path) -> Mentions:
    return _mentions_at(path, path.stat().st_mtime_ns)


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
def _mentions_at(path: Path, _modified: int) -> Mentions:
    imports, texts = [], []
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError:  # Importing it will say so.
        return Mentions([], [])
    for node in _running_nodes(tree):
        if isinstance(node, ast.Import):
            imports += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = node.module or ""
            imports += [(node.level, module)] if module else []
            imports += [(node.level, f"{module}.{alias.name}".strip(".")) for alias in node.names]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            texts += FILE_NAME.findall(node.value)
    return Mentions(imports, texts)


def _running_nodes(tree: ast.AST) -> Iterator[ast.AST]:
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
            pending += node.orelse
        else:
            yield node
            pending += ast.iter_child_nodes(node)
