"""`sequences.csv`: a row for each sequence, as a program or a spreadsheet saved it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from itertools import islice

from gaitbench import GaitbenchError

from .finding import Finding, Source, find_at
from .locating import levels
from .patterns import MEDIA, PICKLES, VIDEOS, Fields, Pattern
from .trees import Tree, join

NAME = "sequences.csv"
ANY_FILE = Pattern.parse("*")

_REQUIRED = ("subject", "walk", "source")
_KNOWN = (*_REQUIRED, "camera", "fps", "view", "trajectory", "radius", "probe", "synchronised")
_LABELS = ("subject", "walk", "camera", "view")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_GUARDED = re.compile(r"^'(?='*[=+\-@])")
"""The apostrophe that stops a spreadsheet from reading a cell as a formula."""


def find_table(tree: Tree) -> str | None:
    """The path of the one table nearest to the root."""
    for tops in levels(tree):
        names = ((top, name) for top in tops for name in tree.names(top)[1])
        tables = [join(top, name) for top, name in names if name.lower() == NAME]
        if len(tables) > 1:
            raise GaitbenchError(
                f"{tree.path} holds both {tables[0]} and {tables[1]}. "
                "Point --root at the folder of one."
            )
        if tables:
            return tables[0]
        if len(tops) > 20:  # These are people's folders: there is no table.
            break
    return None


def read_table(tree: Tree, path: str) -> Finding:
    finding = Finding(tree, path.rpartition("/")[0])
    for line, fields in parse(tree.text(path), path):
        where = f"{path}, line {line}"
        if "volumes" in fields:
            fields["volumes"] = _as_stored(tree, _inside(finding.top, fields["volumes"], where))
        source = _as_stored(tree, _inside(finding.top, fields.pop("source"), where))
        finding.matches.append((fields, replace(_source(tree, source, where), row=where)))
    if not finding.matches:
        raise GaitbenchError(f"{path} has a header but no rows. Add one for each sequence.")
    return finding


def parse(text: str, name: str) -> Iterator[tuple[int, Fields]]:
    """Each row's line number and its cells that are not empty, by lower-case column."""
    rows, header = _after_header(text, name)
    spellings: dict[tuple[str, str], str] = {}
    for line, cells in rows:
        if not any(cells) or [_column(cell) for cell in cells] == header:
            continue
        if any(cells[len(header) :]):
            raise GaitbenchError(
                f"{name}, line {line}, has more cells than the header. "
                "Put quotes around a cell that holds the separator."
            )
        pairs = zip(header, cells, strict=False)
        fields = {column: _GUARDED.sub("", cell) for column, cell in pairs if column and cell}
        for column in (*_REQUIRED, *["camera"] * ("camera" in header)):
            if column not in fields:
                raise GaitbenchError(
                    f"{name}, line {line}, has no {column}. Fill it in, or remove the line."
                )
        for column, cell in list(fields.items()):
            if column in ("fps", "radius") and cell.lower() in ("na", "n/a", "nan"):
                del fields[column]
            elif _CONTROL.search(cell):
                raise GaitbenchError(f"{name}, line {line}, has a control character in {cell!r}.")
            elif (
                column in _LABELS
                and (first := spellings.setdefault((column, gist(cell)), cell)) != cell
            ):
                raise GaitbenchError(
                    f"{name}, line {line}, has the {column} '{cell}', and an earlier line has "
                    f"'{first}'. Spell them alike or, if they are not the same, less alike."
                )
        yield line, fields


def gist(label: str) -> str:
    """A label without what typing or a spreadsheet changes: case, width and a number's zeros."""
    plain = unicodedata.normalize("NFKC", label).casefold()
    return re.sub(r"^0+(?=[0-9]+(?:\.0*)?$)|\.0*$", "", plain)


def _after_header(text: str, name: str) -> tuple[Iterator[tuple[int, list[str]]], list[str]]:
    """The separator is the one with which some row names the required columns."""
    nearest: list[str] = []
    for separator in ",;\t|":
        for place, (_, cells) in enumerate(islice(_rows(text, separator, name), 20)):
            header = [_column(cell) for cell in cells]
            if set(_REQUIRED) <= set(header):
                _check_header(header, name)
                # Strictly, or an open quote would swallow the rows after it.
                return islice(_rows(text, separator, name, strict=True), place + 1, None), header
            nearest = max(nearest, header, key=lambda row: (len({*_KNOWN} & {*row}), len(row)))
    missing = [column for column in _REQUIRED if column not in nearest]
    raise GaitbenchError(
        f"{name} has no column {' or '.join(missing)}. Its header should read "
        f"subject,walk,camera,source and it has: {', '.join(nearest)[:200] or 'nothing'}."
    )


def _rows(
    text: str, separator: str, name: str, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    try:
        for cells in reader:
            yield reader.line_num, [_composed(cell).strip() for cell in cells]
    except csv.Error as error:
        raise GaitbenchError(f"{name}, line {reader.line_num}, is not CSV: {error}.") from None


def _column(cell: str) -> str:
    return "synchronised" if cell.lower() == "synchronized" else cell.lower()


def _check_header(header: list[str], name: str) -> None:
    for column in filter(None, header):
        if header.count(column) > 1:
            raise GaitbenchError(f"{name} has two columns named {column}. Rename or remove one.")
        if near := get_close_matches(column, set(_KNOWN) - set(header), n=1, cutoff=0.82):
            raise GaitbenchError(
                f"{name} has a column '{column}'. Did you mean '{near[0]}'? "
                "If it is an attribute of your own, give it a name less like that."
            )


def _inside(top: str, path: str, where: str) -> str:
    parts = path.replace("\\", "/").split("/")
    if not parts[0] or ".." in parts or parts[0].endswith(":"):
        raise GaitbenchError(
            f"{where}: '{path}' is outside the table's folder. Write it relative to that folder, "
            "with a link there if the files must stay where they are."
        )
    return join(top, "/".join(part for part in parts if part not in ("", ".")))


def _as_stored(tree: Tree, path: str) -> str:
    """macOS stores a letter and its accent apart, and a keyboard types them as one."""
    if path.isascii():
        return path
    parent, _, name = path.rpartition("/")
    parent = _as_stored(tree, parent)
    names = (each for kind in tree.names(parent) for each in kind)
    return join(parent, next((each for each in names if _composed(each) == _composed(name)), name))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _source(tree: Tree, path: str, where: str) -> Source:
    if matches := find_at(tree, path, ANY_FILE, MEDIA).matches:
        return matches[0][1]
    parent, _, name = path.rpartition("/")
    if name.lower().endswith(VIDEOS + PICKLES) and tree.has(path):
        return Source.of_file(tree, path)
    folders, files = tree.names(parent)
    if name in folders and not tree.names(path)[0]:
        return Source(tree, path, f"empty {tree.path / path}", count=0)
    near = get_close_matches(name, {*folders, *files} - {name}, n=1, cutoff=0.8)
    hint = f" Did you mean '{join(parent, near[0])}'?" if near else ""
    raise GaitbenchError(
        f"{where}: '{path}' is neither a folder of frames nor a video in {tree.path}.{hint}"
    )
