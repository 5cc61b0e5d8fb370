"""The data set `embeddings`: an index with no pixels behind it."""

import re
from pathlib import Path
from typing import ClassVar

from gaitbench import Contents, DataSet, GaitbenchError, Partition, Recording, Unsuitable
from gaitbench.vision.silhouettes import Silhouettes

from .files import ID_COLUMNS, Labels, ids_of, key_of, read_labels

_GAIT3D = re.compile(r"camid[0-9]+_videoid[0-9]+-seq[0-9]+")
_CONDITION = re.compile(r"f[nsqb](?=[0-9]{2}$)|[^-]*")
"""CASIA-C's, or else all before a hyphen."""


class EmbeddedSequences(DataSet):
    """The sequences that an embeddings file names. Give the file as --root.

    Its other columns are attributes. Unless it has a `condition`, that is the walk up to its first
    hyphen, as `nm` for CASIA-B's `nm-01`.
    """

    # Stamps are the ids alone, so two models' files of the same sequences rank together.
    stamps_are_content: ClassVar[bool] = True

    split: Path | None = None
    """A partition file in OpenGait's form, which gives the attribute `split`."""

    def open(self, root: Path | None) -> Contents:
        if root is None:
            raise GaitbenchError("embeddings needs --root: a .parquet or .npz file.")
        labels = read_labels(root)
        labels.setdefault("condition", [_CONDITION.findall(walk)[0] for walk in labels["walk"]])
        _spell_alike(labels)
        names = [f"{walk}-{camera}" for _, walk, camera in ids_of(labels)]
        # Gait3D's type is a whole video, and its view is one walk in that.
        each_is_a_walk = all(map(_GAIT3D.fullmatch, names))
        notes = []
        if self.split:
            partition = Partition.parse(self.split.read_bytes(), self.split.name)
            notes = partition.check(labels["subject"], self.split.name)
            labels["split"] = list(map(partition.split, labels["subject"], names))
            each_is_a_walk |= partition.lists_sequences
        if each_is_a_walk:
            labels["walk"] = names
        attributes = {name: values for name, values in labels.items() if name not in ID_COLUMNS}
        return Contents(
            [
                Recording(
                    subject=subject,
                    walk=walk,
                    camera=camera,
                    load=_no_silhouettes,
                    stamp=repr((subject, walk, camera)),
                    attributes={name: each[row] for name, each in attributes.items() if each[row]},
                )
                for row, (subject, walk, camera) in enumerate(ids_of(labels))
            ],
            tuple(notes),
        )


def _spell_alike(labels: Labels) -> None:
    """75 stands for 075, so the two are not two people."""
    keys = list(map(key_of, ids_of(labels)))
    for place, name in enumerate(ID_COLUMNS):
        first: dict[str, str] = {}
        pairs = zip(keys, labels[name], strict=True)
        labels[name] = [first.setdefault(key[place], label) for key, label in pairs]


def _no_silhouettes() -> Silhouettes:
    raise Unsuitable("An embeddings file holds no silhouettes. Use --method embeddings on it.")
