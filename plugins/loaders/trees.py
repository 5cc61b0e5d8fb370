"""A root's files, whatever holds them. Paths are relative, with `/`, and the top is ""."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import ftfy

from gaitbench import GaitbenchError

from . import limits

_CLUTTER = frozenset({"__macosx", "thumbs.db", "desktop.ini", "@eadir"})


class Tree(ABC):
    """A tree pickles small: it holds where the files are, never a list of them."""

    path: Path

    @abstractmethod
    def names(self, folder: str) -> tuple[list[str], list[str]]:
        """The names of the folders and of the files in a folder. Both are empty if it is none."""

    @abstractmethod
    def has(self, file: str) -> bool: ...

    @abstractmethod
    def version(self, file: str) -> str:
        """Text that changes whenever the file does."""

    @abstractmethod
    def read(self, file: str) -> bytes:
        """A file's content. That of a damaged archive entry or a broken link is empty."""

    @abstractmethod
    def on_disk(self, file: str) -> Path:
        """A real path to a file, for libraries that take nothing else."""

    def files(self, folder: str = "", depth: int = 12) -> Iterator[str]:
        """Every file under a folder, in a fixed order."""
        folders, files = self.names(folder)
        yield from (join(folder, name) for name in sorted(files))
        for name in sorted(folders) if depth else ():
            yield from self.files(join(folder, name), depth - 1)

    def text(self, file: str) -> str:
        text = ftfy.guess_bytes(self.read(file))[0].removeprefix("\ufeff")
        if "\0" in text:
            raise GaitbenchError(f"{self.path / file} is not text. Save it as UTF-8.")
        return text

    def check_size(self, file: str, size: int) -> None:
        if size > limits.MAX_FILE_BYTES:
            raise GaitbenchError(
                f"{self.path / file} holds {size >> 20:,} MB, and the limit for one file is "
                f"{limits.MAX_FILE_BYTES >> 20} MB. Remove it, or store it smaller."
            )


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name


@dataclass(frozen=True)
class Folder(Tree):
    path: Path

    def names(self, folder: str) -> tuple[list[str], list[str]]:
        folders, files = list[str](), list[str]()
        try:
            with os.scandir(f"{self.path}/{folder}") as entries:
                for entry in entries:
                    if not is_clutter(entry.name):
                        (folders if entry.is_dir() else files).append(entry.name)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            raise GaitbenchError(f"Cannot list {self.path / folder}: {error.strerror}.") from None
        return folders, files

    def has(self, file: str) -> bool:
        return (self.path / file).is_file()

    def version(self, file: str) -> str:
        return file_version(f"{self.path!s}/{file}")

    def read(self, file: str) -> bytes:
        try:
            with open(f"{self.path}/{file}", "rb", buffering=0) as stream:  # noqa: PTH123
                self.check_size(file, os.fstat(stream.fileno()).st_size)
                return stream.readall()
        except OSError as error:
            if isinstance(error, FileNotFoundError) and self.on_disk(file).is_symlink():
                return b""
            raise GaitbenchError(f"Cannot read {self.path / file}: {error.strerror}.") from None

    def on_disk(self, file: str) -> Path:
        # Taken for a damaged file, it would be cached as blank under the good file's version.
        if not os.path.lexists(path := self.path / file):
            raise GaitbenchError(f"{path} has gone since it was listed. Is its disk mounted?")
        return path


def is_clutter(name: str) -> bool:
    return name[0] == "." or name.lower() in _CLUTTER


def file_version(path: str) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path per file would double the time to index)
    except OSError:
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
