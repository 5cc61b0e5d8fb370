"""Find the files that a pattern describes, without opening one or keeping their names."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

import xxhash

from gaitbench import GaitbenchError

from .patterns import IMAGES, MEDIA, Fields, Pattern
from .trees import Tree, join

File = tuple[str, str | None]
"""A path, and the frame number in it if the pattern has one."""
_Key = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Group:
    """Files that differ in nothing but the frame. They are listed again when they are needed."""

    tree: Tree
    folder: str
    pattern: Pattern
    suffixes: tuple[str, ...]
    key: _Key
    """The fields that set these files apart from the folder's others."""
    listing: str
    """Changes with the folder's content."""

    def files(self) -> list[File]:
        groups = _regroup(self.tree, self.folder, self.pattern, self.suffixes, self.listing)
        if self.key not in groups:
            raise GaitbenchError(f"The files in {self.tree.path / self.folder} have gone.")
        return groups[self.key]


@dataclass(frozen=True, slots=True)
class Source:
    """Where one sequence is."""

    tree: Tree
    path: str
    """Its only file or its first. For a folder with no frames, the folder."""
    stamp: str
    count: int = 1
    group: Group | None = None
    row: str = ""
    """The line of a table that gave it its labels, if one did."""
    peers: tuple[str, ...] = ()
    """Where frames are named by time, the first name of each of the walk's cameras."""
    fps: float | None = None
    """Of a video: how many frame numbers go to a second of its timestamps."""

    @classmethod
    def of_file(cls, tree: Tree, path: str) -> "Source":
        return cls(tree, path, _stamp(tree, [(path, None)]))

    def files(self) -> list[File]:
        return self.group.files() if self.group else [(self.path, None)]


@dataclass
class Finding:
    tree: Tree
    top: str = ""
    """The folder at which the pattern starts."""
    matches: list[tuple[Fields, Source]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    ignored: int = 0
    ignored_example: str = ""
    passed_by: list[str] = field(default_factory=list)
    """Folders that the pattern does not lead through. They matter only if they hold frames."""

    def ignore(self, path: str) -> None:
        self.ignored += 1
        self.ignored_example = self.ignored_example or path

    def omissions(self) -> list[str]:
        """A note on what looks like data and was not read, if anything does."""
        folders = [
            folder
            for folder in self.passed_by
            if any(path.lower().endswith(MEDIA) for path in islice(self.tree.files(folder), 20))
        ]
        if not (count := self.ignored + len(folders)):
            return []
        return [
            f"Files and folders left out, being empty or outside the layout ({count:,}): "
            f"{self.ignored_example or folders[0]}{' and others' * (count > 1)}."
        ]


def find_at(tree: Tree, top: str, pattern: Pattern, suffixes: tuple[str, ...]) -> Finding:
    finding = Finding(tree, top)
    for folder, fields in _folders(top, pattern, range(pattern.anchor), {}, finding):
        ignored = finding.ignored
        groups = _group(folder, pattern, suffixes, finding)
        if not groups and finding.ignored == ignored:
            finding.ignore(folder)
        stamps = {key: _stamp(tree, files) for key, files in groups.items()}
        listing = xxhash.xxh3_64_hexdigest("".join(stamps.values()).encode())
        for key, files in groups.items():
            if any(fields.get(name, value) != value for name, value in key):
                finding.ignore(files[0][0])
                continue
            group = Group(tree, folder, pattern, suffixes, key, listing)
            source = Source(tree, files[0][0], stamps[key], len(files), group)
            finding.matches.append((fields | dict(key), source))
    return finding


def _stamp(tree: Tree, files: list[File]) -> str:
    lines = [str(tree.path), *(f"{path} {frame} {tree.version(path)}" for path, frame in files)]
    return xxhash.xxh3_128_hexdigest("\n".join(lines).encode(errors="surrogatepass"))


def _folders(
    folder: str, pattern: Pattern, depths: range, fields: Fields, finding: Finding
) -> Iterator[tuple[str, Fields]]:
    """The folders reached by following some levels of a pattern, with the fields on the way."""
    if not depths:
        yield folder, fields
        return
    folders, files = finding.tree.names(folder)
    if not folders and files:
        finding.passed_by.append(folder)
    for name in sorted(folders):
        path, deeper = join(folder, name), pattern.step(depths[0], name, fields)
        if deeper is None:
            finding.passed_by.append(path)
        else:
            yield from _folders(path, pattern, depths[1:], deeper, finding)


def _group(
    top: str, pattern: Pattern, suffixes: tuple[str, ...], finding: Finding
) -> dict[_Key, list[File]]:
    """The files below a folder at the pattern's anchor, by the fields that remain."""
    last = len(pattern.levels) - 1
    groups: dict[_Key, list[File]] = defaultdict(list)
    for folder, fields in _folders(top, pattern, range(pattern.anchor, last), {}, finding):
        prefix = f"{folder}/" if folder else ""
        for name in sorted(finding.tree.names(folder)[1]):
            if not name.lower().endswith(suffixes):
                continue
            found = pattern.step(last, name, fields)
            if found is None:
                finding.ignore(prefix + name)
            else:
                frame = found.pop("frame", None)
                groups[tuple(found.items())].append((prefix + name, frame))
    if IMAGES[0] in suffixes:
        # Frames are preferred to a video or a pickle that was left beside them.
        for key, files in groups.items():
            groups[key] = [file for file in files if file[0].lower().endswith(IMAGES)] or files
    return dict(groups)


@lru_cache(maxsize=1)
def _regroup(
    tree: Tree, folder: str, pattern: Pattern, suffixes: tuple[str, ...], listing: str
) -> dict[_Key, list[File]]:
    # Remembered, so that a folder that holds every sequence is not listed once for each.
    return _group(folder, pattern, suffixes, Finding(tree))
