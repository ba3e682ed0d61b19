"""What the receiver adds: steady spurs, and the images and harmonics of strong signals."""

from dataclasses import replace

import numpy as np

from uavlit.monitor.finding.bands import measure_band
from uavlit.monitor.finding.floor import Floor
from uavlit.monitor.finding.packets import Find
from uavlit.monitor.finding.profiles import runs
from uavlit.monitor.finding.spectrogram import BINS, ROW, Box, Spectrogram, bin_at

FAINTEST_STEADY = 2.5  # over the noise in its bin: the least for a signal that is always on
STRONGEST_SPUR = 100.0  # and the most for a bare line to be the receiver's
WIDEST_SPUR = 1 / 1500  # cycles a sample
IMAGE_RATIO = 10**1.4  # how much weaker than its source each kind of copy is, at least
TWIN_RATIO = 10**1.2
CLIPPING_RATIO = 10**0.6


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
    bare = replace(floor, steady=floor.noise)
    return has_bursts or measure_band(spectrogram.zoom(box.padded(0, 1)), bare).core < WIDEST_SPUR


def is_doubtful(find: Find, floor: Floor) -> bool:
    """Whether only a classifier can tell this from a step in the receiver's gain, or from a wandering spur."""
    band = find.band
    bins = slice(bin_at(band.low), bin_at(band.high) + 1)
    steady = float((floor.steady[bins] - floor.noise[bins]).sum()) / BINS
    faint = band.power < STRONGEST_SPUR * float(floor.noise[bins].mean()) / BINS or band.power < 10 * band.noise
    return faint and (band.width > 0.5 or band.power < 4 * steady)


def without_copies(finds: list[Find], samples: np.ndarray) -> list[Find]:
    kept: list[Find] = []
    for find in sorted(finds, key=lambda find: -find.band.power):
        if not any(_is_copy(find, source, samples) for source in kept):
            kept.append(find)
    return kept


def _is_copy(find: Find, source: Find, samples: np.ndarray) -> bool:
    """Whether `find` is an image, a sideband or a clipping product of `source`. These last no longer than it does."""
    slack = 2 * ROW + min(find.length, source.length) // 10
    ratio = source.band.power / find.band.power
    if ratio < CLIPPING_RATIO or find.start < source.start - slack or find.stop > source.stop + slack:
        return False
    margin = find.band.width / 2 + 0.004
    if ratio > IMAGE_RATIO and -source.band.high - margin < find.band.low and find.band.high < margin - source.band.low:
        return True
    starts_with = source.start > 0 and find.start < source.start + slack
    stops_with = source.stop < len(samples) and find.stop > source.stop - slack
    if ratio > TWIN_RATIO and (starts_with or stops_with):
        return True
    return _is_clipped(samples[find.start : find.stop])


def _is_clipped(samples: np.ndarray) -> bool:
    """Whether many values sit on a rail, at whatever gain."""
    values = samples[:: len(samples) // 4096 | 1].copy().view(np.float32)
    return bool(((values == values.max()) | (values == values.min())).sum() > 8 + 0.01 * len(values))
