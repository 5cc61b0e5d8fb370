"""Anyone's own recordings, described by a pattern or by `sequences.csv`."""

import re

from gaitbench import GaitbenchError, nearest_hint

from .finding import Finding
from .locating import locate, subjects
from .patterns import Fields, Pattern
from .rig import Rig
from .table import NAME, find_table, read_table
from .trees import Tree

_USUAL = "{subject}/{walk}/{camera}/*"
_WALK = re.compile(r"(walk|take|trial|session|day|w|nm|bg|cl)[-_ ]?[0-9]+", re.IGNORECASE)
_CAMERA = re.compile(r"(cam|camera|view|c)[-_ ]?[0-9]+|left|right|front|back|side", re.IGNORECASE)


class OwnFolder(Rig):
    """Silhouettes or videos in a folder, a zip or a tar, with their calibrations if any."""

    pattern: str = ""
    """Where the frames are. By default sequences.csv says, or else {subject}/{walk}/{camera}/*."""
    walk: str = "{walk}"
    """How a walk's id is made, where it takes several fields: `{speed}-{walk}`."""

    def find(self, tree: Tree) -> Finding:
        if self.pattern:
            return super().find(tree)
        if table := find_table(tree):
            return read_table(tree, table)
        finding = locate(tree, Pattern.parse(_USUAL))
        fields, source = finding.matches[0]
        looks_right = _WALK.fullmatch(fields["walk"]) or _CAMERA.fullmatch(fields["camera"])
        if subjects(finding) < 2 and not looks_right:
            raise GaitbenchError(
                f"{source.path} may be read in two ways. If {fields['subject']} is the only person:"
                f"\n  --set 'dataset.pattern={_USUAL}'\nIf {fields['walk']} is a person:"
                "\n  --set 'dataset.pattern={subject}/{walk}/*'"
            )
        labels = ", ".join(f"{name} {value}" for name, value in fields.items())
        finding.notes.append(f"With no pattern and no {NAME}, {source.path} is read as {labels}.")
        return finding

    def label(self, fields: Fields) -> Fields:
        def value(field: re.Match[str]) -> str:
            if field[1] not in fields:
                hint = nearest_hint(field[1], fields)
                raise GaitbenchError(
                    f"dataset.walk uses {field[0]}, which a sequence lacks. {hint}"
                )
            return fields[field[1]]

        return fields | {"walk": re.sub(r"\{([^{}]*)\}", value, self.walk)}
