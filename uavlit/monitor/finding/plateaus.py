"""What is always on. Its power alone cannot tell a signal from the noise that a filter lets through."""

import numpy as np
from scipy import ndimage

from uavlit.boxes import overlap
from uavlit.estimators.structure import has_structure
from uavlit.monitor.finding.power import Floor
from uavlit.stft import MEDIUM, Spectrograms

NARROWEST_PLATEAU = 1 / 16  # cycles a sample
LOWEST_PLATEAU = 4  # times the floor
LOWEST_STATION, STRONGEST_SPUR = 8, 200  # the same, for something narrow that is wider than a line, and for a line
LINE_BINS = 2.3  # a line's power over its peak's, at most
GLANCE = 2**14  # samples, which keep the test of every window cheap


def may_be_passband(boxes: np.ndarray, sample_count: int, is_real: bool) -> np.ndarray:
    """Which of `boxes[n, 4]` last nearly throughout, and lie around 0 Hz as a receiver's filter does."""
    start, stop, low, high = boxes.T
    is_centred = (abs(low + high) < 0.02 + 0.07 * (high - low)) & (high - low > NARROWEST_PLATEAU)
    is_centred = low < -0.47 if is_real else is_centred
    return is_centred & (stop - start > 0.7 * sample_count)


def is_modulated(samples: np.ndarray, boxes: np.ndarray, bins: np.ndarray, rows: np.ndarray) -> bool:
    """As `has_structure`, of a plateau. One on which the detector has found `boxes` is their floor."""
    bins = bins[-MEDIUM.bins :]  # without the mirror image of real samples
    middles = ((boxes[:, 2:].mean(1) + 0.5) * len(bins)).astype(int)
    low, high = np.flatnonzero(bins)[[0, -1]] if bins.any() else (0, 0)
    is_burst = (boxes[:, 1] - boxes[:, 0] < 0.9 * len(samples)) & (low < middles) & (middles < high)
    is_burst &= (boxes[:, 3] - boxes[:, 2]) * len(bins) < 0.6 * (high - low)  # or it is the plateau itself
    return not is_burst.any() and has_structure(samples, bins, rows)


def missed_plateaus(spectrograms: Spectrograms, floor: Floor, boxes: np.ndarray) -> np.ndarray:
    """The boxes of steady signals that stand on the floor, and that the detector took for a part of it."""
    noise = floor.noise
    is_high = ((noise.steady > LOWEST_PLATEAU * noise.psd) & noise.passband) | ~noise.seen
    excess, bands = (noise.steady / noise.psd - 1).clip(1e-9), []
    for (bins,) in ndimage.find_objects(ndimage.label(is_high)[0]):
        peak = excess[bins].max()
        is_station = peak > LOWEST_STATION and (excess[bins].sum() > LINE_BINS * peak or peak > STRONGEST_SPUR)
        if is_station or bins.stop - bins.start > NARROWEST_PLATEAU * MEDIUM.bins:
            bands.append((*spectrograms.span, bins.start / MEDIUM.bins - 0.5, bins.stop / MEDIUM.bins - 0.5))
    plateaus = np.reshape(bands, (-1, 4))
    is_boxed = overlap(plateaus[:, None], boxes).sum(1) > 0.2 * overlap(plateaus, plateaus)
    is_skirt = (
        overlap(plateaus[:, None], boxes) > 0.5 * np.outer(np.diff(plateaus[:, :2]), np.diff(boxes[:, 2:]))
    ).any(1)
    return plateaus[~is_boxed & ~(is_skirt & (np.diff(plateaus[:, 2:])[:, 0] < NARROWEST_PLATEAU))]


def filling_band(samples: np.ndarray, floor: Floor) -> np.ndarray:
    """If the floor itself is modulated, a row of its box, its power, the noise's density and a pause of 0.

    No noise shows, so the SNR is put at 0 dB. Noise passes once in some thousands, so both ends of the window must.
    """
    bins = floor.noise.passband & (floor.noise.steady < 2 * floor.noise.psd)
    if not all(has_structure(part, bins) for part in (samples[:GLANCE], samples[-GLANCE:])):
        return np.empty((0, 7))
    low, high = np.flatnonzero(floor.noise.passband)[[0, -1]] / MEDIUM.bins + [-0.5, 1 / MEDIUM.bins - 0.5]
    (half,) = floor.density(np.array([[0, len(samples), low, high]])) / 2
    return np.array([[0, len(samples), low, high, half * (high - low), half, 0]])
