"""One thread each: the workers are the parallelism, and sums then add up alike for any --jobs."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
from threadpoolctl import threadpool_limits

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)
"""For the environment of a new process."""


@contextmanager
def one_thread() -> Iterator[None]:
    """For a process that has already started. OpenCV has a pool that threadpoolctl cannot see."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        cv2.setNumThreads(before)
