"""Regions that touch and are parts of one packet, such as a preamble of tones and the data behind it."""

import numpy as np

from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.growing import Region, zoom_in
from uavlit.monitor.finding.spectrogram import ROW, Box

SAME_LEVEL = 8  # powers, or their densities, within this factor may be one transmitter's
SAME_POWER = 2.2
PACKET_CYCLES = 100  # of time × bandwidth: more than a preamble's line has
FADED = 60  # and so may powers within this factor, in the same band


class Regions:
    """The regions `kept` so far, of which no two belong together."""

    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas
        self.kept: list[Region] = []
        self._reaches = np.empty((0, 4), int)

    def add(self, region: Region) -> Box:
        """Keep a region, merged with its other parts, and return the extent that it explains."""
        if any(is_fringe(region, self.kept[index]) for index in self._near(region)):
            return region.extent
        while parts := [index for index in self._near(region) if belong_together(self.kept[index], region)]:
            self._reaches = np.delete(self._reaches, parts, 0)
            region = self._merged(region, [self.kept.pop(index) for index in reversed(parts)])
        self.kept.append(region)
        self._reaches = np.vstack([self._reaches, region.extent.padded(int(region.band.pause / ROW), 1)])
        return region.extent

    def _near(self, region: Region) -> list[int]:
        (starts, stops, lows, highs), box = self._reaches.T, region.box
        near = (starts <= box.stop) & (box.start <= stops) & (lows <= box.high) & (box.low <= highs)
        return near.nonzero()[0].tolist()

    def _merged(self, region: Region, parts: list[Region]) -> Region:
        box, extent = region.box, region.extent
        for part in parts:
            self.canvas.give_back(part.extent)
            box, extent = box.hull(part.box), extent.hull(part.extent)
        return zoom_in(self.canvas, box, extent, min(one.blur for one in (region, *parts)))


def is_fringe(later: Region, earlier: Region) -> bool:
    """Whether a region lies against an earlier one, and is too faint to change its box."""
    faint = later.energy * FADED < earlier.energy and later.band.power * SAME_LEVEL < earlier.band.power
    return faint and _touch(earlier, later) and _during(later.box, earlier.box, 2 + _slack(earlier, later))


def belong_together(earlier: Region, later: Region) -> bool:
    """Whether two regions are one packet. `earlier` was found first, so it holds the higher peak."""
    if not _touch(earlier, later):
        return False
    first, second, slack = earlier.box, later.box, _slack(earlier, later)
    power = earlier.band.power / later.band.power
    if power > FADED:
        return False
    if _take_over(earlier, later):
        return True
    if _during(first, second, slack) and first.low >= second.low - 2 and first.high <= second.high + 2:
        shared_ends = sum(apart <= 1 + later.blur for apart in (first.start - second.start, second.stop - first.stop))
        is_packet = 6 * first.width < second.width and earlier.band.core * first.length * ROW > PACKET_CYCLES
        if (shared_ends > is_packet and power < SAME_LEVEL) or 2 * first.width > second.width:
            return True
        # A bright spot belongs. A narrow or a very dense one is a second signal on top.
        return power * second.width / first.width < (SAME_LEVEL if 6 * first.width > second.width else 3)
    shared_bins = min(first.high, second.high) - max(first.low, second.low)
    if _during(second, first, slack):
        return (power > SAME_LEVEL and second.width < 2 * earlier.extent.width) or shared_bins > second.width / 4
    is_last_symbol = shared_bins >= second.width - 2 and 2 * second.length < first.length and 1 / 2 < power < 2
    return is_last_symbol or shared_bins > max(first.width, second.width) / 3


def _take_over(earlier: Region, later: Region) -> bool:
    """Whether one begins as the other ends, or lies within it, at the same power: a sweep, or speech after a pause."""
    first, second = earlier.box, later.box
    if not 1 / SAME_POWER < earlier.band.power / later.band.power < SAME_POWER:
        return False
    shared_rows = min(first.stop, second.stop) - max(first.start, second.start)
    hull = first.hull(second).padded(-1, -2)
    is_within = any(box.hull(hull) == box for box in (first, second))
    is_alike = 6 * min(first.width, second.width) > max(first.width, second.width)
    return (is_within and is_alike) or (-1 <= shared_rows <= 4 and 2 * shared_rows <= min(first.length, second.length))


def _touch(earlier: Region, later: Region) -> bool:
    first, second = earlier.extent, later.box
    if max(first.low, second.low) - min(first.high, second.high) > 1:
        return False
    pause = min(earlier.band.pause / ROW, later.band.pause / ROW, 4 * min(first.length, second.length))
    return max(first.start, second.start) - min(first.stop, second.stop) <= int(pause)


def _slack(earlier: Region, later: Region) -> int:
    return 1 + min(earlier.blur, later.blur) + min(earlier.box.length, later.box.length) // 10


def _during(box: Box, other: Box, slack: int) -> bool:
    return box.start >= other.start - slack and box.stop <= other.stop + slack
