"""The band, the ends and the power of a packet, from its zoomed samples."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch

from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.profiles import best_stretch, runs, smooth
from uavlit.monitor.finding.spectrogram import BINS, ROW, Box, Zoom, frequency, row_sample

LONGEST_PAUSE = 64  # within a packet, in units of 1 / bandwidth; for on-off keying that is 32 pulse lengths
LONGEST_SEGMENT = 4096
MOST_SEGMENTS = 8


class Band(NamedTuple):
    """Edges in cycles a sample, and the signal's and the noise's mean power between them."""

    low: float
    high: float
    power: float
    noise: float

    @property
    def width(self) -> float:
        return self.high - self.low


@dataclass(frozen=True)
class Find:
    """A packet from sample `start` to `stop`. A `doubtful` one may be the receiver's own noise."""

    start: int
    stop: int
    band: Band
    doubtful: bool = False

    @property
    def length(self) -> int:
        return self.stop - self.start


def measure_band(zoom: Zoom, canvas: Canvas) -> Band:
    """The band with 99% of the power, but without the slow tails of rectangular keying."""
    spectrum = _periodogram(zoom.samples)
    bins = zoom.low + np.arange(len(spectrum) + 1) * ((zoom.high - zoom.low) / len(spectrum))
    floor = np.interp(bins[:-1], np.arange(BINS), canvas.floor) / (zoom.step * len(spectrum))
    first, last = best_stretch(np.minimum(spectrum / floor, 30) - 1.7)
    excess = (spectrum - floor)[first:last]
    shares = np.maximum.accumulate(np.concatenate([[0], _without_carrier(excess).cumsum()]))
    points = np.interp(shares[-1] * np.array([0.005, 0.05, 0.2, 0.8, 0.95, 0.995]), shares, bins[first : last + 1])
    low, high = max(points[0], 2 * points[1] - points[2]), min(points[5], 2 * points[4] - points[3])
    centre, half = (low + high - (bins[1] - bins[0])) / 2, max((high - low) / 2, bins[1] - bins[0])
    noise = float(np.interp(centre, np.arange(BINS), canvas.noise) + canvas.noise[int(low) : int(high) + 1].sum())
    noise *= 2 * half / BINS / (1 + len(canvas.noise[int(low) : int(high) + 1]))
    power = max(float(excess.sum()), noise / 100)
    return Band(max(frequency(centre - half), -0.5), min(frequency(centre + half), 0.5), power, noise)


def _periodogram(samples: np.ndarray) -> np.ndarray:
    """Power in each cell from 0 to the sample rate, which sums to the mean power."""
    if len(samples) <= LONGEST_SEGMENT:
        segments, size = samples[None], 1 << (len(samples) - 1).bit_length()
    else:
        count, size = min(-(-len(samples) // LONGEST_SEGMENT), MOST_SEGMENTS), LONGEST_SEGMENT
        firsts = np.arange(count) * (len(samples) - size) // (count - 1)
        segments = np.stack([samples[first : first + size] for first in firsts])
    spectrum = np.square(np.abs(torch.fft.fft(torch.from_numpy(segments), size).numpy())).sum(0, dtype=np.float64)
    return spectrum * (np.vdot(samples, samples).real / len(samples) / max(spectrum.sum(), 1e-300))


def _without_carrier(excess: np.ndarray) -> np.ndarray:
    """Turn a carrier down to the power of its sidebands, if it has any, so that they set the band."""
    peak = int(excess.argmax())
    line = slice(max(peak - 4, 0), peak + 5)
    carrier, total = excess[line].sum(), excess.sum()
    if total / 2 < carrier < 0.94 * total:
        excess = excess.copy()
        excess[line] *= (total - carrier) / carrier
    return excess


def measure_packets(canvas: Canvas, box: Box, zoom: Zoom, band: Band, blur: int) -> list[Find]:
    """The packets in a box: one, unless it is wide enough to hide pauses shorter than a row."""
    power = zoom.power()
    noise = float(canvas.floor[zoom.low : zoom.high].mean()) / zoom.step
    snr = band.power / noise
    threshold = max(noise * np.log1p(snr) * (1 + 1 / snr), band.power / 8)  # the likelihood ratio's, for two Gaussians
    score = np.minimum(power / threshold, 3) - 1
    pause = LONGEST_PAUSE / band.width / zoom.step
    spans, slack = [(0, len(power))], int((2 * blur + 1) * ROW / zoom.step)
    if pause * zoom.step < 3 * ROW and snr > 2:
        tile = int(pause / 4)
        on = smooth(score[: len(score) // tile * tile].reshape(-1, tile).mean(1), 1) > -0.2
        starts, stops = runs(on, 3)
        spans = [
            (max(a - 1, 0) * tile, (b + 1) * tile) for a, b in zip(starts, stops, strict=True) if b - a > 2
        ] or spans
        slack = 4 * tile
    finds = []
    for first, last in spans:
        last = min(last, len(score))
        reach = min(slack, (last - first) // 2)
        first += int(np.concatenate([[0], score[first : first + reach].cumsum()]).argmin())
        last -= int(np.concatenate([[0], score[last - reach : last][::-1].cumsum()]).argmin())
        last = max(last, first + 1)
        if len(spans) > 1:
            own = measure_band(replace(zoom, samples=zoom.samples[first:last]), canvas)
        else:
            own = band._replace(power=band.power * len(power) / (last - first))
        start, stop = (round(zoom.first + (index - 0.5) * zoom.step) for index in (first, last))
        start = 0 if start < row_sample(0.5) else start
        stop = len(canvas.spectrogram.samples) if stop > row_sample(canvas.rows - 1) else stop
        finds.append(Find(start, max(stop, start + 1), own))
    return finds
