"""A plain energy detector over time and frequency, to set the scanner beside. It was tuned on validation scenes."""

import math

import numpy as np
from scipy import ndimage

from uavlit.results import Emission

BINS = 512
HOP = BINS // 2


def detect_energy(
    samples: np.ndarray,
    sample_rate_hz: float,
    smoothing: tuple[int, int] = (15, 5),
    threshold_db: float = 3.0,
    bridged_frames: int = 31,
    fewest_cells: int = 300,
) -> list[Emission]:
    """Smooth and threshold the spectrogram, bridge short gaps, and box 99% of each large blob's energy."""
    window = np.hanning(BINS).astype(np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(samples - samples.mean(), BINS)[::HOP] * window
    power = np.fft.fftshift(np.abs(np.fft.fft(frames)) ** 2, axes=1) / (window @ window)
    quiet = np.quantile(power, 0.25, axis=0) / -math.log(0.75)
    smooth = ndimage.median_filter(quiet, BINS // 2, mode="reflect") + 1e-30
    floor = np.where(quiet > 1.5 * smooth, smooth, np.maximum(quiet, smooth))
    above = ndimage.uniform_filter(power / floor, smoothing) > 10 ** (threshold_db / 10)
    above = ndimage.minimum_filter1d(ndimage.maximum_filter1d(above, bridged_frames, 0), bridged_frames, 0)
    blobs, _ = ndimage.label(above)
    emissions = []
    for number, (rows, bins) in enumerate(ndimage.find_objects(blobs), 1):
        if np.count_nonzero(blobs[rows, bins] == number) < fewest_cells:
            continue
        excess = np.maximum(power[rows, bins] - floor[bins], 0) * (blobs[rows, bins] == number)
        (start, stop), (low, high) = _middle(excess.sum(1), rows.start), _middle(excess.sum(0), bins.start)
        noise = float(floor[low:high].sum()) / BINS
        signal = max(float(power[start:stop, low:high].mean(0).sum()) / BINS - noise, noise / 100)
        times_s = (start + 0.5) * HOP / sample_rate_hz, (stop - start) * HOP / sample_rate_hz
        low_hz, high_hz = (((edge - 0.5) / BINS - 0.5) * sample_rate_hz for edge in (low, high))
        levels_db = 10 * math.log10(signal), 10 * math.log10(signal / noise)
        emissions.append(Emission(*times_s, low_hz, high_hz, "UNKNOWN", 1.0, *levels_db))
    return emissions


def _middle(profile: np.ndarray, first: int) -> tuple[int, int]:
    total = profile.cumsum()
    low, high = total.searchsorted(total[-1] * np.array([0.005, 0.995]))
    return first + int(low), first + int(high) + 1
