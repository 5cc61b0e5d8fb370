"""The disk cache: one checksummed file per entry, safe to share between runs and to delete."""

import os
import pickle
import shutil
import struct
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import cloudpickle
import platformdirs
import xxhash
from pydantic import BaseModel, ByteSize, TypeAdapter, ValidationError

from .errors import GaitbenchError
from .hashing import digest
from .sources import source_of

T = TypeVar("T")

DEFAULT_LIMIT = "20GB"

# The user may point GAITBENCH_CACHE at a folder that holds other things: only this one is ours.
_FOLDER = "gaitbench-entries"
_HEADER = struct.Struct("<d8s")


class Missing(Exception):
    """An entry is absent or damaged."""


class Entry(NamedTuple):
    last_used: float
    size: int
    path: str


def location() -> Path:
    return Path(os.environ.get("GAITBENCH_CACHE") or platformdirs.user_cache_dir("gaitbench"))


def limit() -> int:
    text = os.environ.get("GAITBENCH_CACHE_LIMIT", DEFAULT_LIMIT)
    try:
        return TypeAdapter(ByteSize).validate_python(text)
    except ValidationError:
        raise GaitbenchError(
            f"GAITBENCH_CACHE_LIMIT is '{text}'. Give a size, as in 5GB."
        ) from None


def save(key: str, value: object, seconds: float = 0.0) -> None:
    """Keys are a kind and a digest, such as `features/9f3...`."""
    body = cloudpickle.dumps(value, protocol=5)
    path = _path(key)
    unfinished = path.with_suffix(f".{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with unfinished.open("wb") as file:
            file.write(_HEADER.pack(seconds, xxhash.xxh3_64_digest(body)))
            file.write(body)
        unfinished.replace(path)
    except OSError as error:
        with suppress(OSError):
            unfinished.unlink()
        raise GaitbenchError(
            f"Cannot write to the cache in {location()}: {error.strerror}. "
            "Free some space, or move it with GAITBENCH_CACHE."
        ) from None


def load(key: str) -> Any:
    return pickle.loads(_read(key))


def seconds_spent(key: str, *, verify: bool = False) -> float | None:
    """How long the entry took to compute; None if it is absent. Marks it as in use."""
    try:
        if verify:
            _read(key)
        path = _path(key)
        with suppress(PermissionError):
            os.utime(path)
        with path.open("rb") as file:
            return float(_HEADER.unpack(file.read(_HEADER.size))[0])
    except (Missing, OSError, struct.error):
        return None


def remember(key: str, compute: Callable[[], T]) -> T:
    value: T
    try:
        value = load(key)
    except Missing:
        value = compute()
        save(key, value)
    return value


def cached(function: Callable[..., T], /, *args: object, stamp: str) -> T:
    """`function(*args)`, kept on disk until its source or `stamp` changes.

    The stamp must cover the arguments, and any file that the function reads.
    """
    return remember(keys_of(function)(stamp), lambda: function(*args))


def keys_of(function: Callable[..., object]) -> Callable[[str], str]:
    """From a stamp to the key of a plugin function's result."""
    owner = getattr(function, "__self__", None)  # A plugin's own method may read its parameters.
    code = source_of(function, owner.model_dump() if isinstance(owner, BaseModel) else None).key
    return lambda stamp: f"plugins/{digest(stamp, code)}"


def scratch_folder(stamp: str) -> Path:
    """A folder in the cache for a plugin's own files. It may be emptied between runs."""
    folder = location() / _FOLDER / "scratch" / digest(stamp)
    folder.mkdir(parents=True, exist_ok=True)
    os.utime(folder)
    return folder


def contents() -> dict[str, list[Entry]]:
    """The entries, by kind."""
    kinds = sorted((location() / _FOLDER).glob("*/"))
    return {kind.name: list(_entries(kind)) for kind in kinds}


def trim(size: int) -> None:
    """Drop the entries that were used longest ago, until the rest fit in `size` bytes."""
    entries = sorted(entry for kind in contents().values() for entry in kind)
    excess = sum(entry.size for entry in entries) - size
    for entry in entries:
        if excess <= 0:
            break
        if (path := Path(entry.path)).is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
        excess -= entry.size


def clear() -> None:
    shutil.rmtree(location() / _FOLDER, ignore_errors=True)


def _path(key: str) -> Path:
    return Path(location(), _FOLDER, key)


def _read(key: str) -> memoryview:
    try:
        data = memoryview(_path(key).read_bytes())
        _, checksum = _HEADER.unpack_from(data)
    except (OSError, struct.error):
        raise Missing(key) from None
    if xxhash.xxh3_64_digest(data[_HEADER.size :]) != checksum:
        raise Missing(key)
    return data[_HEADER.size :]


def _entries(kind: Path) -> Iterator[Entry]:
    holds_folders = kind.name == "scratch"
    with os.scandir(kind) as found:  # Making a `Path` of each would take most of the time.
        for each in found:
            with suppress(FileNotFoundError):  # Another run may be trimming too.
                status = each.stat()
                inside = Path(each).rglob("*") if holds_folders else ()
                size = status.st_size + sum(file.stat().st_size for file in inside)
                yield Entry(status.st_mtime, size, each.path)
