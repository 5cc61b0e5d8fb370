"""A video file's pictures and their times, as a player would show them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

import av
import numpy as np
from av.container import Container
from av.video.reformatter import VideoReformatter

from gaitbench.vision.camera import Floats

from .finding import Source
from .limits import MAX_FRAMES
from .masks import Image, check_pixels

# Before version 19, PyAV refuses a file whose title is not UTF-8, unless it is told otherwise.
_ANY_TITLE = {"metadata_errors": "ignore"} if hasattr(Container, "metadata_errors") else {}


def frame_rate(source: Source) -> float | None:
    """Going by the timestamps, and not decoding. If it varies, the fastest that is usual."""
    stamps = []
    with _opened(source) as stream:
        if stream is None:
            return None
        stated = float(stream.guessed_rate or 0)
        packets = (each for each in stream.container.demux(stream) if each.size)
        with suppress(av.FFmpegError):
            for packet in islice(packets, MAX_FRAMES):
                if not packet.is_discard:
                    stamps.append(_seconds(packet.pts, stream))
    rate = stated
    if (times := _in_order(stamps)) is not None:
        steps = np.diff(np.unique(times))
        short = np.quantile(steps, 0.25, method="lower")
        measured = 1 / steps[(steps > short / 2) & (steps < 1.6 * short)].mean()
        # Timestamps are rounded, often to a millisecond, so the stated rate is the more exact.
        rate = stated if abs(stated / measured - 1) < 0.01 else float(measured)
    return round(rate, 3) if 1 <= rate < 1000 else None


class Video:
    """Yields upright BGR pictures. `times` and `damage` are known once all have been read."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.times: Floats | None = None
        """Of each picture, in seconds from the first. None if the file gives no rate or times."""
        self.damage: list[str] = []

    def __iter__(self) -> Iterator[Image]:
        converter, size, matrix = VideoReformatter(), None, None
        for frame in self._frames():
            if size is None:
                size, matrix = (frame.width, frame.height), _display_matrix(frame)
                check_pixels(frame.width * frame.height, self._source.path)
            picture = converter.reformat(frame, *size, "bgr24", interpolation="BICUBIC")
            yield np.ascontiguousarray(_as_displayed(picture.to_ndarray(), matrix))

    def _frames(self) -> Iterator[Any]:
        stamps, broken, end = list[float](), 0, 0.0
        with _opened(self._source) as stream:
            if stream is None:
                return
            codec, stated = stream.codec_context, _stated_length(stream)
            rate = float(stream.guessed_rate or 0)
            check_pixels(codec.width * codec.height, self._source.path)
            codec.thread_count = 1  # The workers are the parallelism.
            # The sound may outlast the pictures, and the stated length is that of both.
            with suppress(av.FFmpegError):
                for packet in stream.container.demux(stream, *stream.container.streams.audio):
                    if packet.pts is not None:
                        end = max(end, _seconds(packet.pts + (packet.duration or 0), packet.stream))
                    try:
                        frames = packet.decode() if packet.stream.type == "video" else ()
                    except av.FFmpegError:
                        broken += bool(stamps)  # A clip may be cut ahead of its first key frame.
                        continue
                    stamps += [_seconds(frame.pts, stream) for frame in frames]
                    yield from frames
        self.times = _in_order(stamps)
        if broken:
            self.damage = [f"{self._source.path} ({broken:,} of its frames)"]
        if self.times is None:
            self.times = np.arange(len(stamps)) / rate if rate else None
        elif end < 0.9 * stated:
            self.damage = [f"{self._source.path} (ends after {end:.1f} of {stated:.1f} s)"]


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    """The file's video stream, or None if it has none that can be decoded."""
    try:
        # FFmpeg would take the start of a relative path such as `12:30.mp4` for a protocol.
        container = av.open(str(source.tree.on_disk(source.path).absolute()), **_ANY_TITLE)
    except av.FFmpegError:
        yield None
        return
    with container:
        stream = container.streams.best("video")
        yield stream if stream is not None and stream.codec_context is not None else None


def _seconds(ticks: int | None, stream: Any) -> float:
    return np.nan if ticks is None else ticks * float(stream.time_base)


def _stated_length(stream: Any) -> float:
    """In seconds, less whatever an edit list hides."""
    if stream.container.format.name == "avi":  # FFmpeg scales its duration to the file's size.
        return _seconds(stream.frames, stream)
    return float((stream.container.duration or 0) / av.time_base)


def _in_order(stamps: Sequence[float]) -> Floats | None:
    """Seconds from the first. None if some are missing, or if the clock stands or starts again."""
    if len(set(stamps)) < 2 or not (np.diff(stamps) > -1).all():
        return None
    # Packets are stamped out of order, and in an AVI so are their pictures.
    return np.asarray(np.sort(stamps) - min(stamps))


def _display_matrix(frame: Any) -> Image | None:
    """`frame.rotation` would not do: it takes a mirrored picture for one that is upside down."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    return None if matrix is None else np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)


def _as_displayed(picture: Image, matrix: Image | None) -> Image:
    """The matrix takes the stored (x, y) to (ax + cy, bx + dy). Turns are by right angles."""
    if matrix is None:
        return picture
    (a, b), (c, d) = matrix[:2, :2]
    if abs(b) > abs(a):
        picture, a, d = picture.swapaxes(0, 1), c, b
    return picture[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
