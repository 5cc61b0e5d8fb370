"""`mocap`: real motion from BVH files, on simulated bodies, filmed by the simulated studio."""

import zipfile
from collections import defaultdict
from pathlib import Path, PurePath, PurePosixPath
from typing import ClassVar

import xxhash

from gaitbench import Contents, GaitbenchError, cached, nearest_hint

from .clips import Clip, Source, stretches
from .simulation import Filmed

_LAYOUT = "a folder or zip with a folder of BVH files for each subject, as in 007/07_01.bvh"

Name = tuple[str, str]
"""A subject and a walk."""


class Mocap(Filmed):
    """Each file gives one walk at most, so that nobody is matched with their own recording."""

    data_version: ClassVar[int | None] = 1

    subjects: tuple[str, ...] = ()
    """The subjects to use, by their folders' names. By default, all."""

    def open(self, root: Path | None) -> Contents:
        clips, notes = self.clips(root)
        return Contents([each for clip in clips for each in clip.open(None).recordings], notes)

    def clips(self, root: Path | None) -> tuple[list[Clip], tuple[str, ...]]:
        """The walks, and notes on the files."""
        sources = self._chosen(_find(root))
        digests = {name: xxhash.xxh3_128_hexdigest(file.read()) for name, file in sources.items()}
        originals = {digest: name for name, digest in reversed(digests.items())}
        names = sorted(originals.values())
        stamp = " ".join(digests[name] for name in names)
        found = cached(_survey, [sources[name] for name in names], stamp=stamp)
        trajectories = _assign(dict(zip(names, found, strict=True)))
        if not trajectories:
            raise GaitbenchError(
                f"No BVH file in {root} holds a whole cycle of steady walking. "
                "Each needs two steps in a row, straight or on a radius of 1 to 4 m."
            )
        notes = ["The motion is real. The bodies, the cameras and the noise are simulated."]
        if idle := len(names) - len(trajectories):
            notes.append(f"{idle} of {len(names)} files hold no steady straight or curved cycle.")
        if copies := [str(sources[name]) for name in sources if originals[digests[name]] != name]:
            notes.append(f"Left out as copies of other files: {', '.join(copies)}.")
        shared = self.model_dump(exclude={"subjects"})
        clips = [
            Clip(
                subject=name[0],
                walk=name[1],
                source=sources[name],
                digest=digests[name],
                trajectory=trajectory,
                **shared,
            )
            for name, trajectory in trajectories.items()
        ]
        return clips, tuple(notes)

    def _chosen(self, sources: dict[Name, Source]) -> dict[Name, Source]:
        present = {subject for subject, _ in sources}
        wanted = set(self.subjects) or present
        if missing := sorted(wanted - present):
            hint = nearest_hint(missing[0], present)
            raise GaitbenchError(f"There is no folder for subject '{missing[0]}'. {hint}")
        return {name: source for name, source in sources.items() if name[0] in wanted}


def _find(root: Path | None) -> dict[Name, Source]:
    if root is None:
        raise GaitbenchError(f"mocap needs --root: {_LAYOUT}.")
    files: dict[PurePath, Source]
    if root.is_dir():
        paths = (path for path in root.resolve().rglob("*") if path.is_file())
        files = {path.relative_to(root.resolve()): Source(path) for path in paths}
    else:
        try:
            with zipfile.ZipFile(root) as archive:
                members = archive.namelist()
        except (OSError, zipfile.BadZipFile) as error:
            raise GaitbenchError(f"Cannot open {root}: {error}. Give {_LAYOUT}.") from None
        files = {PurePosixPath(member): Source(root.resolve(), member) for member in members}
    sources: dict[Name, Source] = {}
    for path, source in sorted(files.items()):
        hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
        if hidden or path.suffix.lower() != ".bvh":
            continue
        if not path.parent.name:
            raise GaitbenchError(f"{source} is in no subject's folder. Give {_LAYOUT}.")
        if (other := sources.setdefault((path.parent.name, path.stem), source)) != source:
            raise GaitbenchError(f"{other} and {source} name the same walk. Remove or rename one.")
    if not sources:
        example = f", only files such as {max(files)}" if files else ""
        raise GaitbenchError(f"{root} holds no BVH files{example}. Give {_LAYOUT}.")
    return sources


def _survey(sources: list[Source]) -> list[dict[str, int]]:
    """For each file, how many cycles its longest stretch of each trajectory has."""
    return [
        {trajectory: len(cycles) for trajectory, cycles in stretches(source.capture()).items()}
        for source in sources
    ]


def _assign(found: dict[Name, dict[str, int]]) -> dict[Name, str]:
    """Curves are rarer, so a file with both gives its curve, unless it is needed for enrolment."""
    trajectories = {
        name: "curved" if "curved" in lengths else "straight"
        for name, lengths in found.items()
        if lengths
    }
    able = defaultdict(list)
    for name, lengths in found.items():
        if "straight" in lengths:
            able[name[0]].append(name)
    for names in able.values():
        if all(trajectories[name] == "curved" for name in names):
            trajectories[max(names, key=lambda name: found[name]["straight"])] = "straight"
    return trajectories
