"""The disk cache: one checksummed file per entry, safe to share between runs and to delete."""

import json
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
import xxhash
from pydantic import BaseModel, ByteSize, TypeAdapter, ValidationError

from . import dependencies
from .dependencies import Dependencies
from .errors import GaitbenchError
from .folders import cache_location
from .hashing import digest
from .sources import source_of

T = TypeVar("T")

DEFAULT_LIMIT = "20GB"

# The user may point GAITBENCH_CACHE at a folder that holds other things: only this one is ours.
_FOLDER = "gaitbench-entries"
_HEADER = struct.Struct("<dI8s")
"""Seconds, the length of the dependencies, and a checksum of those and the pickle after them."""


class Missing(Exception):
    """An entry is absent or damaged, or a file that it depends on has changed."""


class Entry(NamedTuple):
    last_used: float
    size: int
    path: str


class Header(NamedTuple):
    seconds: float
    """How long the entry took to compute."""
    dependencies: Dependencies


def limit() -> int:
    text = os.environ.get("GAITBENCH_CACHE_LIMIT", DEFAULT_LIMIT)
    try:
        return TypeAdapter(ByteSize).validate_python(text)
    except ValidationError:
        raise GaitbenchError(
            f"GAITBENCH_CACHE_LIMIT is '{text}'. Give a size, as in 5GB."
        ) from None


def save(key: str, value: object, seconds: float = 0.0) -> Header:
    """Keys are a kind and a digest, such as `features/9f3...`."""
    body, found = cloudpickle.dumps(value, protocol=5), dependencies.so_far()
    listed = json.dumps(found).encode()
    checksum = xxhash.xxh3_64(listed)
    checksum.update(body)
    path = _path(key)
    unfinished = path.with_suffix(f".{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with unfinished.open("wb") as file:
            file.write(_HEADER.pack(seconds, len(listed), checksum.digest()) + listed)
            file.write(body)
        unfinished.replace(path)
    except OSError as error:
        with suppress(OSError):
            unfinished.unlink()
        raise GaitbenchError(
            f"Cannot write to the cache in {cache_location()}: {error.strerror}. "
            "Free some space, or move it with GAITBENCH_CACHE."
        ) from None
    return Header(seconds, found)


def load(key: str) -> Any:
    body, found = _read(key)
    dependencies.inherit(found)
    return pickle.loads(body)


def header(key: str, *, verify: bool = False) -> Header | None:
    """None if the entry is missing. Marks it as in use."""
    try:
        if verify:
            _read(key)
        path = _path(key)
        with suppress(PermissionError):
            os.utime(path)
        with path.open("rb") as file:
            seconds, length, _ = _HEADER.unpack(file.read(_HEADER.size))
            return Header(seconds, _holding(key, file.read(length)))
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
    folder = cache_location() / _FOLDER / "scratch" / digest(stamp)
    folder.mkdir(parents=True, exist_ok=True)
    os.utime(folder)
    return folder


def contents() -> dict[str, list[Entry]]:
    """The entries, by kind."""
    kinds = sorted((cache_location() / _FOLDER).glob("*/"))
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


def folder() -> Path:
    return (cache_location() / _FOLDER).absolute()


def clear() -> None:
    shutil.rmtree(cache_location() / _FOLDER, ignore_errors=True)


def _path(key: str) -> Path:
    return Path(cache_location(), _FOLDER, key)


def _read(key: str) -> tuple[memoryview, Dependencies]:
    try:
        data = memoryview(_path(key).read_bytes())
        _, length, checksum = _HEADER.unpack_from(data)
    except (OSError, struct.error):
        raise Missing(key) from None
    rest = data[_HEADER.size :]
    if xxhash.xxh3_64_digest(rest) != checksum:
        raise Missing(key)
    return rest[length:], _holding(key, bytes(rest[:length]))


def _holding(key: str, listed: bytes) -> Dependencies:
    try:
        found = {path: (then, content) for path, (then, content) in json.loads(listed).items()}
    except (ValueError, TypeError, AttributeError):
        raise Missing(key) from None
    if not dependencies.hold(found):
        raise Missing(key)
    return found


def _entries(kind: Path) -> Iterator[Entry]:
    holds_folders = kind.name == "scratch"
    with os.scandir(kind) as found:  # Making a `Path` of each would take most of the time.
        for each in found:
            with suppress(FileNotFoundError):  # Another run may be trimming too.
                status = each.stat()
                inside = Path(each).rglob("*") if holds_folders else ()
                size = status.st_size + sum(file.stat().st_size for file in inside)
                yield Entry(status.st_mtime, size, each.path)
