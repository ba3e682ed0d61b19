"""The noise floor of a spectrogram, bin by bin."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from uavlit.monitor.finding.profiles import looks, noise_peak, smooth
from uavlit.monitor.finding.spectrogram import BINS

MOST_SPELLS = 256
WIDEST_BUMP = 141  # bins; anything steady that is wider counts as the receiver's passband
STOPBAND = 1e-4  # below the passband, in a recording that was filtered
DYNAMIC_RANGE = 1e-10


@dataclass(frozen=True)
class Floor:
    """`steady[BINS]` is the power that is always there. `noise[BINS]` is the same without spurs and steady signals."""

    steady: np.ndarray
    noise: np.ndarray
    error: float  # the relative standard deviation of `steady`


def estimate_floor(power: np.ndarray) -> Floor:
    """The floor under `power[rows, BINS]`, which must not be all zero."""
    length = int(np.clip(len(power) // 32, 1, 8))
    spells = power[: len(power) // length * length].reshape(-1, length, BINS)
    floor = _floor_of(_undistorted(spells[:: -(-len(spells) // MOST_SPELLS)].mean(1)), length)
    # Packets that fill the band and nearly all the time leave the true floor in a few rows only.
    total = power @ (1 / (BINS * floor.steady))
    lulls = power[(total < 0.3) & (total > 1e-6)][:MOST_SPELLS]
    if len(lulls) >= 8 and lulls.sum(1).mean() < floor.steady.sum() / 2 and np.median(lulls / floor.steady) < 0.15:
        return _floor_of(lulls, 1)
    return floor


def _floor_of(spells: np.ndarray, length: int) -> Floor:
    """From means over `length` rows: the mean of those that a low quantile shows to be noise."""
    count = looks(length, 1)
    steady = np.sort(spells, axis=0)[len(spells) // 10] / noise_peak(count, -1.28)
    for _ in range(3):
        quiet = spells <= steady * noise_peak(count, 2.5)
        steady = 1.01 * (spells * quiet).sum(0) / np.maximum(quiet.sum(0), 1)
    steady = np.maximum(steady, DYNAMIC_RANGE * spells.max() + 1e-30).astype(np.float32)
    error = float(count * max(np.median(quiet.sum(0)), 1)) ** -0.5
    noise = _without_bumps(steady, error)
    return Floor(np.where(steady > noise * (1 + 3 * error), steady, noise), noise, error)


def _undistorted(spells: np.ndarray) -> np.ndarray:
    """Leave out spells in which the noise is missing: the samples are constant, or a strong burst has squeezed it."""
    middle = np.sort(spells, axis=1)[:, BINS * 5 // 8]
    live = middle > DYNAMIC_RANGE * 1e-2 * spells.max()
    if not live.any():
        return spells
    spells = spells[live]
    quietest = spells.sum(1).argsort()[: len(spells) // 8 + 1]
    lows = np.sort(spells / (spells[quietest].mean(0) + 1e-30), axis=1)[:, BINS // 8 : BINS // 2].mean(1)
    return spells[lows >= 0.85 * np.median(lows[quietest])]


def _without_bumps(steady: np.ndarray, error: float) -> np.ndarray:
    """Follow slopes, roll-off and gentle humps, and pass under whatever stands out of them."""
    level = np.median(sliding_window_view(np.pad(steady, 4, "edge"), 9), axis=1)
    passband = np.sort(level)[BINS * 3 // 4]
    under = np.where(level < passband * STOPBAND, passband, level)
    for extreme in (np.min, np.max):  # a morphological opening
        under = extreme(sliding_window_view(np.pad(under, WIDEST_BUMP // 2, "wrap"), WIDEST_BUMP), axis=1)
    under = np.minimum(under, level)
    clear = level < under * (1.6 + 3 * error)
    clear &= smooth(level > under * 4, 9) == 0  # nor the feet of a bump
    if not clear.any():
        return under.astype(np.float32)
    bins = np.arange(BINS)
    return np.interp(bins, bins[clear], level[clear]).astype(np.float32)
