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
_SHARES = (0.005, 0.05, 0.12, 0.2, 0.3, 0.7, 0.8, 0.88, 0.95, 0.995)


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


class _Quantiles(dict[float, float]):
    """For each of `_SHARES`, the cell below which so much of the power lies."""

    def flanks(self, stretch: float, lowest: float, highest: float) -> tuple[float, float]:
        """The edges to which the spectrum's flanks point, within limits."""
        low, high = self[0.05] - stretch * (self[0.2] - self[0.05]), self[0.95] + stretch * (self[0.95] - self[0.8])
        return max(low, lowest), min(high, highest)


def measure_band(zoom: Zoom, floor: Floor, pedestal: float = 0.0) -> Band:
    """The band with 99% of the power, but without the slow tails of rectangular keying.

    A `pedestal`, in units of the floor, is a wider signal's power underneath.
    """
    spectrum = _periodogram(zoom.samples, FINE_CELLS if zoom.high - zoom.low < WIDEST_FINE else COARSE_CELLS)
    cell = BINS / zoom.step / len(spectrum)
    bins = (np.arange(len(spectrum), dtype=np.float32) * cell + (zoom.low + 0.5)).astype(np.intp)
    steady = floor.steady.take(bins, mode="clip") * (cell / BINS * (1 + pedestal))
    first, last = _occupied(spectrum / steady)
    excess = (spectrum - steady)[first:last]
    low, high, core = _edges(excess, len(spectrum), zoom, floor)
    centre, width = min(max(zoom.low + cell * (first + (low + high - 1) / 2), 0), BINS), cell * max(high - low, 2)
    low, high = max(frequency(centre - width / 2), -0.5), min(frequency(centre + width / 2), 0.5)
    under = floor.noise[bin_at(low) : bin_at(high) + 1]
    noise = float(under.sum()) / len(under) * (high - low)
    return Band(low, high, core * cell / BINS, max(float(excess.sum()), noise / 100), noise)


def _edges(excess: np.ndarray, cell_count: int, zoom: Zoom, floor: Floor) -> tuple[float, float, float]:
    """The band's edges and core, in cells of a zoom's spectrum."""
    inner = zoom.power[len(zoom.power) // 8 : len(zoom.power) * 7 // 8][:MOST_SAMPLES]
    unsteadiness = flutter(inner, zoom.share_of(floor.steady)).value
    stretch = 2 if unsteadiness < 0.12 else 1  # the flanks of a constant envelope are no tails of keying
    shape = plain = _quantiles(excess)
    low, high = plain.flanks(stretch, plain[0.005], plain[0.995])
    if cell_count >= 256 and (sidebands := _without_carrier(excess, plain)):
        # If it is keyed, the line is the main lobe, and the rest is tails that must not count for much.
        shape, reach = (plain, max(high - low, 2) / 2) if unsteadiness > 0.55 else (sidebands, math.inf)
        low, high = sidebands.flanks(stretch, max(plain[0.005], low - reach), min(plain[0.995], high + reach))
    width, most = max(high - low, 2), max(8 * (plain[0.88] - plain[0.12]), 4 * cell_count * zoom.step / BINS)
    return low, high, min(max(3 * (shape[0.8] - shape[0.2]), width / 2), 1.5 * width, most)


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


def _quantiles(power: np.ndarray) -> _Quantiles:
    total = np.zeros(len(power) + 1)
    np.maximum.accumulate(power.cumsum(), out=total[1:])
    places = np.interp(total[-1] * np.array(_SHARES), total, np.arange(len(total), dtype=float))
    return _Quantiles(zip(_SHARES, places.tolist(), strict=True))


def _without_carrier(excess: np.ndarray, plain: _Quantiles) -> _Quantiles | None:
    """If a strong carrier has sidebands, the shape with it turned down to their power."""
    first, last = plain[0.3], plain[0.7]
    if last - first > max(8, (plain[0.995] - plain[0.005]) / 30):
        return None
    reach = 2 + 2 * (last - first)
    line = slice(max(int(first - reach), 0), int(last + reach) + 1)
    carrier, total = excess[line].sum(), excess.sum()
    if not total / 2 < carrier < total:
        return None
    excess = excess.copy()
    excess[line] *= (total - carrier) / carrier
    return _quantiles(excess)
