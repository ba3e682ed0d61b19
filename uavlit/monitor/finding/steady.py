"""What is always on: a signal, or one of the receiver's spurs, or just its passband."""

from dataclasses import replace

import numpy as np

from uavlit.monitor.finding.bands import Band, measure_band
from uavlit.monitor.finding.floor import Floor
from uavlit.monitor.finding.packets import RECEIVERS_OWN, Find
from uavlit.monitor.finding.profiles import runs
from uavlit.monitor.finding.spectrogram import BINS, ROW, Box, Spectrogram, frequency
from uavlit.results import FIELD_LABELS

FAINTEST_STEADY = 2.5  # over the noise in its bin: the least for a signal that is always on
STRONGEST_SPUR = 100.0  # and the most for a bare line to be the receiver's
STRONGEST_LONE_SPUR = 10.0  # spurs come in combs
MOST_LONE_LINES = 3
WIDEST_SPUR = 1 / 1500  # cycles a sample
LOWEST_PLATEAU = 5.0


def without_steady_signals(floor: Floor, spectrogram: Spectrogram) -> Floor:
    """The floor with its spurs, but without the signals that are always on, so that these can be found."""
    steady = floor.steady.copy()
    excess = floor.steady / floor.noise - 1
    bumps = [Box(0, 1024, low, high) for low, high in zip(*runs(excess > 0.5), strict=True)]
    strongest_spur = STRONGEST_SPUR if len(bumps) > MOST_LONE_LINES else STRONGEST_LONE_SPUR
    for box in bumps:
        bump = excess[box.bins]
        is_line = bump.sum() < 3 * bump.max() and bump.max() < strongest_spur
        if bump.max() > FAINTEST_STEADY and not (is_line and _is_spur(bump, box, floor, spectrogram)):
            steady[box.bins] = floor.noise[box.bins]
    return replace(floor, steady=steady)


def _is_spur(bump: np.ndarray, box: Box, floor: Floor, spectrogram: Spectrogram) -> bool:
    has_bursts = spectrogram.power[::4, box.bins].mean() > 3 * floor.steady[box.bins].mean()
    if has_bursts or bump.max() < 2 * FAINTEST_STEADY:
        return True
    return measure_band(spectrogram.zoom(box.padded(0, 1)), replace(floor, steady=floor.noise)).core < WIDEST_SPUR


def plateau(floor: Floor, finds: list[Find], spectrogram: Spectrogram) -> Find | None:
    """The floor itself, unless the `finds` in it would mislead a classifier: it may be a signal that fills the band.

    Where no noise shows beside it, its SNR is taken to be 0 dB at least, and only OFDM or a steady envelope counts.
    """
    level = floor.noise
    bottom, top = np.sort(level)[[BINS // 32, BINS * 15 // 16]]
    low, high = (level >= min(max(2 * bottom, top / 10), top / 3)).nonzero()[0][[0, -1]]
    width, total = (high + 1 - low) / BINS, float(level[low : high + 1].sum()) / BINS
    noise = min(float(bottom * width), total / 2)
    band = Band(max(frequency(low - 0.5), -0.5), frequency(high + 0.5), width, total - noise, noise)
    first, last = spectrogram.live.nonzero()[0][[0, -1]].tolist()
    stop = len(spectrogram.samples) if spectrogram.live[-1] else (last + 1) * ROW
    whole = Find(first * ROW, stop, band, doubts=RECEIVERS_OWN)
    within = sum(find.energy for find in finds if find.band.low < band.high and band.low < find.band.high)
    if width < 0.95 and _has_steady_envelope(spectrogram, Box(first, min(first + 64, last + 1), low, high + 1)):
        return whole if within < whole.energy else None
    if _has_cliffs(level, bottom, top):
        return whole if within < whole.energy / 4 else None
    return replace(whole, doubts=frozenset(FIELD_LABELS) - {"OFDM"}) if within < whole.energy / 16 else None


def _has_cliffs(level: np.ndarray, bottom: float, top: float) -> bool:
    outside = level < max(1.5 * bottom, top / 100)
    slopes = (~outside & (level < top / 2)).sum()
    return bool(top > LOWEST_PLATEAU * bottom and outside.sum() >= max(min(BINS // 8, 8 + 2 * slopes), slopes / 2))


def _has_steady_envelope(spectrogram: Spectrogram, box: Box) -> bool:
    """The variance of the power of noise is its mean squared."""
    power = spectrogram.zoom(box).power.astype(np.float64)
    return bool(power.var() < 0.6 * power.mean() ** 2)
