"""Writes a file whole or not at all."""

import secrets
from pathlib import Path

from .errors import GaitbenchError


def write_whole(path: Path, content: bytes) -> None:
    """If it fails, what was there stays."""
    target = path.resolve()
    unfinished = target.with_name(f".{secrets.token_hex(6)}.unfinished")
    try:
        if path.exists() and not path.is_file():  # Such as a pipe.
            path.write_bytes(content)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            unfinished.write_bytes(content)
            unfinished.replace(target)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise GaitbenchError(f"Cannot write {path}: {error.strerror}.") from None
