"""An opened data set: its recordings, and the index of them that protocols see."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from ..choices import Choice
from ..dataset import DataSet, Recording
from ..errors import GaitbenchError, describe, sentences
from ..protocol import RESERVED_COLUMNS
from ..vision.camera import Camera
from .lending import lend
from .workers import Workers

ID_COLUMNS = ("subject", "walk", "camera")


@dataclass(frozen=True)
class Catalogue:
    dataset: Choice[DataSet]
    root: Path | None
    recordings: list[Recording]
    """In the order of the index's `row`."""
    notes: tuple[str, ...]
    simulated: bool
    as_recorded: bool = False

    @property
    def is_read(self) -> bool:
        """Whether frames must be read to be told apart. If not, their stamps stand for them."""
        return not (self.dataset.model.simulated or self.dataset.model.stamps_are_content)

    @property
    def data_version(self) -> int | None:
        """Never an inherited one: a subclass may draw other frames than its parent."""
        return None if self.is_read else vars(self.dataset.model).get("data_version")

    @cached_property
    def attributes(self) -> list[dict[str, str]]:
        """Where a sequence has no `view`, its camera is its view."""
        return [{"view": recording.camera, **recording.attributes} for recording in self.recordings]

    @cached_property
    def index(self) -> pa.Table:
        recordings = self.recordings
        names = sorted({name for attributes in self.attributes for name in attributes})
        texts = {name: [getattr(each, name) for each in recordings] for name in ID_COLUMNS}
        texts |= {name: [each.get(name) for each in self.attributes] for name in names}
        return pa.table(
            {name: pa.array(values, pa.string()) for name, values in texts.items()}
            | {
                "probe": [each.probe for each in recordings],
                "calibrated": [each.calibration is not None for each in recordings],
                "synchronised": [each.synchronised for each in recordings],
                "row": pa.array(range(len(recordings)), pa.int64()),
            }
        )

    @cached_property
    def _walks(self) -> dict[tuple[str, str], list[int]]:
        walks = defaultdict(list)
        for row, recording in enumerate(self.recordings):
            walks[recording.subject, recording.walk].append(row)
        return walks

    def walk_of(self, row: int) -> list[int]:
        """The rows of every camera's sequence of the same walk."""
        return self._walks[self.recordings[row].subject, self.recordings[row].walk]

    def rig_of(self, row: int, without: str) -> list[int]:
        """The rows that may build this walk's volumes for probes from the camera `without`."""
        return [
            other
            for other in self.walk_of(row)
            if (recording := self.recordings[other]).camera != without
            and recording.synchronised
            and recording.calibration is not None
        ]

    def ids(self, row: int) -> tuple[str, str, str]:
        recording = self.recordings[row]
        return recording.subject, recording.walk, recording.camera

    def label(self, row: int) -> str:
        return "/".join(self.ids(row))

    @property
    def shortfall(self) -> str | None:
        """How a real set falls short of the people, views or conditions that its card expects."""
        card = self.dataset.card
        for name, plural in {
            "subject": "people",
            "view": "views",
            "condition": "conditions",
        }.items():
            expected = card.expected.get(name, 0) if card and not self.simulated else 0
            found = len(self.index[name].unique()) if name in self.index.column_names else 0
            if 0 < found < expected:
                return f"{found} of the data set's {expected} {plural}"
        return None


def calibration_values(camera: Camera | None) -> list[object] | None:
    """Rounded, so that a calibration that went through a text file is still the same one."""
    if camera is None:
        return None
    matrices = (camera.K, camera.R, camera.t, camera.dist)
    values = [(each.round(8) + 0.0).tolist() for each in matrices]
    return [list(map(int, camera.size)), *values, *["fisheye"] * camera.fisheye]


def open_catalogue(
    dataset: Choice[DataSet], root: Path | None, workers: Workers | None = None
) -> Catalogue:
    if root is not None:
        root = root.expanduser().absolute()
        if not root.exists():
            raise GaitbenchError(f"--root {root} does not exist.")
    if workers:
        workers.require(dataset.file, root)
    try:
        with lend(workers):
            contents = dataset.plugin.open(root)
        recordings = sorted(
            contents.recordings, key=lambda each: (each.subject, each.walk, each.camera)
        )
    except GaitbenchError:
        raise
    except Exception as error:
        raise GaitbenchError(f"{dataset.name} failed to open: {describe(error)}") from error
    simulated = dataset.model.simulated or contents.simulated
    notes = sentences(contents.notes)
    catalogue = Catalogue(dataset, root, recordings, notes, simulated, contents.as_recorded)
    _check(catalogue)
    return catalogue


def _check(catalogue: Catalogue) -> None:
    name, rows = catalogue.dataset.name, range(len(catalogue.recordings))
    if not rows:
        raise GaitbenchError(f"{name} found no sequences.")
    for row, attributes in enumerate(catalogue.attributes):
        if not all(isinstance(text, str) for text in (*catalogue.ids(row), *attributes.values())):
            raise GaitbenchError(
                f"{name} must give ids and attributes as text: {catalogue.ids(row)}."
            )
        if taken := attributes.keys() & {*ID_COLUMNS, *RESERVED_COLUMNS}:
            raise GaitbenchError(f"An attribute may not be named '{min(taken)}'. Rename it.")
    ids, count = Counter(map(catalogue.ids, rows)).most_common(1)[0]
    if count > 1:
        raise GaitbenchError(f"{name} has {count} sequences that are all {'/'.join(ids)}.")
    stamp, count = Counter(each.stamp for each in catalogue.recordings).most_common(1)[0]
    if count > 1 and not catalogue.is_read:
        raise GaitbenchError(
            f"{name} gives {count} sequences the stamp '{stamp}'. Each needs its own."
        )
