"""A zip or a tar, read as a tree of files."""

import os
import re
import shutil
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from uuid import uuid4

import ftfy

import gaitbench
from gaitbench import GaitbenchError

from . import limits
from .patterns import VIDEOS
from .trees import Tree, is_clutter

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")

_COMPRESSED = (".png", ".jpg", ".jpeg", ".webp", ".npz", *VIDEOS)
"""Files that are repacked as they are."""
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError)


@dataclass(frozen=True)
class Archive(Tree):
    """A zip, read in place, or a tar, which has no index and so is repacked as a zip once."""

    path: Path
    stamp: str

    def names(self, folder: str) -> tuple[list[str], list[str]]:
        index = _index(self, os.getpid())
        return sorted(index.folders.get(folder, ())), [*index.files.get(folder, ())]

    def has(self, file: str) -> bool:
        folder, _, name = file.rpartition("/")
        return name in _index(self, os.getpid()).files.get(folder, ())

    def version(self, file: str) -> str:
        entry = _index(self, os.getpid()).entry(file)
        return f"{entry.file_size} {entry.CRC}"

    def read(self, file: str) -> bytes:
        index = _index(self, os.getpid())
        entry = index.entry(file)
        self.check_size(file, entry.file_size)
        try:
            with index.zip.open(entry) as stream:
                return stream.read(entry.file_size + 1)
        except _DAMAGE:
            return b""

    def on_disk(self, file: str) -> Path:
        folder = gaitbench.scratch_folder(f"{self.path} {file} {self.version(file)}")
        target = folder / re.sub(r"[^\w.-]", "_", file.rpartition("/")[2])
        if not target.exists():
            index = _index(self, os.getpid())
            with _writing(target, self.path) as partial, partial.open("wb") as stream:
                shutil.copyfileobj(index.zip.open(index.entry(file)), stream)
        return target


class _Index:
    def __init__(self, archive: Path, zipped: Path) -> None:
        try:
            self.zip = zipfile.ZipFile(zipped)
        except _DAMAGE as error:
            raise _damaged(archive, error) from None
        self.folders: dict[str, set[str]] = defaultdict(set)
        self.files: dict[str, dict[str, zipfile.ZipInfo]] = defaultdict(dict)
        entries = self.zip.infolist()
        _check_expansion(archive, sum(entry.file_size for entry in entries))
        for entry in entries:
            # macOS writes UTF-8 without saying so, and zipfile reads that as code page 437.
            parts = _parts(archive, ftfy.fix_encoding(entry.filename))
            if entry.flag_bits & 1 or entry.compress_type not in (0, 8, 12, 14):
                raise GaitbenchError(
                    f"{archive} has a password or a rare kind of compression. "
                    "Unpack it, and point --root at the folder."
                )
            if not parts or entry.filename.endswith(("/", "\\")) or any(map(is_clutter, parts)):
                continue
            folder = "/".join(parts[:-1])
            if folder not in self.files:
                for depth, name in enumerate(parts[:-1]):
                    self.folders["/".join(parts[:depth])].add(name)
            self.files[folder][parts[-1]] = entry

    def entry(self, file: str) -> zipfile.ZipInfo:
        folder, _, name = file.rpartition("/")
        return self.files[folder][name]


@lru_cache(maxsize=4)
def _index(archive: Archive, process: int) -> _Index:
    # Keyed by process, because a forked one would share its parent's place in the file.
    if archive.path.suffix.lower() == ".zip":
        return _Index(archive.path, archive.path)
    zipped = gaitbench.scratch_folder(f"{archive.path} {archive.stamp}") / "repacked.zip"
    if not zipped.exists():
        with _writing(zipped, archive.path) as partial:
            _repack(archive.path, partial)
    return _Index(archive.path, zipped)


def _repack(archive: Path, target: Path) -> None:
    total = 0
    with (
        tarfile.open(archive) as tar,
        zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as repacked,
    ):
        for member in tar:
            name = "/".join(_parts(archive, member.name))
            linked = "/".join(_parts(archive, member.linkname))
            original = _original(repacked, linked) if member.islnk() else None
            total += original.file_size if original else member.size
            _check_expansion(archive, total)
            if original:
                # Not from the tar, where each step back would unpack it again from the start.
                with TemporaryFile(dir=target.parent) as copy:
                    with repacked.open(original) as source:
                        shutil.copyfileobj(source, copy)
                    copy.seek(0)
                    _add(repacked, name, copy)
            elif member.issym():  # Never followed: as an empty file, a frame is reported.
                repacked.writestr(name, b"")
            elif member.isfile() and (content := tar.extractfile(member)):
                _add(repacked, name, content)


def _original(repacked: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    try:
        return repacked.getinfo(name)
    except KeyError:
        raise tarfile.TarError(f"it links to {name}, and holds no such file") from None


def _add(repacked: zipfile.ZipFile, name: str, content: IO[bytes]) -> None:
    entry = zipfile.ZipInfo(name) if name.lower().endswith(_COMPRESSED) else name
    with repacked.open(entry, "w", force_zip64=True) as stream:
        shutil.copyfileobj(content, stream)


@contextmanager
def _writing(target: Path, archive: Path) -> Iterator[Path]:
    """A path that becomes `target` only once it is whole."""
    partial = target.with_name(f"{uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(target)
    except _DAMAGE as error:
        raise _damaged(archive, error) from None
    finally:
        partial.unlink(missing_ok=True)


def _parts(archive: Path, name: str) -> list[str]:
    parts = name.replace("\\", "/").split("/")
    if ".." in parts or (name and not parts[0]) or parts[0].endswith(":"):
        raise GaitbenchError(
            f"{archive} has an entry that leaves the archive: {name!r}. Nothing was unpacked. "
            "Get a clean copy."
        )
    return [part for part in parts if part not in ("", ".")]


def _check_expansion(archive: Path, size: int) -> None:
    if size > min(limits.MAX_EXPANSION * archive.stat().st_size, limits.MAX_ARCHIVE_BYTES):
        raise GaitbenchError(
            f"{archive} unpacks to {size >> 20:,} MB or more. The limit is "
            f"{limits.MAX_EXPANSION:,} times its size, and {limits.MAX_ARCHIVE_BYTES >> 30} GB. "
            "If you trust it, unpack it and point --root at the folder."
        )


def _damaged(archive: Path, error: Exception) -> GaitbenchError:
    reason = str(error).partition("\n")[0].rstrip(":")
    return GaitbenchError(f"Cannot unpack {archive} ({reason}). Is the download complete?")
