"""From a grown region to packets with sharp ends."""

import math
from dataclasses import dataclass

import numpy as np

from uavlit.monitor.finding.bands import Band, measure_band
from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.profiles import pool, runs, smooth, typical
from uavlit.monitor.finding.region import Region
from uavlit.monitor.finding.spectrogram import ROW, Zoom, row_sample

TILE_CYCLES = 10  # of time × bandwidth
CLEAR = 1000  # times the noise; then a fade cannot pass for a silence
FEWEST_CYCLES = 40  # in a packet; with fewer it is one pulse of a packet
RECEIVERS_OWN = frozenset({"TONE", "UNKNOWN"})  # what spurs, clicks and noise are called


@dataclass(frozen=True)
class Find:
    """A packet from sample `start` to `stop`.

    `keyed_width` is its band's width should it be on-off keying. Under a label in `doubts` it is no signal.
    """

    start: int
    stop: int
    band: Band
    keyed_width: float = 0.0
    doubts: frozenset[str] = frozenset()

    @property
    def length(self) -> int:
        return self.stop - self.start

    @property
    def energy(self) -> float:
        return self.band.power * self.length


def whole(canvas: Canvas, region: Region) -> Find:
    """A region as one packet."""
    return sharpened(
        canvas, region.zoom, region.band, (region.blur + min(region.blur + 1, 2 + region.box.length / 4)) * ROW
    )


def packets(canvas: Canvas, region: Region) -> list[Find]:
    """The packets in a region, or none if it is one. Its samples show pauses that were too short for its rows."""
    zoom, band = region.zoom, region.band
    tile = int(TILE_CYCLES / max(band.core, band.width) / zoom.step) + 1
    if len(zoom.samples) < 8 * tile or region.is_unbroken:
        return []
    tiles, noise = pool(zoom.power[:, None], tile)[:, 0], region.noise
    if region.hidden.any():
        tiles[region.hidden[(np.arange(len(tiles)) * (tile * zoom.step / ROW) + 0.25).astype(int)]] = region.level
    is_wide = band.pause < 3 * ROW
    spans = _spans(tiles, noise, band.pause / zoom.step / tile, is_wide)
    if len(spans) < 2:
        return []
    parts = [zoom.part(first * tile, last * tile) for first, last in spans]
    finds = [sharpened(canvas, part, measure_band(part, canvas.floor), 3 * tile * zoom.step) for part in parts]
    cycles = [find.length * (min(find.band.core, find.band.width) if is_wide else find.band.width) for find in finds]
    return finds if np.median(cycles) > FEWEST_CYCLES else []


def _spans(tiles: np.ndarray, noise: float, pause: float, is_wide: bool) -> list[tuple[int, int]]:
    """The tiles between pauses, if the signal is strong enough for these to show."""
    level = typical(tiles - noise)
    if level < 4 * noise:
        return []
    on = tiles > max(min(3 * noise, level / 2), level / 100)
    starts, stops = runs(on, pause / 4)
    if is_wide and level > CLEAR * noise and on.sum() > 0.93 * (stops[-1] - starts[0]):
        starts, stops = runs(tiles > max(6 * noise, level / 3000), 2)  # it is not keyed, so any silence ends it
    elif len(starts) > 1:
        gaps, lengths = starts[1:] - stops[:-1], stops - starts
        apart = (gaps > 3 * np.maximum(lengths[1:], lengths[:-1])) & (np.minimum(lengths[1:], lengths[:-1]) > pause / 2)
        ends = apart | (is_wide & (gaps > pause))
        starts, stops = starts[np.append(True, ends)], stops[np.append(ends, True)]
    spans = [(max(start - 1, 0), stop + 1) for start, stop in zip(starts, stops, strict=True) if stop - start > 4]
    return spans if 3 * len(spans) > 2 * len(starts) else []


def sharpened(canvas: Canvas, zoom: Zoom, band: Band, slack: float) -> Find:
    """Move each end inwards, by `slack` samples at most, to where the signal most likely begins."""
    power, noise = zoom.power, zoom.share_of(canvas.floor.steady)
    snr = band.power / noise
    threshold = max(noise * math.log1p(snr) * (1 + 1 / snr), band.power / 8)  # the likelihood ratio's, for Gaussians
    reach = int(min(slack / zoom.step, len(power) - 1))

    def silence(inward: np.ndarray) -> int:
        score = np.minimum(inward[:reach] * (1 / threshold), 30) - 1
        return int(np.concatenate([[0], score.cumsum()]).argmin())

    first = silence(power)
    last = len(power) - silence(power[:first:-1])
    start, stop = (round(zoom.first + (index - 0.5) * zoom.step) for index in (first, last))
    stop += zoom.skipped
    start = 0 if start < row_sample(0.5) else start
    stop = len(canvas.spectrogram.samples) if stop > row_sample(canvas.rows - 1) else stop
    has_carrier = band.core < 1.4 * band.width  # a flat spectrum hides no main lobe, whatever its label
    keyed_width = _keyed_width(power[first:last], noise, band.width * zoom.step) / zoom.step if has_carrier else 0.0
    return Find(start, max(stop, start + 1), band._replace(power=band.power * len(power) / (last - first)), keyed_width)


def _keyed_width(power: np.ndarray, noise: float, width: float) -> float:
    """The main lobe of on-off keying, ±1 / shortest pulse, in cycles a sample.

    Long pulses can hold so much of the power that the short ones leave no mark on the band's `width`.
    """
    power = power[: int(1024 / width)]
    envelope = smooth(power, min(int(0.7 / width), int(200 * noise / (power.mean() + noise)) + 1)) - noise
    starts, stops = runs(envelope > 0.4 * typical(envelope))
    shortest = min(_common_short(stops - starts), _common_short(starts[1:] - stops[:-1])) if len(starts) > 3 else np.inf
    return min(max(2 / shortest, 1.15 * width), 2.4 * width)


def _common_short(lengths: np.ndarray) -> int:
    """A short length, but not one of the glitches that noise makes, which add up to little."""
    lengths = np.sort(lengths)
    total = lengths.cumsum()
    return int(lengths[total.searchsorted(total[-1] / 12)])
