"""A folder of immutable Parquet files, a file per run and a row per trial and probe.

The footer holds the run's provenance and figures, so that a leaderboard reads no rows.
"""

import json
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter
from pydantic_core import from_json, to_json
from xxhash import xxh3_64_hexdigest

from ..errors import GaitbenchError
from ..scoring.outcomes import SKETCHES
from ..scoring.probes import SCHEMA as SCORES
from .record import Provenance, Run, RunInfo, TrialInfo
from .summary import Summary, TrialFigures, board_id, sought, summarise, weights

FORMAT = 1

_TEXT_MAP = pa.map_(pa.string(), pa.string())
ROWS = pa.schema(
    [
        *((name, pa.string()) for name in ("trial", "subject", "walk", "camera")),
        ("start", pa.float64()),
        ("stop", pa.float64()),
        ("attributes", _TEXT_MAP),
        ("guesses", _TEXT_MAP),
        ("problem", pa.string()),
        ("best_subject", pa.string()),
        *(field for field in SCORES if field.name != "best"),
    ]
)

_SECTIONS = (b"gaitbench.run", b"gaitbench.overall", b"gaitbench.shares", b"gaitbench.trials")
_ROWS_PER_GROUP = 1 << 16
_TRIALS = TypeAdapter(list[tuple[TrialInfo, dict[str, int | float | None]]])


class Unreadable(GaitbenchError):
    """A file that is damaged, foreign, or from a later release."""


def save(run: Run, folder: Path) -> Path:
    """Add the run to the store. Its file appears whole or not at all, and replaces no other."""
    info, name = run.info, secrets.token_hex(6)
    parts = (info.dataset.name, info.protocol.name, info.method.name)
    # Readers of Parquet folders pass over names that start with a dot or an underscore.
    stem = ".".join(re.sub(r"[^A-Za-z0-9]+", "-", part)[:40].strip("-") or "x" for part in parts)
    path, unfinished = folder / f"{stem}.{name}.parquet", folder / f".{name}.unfinished"
    footer, table = _footer(run), flat_rows(run)
    table = table.add_column(0, "run", _constant(name, len(table)))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with unfinished.open("xb") as file:
            with _writer(file, table.schema) as writer:
                for group in _row_groups(table):
                    writer.write_table(group)
                writer.add_key_value_metadata(footer)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError as error:
        raise GaitbenchError(
            f"The result could not be stored in {folder}: {error.strerror or error}. "
            "Make room there, or name another folder with --leaderboards, and run again."
        ) from error
    finally:
        with suppress(OSError):
            unfinished.unlink()
    return path


def flat_rows(run: Run) -> pa.Table:
    """The run's rows, each saying which run it is of and what it weighs in the overall rank-k."""
    info, table = run.info, run.rows.select(ROWS.names).cast(ROWS)
    about = {
        "board": board_id(info),
        "dataset": info.dataset.name,
        "protocol": info.protocol.name,
        "degradation": json.dumps(info.degradation, sort_keys=True),
        "method": info.method.name,
        "params": json.dumps(info.method.params, sort_keys=True, ensure_ascii=False),
    }
    for position, (name, text) in enumerate(about.items()):
        table = table.add_column(position, name, _constant(text, len(table)))
    table = table.add_column(2, "simulated", pa.repeat(info.simulated, len(table)))
    created = pa.scalar(info.created, pa.timestamp("us", "UTC"))
    table = table.add_column(0, "created", pa.repeat(created, len(table)))
    return table.append_column("weight", pa.array(weights(run) * sought(run)))


def scan(folder: Path) -> tuple[list[Summary], list[str]]:
    """The runs in a folder and those below it, and a sentence on each file that was skipped."""
    summaries, skipped = [], []
    for path in sorted(folder.rglob("[!.]*.parquet"), key=str):
        try:
            summaries.append(read_summary(path))
        except Unreadable as error:
            skipped.append(str(error))
    return summaries, skipped


def read_summary(path: Path) -> Summary:
    with _reading(path), pa.OSFile(str(path)) as file:
        reader = pq.ParquetReader()  # A third faster than `read_metadata`.
        reader.open(file)
        run, overall, shares, trials = _sections(path, reader.metadata.metadata or {})
        info = Provenance.model_validate_json(run)
        return Summary(info, from_json(overall), from_json(shares), partial(_trials, trials), path)


def load(path: Path) -> Run:
    summary = read_summary(path)
    info = RunInfo(**dict(summary.info), trials=tuple(trial for trial, _ in summary.trials))
    with _reading(path), pa.OSFile(str(path)) as file:
        rows = pq.ParquetFile(file, page_checksum_verification=True).read(ROWS.names).cast(ROWS)
    return Run(info, rows)


def _constant(text: str, count: int) -> pa.Array:
    return pa.DictionaryArray.from_arrays(np.zeros(count, np.int32), [text])


def _row_groups(table: pa.Table) -> Iterator[pa.Table]:
    """Sketches are most of a file, and take half the room once rounded to single precision."""
    rounding = _survives_rounding(table)
    for start in range(0, len(table), _ROWS_PER_GROUP):
        group = table.slice(start, _ROWS_PER_GROUP)
        for name in SKETCHES if rounding else ():
            rounded = group[name].cast(pa.list_(pa.float32())).cast(group[name].type)
            group = group.set_column(group.column_names.index(name), name, rounded)
        yield group


def _survives_rounding(table: pa.Table) -> bool:
    """Not so of distances that differ only in their last digits, such as saturated scores."""
    step = 1 + len(table) // 1000
    nearest = np.unique([table[name].to_numpy()[::step] for name in ("genuine", "impostor")])
    with np.errstate(over="ignore"):
        _, merged = np.unique(nearest.astype(np.float32), return_counts=True)
    # A few always merge: a pair met in two trials may differ in its last bit.
    return bool(merged.max(initial=0) <= 8)


def _writer(file: object, schema: pa.Schema) -> pq.ParquetWriter:
    distances = ["genuine", "impostor", *(f"{name}.list.element" for name in SKETCHES)]
    return pq.ParquetWriter(
        file,
        schema,
        compression="zstd",
        use_dictionary=[name for name in schema.names if name not in distances],
        use_byte_stream_split=distances,
        write_page_checksum=True,
        write_statistics=False,
        store_schema=False,
    )


def _footer(run: Run) -> dict[bytes, bytes]:
    summary = summarise(run)
    provenance = run.info.model_dump_json(exclude={"trials"}).encode()
    sections = [provenance, *map(to_json, (summary.overall, summary.shares, summary.trials))]
    return {
        b"gaitbench.format": str(FORMAT).encode(),
        b"gaitbench.checksum": _checksum(sections),
        **dict(zip(_SECTIONS, sections, strict=True)),
    }


def _checksum(sections: list[bytes]) -> bytes:
    return xxh3_64_hexdigest(b"".join(sections)).encode()


def _sections(path: Path, footer: dict[bytes, bytes]) -> list[bytes]:
    if b"gaitbench.format" not in footer:
        raise Unreadable(f"Skipped {path}: it is not a gaitbench result.")
    if (version := int(footer[b"gaitbench.format"])) > FORMAT:
        raise Unreadable(
            f"Skipped {path}: it is in format {version}, which is newer than this release's "
            f"format {FORMAT}. Upgrade gaitbench to read it."
        )
    sections = [footer[key] for key in _SECTIONS]
    if _checksum(sections) != footer[b"gaitbench.checksum"]:
        raise ValueError("The footer does not match its checksum.")
    return sections


def _trials(section: bytes) -> TrialFigures:
    return _TRIALS.validate_json(section)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise Unreadable(f"Skipped {path}: you have no permission to read it.") from error
    except (OSError, ValueError, KeyError, pa.ArrowException) as error:
        raise Unreadable(f"Skipped {path}: it is damaged. Copy it again or delete it.") from error
