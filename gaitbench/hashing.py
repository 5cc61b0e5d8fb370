"""Short, stable hashes of values and files."""

import json
import os
from functools import lru_cache
from pathlib import Path

import xxhash

from .opened import status

_as_json = json.JSONEncoder(sort_keys=True, check_circular=False).encode


def digest(*parts: object) -> str:
    """Of values that JSON can hold."""
    return xxhash.xxh3_128_hexdigest(_as_json(parts).encode())


def is_file(text: str | Path) -> bool:
    """Unlike `Path.is_file`, this takes any text, however long."""
    return os.path.isfile(text)  # noqa: PTH113


def file_digest(path: Path) -> str:
    """Of a file's content, or of a folder's names and contents."""
    if path.is_dir():
        return digest([(entry.name, file_digest(entry)) for entry in sorted(path.iterdir())])
    return _file_digest(path, status(str(path)))


@lru_cache(maxsize=256)
def _file_digest(path: Path, _status: str) -> str:
    hasher = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            hasher.update(block)
    return hasher.hexdigest()
