"""Records which files each piece of code opens, as a compiler records its headers.

Code may keep what it has read, so a file counts against every module that was on the stack when it
was opened, until that module is imported afresh. Importing this module starts the recording.
"""

import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

Opened = dict[str, str]
"""Each path's `status` when it was opened."""

ABSENT = "absent"
FOLDER = "<current folder>"
"""Stands among the paths wherever one of them may have been found from the current folder."""
EXISTENCE = f"{os.sep}<existence>"
"""Ends a path of which only this counts: whether it is there, and where its links lead."""

_HARNESS = ("gaitbench.running.", "gaitbench.choices")
_BOOKKEEPERS = (
    "numba.",
    "linecache",
    "importlib.metadata",
    "gaitbench.hashing",
    "gaitbench.imports",
)
_NOT_FILES = ("/dev/", "/proc/", "/sys/")


@dataclass
class Watch:
    """One call of a plugin."""

    owner: str | None
    """What its reads count against. With None, they count for this call alone."""
    ignored: tuple[str, ...] = ()
    opened: Opened = field(default_factory=dict)


on_import: dict[str, Opened] = defaultdict(dict)
in_calls: dict[str, Opened] = defaultdict(dict)
imported: dict[str, tuple[int, int] | None] = {}
"""Each module's file, with its time and size when it was run."""
unseen: set[str] = set()
"""The files of the modules that ran before the recording began."""
outputs: set[str] = set()
"""Files that plugins append to, or read and then rewrite: logs and counters."""
_folder: str | None = None

_watch: ContextVar[Watch | None] = ContextVar("watch")
_watches: list[Watch | None] = [None]
"""For the threads that a plugin starts, which inherit no context."""


def depends_on(*paths: str | os.PathLike[str]) -> None:
    """Name the files or folders that a method reads where Python cannot see, as in native code.

    Call it as the module is imported, or in the stage. With no paths, it says that there are none.
    """
    frame = sys._getframe(1)
    if frame.f_globals.get("__name__") == "__main__":
        on_import.setdefault("__main__", {})
    for path in (os.fspath(each) for each in paths):
        _note_read(path, frame, declared=True)
        for parent, folders, files in os.walk(path):
            for name in folders + files:
                _note_read(os.path.join(parent, name), frame, declared=True)


def note_existence(path: str | os.PathLike[str], caller: FrameType) -> None:
    """Only a plugin's own asking counts. Libraries look for many files that mean nothing to it."""
    file, watch = caller.f_code.co_filename, _watch.get(_watches[-1])
    if str(caller.f_globals.get("__name__")).startswith(("gaitbench.", "gaitbench_plugins.")):
        return
    beside = watch and watch.owner and os.path.dirname(watch.owner) == os.path.dirname(file)
    is_plugin = beside or not (_is_installed(file) or file.startswith("<frozen"))
    if is_plugin and os.path.abspath(text := os.fsdecode(path)) not in imported:
        _note_read(text + EXISTENCE, caller)


@contextmanager
def watching(watch: Watch | None) -> Iterator[None]:
    """With None, what is opened counts against nothing."""
    before = _watch.set(watch)
    _watches.append(watch)
    try:
        yield
    finally:
        _watches.pop()
        _watch.reset(before)


def folder() -> str:
    """The current folder: in a run, as it was at the start, wherever a plugin has gone since."""
    return _folder or os.getcwd()


def move_to(current: str | None) -> None:
    """Find files from the folder in which a run began. None ends the run."""
    global _folder
    if current and current != _folder:
        with suppress(OSError):  # A cluster's worker need not have it.
            os.chdir(current)
    _folder = current


def status(path: str) -> str:
    """Changes whenever the file does."""
    if path == FOLDER:
        return folder()
    if path.endswith(EXISTENCE):
        path = path.removesuffix(EXISTENCE)
        return ABSENT if status(path) == ABSENT else os.path.realpath(path)
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return ABSENT
    return f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns} {found.st_ino}"


def opened_by(files: Iterable[str]) -> Opened:
    """By these modules, and by any that they imported as they ran."""
    found: Opened = {}
    pending, seen = list(files), set()
    while pending:
        if (file := pending.pop()) not in seen:
            seen.add(file)
            own = on_import.get(file, {}) | in_calls.get(file, {})
            found |= own
            pending += own.keys() & imported.keys()
    return {path: then for path, then in found.items() if path not in outputs}


def settle(watch: Watch, files: tuple[str, ...]) -> None:
    """Take account of the files that a call of these modules has itself removed or made."""
    for path, then in watch.opened.items():
        now = status(path)
        if then != ABSENT == now:  # A temporary file.
            outputs.add(path)
        elif then == ABSENT != now:  # The next call will read it instead.
            for reads in (watch.opened, *(in_calls.get(file, {}) for file in files)):
                if reads.get(path) == ABSENT:
                    reads[path] = now


def without_idle_folder(reads: Opened) -> Opened:
    """The current folder matters only to data files."""
    if any(path != FOLDER and path not in imported for path in reads):
        return reads
    return {path: then for path, then in reads.items() if path != FOLDER}


def is_edited(file: str) -> bool:
    """Whether a module's file has changed since it was run."""
    return file in imported and imported[file] != _version(file)


def forget(file: str) -> None:
    """The module is to be run afresh."""
    unseen.discard(file)
    for records in (imported, on_import, in_calls):
        records.pop(file, None)


def discard(files: Iterable[str], paths: Iterable[str]) -> None:
    """These modules' reads of these paths are accounted for in another way."""
    within = tuple(os.path.join(os.path.normpath(path), "") for path in paths)
    for file in files:
        reads = in_calls[file].items()
        in_calls[file] = {p: then for p, then in reads if not (p + os.sep).startswith(within)}


def _is_installed(file: str) -> bool:
    return "site-packages" in file or "dist-packages" in file or file.startswith(_STANDARD)


def _version(file: str) -> tuple[int, int] | None:
    try:
        found = os.stat(file)
    except (OSError, ValueError):
        return None
    return found.st_mtime_ns, found.st_size


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in {"open", "exec", "os.listdir", "os.scandir"}:
        return
    if not (frame := sys._getframe().f_back):
        return
    subject = arguments[0]
    if event == "exec":
        if getattr(subject, "co_name", "") == "<module>":
            _note_import(os.path.normpath(subject.co_filename), frame)
        return
    if isinstance(subject, int):
        return
    path, flags = os.fsdecode(subject or "."), arguments[2] if event == "open" else 0
    is_code = event != "open" or path.endswith((".py", ".pyc"))
    if is_code and frame.f_code.co_filename.startswith("<frozen importlib"):
        return
    if flags & (os.O_WRONLY | os.O_CREAT):
        _note_write(os.path.abspath(path), appends=bool(flags & os.O_APPEND))
    else:
        _note_read(path, frame)


def _note_import(file: str, frame: FrameType) -> None:
    if version := _version(file):
        forget(file)
        imported[file] = version
        if not _is_installed(file) and not file.startswith(_OURS):
            _note_read(file, frame)


def _note_write(path: str, *, appends: bool) -> None:
    if watch := _watch.get(_watches[-1]):
        was_read = (in_calls.get(watch.owner or "", {}) | watch.opened).get(path, ABSENT) != ABSENT
        if appends or was_read:
            outputs.add(path)


def _note_read(given: str, start: FrameType, *, declared: bool = False) -> None:
    watch, path = _watch.get(_watches[-1]), os.path.abspath(given)
    if path.startswith(_NOT_FILES) and not path.startswith("/dev/shm/"):
        return
    if watch and (path + os.sep).startswith(watch.ignored):
        return
    files, is_importing = [], False
    frame: FrameType | None = start
    while frame and not is_importing:
        module, code = str(frame.f_globals.get("__name__")), frame.f_code
        if module.startswith(_BOOKKEEPERS):
            return
        if module.startswith(_HARNESS):
            break
        files.append(os.path.normpath(code.co_filename))
        is_importing = code.co_name == "<module>" and module != "__main__" and files[-1] in imported
        frame = frame.f_back

    if is_importing:
        records = [on_import[files[-1]]]
    elif watch:
        # The harness's own modules are on every plugin's stack, and keep nothing for them.
        plugins = (file for file in files if not file.startswith(_OURS))
        owners = [watch.owner, *plugins] if watch.owner else []
        records = [watch.opened, *(in_calls[owner] for owner in owners)]
    else:
        records = [on_import["__main__"]] if declared else []
    if records:
        found = {path: status(path)}
        is_local = not os.path.isabs(given) or (path + os.sep).startswith(
            os.path.join(folder(), "")
        )
        if is_local and path not in imported:
            found[FOLDER] = folder()
        for record in records:
            record |= found


_STANDARD = os.path.dirname(os.__file__) + os.sep
_OURS = os.path.dirname(__file__) + os.sep

for _module in list(sys.modules.values()):
    _names = getattr(_module, "__dict__", {})
    if isinstance(_file := _names.get("__file__"), str) and _names.get("__name__") != "__main__":
        _file = os.path.normpath(_file)
        imported[_file] = _version(_file)
        if not getattr(_names.get("__spec__"), "_initializing", False):
            unseen.add(_file)
sys.addaudithook(_hook)
