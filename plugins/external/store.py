"""An embeddings file, converted once into a form of which a worker reads only the rows it needs."""

import hashlib
import json
import math
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
import xxhash

from gaitbench import GaitbenchError, scratch_folder

from .distance import Floats, by_part
from .files import Id, ids_of, key_of, read_labels, read_vectors, require_file

_LAYOUT = 3
"""Raise this when the converted files change."""


@dataclass(frozen=True)
class Index:
    shape: tuple[int, int]
    rows: dict[Id, int]
    """By `key_of` each sequence."""

    def row_of(self, sequence: Id) -> int | None:
        """Where each sequence is a walk, as in Gait3D, it is named by its type and view."""
        if (row := self.rows.get(key_of(sequence))) is not None:
            return row
        subject, walk, camera = sequence
        kind, _, view = walk.rpartition("-")
        if walk.endswith(f"-{camera}"):
            kind, view = walk.removesuffix(f"-{camera}"), camera
        return self.rows.get(key_of((subject, kind, view)))


@dataclass(frozen=True)
class Store:
    source: Path
    content: str

    @classmethod
    def of(cls, path: Path) -> Self:
        """Converts the file, unless one with the same content has been converted already."""
        require_file(path)
        with path.open("rb") as file:
            content = hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
        store = cls(path, content)
        store._folder()
        return store

    @property
    def index(self) -> Index:
        return _read_index(self._folder() / "index.json")

    def read(self, sequences: list[Id]) -> list[Floats | None]:
        """Rows are read and not mapped, since mapped pages count as every worker's own memory."""
        index = self.index
        block = np.empty((len(sequences), *index.shape), np.float32)
        found: list[Floats | None] = [None] * len(sequences)
        with (self._folder() / "vectors").open("rb", buffering=0) as file:
            for place, (sequence, template) in enumerate(zip(sequences, block, strict=True)):
                if (row := index.row_of(sequence)) is not None:
                    file.seek(row * template.nbytes)
                    file.readinto(template.data)
                    found[place] = template
        return found

    def _folder(self) -> Path:
        folder = scratch_folder(f"embeddings {_LAYOUT} {self.content}")
        try:
            index = _read_index(folder / "index.json")
            size = 4 * len(index.rows) * math.prod(index.shape)
            whole = (folder / "vectors").stat().st_size == size
        except (OSError, ValueError):
            whole = False
        if not whole:
            _convert(self.source, folder)
        return folder


@lru_cache(maxsize=1)
def _read_index(path: Path) -> Index:
    shape, ids = json.loads(path.read_bytes())
    return Index(tuple(shape), {tuple(sequence): row for row, sequence in enumerate(ids)})


def _convert(source: Path, folder: Path) -> None:
    ids, done = ids_of(read_labels(source)), 0
    with _replacing(folder / "vectors") as path, path.open("wb") as file:
        for templates in map(by_part, read_vectors(source)):
            if len(bad := np.flatnonzero(~np.isfinite(templates).all(axis=(1, 2)))):
                name = "/".join(ids[done + bad[0]])
                raise GaitbenchError(f"{source.name} has NaN or infinity for {name}.")
            file.write(templates.data)
            done += len(templates)
    with _replacing(folder / "index.json") as path:
        path.write_text(json.dumps([templates.shape[1:], list(map(key_of, ids))]))


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Runs that share the cache never see half a file."""
    unfinished = path.with_suffix(f".{uuid.uuid4().hex}")
    try:
        yield unfinished
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
