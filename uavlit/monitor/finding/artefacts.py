"""What the receiver adds: steady spurs, and the images and harmonics of strong signals."""

import numpy as np

from uavlit.monitor.finding.measuring import Find
from uavlit.monitor.finding.spectrogram import ROW

IMAGE_RATIO = 10**1.4  # how much weaker than its source each kind of copy is, at least
TWIN_RATIO = 10**1.2
CLIPPING_RATIO = 10**0.6


def is_copy(find: Find, source: Find, samples: np.ndarray) -> bool:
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
    return is_clipped(samples[find.start : find.stop])


def is_clipped(samples: np.ndarray) -> bool:
    """Whether many values sit on a rail, at whatever gain."""
    values = samples[:: len(samples) // 4096 | 1].copy().view(np.float32)
    return bool(((values == values.max()) | (values == values.min())).sum() > 8 + 0.01 * len(values))
