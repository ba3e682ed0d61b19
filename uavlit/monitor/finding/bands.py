"""The band and the power of a signal, from its zoomed samples."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy.fft import fft

from uavlit.monitor.finding.floor import Floor
from uavlit.monitor.finding.profiles import best_stretch, flutter, mean_weights
from uavlit.monitor.finding.spectrogram import BINS, Zoom, bin_at, frequency

LONGEST_PAUSE = 80  # within a packet, in units of 1 / bandwidth; for on-off keying that is about 40 pulse lengths
MOST_SAMPLES = 2**15
FINE_CELLS, COARSE_CELLS = 4096, 1024
WIDEST_FINE = 64  # bins
_SHARES = np.array([0.05, 0.2, 0.8, 0.95])
_BIN_NUMBERS = np.arange(BINS)


class Band(NamedTuple):
    """Edges in cycles a sample, the signal's mean power, and the noise's power between the edges.

    `core` is the width that the middle of the spectrum suggests, whatever its tails do.
    """

    low: float
    high: float
    core: float
    power: float
    noise: float

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def snr_db(self) -> float:
        return 10 * math.log10(self.power / self.noise)

    @property
    def pause(self) -> float:
        """The longest silence, in samples, that a packet with this band may hold."""
        return LONGEST_PAUSE / self.core

    def at_least(self, width: float) -> "Band":
        more = max(width - self.width, 0) / 2
        return self._replace(
            low=max(self.low - more, -0.5),
            high=min(self.high + more, 0.5),
            noise=self.noise * (1 + 2 * more / self.width),
        )


def measure_band(zoom: Zoom, floor: Floor, pedestal: float = 0.0) -> Band:
    """The band with 99% of the power, but without the slow tails of rectangular keying.

    A `pedestal`, in units of the floor, is a wider signal's power underneath.
    """
    spectrum = _periodogram(zoom.samples, FINE_CELLS if zoom.high - zoom.low < WIDEST_FINE else COARSE_CELLS)
    cell = BINS / zoom.step / len(spectrum)
    edges = zoom.low + (np.arange(len(spectrum) + 1) - 0.5) * cell
    steady = np.interp(edges[1:], _BIN_NUMBERS, floor.steady) * (cell / BINS * (1 + pedestal))
    first, last = _occupied(spectrum / steady)
    excess, edges = (spectrum - steady)[first:last], edges[first : last + 1]
    lowest, highest, lower, upper = _quantiles(excess, edges, np.array([0.005, 0.995, 0.12, 0.88]))
    inner = zoom.power[len(zoom.power) // 8 : len(zoom.power) * 7 // 8][:MOST_SAMPLES]
    unsteadiness = flutter(inner, zoom.share_of(floor.steady)).value
    stretch = 2 if unsteadiness < 0.12 else 1  # the flanks of a constant envelope are no tails of keying
    low, high = _trimmed(excess, edges, lowest, highest, stretch)
    shape = _without_carrier(excess, max(8, (highest - lowest) / cell / 30)) if len(spectrum) >= 256 else excess
    if shape is not excess:
        # If it is keyed, the line is the main lobe, and the rest is tails that must not count for much.
        is_keyed = unsteadiness > 0.55
        reach = max(high - low, 2 * cell) / 2 if is_keyed else BINS
        low, high = _trimmed(shape, edges, max(lowest, low - reach), min(highest, high + reach), stretch)
        shape = excess if is_keyed else shape
    centre, width = (low + high) / 2, max(high - low, 2 * cell)
    second, third = _quantiles(shape, edges, _SHARES[1:3])
    core = min(max(3 * (third - second), width / 2), width * 1.5, max(8 * (upper - lower), 4))
    centre = min(max(centre, 0), BINS)
    low, high = max(frequency(centre - width / 2), -0.5), min(frequency(centre + width / 2), 0.5)
    noise = float(floor.noise[bin_at(low) : bin_at(high) + 1].mean()) * (high - low)
    return Band(low, high, core / BINS, max(float(excess.sum()), noise / 100), noise)


def _trimmed(
    power: np.ndarray, edges: np.ndarray, lowest: float, highest: float, stretch: float
) -> tuple[float, float]:
    """The edges to which the flanks of a spectrum point, within limits."""
    first, second, third, fourth = _quantiles(power, edges, _SHARES)
    return max(lowest, first - stretch * (second - first)), min(highest, fourth + stretch * (fourth - third))


def _periodogram(samples: np.ndarray, size: int) -> np.ndarray:
    """Power in at most `size` cells from 0 to the sample rate, which sums to the mean power."""
    if len(samples) <= size:
        segments, size = samples[None], 1 << (len(samples) - 1).bit_length()
    else:
        count = min(-(-len(samples) // size), MOST_SAMPLES // size)
        step = (len(samples) - size) // (count - 1)
        segments = as_strided(samples, (count, size), (step * samples.itemsize, samples.itemsize))
    spectrum = (mean_weights(len(segments)) @ np.square(np.abs(fft(segments, size)))).astype(np.float64)
    return spectrum * (float(np.vdot(samples, samples).real) / len(samples) / max(spectrum.sum(), 1e-300))


def _occupied(level: np.ndarray) -> tuple[int, int]:
    """The cells that hold signal, given their power over the floor's."""
    threshold = 1 + min(max(float(level.mean()) - 1, 0.1) / 2, 0.5)
    return best_stretch(np.minimum(level, 1000) - threshold)


def _quantiles(power: np.ndarray, edges: np.ndarray, shares: np.ndarray) -> list[float]:
    total = np.zeros(len(edges))
    np.maximum.accumulate(power.cumsum(), out=total[1:])
    return np.interp(total[-1] * shares, total, edges).tolist()


def _without_carrier(excess: np.ndarray, line_cells: float) -> np.ndarray:
    """Turn a strong carrier down to the power of its sidebands, if it has any, so that they give the shape."""
    first, last = _quantiles(excess, np.arange(len(excess) + 1), np.array([0.3, 0.7]))
    if last - first > line_cells:
        return excess
    reach = 2 + 2 * (last - first)
    line = slice(max(int(first - reach), 0), int(last + reach) + 1)
    carrier, total = excess[line].sum(), excess.sum()
    if total / 2 < carrier < total:
        excess = excess.copy()
        excess[line] *= (total - carrier) / carrier
    return excess
