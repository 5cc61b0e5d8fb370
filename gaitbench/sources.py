"""Hashes of the code behind a plugin, so that an edit never leaves a stale result in the cache."""

import dis
import inspect
import io
import os
import secrets
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from . import opened
from .dependencies import with_content
from .hashing import digest, file_digest
from .imports import code_digest, is_library, locate, mentions, top_level

# Python sees every file that these libraries open, but for what they do under the names given.
_IN_PLAIN_SIGHT: dict[str, set[str]] = {
    **{name: set() for name in ("numpy", "scipy", "numba", "sklearn", "skimage")},
    **{name: set() for name in ("PIL", "matplotlib", "pydantic", "natsort", "tqdm", "yaml")},
    **{name: set() for name in ("cloudpickle", "pydantic_core", "typing_extensions")},
    **{name: set() for name in sys.stdlib_module_names},
    **{name: {name} for name in ("subprocess", "ctypes", "sqlite3", "dbm", "shelve")},
    # Nor does it see into another process.
    "os": {"system", "popen", "fork", "posix_spawn"},
    "multiprocessing": {"Pool", "Process"},
    "concurrent": {"ProcessPoolExecutor"},
    "joblib": {"Parallel"},
    "cv2": {
        "imread",
        "imreadmulti",
        "VideoCapture",
        "FileStorage",
        "CascadeClassifier",
        "dnn",
        "ml",
    },
    "torch": {"jit", "export", "from_file", "load_library"},
}
_BUILT_IN = ("gaitbench", "gaitbench_plugins")


@dataclass(frozen=True)
class Source:
    own: str
    """Of the files in the code's own package that it uses. The same on every machine."""
    key: str
    """For cache keys: also of the parts of gaitbench and the libraries that it imports, and not
    of comments."""
    files: tuple[str, ...] = ()
    """Its modules, as `opened` knows them, its own first."""
    outdated: frozenset[tuple[str, str]] = frozenset()
    """What they have read of files that have since changed."""
    doubt: str | None = None
    """Why it may read files that nobody knows of."""
    nonce: str = field(default_factory=secrets.token_hex)
    """For keys that are to be good for one run alone."""


@dataclass
class _Reach:
    """All the code that some code leads to."""

    package: str
    files: dict[Path, str] = field(default_factory=dict)
    libraries: set[str] = field(default_factory=set)

    def add_file(self, path: Path, name: str) -> None:
        if (path := Path(os.path.normpath(path))) in self.files:
            return
        self.files[path] = name
        package = name if path.name == "__init__.py" else name.rpartition(".")[0]
        for level, imported in mentions(path).imports:
            if level:
                imported = f"{package.rsplit('.', level - 1)[0]}.{imported}".strip(".")
            self.add_module(imported)

    def add_module(self, module: str) -> None:
        if top_level(module) != self.package and is_library(top_level(module)):
            self.libraries.add(top_level(module))
        elif found := locate(module):
            self.add_file(found, module)


def source_of(code: Any, state: object = None, *, package_data: bool = False) -> Source:
    """For a class, a function or a module: its file, all that this imports, and what those read
    as they were imported.

    `state` is anything else that shapes what it does. `package_data` adds the other files that lie
    among its package's modules.
    """
    reach = _Reach(_package(code))
    pieces = [
        piece
        for piece in getattr(code, "__mro__", [code])
        if (package := _package(piece)) == reach.package or not is_library(package)
    ]
    homes = [module for piece in pieces if (module := inspect.getmodule(piece))]
    for module in homes:
        if (name := getattr(module, "__file__", None)) and Path(name).is_file():
            reach.add_file(Path(name), module.__name__)
    used: set[str] = set()
    names: set[str] = set()
    things = [*filter(_is_defined_at_run_time, pieces), *filter(None, [state])]
    live = [_live_state(thing, used, names) for thing in things]
    for name in used:
        reach.add_module(name)

    files = list(map(str, reach.files))
    if _is_defined_at_run_time(code):
        files = [digest(live), "__main__", *files]
    borrowed = () if reach.package == "gaitbench" else ("gaitbench",)
    owned = {path: name for path, name in reach.files.items() if top_level(name) not in borrowed}
    data = _read_on_import(files) + (_package_data(owned) if package_data else [])
    outdated = outdated_reads(files)
    key = digest(
        getattr(code, "__qualname__", None),
        [module.__name__ for module in homes],
        sorted(map(code_digest, reach.files)),
        live,
        data,
        [_library_stamp(name) for name in sorted(reach.libraries)],
        # This process may hold what is no longer in the files: share nothing that it makes.
        secrets.token_hex() if outdated or any(map(opened.is_edited, files)) else None,
    )
    own = digest(sorted([*map(_content, owned), *data]), live)
    script = code.__module__ if _is_defined_at_run_time(code) else None
    return Source(own, key, tuple(files), outdated, _doubt(owned, script, used, names))


def files_behind(path: Path) -> list[str]:
    """A script's file, and those of all the user's modules that it imports."""
    reach = _Reach("")
    reach.add_file(path, path.stem)
    named = [str(file) for file, name in reach.files.items() if top_level(name) not in _BUILT_IN]
    return [*named, *opened.opened_by(named).keys() & opened.imported.keys()]


def outdated_reads(files: list[str]) -> frozenset[tuple[str, str]]:
    reads = opened.without_idle_folder(opened.opened_by(files))
    return frozenset(read for read in reads.items() if opened.status(read[0]) != read[1])


def _read_on_import(files: list[str]) -> list[str]:
    reads = {
        path: then
        for file in files
        for path, then in opened.on_import.get(file, {}).items()
        if not path.endswith((opened.FOLDER, opened.EXISTENCE))
        and path not in opened.imported
        and path not in opened.outputs
    }
    return [content for _, content in with_content(reads).values()]


def _package_data(modules: dict[Path, str]) -> list[str]:
    folders = sorted({path.parent for path, name in modules.items() if "." in name})
    files = (file for folder in folders for file in sorted(folder.glob("[!.]*")))
    return [_content(file) for file in files if file.is_file() and file.suffix != ".py"]


def _doubt(
    modules: dict[Path, str], script: str | None, used: set[str], names: set[str]
) -> str | None:
    """Of the `script` in which code was defined at run time, only what that code uses counts."""
    for path, name in modules.items():
        if top_level(name) in _BUILT_IN or name == script:
            continue
        if str(path) in opened.unseen:
            return f"{name} was imported before gaitbench, and may have read files. Import it after"
        used = used | {imported for level, imported in mentions(path).imports if not level}
        names = names | mentions(path).names
    if "depends_on" in names or (script and opened.on_import.get("__main__") is not None):
        return None
    names = names | {part for module in used for part in module.split(".")}
    for library in sorted(filter(is_library, set(map(top_level, used)) - {"", *_BUILT_IN})):
        if hidden := _IN_PLAIN_SIGHT.get(library, {library}) & names:
            culprit = ".".join(dict.fromkeys([library, min(hidden)]))
            return f"{culprit} can read files unseen. Name them with gaitbench.depends_on()"
    return None


def _content(path: Path) -> str:
    return _content_at(path, opened.status(str(path)))


@cache
def _content_at(path: Path, _status: str) -> str:
    if path.suffix in (".py", ".json", ".toml"):  # Git changes their line endings on Windows.
        with opened.watching(None):
            return digest(path.read_bytes().replace(b"\r\n", b"\n").hex())
    return file_digest(path)


def _library_stamp(package: str) -> int | None:
    path = locate(package)
    return path.stat().st_mtime_ns if path else None


def _is_defined_at_run_time(code: Any) -> bool:
    if isinstance(code, ModuleType):
        return False
    name = getattr(code, "__qualname__", "<object>")
    return code.__module__ == "__main__" or code.__module__ not in sys.modules or "<" in name


def _live_state(code: Any, used: set[str], names: set[str]) -> str:
    """Code from a notebook or a closure has no file that says all of what it does.

    Adds the modules that it refers to to `used`, and the names in its code to `names`.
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
            if isinstance(thing, CodeType):  # Without its line numbers, which a comment moves.
                names.update(thing.co_names)
                steps = dis.get_instructions(thing)
                used.update(step.argval for step in steps if step.opname == "IMPORT_NAME")
                parts = (thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames)
                return tuple, ((*parts, thing.co_freevars, thing.co_exceptiontable),)
            is_module = isinstance(thing, ModuleType)
            name = thing.__name__ if is_module else getattr(thing, "__module__", None)
            used.update([name] if name in sys.modules else [])
            return super().reducer_override(thing)

    Watchful(pickled := io.BytesIO()).dump(code)
    return digest(pickled.getvalue().hex())


def _package(code: Any) -> str:
    return top_level(code.__name__ if isinstance(code, ModuleType) else code.__module__)
