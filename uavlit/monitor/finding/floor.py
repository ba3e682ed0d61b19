"""The noise floor of a spectrogram, bin by bin."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from uavlit.monitor.finding.profiles import looks, noise_peak, run_at, runs, smooth
from uavlit.monitor.finding.spectrogram import BINS, HOP, ROW, Spectrogram

MOST_SPELLS = 192
WIDEST_BUMP = 141  # bins; anything steady that is wider counts as the receiver's passband
STOPBAND = 1e-4  # below the passband, in a recording that was filtered
DYNAMIC_RANGE = 1e-10
NARROWEST_PASSBAND = 32  # bins
LULL = 32  # samples
MOST_LULLS = 2048


@dataclass(frozen=True)
class Floor:
    """`steady[BINS]` is the power that is always there. `noise[BINS]` is the same without spurs and steady signals."""

    steady: np.ndarray
    noise: np.ndarray
    error: float  # the relative standard deviation of `steady`


def estimate_floor(spectrogram: Spectrogram) -> Floor:
    """The floor under a spectrogram, which must have a live row."""
    rows = spectrogram.live.nonzero()[0]
    length = int(np.clip(len(rows) // 32, 1, 8))
    spells = rows[: len(rows) // length * length].reshape(-1, length)
    spells = _unclipped(spells[:: -(-len(spells) // MOST_SPELLS)], spectrogram.samples)
    floor = _floor_of(_unsqueezed(spectrogram.power[spells].mean(1)), length)
    return _floor_in_lulls(spectrogram, floor) or floor


def _floor_in_lulls(spectrogram: Spectrogram, floor: Floor) -> Floor | None:
    """Packets that fill the band and nearly all the time leave the true floor only in gaps shorter than a row."""
    blocks = spectrogram.samples[: len(spectrogram.samples) // LULL * LULL].reshape(-1, LULL)
    blocks = blocks[:: -(-len(blocks) // MOST_LULLS)] - np.complex64(spectrogram.dc_offset)
    level = floor.noise / floor.noise.mean()
    depth = min(noise_peak(LULL / np.square(level).mean(), -5.5), 1 / 6)  # deeper than noise of this shape dips
    quiet = np.einsum("ij,ij->i", *[blocks.view(np.float32)] * 2) < depth * LULL * floor.noise.mean()
    quiet &= (blocks[:, 1:4] != blocks[:, :1]).any(1) & (blocks[:, -4:-1] != blocks[:, -1:]).any(1)
    if len(runs(quiet)[0]) < 2:  # one alone may be a filter or a gain control that is settling
        return None
    window = np.hanning(LULL + 2)[1:-1]
    spectrum = np.square(np.abs(np.fft.fft(blocks[quiet] * window, BINS))).mean(0) / (window @ window)
    noise = np.minimum(smooth(np.fft.fftshift(spectrum), 16 + BINS // quiet.sum()), floor.noise).astype(np.float32)
    return Floor(noise, noise, float(4 * quiet.sum()) ** -0.5)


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


def _unclipped(spells: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Leave out the spells, `[spells, rows]`, that touch a rail, unless nearly all do."""
    values = samples[(spells[:, :, None] * ROW + np.arange(HOP, HOP + ROW, 16)).reshape(len(spells), -1)].view(
        np.float32
    )
    clear = ((values == values.max()) | (values == values.min())).mean(1) < 0.02
    return spells[clear] if clear.sum() >= 4 else spells


def _unsqueezed(spells: np.ndarray) -> np.ndarray:
    """Leave out the spells in which a strong burst has squeezed the noise."""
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
    under = _with_passband(np.minimum(under, level), level)
    clear = level < under * (1.6 + 3 * error)
    clear &= smooth(level > under * 4, 9) == 0  # nor the feet of a bump
    if not clear.any():
        return under.astype(np.float32)
    bins = np.arange(BINS)
    return np.interp(bins, bins[clear], level[clear]).astype(np.float32)


def _with_passband(under: np.ndarray, level: np.ndarray) -> np.ndarray:
    """A flat top that is centred on 0 Hz is the noise that a channel filter has let through."""
    middle = level[(BINS - NARROWEST_PASSBAND) // 2 :][:NARROWEST_PASSBAND]
    low, high = run_at(BINS // 2, *runs(level > np.maximum(4 * under, np.median(middle) / 1000)))
    if high - low < NARROWEST_PASSBAND or abs(low + high - BINS - 1) > 2 + (high - low) // 16:
        return under
    inside = level[low:high]
    top = np.median(inside)
    if ((top / 2 < inside) & (inside < 2 * top)).mean() < 0.55:
        return under
    return np.concatenate([under[:low], np.minimum(inside, top), under[high:]])
