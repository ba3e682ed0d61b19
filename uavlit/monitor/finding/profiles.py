"""Small tools for profiles of power along time or frequency."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np


def looks(rows: float, bins: float) -> float:
    """How many independent samples of noise the mean over so many cells is worth."""
    return 1.9 * rows * max(1.0, 0.3 + bins / 1.94)


def noise_peak(count: float, sigmas: float) -> float:
    """What the mean of `count` noise powers exceeds as rarely as a Gaussian does `sigmas` (Wilson-Hilferty)."""
    return (1 - 1 / (9 * count) + sigmas / (3 * count**0.5)) ** 3


@lru_cache(maxsize=512)
def mean_weights(count: int) -> np.ndarray:
    """A product with these takes a mean, many times faster than `mean` does along an axis."""
    return np.full(count, 1 / max(count, 1), np.float32)


def smooth(profile: np.ndarray, length: int) -> np.ndarray:
    """The centred moving mean over an odd number of points near `length`, and over fewer at the ends."""
    half = min(length // 2, (len(profile) - 1) // 2)
    if half < 1:
        return profile
    total = profile.cumsum(dtype=np.float64)
    counts = np.arange(half + 1, 2 * half + 2)
    head = total[half : 2 * half + 1] / counts
    body = (total[2 * half + 1 :] - total[: -2 * half - 1]) / (2 * half + 1)
    tail = (total[-1] - total[-2 * half - 1 : -half - 1]) / counts[-2::-1]
    return np.concatenate([head, body, tail])


def runs(on: np.ndarray, bridged: float = 0, counted: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The starts and stops of the stretches that are on, joined across gaps of up to `bridged` points.

    Only the points that are `counted` add to the length of a gap.
    """
    padded = np.zeros(len(on) + 2, bool)
    padded[1:-1] = on
    edges = (padded[1:] != padded[:-1]).nonzero()[0]
    starts, stops = edges[::2], edges[1::2]
    if len(starts) < 2:
        return starts, stops
    if counted is None:
        gaps = starts[1:] - stops[:-1]
    else:
        clock = counted.cumsum()
        gaps = clock[starts[1:] - 1] - clock[stops[:-1] - 1]
    kept = np.ones(len(starts) + 1, bool)
    kept[1:-1] = gaps > bridged
    return starts[kept[:-1]], stops[kept[1:]]


def run_at(point: int, starts: np.ndarray, stops: np.ndarray) -> tuple[int, int]:
    """The run that holds a point or lies nearest to it; the point alone if there are no runs."""
    if not len(starts):
        return point, point + 1
    nearest = np.maximum(starts - point, point + 1 - stops).argmin() if len(starts) > 1 else 0
    return int(starts[nearest]), int(stops[nearest])


def best_stretch(score: np.ndarray) -> tuple[int, int]:
    """The start and stop of the stretch with the largest sum."""
    total = np.zeros(len(score) + 1)
    score.cumsum(out=total[1:])
    stop = int((total - np.minimum.accumulate(total))[1:].argmax()) + 1
    return int(total[:stop].argmin()), stop


def typical(excess: np.ndarray) -> float:
    """The level at which most of a profile's energy lies, however much of the profile is empty."""
    excess = np.maximum(excess, 0, dtype=np.float64)
    return float(excess @ excess / max(excess.sum(), 1e-300))


class Flutter(NamedTuple):
    value: float
    error: float
    power: float


def flutter(power: np.ndarray, noise: float) -> Flutter:
    """The variance of a signal's power over its mean squared, without the noise's part: 0 for FM and 1 for OFDM."""
    if not len(power):
        return Flutter(np.inf, 0.0, 0.0)  # nothing shows that it is steady
    power = power * (1 / noise)
    mean = float(power.sum()) / len(power)
    snr = max(mean - 1, 0.1)
    of_noise = (2 * snr + 1) / snr**2
    value = (float(power @ power) / len(power) - mean**2) / snr**2 - of_noise
    return Flutter(value, of_noise * (0.05 + 2 / len(power) ** 0.5), snr * noise)


def pool(cells: np.ndarray, rows: int, bins: int = 1) -> np.ndarray:
    """Means over tiles of `rows` × `bins` cells. Rows left over at the end are dropped."""
    if rows > 1:
        cells = mean_weights(rows) @ cells[: len(cells) // rows * rows].reshape(-1, rows, cells.shape[1])
    if bins > 1:
        cells = (cells.reshape(-1, bins) @ mean_weights(bins)).reshape(-1, cells.shape[1] // bins)
    return cells
