"""From a grown region to packets with sharp ends."""

from dataclasses import dataclass, replace

import numpy as np

from uavlit.monitor.finding.bands import Band, measure_band
from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.growing import Region
from uavlit.monitor.finding.profiles import runs, smooth, typical
from uavlit.monitor.finding.spectrogram import ROW, row_sample

SHORTEST_SPLIT = 96  # samples; a shorter silence is keying, not a pause between packets


@dataclass(frozen=True)
class Find:
    """A packet from sample `start` to `stop`.

    `keyed_width` is its band's width should it be on-off keying. A `doubtful` one may be the receiver's own.
    """

    start: int
    stop: int
    band: Band
    keyed_width: float = 0.0
    doubtful: bool = False

    @property
    def length(self) -> int:
        return self.stop - self.start

    @property
    def energy(self) -> float:
        return self.band.power * self.length


def packets(canvas: Canvas, region: Region) -> list[Find]:
    """The packets in a region: one, unless it is so wide that a pause between two can hide within a row."""
    zoom, band = region.zoom, region.band
    power = zoom.power()
    noise = zoom.share_of(canvas.floor.steady)
    snr = band.power / noise
    threshold = max(noise * np.log1p(snr) * (1 + 1 / snr), band.power / 8)  # the likelihood ratio's, for two Gaussians
    score = np.minimum(power * np.float32(1 / threshold), 30) - 1
    spans, slack = [(0, len(power))], int((2 * region.blur + 1) * ROW / zoom.step)
    if band.pause < 3 * ROW and snr > 4:
        tile = int(max(band.pause, SHORTEST_SPLIT) / zoom.step / 4) + 1
        tiles = power[: len(power) // tile * tile].reshape(-1, tile).mean(1)
        starts, stops = runs(tiles > max(min(4 * noise, threshold), band.power / 50), 3)
        split = [(max(start - 1, 0) * tile, (stop + 1) * tile) for start, stop in zip(starts, stops, strict=True)]
        split = [(first, min(last, len(score))) for first, last in split if last - first > 5 * tile]
        if len(split) > 1:
            spans, slack = split, 3 * tile
    finds = []
    for span in spans:
        first, last = _sharpened(score, *span, slack)
        if len(spans) > 1:
            own = measure_band(replace(zoom, samples=zoom.samples[first:last]), canvas.floor)
        else:
            own = band._replace(power=band.power * len(power) / (last - first))
        keyed_width = _keyed_width(power[first:last], noise, own.width * zoom.step) / zoom.step
        start, stop = (round(zoom.first + (index - 0.5) * zoom.step) for index in (first, last))
        start = 0 if start < row_sample(0.5) else start
        stop = len(canvas.spectrogram.samples) if stop > row_sample(canvas.rows - 1) else stop
        finds.append(Find(start, max(stop, start + 1), own, keyed_width))
    return finds


def _keyed_width(power: np.ndarray, noise: float, width: float) -> float:
    """The main lobe of on-off keying, ±1 / shortest pulse, in cycles a sample; 0 if no pulses show.

    Long pulses can hold so much of the power that the short ones leave no mark on the band's `width`.
    """
    power = power[: int(1024 / width)]
    envelope = smooth(power, min(int(0.3 / width), int(30 * noise / (power.mean() + noise)) + 1)) - noise
    starts, stops = runs(envelope > typical(envelope) / 3)
    if len(starts) < 4:
        return 0.0
    shortest = min(_common_short(stops - starts), _common_short(starts[1:] - stops[:-1]))
    return min(2 / shortest, 2.5 * width)


def _common_short(lengths: np.ndarray) -> int:
    """A short length, but not one of the glitches that noise makes, which add up to little."""
    lengths = np.sort(lengths)
    total = lengths.cumsum()
    return int(lengths[total.searchsorted(total[-1] / 12)])


def _sharpened(score: np.ndarray, first: int, last: int, slack: int) -> tuple[int, int]:
    """Move each end inwards, by `slack` at most, to where the score most likely turns positive."""
    reach = min(slack, (last - first - 1) // 2)

    def silence(inward: np.ndarray) -> int:
        return int(np.concatenate([[0], inward.cumsum()]).argmin())

    return first + silence(score[first : first + reach]), last - silence(score[last - reach : last][::-1])
