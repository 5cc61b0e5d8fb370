"""The period and phase of noisy, drifting oscillations that were sampled with gaps."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Phasors = NDArray[np.complex128]

_OVERTONE = 0.5
_SPREAD = 0.3
"""Of the logarithm of a period, about the usual one."""


def trend(ticks: Ints, signals: Floats, sigma: float) -> Floats:
    """The slow part of signals (ticks, k): a local parabola, weighted by a Gaussian in time."""
    offsets, weights, near = _windows(ticks, sigma)
    basis = np.vander(offsets / sigma, 3, increasing=True)
    return _local_fit(basis, weights, signals[near], ridge=(0, 1e-4, 1e-2))[:, 0]


def strongest_period(
    ticks: Ints, signals: Floats, shortest: float, longest: float, usual: float | None = None
) -> float:
    """The period, within the bounds, at which the power of signals (ticks, k) with no trend peaks.

    Periods near the `usual` one are favoured. If there is a fair peak at half the period too, it
    wins: the first is then the cycle, in which left and right steps look different, and the second
    is the step.
    """
    dense = np.zeros((ticks[-1] + 1, signals.size // len(ticks)))
    dense[ticks] = signals.reshape(len(ticks), -1)
    length = 1 << (16 * len(dense)).bit_length()
    frequencies = np.fft.rfftfreq(length)
    allowed = (frequencies >= 1 / longest) & (frequencies <= 1 / shortest)
    frequencies, spectra = frequencies[allowed], np.fft.rfft(dense, length, axis=0)[allowed]
    power = np.sum(np.abs(spectra) ** 2, axis=1)
    if usual:
        power *= np.exp(-0.5 * (np.log(frequencies * usual) / _SPREAD) ** 2)
    # What is left of the trend is strongest at low frequencies.
    peak = (power * frequencies).argmax()
    overtones = power * (np.abs(frequencies / frequencies[peak] - 2) < 0.3)
    if overtones.max() > _OVERTONE * power[peak]:
        peak = overtones.argmax()
    return float(1 / frequencies[peak])


def phasors(ticks: Ints, signals: Floats, period: float, sigma: float) -> tuple[Phasors, Floats]:
    """Fit a sinusoid of about this period around each tick of each signal (ticks, k).

    Returns its amplitude and phase, which is 0 at a crest, and its purity: its power as a share
    of that and the noise's. A slope and a wave of twice the period are fitted too, and ignored.
    """
    offsets, weights, near = _windows(ticks, sigma)
    angles = 2 * np.pi * offsets / period
    waves = [np.cos(angles), -np.sin(angles), np.cos(angles / 2), np.sin(angles / 2)]
    basis = np.column_stack([*waves, np.vander(offsets / sigma, 2)])
    values = signals[near]
    fit = _local_fit(basis, weights, values, ridge=(0.01, 0.01, 0.1, 0.1, 0.01, 0))
    noise = (weights[:, None] @ (values - basis @ fit) ** 2)[:, 0] / weights.sum(1, keepdims=True)
    power = (fit[:, 0] ** 2 + fit[:, 1] ** 2) / 2
    return fit[:, 0] + 1j * fit[:, 1], power / (power + noise + 1e-12)


def crests(ticks: Ints, phasor: Phasors, period: float) -> Floats:
    """The times at which the phase passes 0. It is taken to run on steadily through gaps."""
    steady = ticks / period
    phase = steady + np.unwrap(np.angle(phasor) / (2 * np.pi) - steady, period=1)
    phase = np.maximum.accumulate(phase)
    return np.asarray(np.interp(np.arange(np.ceil(phase[0]), phase[-1]), phase, ticks))


def _windows(ticks: Ints, sigma: float) -> tuple[Ints, Floats, Ints]:
    """Offsets in time, and for each tick and offset a weight (0 in a gap) and a position."""
    reach = int(np.ceil(3 * sigma))
    offsets = np.arange(-reach, reach + 1)
    wanted = ticks[:, None] + offsets
    near = np.minimum(np.searchsorted(ticks, wanted), len(ticks) - 1)
    return offsets, (ticks[near] == wanted) * np.exp(-0.5 * (offsets / sigma) ** 2), near


def _local_fit(basis: Floats, weights: Floats, values: Floats, ridge: tuple[float, ...]) -> Floats:
    """Weighted least squares in every window, as (ticks, basis functions, signals)."""
    weighted = basis.T * weights[:, None]
    return np.asarray(np.linalg.solve(weighted @ basis + np.diag(ridge), weighted @ values), float)
