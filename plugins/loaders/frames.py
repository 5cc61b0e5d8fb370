"""From the images of one sequence to its silhouettes."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from natsort import natsorted

from gaitbench import GaitbenchError
from gaitbench.vision.silhouettes import Silhouette, Silhouettes, Size

from . import instances, masks, timestamps
from .limits import MAX_FRAMES
from .trees import Tree

_NUMBER = re.compile(r"[0-9]+")
_BLANK = Silhouette(np.zeros((0, 0), bool))
_SAMPLED = 8
"""One frame in so many is searched for a second person."""


def read_files(
    tree: Tree, files: Sequence[tuple[str, str | None]], peers: Sequence[str] = ()
) -> Silhouettes:
    """From image files, each with the frame number that a pattern read in its path, if any."""
    numbered = number(files, peers)
    paths = [path for _, path in numbered]
    return from_images(
        [frame for frame, _ in numbered],
        lambda position: masks.decode(tree.read(paths[position]), paths[position]),
        paths.__getitem__,
    )


def number(
    files: Sequence[tuple[str, str | None]], peers: Sequence[str] = ()
) -> list[tuple[int, str]]:
    """Frame numbers with their files, in order. `peers` are as for `timestamps.frames_of`."""
    check_length(len(files), files[0][0])
    if files[0][1] is None:
        numbered = _number_by_name([path for path, _ in files], peers)
    else:
        texts = [frame or "0" for _, frame in files]
        numbers = timestamps.frames_of(texts, peers) or map(int, texts)
        numbered = sorted(zip(numbers, (path for path, _ in files), strict=True))
    for (frame, path), (following, other) in pairwise(numbered):
        if frame == following:
            raise GaitbenchError(
                f"{path} and {other} are both frame {frame} of one sequence. Remove one, or give "
                "a pattern that tells them apart, with a field such as {camera}."
            )
    (first, path), (last, other) = numbered[0], numbered[-1]
    if last - first >= MAX_FRAMES or last >= 2**62:
        raise GaitbenchError(
            f"{path} and {other} are {last - first:,} frames apart, and the limit is "
            f"{MAX_FRAMES:,}. Split the sequence into walks."
        )
    return numbered


def _number_by_name(paths: list[str], peers: Sequence[str]) -> list[tuple[int, str]]:
    """By a count in the names, a time, or the last number that varies. Odd names are not frames."""
    numbers = {path: _NUMBER.findall(timestamps.stem(path)) for path in paths}
    count = Counter(map(len, numbers.values())).most_common(1)[0][0]
    if not count:
        return list(enumerate(natsorted(paths)))
    usual = {path: found for path, found in numbers.items() if len(found) >= count}
    varying = [i for i in range(count) if len({found[i] for found in usual.values()}) > 1]
    ordered = sorted([*map(int, found)] for found in usual.values())
    counts = [i for i in varying if _is_count([found[i] for found in ordered])]
    if not counts and (frames := timestamps.frames_of(list(map(timestamps.stem, usual)), peers)):
        return sorted(zip(frames, usual, strict=True))
    place = (counts or varying or [count - 1])[-1]
    return sorted((int(found[place]), path) for path, found in usual.items())


def _is_count(numbers: list[int]) -> bool:
    steps = sorted(b - a for a, b in pairwise(numbers))
    return steps[0] == steps[len(steps) // 2] == 1


def nothing(name: str) -> Silhouettes:
    """A sequence that cannot be read. It stays in the data set, to be reported and to miss."""
    return from_images([0], lambda _: None, lambda _: name)


def check_length(frames: int, name: str) -> None:
    if frames > MAX_FRAMES:
        raise GaitbenchError(
            f"The sequence of {name} has more than {MAX_FRAMES:,} frames, which is the limit. "
            "Split it into walks."
        )


def from_images(
    frames: Sequence[int],
    image_at: Callable[[int], masks.Image | None],
    describe: Callable[[int], str],
) -> Silhouettes:
    """Decode every frame, keeping only its packed crop, and see whether they were pre-cropped."""
    sizes: dict[int, Size] = {}
    peaks: dict[int, int] = {}
    samples: list[instances.Figures] = []
    filling = 0

    def load(position: int) -> Silhouette | None:
        nonlocal filling
        image = image_at(position)
        if image is None:
            return None
        if not sizes and masks.is_photograph(image):
            raise GaitbenchError(
                f"{describe(position)} is a photograph, not a mask. Point the pattern or "
                "sequences.csv at silhouettes, or at a video from a fixed camera."
            )
        silhouette, peaks[position] = masks.cut_out(image)
        if position % _SAMPLED == 0 and not silhouette.blank:
            samples.append(instances.figures_in(image, silhouette))
        sizes[position] = image.shape[1], image.shape[0]
        filling += len(silhouette.mask) >= len(image) - 2
        return silhouette

    decoded = Silhouettes((0, 0), frames, load, describe=describe)
    decoded.packed()
    if not sizes:
        return decoded
    # Crops either vary in size, or are scaled so that the walker fills their height.
    ((usual, count),) = Counter(sizes.values()).most_common(1)
    if count < 0.9 * len(sizes):
        widths, heights = zip(*sizes.values(), strict=True)
        decoded.size, decoded.fitted = (max(widths), max(heights)), True
    else:
        decoded.size, decoded.fitted = usual, filling > 0.8 * len(sizes)
        # The odd picture of another size is not a frame of this camera.
        sizes = {position: size for position, size in sizes.items() if size == usual}
    faint = masks.are_faint(peaks, image_at)
    walker = None
    if not decoded.fitted and instances.are_people(samples):
        images = ((at, image_at(at) if at in sizes else None) for at in range(len(frames)))
        walker = instances.walker(
            {} if image is None else instances.figures_in(image, decoded[at])
            for at, image in images
        )
    if len(sizes) == len(peaks) and not faint and walker is None:
        return decoded

    def keep(position: int) -> Silhouette | None:
        if position not in sizes:
            return None
        if position in faint:
            return _BLANK
        return decoded[position] if walker is None else walker.get(position, _BLANK)

    kept = Silhouettes(decoded.size, frames, keep, describe=describe, fitted=decoded.fitted)
    kept.packed()
    return kept
