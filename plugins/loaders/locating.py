"""Where in a root the data and its other files are, and what to say if they are not there."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from gaitbench import GaitbenchError

from .archives import ARCHIVE_SUFFIXES, Archive
from .finding import Finding, Source, find_at
from .limits import MAX_DEPTH
from .patterns import MEDIA, Fields, Pattern, suggest
from .trees import Folder, Tree, file_version, join


def open_tree(root: Path) -> Tree:
    root = root.expanduser().resolve()
    if root.is_dir():
        return Folder(root)
    if not root.exists():
        raise GaitbenchError(f"There is no {root}. Point --root at a folder or an archive.")
    if not root.name.lower().endswith(ARCHIVE_SUFFIXES):
        raise GaitbenchError(
            f"{root} is neither a folder nor an archive ({', '.join(ARCHIVE_SUFFIXES)}). "
            "Point --root at the folder that holds the data."
        )
    return Archive(root, file_version(str(root)))


def locate(tree: Tree, pattern: Pattern, *alternatives: Pattern) -> Finding:
    """Match from the root or, if that is too high, from the one folder below it that fits."""
    findings = (_locate_below(tree, each) for each in (pattern, *alternatives))
    finding = next((each for each in findings if each.matches), Finding(tree))
    if finding.matches:
        finding.notes += _still_packed(tree, finding.top)
    else:
        # Some sets are shipped as an archive for each person.
        for path in tree.files(depth=MAX_DEPTH - 1):
            if path.lower().endswith(ARCHIVE_SUFFIXES):
                inner = _locate_below(open_tree(tree.on_disk(path)), pattern)
                finding.matches += inner.matches
                if not inner.matches:
                    finding.ignore(path)
    if not finding.matches:
        forms = (f"\n             where {{{field}}} is {form}" for field, form in pattern.forms)
        raise mismatch(tree, pattern.text + "".join(forms))
    return finding


def _still_packed(tree: Tree, top: str) -> list[str]:
    """A note on archives among the people's folders, as when unpacking stopped half way."""
    folders, files = tree.names(top)
    archives = (name for name in sorted(files) if name.lower().endswith(ARCHIVE_SUFFIXES))
    if not (packed := [name for name in archives if name.partition(".")[0] not in folders]):
        return []
    return [
        f"Archives beside the unpacked data were not read ({len(packed):,}): "
        f"{join(top, packed[0])}{' and others' * (len(packed) > 1)}."
    ]


def _locate_below(tree: Tree, pattern: Pattern) -> Finding:
    best = Finding(tree)
    for tops in levels(tree):
        findings = (find_at(tree, top, pattern, MEDIA) for top in tops)
        fitting = list(islice((finding for finding in findings if finding.matches), 2))
        if len(fitting) > 1 and not best.matches:
            raise GaitbenchError(
                f"{mismatch(tree, pattern.text)}\nOr, if {fitting[0].top} and {fitting[1].top} "
                "are separate data sets, point --root at one of them."
            )
        # A single person is more likely a stray picture at the right depth.
        if len(fitting) == 1 and subjects(fitting[0]) > subjects(best):
            best = fitting[0]
        if subjects(best) > 1:
            break
    return best


def subjects(finding: Finding) -> int:
    return len({fields["subject"] for fields, _ in finding.matches})


def levels(tree: Tree) -> Iterator[list[str]]:
    """The root, then the folders in it, and so on as far down as the data may start."""
    tops = [""]
    for _ in range(MAX_DEPTH):
        yield tops
        tops = [join(top, name) for top in tops for name in sorted(tree.names(top)[0])]
    yield tops


def companions(
    finding: Finding, text: str, suffixes: tuple[str, ...] = ("",)
) -> list[tuple[Fields, Source]]:
    """Calibrations, lists or volumes, by a pattern or a path. A relative one starts where the
    data does, or in a folder between there and the root."""
    pattern, parts = Pattern.parse(text, whole=True), finding.top.split("/")
    for depth in range(len(parts), -1, -1):
        if matches := find_at(finding.tree, "/".join(parts[:depth]), pattern, suffixes).matches:
            return matches
    return []


def named_companions(
    finding: Finding, parameter: str, text: str, suffixes: tuple[str, ...] = ("",)
) -> list[tuple[Fields, Source]]:
    """The same for a path that the user gave, which must exist and may lie outside the root."""
    text = text.replace("\\", "/")
    inside = not Path(text).is_absolute() and ".." not in text.split("/")
    matches = companions(finding, text, suffixes) if inside else []
    if not matches:
        cut = re.split(r"[{*]", text)[0].rfind("/") + 1
        elsewhere = Folder(Path(text[:cut]).expanduser().resolve())
        matches = companions(Finding(elsewhere), text[cut:], suffixes)
    if not matches:
        raise GaitbenchError(
            f"No file fits dataset.{parameter}={text}, under {finding.tree.path} or the current "
            "folder. Check the path."
        )
    return matches


def mismatch(tree: Tree, expected: str) -> GaitbenchError:
    """The expected layout beside paths that there are, and a pattern that fits those."""
    lines = [f"Nothing in {tree.path} fits the layout.", f"  Expected:  {expected}"]
    media = list(islice(_sample(tree, ""), 400))
    if not media:
        other = next(tree.files(), None)
        found = f"no images or videos, only files such as {other}" if other else "no files"
        lines += [f"  Found:     {found}", "Point --root at the silhouettes."]
        return GaitbenchError("\n".join(lines))
    examples = sorted({media[0], media[len(media) // 2], media[-1]})
    lines += [f"  Found:     {path}" for path in examples]
    lines.append("Say what each part of a path means, with the expected fields. A start:")
    lines.append(f"  --set 'dataset.pattern={suggest(media)}'")
    return GaitbenchError("\n".join(lines))


def _sample(tree: Tree, folder: str, depth: int = 10) -> Iterator[str]:
    """A few images or videos from each of a few folders at every level."""
    folders, files = tree.names(folder)
    media = sorted(name for name in files if name.lower().endswith(MEDIA))
    yield from (join(folder, name) for name in media[:2])
    below = (list(_sample(tree, join(folder, name), depth - 1)) for name in sorted(folders))
    for paths in islice(filter(None, below), 3 if depth else 0):
        yield from paths
