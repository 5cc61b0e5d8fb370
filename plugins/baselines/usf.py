"""The baseline algorithm of the HumanID Gait Challenge (Sarkar et al., TPAMI 2005)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pydantic import Field

from gaitbench import Method, Sequence
from gaitbench.vision.cycles import USUAL_STEP_SECONDS, rough_step
from gaitbench.vision.jit import kernel

from .energy import require_a_cycle

Ints = NDArray[np.int64]
Words = NDArray[np.uint64]

_HALF_A_BRISK_STEP_SECONDS = 0.22


@dataclass(frozen=True)
class Strip:
    """A sequence's frames at a bit a pixel."""

    bits: Words
    """(frames, words), column by column, so that the empty margins are whole words."""
    areas: Ints
    ticks: Ints
    period: int

    @classmethod
    def of(cls, masks: NDArray[np.bool_], ticks: Ints, period: int) -> "Strip":
        packed = np.packbits(masks.transpose(0, 2, 1).reshape(len(masks), -1), axis=1)
        words = np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64)
        return cls(words, np.bitwise_count(words).sum(1, np.int64), ticks, period)


class UsfBaseline(Method):
    """The probe is cut into cycles, and each slides along the gallery sequence to its best overlap.

    The distance is 1 minus the median, over those cycles, of the mean intersection over union.
    """

    height: int = Field(128, ge=16, le=512)
    """Rows of the silhouettes. The walker is scaled to fill them."""
    width: int = Field(88, ge=11, le=512)
    """Columns of the silhouettes."""

    batch: ClassVar[int] = 16

    def extract(self, sequence: Sequence) -> Strip:
        walker = sequence.normalised(self.height, self.width)
        require_a_cycle(walker, sequence.fps)
        legs = walker.images[:, self.height // 2 :].sum((1, 2), float)
        rate = (
            sequence.fps / walker.spacing
            if sequence.fps
            else rough_step(walker) / USUAL_STEP_SECONDS
        )
        period = gait_period(walker.ticks, legs, max(1, round(_HALF_A_BRISK_STEP_SECONDS * rate)))
        return Strip.of(walker.images >= 128, walker.ticks, period)

    def compare(self, probe: Strip, entry: Strip) -> float:
        overlaps = np.empty((len(probe.ticks), len(entry.ticks)))
        _overlaps(probe.bits, probe.areas, entry.bits, entry.areas, overlaps)
        best = np.zeros((probe.ticks[-1] + 1) // probe.period)
        _slide(overlaps, probe.ticks, entry.ticks, probe.period, best)
        found = best[best > 0]
        return 1 - float(np.median(found)) if len(found) else 1.0


def gait_period(ticks: Ints, legs: NDArray[np.float64], reach: int) -> int:
    """The median gap between alternate minima of the lower half's area, or else the whole length.

    The odd and the even minima each give a median, and those are averaged. A minimum is the least
    value within `reach` frames.
    """
    dense = np.interp(np.arange(-1, ticks[-1] + 2), ticks, legs)
    smooth = np.convolve(dense, [1, 2, 1], "valid")
    windows = sliding_window_view(np.pad(smooth, reach, "edge"), 2 * reach + 1)
    minima = np.flatnonzero(windows.argmin(1)[:-1] == reach)
    medians = [np.median(np.diff(own)) for own in (minima[::2], minima[1::2]) if len(own) > 1]
    return round(np.mean(medians)) if medians else len(smooth)


@kernel
def _overlaps(
    probe: Words, probe_areas: Ints, entry: Words, entry_areas: Ints, out: NDArray[np.float64]
) -> None:
    """Intersection over union for every pair of frames."""
    for i in range(len(probe)):
        first, last = 0, probe.shape[1]
        while first < last and not probe[i, first]:
            first += 1
        while first < last and not probe[i, last - 1]:
            last -= 1
        own = probe[i, first:last]
        for j in range(len(entry)):
            other = entry[j, first:last]
            shared = np.int64(0)
            for word in range(len(own)):
                shared += _bit_count(own[word] & other[word])
            out[i, j] = shared / max(probe_areas[i] + entry_areas[j] - shared, 1)


@kernel
def _bit_count(word: np.uint64) -> np.int64:
    """LLVM knows this idiom, and replaces it with the processor's own instruction."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))


@kernel
def _slide(
    overlaps: NDArray[np.float64], probe: Ints, entry: Ints, period: int, best: NDArray[np.float64]
) -> None:
    """Each cycle's best mean overlap at any shift. It stays 0 if most frames lack a partner."""
    spare = entry[-1] + 1 - period
    first = 0
    for cycle in range(len(best)):
        while probe[first] < cycle * period:
            first += 1
        start = 0
        for shift in range(min(spare, 0), max(spare, 0) + 1):
            while entry[start] < shift:
                start += 1
            i, j, total, pairs = first, start, 0.0, 0
            while i < len(probe) and j < len(entry) and probe[i] < (cycle + 1) * period:
                lag = entry[j] - shift - (probe[i] - cycle * period)
                if lag == 0:
                    total += overlaps[i, j]
                    pairs += 1
                i += lag >= 0
                j += lag <= 0
            if 2 * pairs >= min(period, len(entry)):
                best[cycle] = max(best[cycle], total / pairs)
