"""Reads an embeddings file, Parquet or NPZ, a slice at a time."""

import math
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.lib import format as npy
from numpy.typing import NDArray

from gaitbench import GaitbenchError

Id = tuple[str, str, str]
Labels = dict[str, list[Any]]

ID_COLUMNS = ("subject", "walk", "camera")

_VECTORS = "embedding"
_OPENGAIT_NAMES = {"labels": "subject", "types": "walk", "views": "view", "embeddings": _VECTORS}
_NAMES_SHOWN = 8
_SLICE = 256


def read_labels(path: Path) -> Labels:
    """Every column of text or whole numbers, as text. Each row is a different sequence."""
    with _reading(path):
        labels = _npz_labels(path) if _is_npz(path) else _parquet_labels(path)
    # Or "007" and "007 " would be two people.
    labels = {name: [text and text.strip() for text in texts] for name, texts in labels.items()}
    if "view" in labels:
        labels.setdefault("camera", labels["view"])
    for name in ID_COLUMNS:
        if name not in labels:
            raise GaitbenchError(
                f"{path.name} needs subject, walk, and camera or view. "
                f"It lacks {name}, and has: {_some(labels)}."
            )
        if not all(labels[name]):
            raise GaitbenchError(f"{path.name} has a row with no {name}.")
    if not labels["subject"]:
        raise GaitbenchError(f"{path.name} holds no embeddings.")
    ids = ids_of(labels)
    key, count = Counter(map(key_of, ids)).most_common(1)[0]
    if count > 1:
        name = "/".join(next(sequence for sequence in ids if key_of(sequence) == key))
        raise GaitbenchError(f"{path.name} has {count} rows for {name}. Keep one.")
    return labels


def ids_of(labels: Labels) -> list[Id]:
    return list(zip(labels["subject"], labels["walk"], labels["camera"], strict=True))


def key_of(sequence: Id) -> Id:
    """The same for 075 as for 75, which is what a column of numbers makes of it."""
    subject, walk, camera = map(_unpadded, sequence)
    return subject, walk, camera


@cache
def _unpadded(text: str) -> str:
    return (text.lstrip("0") or "0") if text.isdigit() else text


def read_vectors(path: Path) -> Iterator[NDArray[Any]]:
    """Successive slices of the embeddings, as they are stored."""
    shape = None
    with _reading(path):
        for vectors in _npz_vectors(path) if _is_npz(path) else _parquet_vectors(path):
            shape = shape or vectors.shape[1:]
            if vectors.shape[1:] != shape:
                raise ValueError("its embeddings differ in size")
            yield vectors


def _is_npz(path: Path) -> bool:
    return path.suffix.lower() == ".npz"


def require_file(path: Path) -> None:
    if not path.is_file():
        raise GaitbenchError(f"There is no file {path}. Name one .parquet or .npz file.")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    require_file(path)
    try:
        yield
    except (ValueError, EOFError, OSError, zipfile.BadZipFile, zlib.error, pa.ArrowException) as e:
        kind = "NPZ" if _is_npz(path) else "Parquet"
        known = path.suffix.lower() in (".npz", ".parquet")
        cure = "" if known else " Embeddings are read from Parquet or NPZ only."
        raise GaitbenchError(
            f"Cannot read {path.name} as {kind}: {str(e).rstrip('.')}.{cure}"
        ) from None


def _columns(stored: Collection[str]) -> dict[str, str]:
    """Each column's name in the file, by its name here. Our own names win over OpenGait's."""
    aliases = {theirs: ours for theirs, ours in _OPENGAIT_NAMES.items() if ours not in stored}
    columns = {aliases.get(name, name): name for name in stored}
    if _VECTORS not in columns:
        raise ValueError(
            f"it has no '{_VECTORS}' that holds each sequence's whole vector, only: {_some(stored)}"
        )
    return columns


def _some(names: Collection[str]) -> str:
    shown, more = ", ".join(list(names)[:_NAMES_SHOWN]), len(names) - _NAMES_SHOWN
    return f"{shown} and {more} more" if more > 0 else shown or "none"


def _refuse_if_id(name: str, found: str) -> None:
    """Any other column that is no label is passed over."""
    if name in (*ID_COLUMNS, "view"):
        raise ValueError(f"its {name} must be text or an integer for each embedding, not {found}")


def _parquet_labels(path: Path) -> Labels:
    labels = {}
    with pq.ParquetFile(path) as file:
        schema = file.schema_arrow
        for name, stored in _columns(schema.names).items():
            if _is_label(field := schema.field(schema.names.index(stored))):
                labels[name] = file.read([stored]).column(0).cast(pa.string()).to_pylist()
            else:
                _refuse_if_id(name, f"{field.type}. A missing value turns integers into floats")
    return labels


def _is_label(field: pa.Field) -> bool:
    kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
    is_text = kind in (pa.string(), pa.large_string(), pa.string_view())
    # pandas saves its index as __index_level_0__.
    return (is_text or pa.types.is_integer(kind)) and not field.name.startswith("__")


def _parquet_vectors(path: Path) -> Iterator[NDArray[Any]]:
    # Without a buffer, a whole row group is read at once, and that may be the whole file.
    with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        column = _columns(file.schema_arrow.names)[_VECTORS]
        for batch in file.iter_batches(_SLICE, columns=[column]):
            yield _dense(batch.column(0))


def _dense(values: pa.Array) -> NDArray[Any]:
    is_tensor = isinstance(values, pa.FixedShapeTensorArray)
    if not is_tensor and not hasattr(values.type, "value_field"):
        return np.asarray(values.to_numpy(zero_copy_only=False))  # A null becomes NaN.
    if values.null_count:
        raise ValueError("an embedding is null. Leave out the rows that have none")
    if is_tensor:
        return np.asarray(values.to_numpy_ndarray())
    if len(lengths := pc.list_value_length(values).unique().to_pylist()) > 1:
        raise ValueError("its embeddings differ in size")
    inner = _dense(values.flatten())
    return inner.reshape(len(values), *lengths, *inner.shape[1:])


def _npz_labels(path: Path) -> Labels:
    with zipfile.ZipFile(path) as archive:
        members = _members(archive)
        with archive.open(members.pop(_VECTORS)) as stream:
            count = _header(stream)[0][:1]
        labels = {}
        for name, member in members.items():
            with archive.open(member) as stream:
                shape, _, dtype = _header(stream)
                if shape == count and dtype.kind in "USiu":
                    stream.seek(0)
                    labels[name] = npy.read_array(stream).astype(str).tolist()
                else:
                    _refuse_if_id(name, f"{dtype} in the shape {shape}, where {count} is needed")
    return labels


def _npz_vectors(path: Path) -> Iterator[NDArray[Any]]:
    with zipfile.ZipFile(path) as archive, archive.open(_members(archive)[_VECTORS]) as stream:
        shape, transposed, dtype = _header(stream)
        if transposed:  # No row lies in one piece.
            stream.seek(0)
            yield from np.split(npy.read_array(stream), range(_SLICE, shape[0], _SLICE))
            return
        for first in range(0, shape[0], _SLICE):
            size = (min(_SLICE, shape[0] - first), *shape[1:])
            data = stream.read(math.prod(size) * dtype.itemsize)
            yield np.frombuffer(data, dtype).reshape(size)


def _members(archive: zipfile.ZipFile) -> dict[str, str]:
    arrays = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
    return {name: f"{stored}.npy" for name, stored in _columns(arrays).items()}


def _header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    first_version = npy.read_magic(stream) == (1, 0)
    header = (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(stream)
    if header[2].hasobject:
        raise ValueError(
            f"its {stream.name.removesuffix('.npy')} holds pickled objects, which are never "
            "loaded. Save text as np.array(values, str), and the embeddings with np.stack"
        )
    return header
