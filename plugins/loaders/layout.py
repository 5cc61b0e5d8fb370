"""The engine: from a root to recordings. Each data set changes only what is particular to it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from natsort import natsorted
from pydantic import PlainSerializer, PositiveFloat

from gaitbench import Contents, DataSet, GaitbenchError, Partition

from . import timestamps
from .entries import Entry
from .finding import Finding
from .frame_rates import time_videos
from .locating import companions, locate, named_companions, open_tree
from .patterns import IMAGES, Fields, Pattern
from .table import gist
from .trees import Tree

_SIMULATED = "SIMULATED.txt"
"""`gaitbench export` leaves this beside simulated data."""
_MEANINGFUL = ("camera", "frame", "view", "trajectory", "radius")
"""Optional fields, which a slip would turn into mere attributes."""

Place = Annotated[
    str, PlainSerializer(lambda text: Path(text).name if Path(text).is_absolute() else text)
]
"""A path or a pattern. Results record an absolute one by its last name, since they get shared."""


class Layout(DataSet):
    """A data set whose files follow a pattern."""

    pattern: str
    """Where the frames are, with {fields} for the labels and * for anything else."""
    fps: PositiveFloat | None = None
    """Frames per second."""
    passes: Literal["sequences", "walks", "whole"] = "sequences"
    """Whether a video's passes are sequences of one walk, independent walks, or left unsplit."""
    split: Place = ""
    """A partition file in OpenGait's form, which gives the attribute `split`."""
    as_recorded: bool = False
    """Do not turn pictures upright, leave out standing, mend lags or estimate frame rates."""

    required: ClassVar[tuple[str, ...]] = ("subject", "walk")
    values: ClassVar[Mapping[str, str]] = {}
    """Regular expressions for the fields that have a known form."""
    pickles: ClassVar[str] = ""
    """The pattern of its OpenGait tree, if that differs."""

    def changed(self, parameter: str) -> bool:
        return bool(getattr(self, parameter) != type(self).model_fields[parameter].default)

    def label(self, fields: Fields) -> Fields:
        """A sequence's labels, from the fields of its path."""
        return fields

    def complete(self, entries: list[Entry], finding: Finding) -> list[str]:
        """Add what other files say about the entries. Returns notes for the user."""
        return []

    def find(self, tree: Tree) -> Finding:
        pattern = Pattern.parse(self.pattern, self.values)
        for field in self.required:
            if field not in pattern.fields:
                close = get_close_matches(field, pattern.fields, n=1)
                near = f" Is {{{close[0]}}} a misspelling?" if close else ""
                wanted = " and ".join(f"{{{name}}}" for name in self.required)
                raise GaitbenchError(
                    f"The pattern '{self.pattern}' has no {{{field}}}. It needs {wanted}.{near}"
                )
        for field in sorted(pattern.fields - {*_MEANINGFUL}):
            unused = {*_MEANINGFUL} - pattern.fields
            if close := get_close_matches(field.lower(), unused, n=1, cutoff=0.82):
                raise GaitbenchError(
                    f"The pattern has {{{field}}}. Did you mean {{{close[0]}}}? "
                    "If it is an attribute of your own, give it a name less like that."
                )
        if self.pickles and not self.changed("pattern"):
            return locate(tree, pattern, Pattern.parse(self.pickles, self.values))
        return locate(tree, pattern)

    def open(self, root: Path | None) -> Contents:
        if root is None:
            raise GaitbenchError(
                "This data set is read from your own copy. Give its folder or archive with --root."
            )
        finding = self.find(open_tree(root))
        entries = [Entry(self.label(fields), source) for fields, source in finding.matches]
        for entry in entries:
            self._tidy(entry)
        _check_spellings(entries)
        partition_notes = self._partition(entries, finding)
        _check_distinct(entries, nameable="walk" in type(self).model_fields)
        time_videos(entries)
        _share_clocks(entries)
        notes = finding.notes + partition_notes + self.complete(entries, finding)
        notes += finding.omissions()
        if self.passes != "whole" and any(entry.is_video for entry in entries):
            from .passes import split_videos

            entries = split_videos(entries, self.passes == "walks", notes)
        simulated = bool(companions(finding, _SIMULATED))
        recordings = [entry.recording() for entry in entries]
        return Contents(recordings, tuple(notes), simulated=simulated, as_recorded=self.as_recorded)

    def sequence_name(self, entry: Entry) -> str:
        """As a partition file names it, after the subject."""
        return f"{entry.labels['walk']}-{entry.labels['camera']}"

    def _partition(self, entries: list[Entry], finding: Finding) -> list[str]:
        if not self.split:
            return []
        if self.changed("split"):
            files = named_companions(finding, "split", self.split)
        elif not (files := companions(finding, self.split)):
            return [f"There is no {self.split}. Its protocol needs it: set dataset.split."]
        source = files[0][1]
        partition = Partition.parse(source.tree.text(source.path), source.path)
        subjects = {entry.labels["subject"] for entry in entries}
        notes = partition.check(subjects, source.path) if self.changed("split") else []
        for entry in entries:
            name = self.sequence_name(entry)
            if split := partition.split(entry.labels["subject"], name):
                entry.labels["split"] = split
            if partition.lists_sequences:
                entry.labels["walk"] = name
        found = sum(entry.labels.get("split") == "probe" for entry in entries)
        if found < len(listed := partition.probes or ()):
            notes.append(f"Only {found:,} of the split's {len(listed):,} probes are here.")
        return notes

    def _tidy(self, entry: Entry) -> None:
        labels, source = entry.labels, entry.source
        if re.search(r"[\x00-\x1f\ud800-\udfff]", source.path):
            raise GaitbenchError(f"The path {source.path!r} is not plain text. Rename it.")
        labels.setdefault("camera", labels.get("view", "1"))
        if self.fps and (not entry.is_video or self.changed("fps")):
            labels.setdefault("fps", str(self.fps))
        if "radius" in labels:
            labels["radius"] = f"{entry.number('radius'):g}"
        if "trajectory" in labels:
            trajectory = labels["trajectory"] = labels["trajectory"].lower()
            if trajectory not in ("straight", "curved"):
                raise GaitbenchError(
                    f"{entry.origin} has the trajectory '{trajectory}'. Write straight or curved."
                )
        if source.count > 1 and not source.path.lower().endswith(IMAGES):
            raise GaitbenchError(
                f"{source.path} and {source.files()[1][0]} would be one sequence, but a video or "
                "a pickle is a sequence by itself. Tell them apart with a field such as {walk}."
            )


def _share_clocks(entries: list[Entry]) -> None:
    """Tell each camera whose frames are named by time when the walk's others start."""
    walks = defaultdict(list)
    for entry in entries:
        name = timestamps.stem(entry.source.path)
        if entry.source.count > 1 and timestamps.LOOKS_TIMED.search(name):
            walks[entry.walk].append((entry, name))
    for cameras in walks.values():
        peers = tuple(sorted({name for _, name in cameras}))
        for entry, _ in cameras if len(peers) > 1 else ():
            entry.source = replace(entry.source, peers=peers, stamp=f"{entry.source.stamp} {peers}")


def _check_spellings(entries: list[Entry]) -> None:
    """Folders 001 and 1 may be one person or two, and either guess could falsify the scores."""
    for name in ("subject", "walk", "camera", "view"):
        spellings: dict[tuple[str, str], Entry] = {}
        for entry in entries:
            owner = entry.labels["subject"] if name == "walk" else ""
            spellings.setdefault((owner, entry.labels.get(name, "")), entry)
        first: dict[tuple[str, str], Entry] = {}
        for (owner, label), entry in spellings.items():
            other = first.setdefault((owner, gist(label)), entry)
            if other is not entry and label and other.labels.get(name):
                raise GaitbenchError(
                    f"{entry.origin} has the {name} '{label}', and {other.origin} has "
                    f"'{other.labels[name]}'. Spell them alike or, if they are not the same, "
                    "less alike."
                )


def _check_distinct(entries: list[Entry], nameable: bool) -> None:
    first: dict[tuple[str, str, str], Entry] = {}
    for entry in entries:
        other = first.setdefault((*entry.walk, entry.labels["camera"]), entry)
        if other is not entry:
            subject, walk = entry.walk
            differing = natsorted({k for k, _ in entry.labels.items() ^ other.labels.items()})
            cure = "Give each its own walk or, if they were filmed at once, its own camera."
            if differing:
                cure += f" They differ only in {', '.join(differing)}."
                if nameable:
                    cure += " If that is the camera or the frame, call it {camera} or {frame}."
                    cure += f" For two walks: --set 'dataset.walk={{{differing[0]}}}-{{walk}}'."
            raise GaitbenchError(
                f"{other.source.path} and {entry.source.path} are both subject {subject}, "
                f"walk {walk}, camera {entry.labels['camera']}. {cure}"
            )
