"""Gives each walk the volumes that its data set supplies, a file for each frame."""

from dataclasses import dataclass
from functools import cached_property

from gaitbench import GaitbenchError
from gaitbench.vision.volume import Volume

from . import frames
from .entries import Entry
from .finding import Finding, Source, find_at
from .locating import named_companions
from .table import ANY_FILE
from .world import World

_SUFFIXES = (".npz", ".ply", ".obj", ".xyz")


@dataclass(frozen=True)
class Supplied:
    """One walk's volumes, by frame number."""

    source: Source
    world: World

    @cached_property
    def paths(self) -> dict[int, str]:
        return dict(frames.number(self.source.files()))

    def __call__(self, frame: int) -> Volume:
        from .volumes import NOTHING, read_volume

        if frame not in self.paths:
            return NOTHING
        path = self.paths[frame]
        return read_volume(self.source.tree.read(path), path, self.world)


def supply_volumes(
    entries: list[Entry], finding: Finding, pattern: str | None, world: World
) -> list[str]:
    """By the `volumes` column, or by a pattern. Returns notes for the user."""
    sources: dict[tuple[str, str], Source] = {}
    for entry in entries:
        if (folder := entry.labels.get("volumes")) and entry.walk not in sources:
            matches = find_at(finding.tree, folder, ANY_FILE, _SUFFIXES).matches
            if not matches:
                raise GaitbenchError(f"{folder} holds no volumes ({', '.join(_SUFFIXES)}).")
            sources[entry.walk] = matches[0][1]
    if pattern:
        for fields, source in named_companions(finding, "volumes", pattern, _SUFFIXES):
            if not {"subject", "walk"} <= fields.keys():
                raise GaitbenchError("dataset.volumes needs the fields {subject} and {walk}.")
            sources[fields["subject"], fields["walk"]] = source
    if not sources:
        return []
    supplied = {walk: Supplied(source, world) for walk, source in sources.items()}
    walks = {entry.walk for entry in entries}
    if not walks & supplied.keys():
        raise GaitbenchError(
            f"The volumes, such as {next(iter(sources.values())).path}, are of other subjects "
            "or walks than the silhouettes. Check the fields of dataset.volumes."
        )
    for entry in entries:
        if entry.walk in supplied:
            entry.volumes = supplied[entry.walk]
            entry.volumes_stamp = f"{sources[entry.walk].stamp} {world}"
    return [
        f"The set's own volumes serve {len(walks & supplied.keys()):,} of {len(walks):,} "
        "walks. They may have been built with the probe cameras, as carved ones never are."
    ]
