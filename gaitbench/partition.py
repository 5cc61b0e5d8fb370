"""OpenGait's partition files, which say who is trained on and who is tested."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from .errors import GaitbenchError


@dataclass(frozen=True)
class Partition:
    """TRAIN_SET and TEST_SET list people. PROBE_SET and GALLERY_SET, if there, list sequences."""

    train: frozenset[str]
    test: frozenset[str]
    probes: frozenset[str] | None = None
    gallery: frozenset[str] | None = None

    @classmethod
    def parse(cls, text: str | bytes, name: str) -> Self:
        try:
            content = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise GaitbenchError(f"{name} is not valid JSON: {error}.") from None
        lists = content if isinstance(content, dict) else {}

        def listed(key: str) -> list[str]:
            names = lists.get(key)
            if not isinstance(names, list) or not all(isinstance(each, str) for each in names):
                raise GaitbenchError(f"{name} needs {key}: a list of names, each in quotes.")
            return [each.strip() for each in names]

        train, test = (frozenset(map(_key, listed(key))) for key in ("TRAIN_SET", "TEST_SET"))
        probes, gallery = (
            frozenset(map(_key, listed(key))) if key in lists else None
            for key in ("PROBE_SET", "GALLERY_SET")
        )
        tested = test | {probe.partition("-")[0] for probe in probes or ()}
        if both := [each for each in listed("TRAIN_SET") if _key(each) in tested]:
            raise GaitbenchError(
                f"{name} has subject {min(both)} in both training and test. Remove it from one."
            )
        return cls(train, test, probes, gallery)

    @property
    def lists_sequences(self) -> bool:
        """Each sequence is then a walk of its own, whatever else is in its video."""
        return self.probes is not None or self.gallery is not None

    def check(self, subjects: Collection[str], name: str) -> list[str]:
        """Notes on test people who are not among these. Raises if none of them is."""
        found = len(self.test & set(map(_key, subjects)))
        if not found:
            raise GaitbenchError(
                f"Nobody in {name}'s TEST_SET is in the data, whose people are named like "
                f"'{min(subjects, default='')}'. Spell them alike, or give this data's own file."
            )
        wanted = len(self.test)
        return [f"Only {found:,} of the split's {wanted:,} test people are here."] * (
            found < wanted
        )

    def split(self, subject: str, sequence: str) -> str | None:
        """`train`, `test`, `probe` or nothing. `sequence` is named as TYPE-VIEW."""
        person, name = _key(subject), _key(f"{subject}-{sequence}")
        if name in (self.probes or ()):
            return "probe"
        if person not in self.test:
            return "train" if person in self.train else None
        if self.gallery is None or name in self.gallery:
            return "test"
        return "probe" if self.probes is None else None


def _key(name: str) -> str:
    """The same for 0002 as for 2, which is what a column of numbers makes of it."""
    return name.lstrip("0")
