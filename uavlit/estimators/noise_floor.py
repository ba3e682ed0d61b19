"""The noise floor of a spectrogram: a shape over frequency, times a gain over time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from uavlit.estimators.floor_gain import estimate_gain
from uavlit.estimators.floor_shape import BINS_PER_LOOK
from uavlit.estimators.steady_floor import under_steady_signals

# Masks of bins and of rows -> whether those cells hold a signal, not noise.
StructureTest = Callable[[np.ndarray, np.ndarray], bool]

_DYNAMIC_RANGE = 1e-14  # of single precision
_MASK_BINS = 5  # a weak burst shows better in the mean of a few bins
_MASK_DEVIATIONS = 2.5
_CALM = 1.25  # a row with less than this times the floor's power has too little signal to show structure
_MASKED_MEAN = 0.036  # deviations by which that mask lowers the mean of noise


@dataclass(frozen=True)
class NoiseFloor:
    """The noise in a cell is `gain[row] * psd[bin]`.

    Attributes:
        psd: `[bins]`, in the unit of the spectrogram. Every bin has the same value if the floor may be white.
        gain: `[rows]`, with a median of 1. Every row has exactly 1 if the floor may be steady.
        seen: `[bins]`, false under a signal beside which no noise shows. `psd` is only an upper bound there.
        passband: `[bins]`, false in the stopband of a filter.
        steady: `[bins]`, the power that is always there: `psd`, with spurs and steady signals.
        error: the relative standard deviation that bridging steady signals leaves in the sum of `psd`.
        is_filtered: whether a plateau around 0 Hz was taken for the passband of a channel filter.
    """

    psd: np.ndarray
    gain: np.ndarray
    seen: np.ndarray
    passband: np.ndarray
    steady: np.ndarray
    error: float
    is_filtered: bool = False


def estimate_floor(
    power: np.ndarray, looks: float, occupied: np.ndarray | None = None, is_signal: StructureTest | None = None
) -> NoiseFloor:
    """Follow droop, ripple, filters, drift and gain steps, and pass under spurs, bursts and steady signals.

    Args:
        power: `[rows, bins]`, mean STFT power with 0 Hz in the middle bin. `bins` is a multiple of 32. Rows of zeros
            are dropouts.
        looks: The independent frames in each row.
        occupied: `[rows, bins]`, the cells that are known to hold signal.
        is_signal: Asked about a steady plateau around 0 Hz, which power alone cannot tell from the noise that a
            channel filter lets through. `partial(has_structure, samples)` serves. Without it, the plateau's depth
            and width decide.
    """
    peak = float(power.max())
    if not peak:
        nothing, everywhere = np.full(power.shape[1], np.finfo(np.float32).tiny), np.ones(power.shape[1], bool)
        return NoiseFloor(nothing, np.ones(len(power), np.float32), ~everywhere, everywhere, nothing, 0.0)
    free = np.ones(power.shape, bool) if occupied is None else ~occupied
    gain, rows = estimate_gain(power / np.float32(peak), looks, free)
    cells = power[rows] / (np.float32(peak) * gain[rows, None]) + np.float32(_DYNAMIC_RANGE)
    is_blocked = free[rows].sum(0) < min(2, len(cells))
    steady, is_quiet = _steady_power(cells, looks, free[rows] | is_blocked)
    deviation = (looks * is_quiet.sum(0, dtype=float)) ** -0.5

    def has_structure(floor: np.ndarray, bins: np.ndarray) -> bool | None:
        """Only the floor itself is tested, without the signals on it, and so only in rows that have no burst there."""
        is_calm = cells @ bins.astype(np.float32) * gain[rows] < _CALM * gain.min() * (floor @ bins)
        if not is_signal or is_calm.mean() < 0.1:
            return None
        calm = rows.copy()
        calm[rows] = is_calm
        return is_signal(bins, calm)

    level = np.log(steady, dtype=np.float64) + deviation**2 / 2
    mean = power.mean(0) / peak / gain.mean()
    shape, seen, passband, is_filtered = under_steady_signals(level, deviation, mean, is_blocked, has_structure)
    psd = (peak * np.exp(shape.level)).astype(np.float32)
    return NoiseFloor(psd, gain, seen, passband, peak * steady, shape.error, is_filtered)


def _steady_power(cells: np.ndarray, looks: float, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each bin's mean over the cells that a low quantile shows to hold no burst, and those cells as ones."""
    around = cells.copy()
    for shift in range(1, _MASK_BINS // 2 + 1):
        around[:, shift:] += cells[:, :-shift]
        around[:, :-shift] += cells[:, shift:]
    around[~free] = np.finfo(np.float32).max
    spread = (looks * (_MASK_BINS + 1) / BINS_PER_LOOK) ** -0.5
    mean = np.sort(around, 0)[free.sum(0) // 10, np.arange(cells.shape[1])] / _gamma_quantile(spread, -1.28)
    for values in (around, around, cells):
        is_quiet = (around <= mean * _gamma_quantile(spread, _MASK_DEVIATIONS)).astype(np.float32)
        mean = np.einsum("ij,ij->j", values, is_quiet) / is_quiet.sum(0)
    return mean * (1 + _MASKED_MEAN * spread), is_quiet


def _gamma_quantile(spread: float, deviations: float) -> float:
    """Of a mean of noise powers, relative to its expectation, after Wilson and Hilferty."""
    return (1 - spread**2 / 9 + deviations * spread / 3) ** 3
