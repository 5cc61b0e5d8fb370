"""From a source to its silhouettes, whether it is frames, a video or a pickle."""

import cv2
import numpy as np

from gaitbench import GaitbenchError
from gaitbench.vision.silhouettes import Silhouettes, Size

from . import frames, masks, pickles
from .finding import Source
from .patterns import IMAGES, PICKLES, VIDEOS


def load(
    source: Source,
    span: tuple[int, int] | None = None,
    fitted: bool = False,
    calibrated_for: Size | None = None,
) -> Silhouettes:
    path = source.path
    if not source.count:
        silhouettes = frames.nothing(path)
    elif path.lower().endswith(VIDEOS):
        from . import video

        silhouettes = video.read(source, span)
    elif path.lower().endswith(PICKLES):
        silhouettes = _load_pickle(source)
    else:
        silhouettes = frames.read_files(source.tree, source.files(), source.peers)
    if calibrated_for and silhouettes.size not in (calibrated_for, (0, 0)):
        raise GaitbenchError(
            f"{path} is {silhouettes.size[0]} x {silhouettes.size[1]}, but its camera was "
            f"calibrated for {calibrated_for[0]} x {calibrated_for[1]}. "
            "Use the frames as filmed."
        )
    silhouettes.fitted |= fitted
    return silhouettes


def _load_pickle(source: Source) -> Silhouettes:
    images = pickles.read_images(source.tree.read(source.path), source.path)
    if not images:
        return frames.nothing(source.path)
    frames.check_length(len(images), source.path)
    masks.check_pixels(max(image.size for image in images), source.path)
    return frames.from_images(range(len(images)), images.__getitem__, lambda _: source.path)


def pictures(source: Source) -> dict[int, masks.Image]:
    """Each frame as it is stored, in grey, by its number."""
    if source.path.lower().endswith(PICKLES):
        images = pickles.read_images(source.tree.read(source.path), source.path)
        return dict(enumerate(images or ()))
    found = {}
    for frame, path in frames.number(source.files(), source.peers):
        if masks.image_size(data := source.tree.read(path)):
            found[frame] = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)
    return {frame: image for frame, image in found.items() if image is not None}


def picture_size(source: Source) -> Size | None:
    """The size of a sequence's pictures, as cheaply as it can be had. None if none is readable."""
    if source.path.lower().endswith(IMAGES):
        sizes = (masks.image_size(source.tree.read(path)) for path, _ in source.files())
        return next(filter(None, sizes), None)
    size = load(source).size
    return size if size[0] else None
