import cv2
import numpy as np
import pytest
from loaders.made_files import put_frames, walk

import gaitbench


def as_jpeg(images):
    options = [cv2.IMWRITE_JPEG_QUALITY, 30]
    return [cv2.imdecode(cv2.imencode(".jpg", image, options)[1], 0) for image in images]


def roughened(images):
    """A few pixels of each outline are lost."""
    random, copies = np.random.default_rng(0), np.array(images)
    for image in copies:
        outline = np.flatnonzero(image != cv2.erode(image, None))
        image.flat[random.choice(outline, 2)] = 0
    return copies


COPIES = {
    "less its last frame": lambda images: images[:-1],
    "less one in the middle": lambda images: images[:9] + images[10:],
    "at half the rate": lambda images: images[::2],
    "a part": lambda images: images[8:20],
    "as JPEG": as_jpeg,
    "roughened": roughened,
}


def area(sequence):
    return [sequence.silhouettes[0].mask.sum()]


@pytest.mark.parametrize("copy", COPIES)
def test_a_copy_never_meets_its_original_and_other_walks_do(tmp_path, copy):
    for person in range(2):
        put_frames(tmp_path / f"{person}/first/c", walk(person))
        second = walk(person, 1) if person else COPIES[copy](walk(person))
        put_frames(tmp_path / f"{person}/second/c", second)
    results = gaitbench.run(area, "same-view", "folder", root=tmp_path, jobs=1, leaderboards=None)
    assert results.probes()["mates"].to_pylist() == [0, 0, 1, 1]
    assert "0/first/c = 0/second/c." in results.runs[0].info.notes[-1]
