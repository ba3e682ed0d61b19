"""What is always on: a signal, or one of the receiver's spurs, or just its passband."""

from dataclasses import replace

import numpy as np

from uavlit.monitor.finding.bands import Band, measure_band
from uavlit.monitor.finding.floor import Floor
from uavlit.monitor.finding.packets import Find
from uavlit.monitor.finding.profiles import runs
from uavlit.monitor.finding.spectrogram import BINS, Box, Spectrogram, frequency

FAINTEST_STEADY = 2.5  # over the noise in its bin: the least for a signal that is always on
STRONGEST_SPUR = 100.0  # and the most for a bare line to be the receiver's
WIDEST_SPUR = 1 / 1500  # cycles a sample
LOWEST_PLATEAU = 5.0


def without_steady_signals(floor: Floor, spectrogram: Spectrogram) -> Floor:
    """The floor with its spurs, but without the signals that are always on, so that these can be found."""
    steady = floor.steady.copy()
    excess = floor.steady / floor.noise - 1
    for low, high in zip(*runs(excess > 0.5), strict=True):
        bump = excess[low:high]
        if bump.max() > FAINTEST_STEADY and not _is_spur(bump, Box(0, 1024, low, high), floor, spectrogram):
            steady[low:high] = floor.noise[low:high]
    return replace(floor, steady=steady)


def _is_spur(bump: np.ndarray, box: Box, floor: Floor, spectrogram: Spectrogram) -> bool:
    if bump.sum() > 3 * bump.max() or bump.max() > STRONGEST_SPUR:
        return False
    has_bursts = spectrogram.power[::4, box.bins].mean() > 3 * floor.steady[box.bins].mean()
    if has_bursts or bump.max() < 2 * FAINTEST_STEADY:
        return True
    return measure_band(spectrogram.zoom(box.padded(0, 1)), replace(floor, steady=floor.noise)).core < WIDEST_SPUR


def plateau(floor: Floor, sample_count: int) -> Find | None:
    """The floor itself as a doubtful find, if it has the cliffs or the flat surroundings of a band-filling signal."""
    level = floor.noise
    bottom, top = np.sort(level)[[BINS // 32, BINS * 7 // 8]]
    if top < LOWEST_PLATEAU * bottom:
        return None
    outside = level < max(1.5 * bottom, top / 100)
    slopes = ~outside & (level < top / 2)
    if outside.sum() < min(BINS // 8, 8 + 2 * slopes.sum()) or outside.sum() < slopes.sum() / 2:
        return None
    low, high = (level > max(2 * bottom, top / 10)).nonzero()[0][[0, -1]]
    width, power = (high + 1 - low) / BINS, float((level[low : high + 1] - bottom).sum()) / BINS
    band = Band(frequency(low - 0.5), frequency(high + 0.5), width, power, float(bottom * width))
    return Find(0, sample_count, band, doubtful=True)
