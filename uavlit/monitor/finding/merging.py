"""Regions that are parts of one packet, such as a preamble of tones and the data behind it."""

import numpy as np

from uavlit.monitor.finding.artefacts import CLIPPING_RATIO
from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.joining import SAME_POWER, WIDEST_LINE, WIDEST_TONE
from uavlit.monitor.finding.region import BARE_CYCLES, PACKET_CYCLES, Region
from uavlit.monitor.finding.spectrogram import Box

SAME_LEVEL = 8  # powers, or their densities, within this factor may be one transmitter's
FADED = 60  # and so may powers within this factor, in the same band


class Regions:
    """The regions `kept` so far, of which no two belong together."""

    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas
        self.kept: list[Region] = []
        self._reaches = np.empty((0, 2), int)

    def add(self, region: Region) -> Box:
        """Keep a region, merged with its other parts, and return the extent that it explains."""
        if any(_is_fringe(region, self.kept[index]) for index in self._near(region)):
            return region.extent
        while parts := [index for index in self._near(region) if belong_together(self.kept[index], region)]:
            self._reaches = np.delete(self._reaches, parts, 0)
            region = self._merged(region, [self.kept.pop(index) for index in reversed(parts)])
        self.kept.append(region)
        self._reaches = np.vstack([self._reaches, region.extent.padded(int(region.pause_rows), 0)[:2]])
        return region.extent

    def _near(self, region: Region) -> list[int]:
        starts, stops = self._reaches.T
        return ((starts <= region.box.stop) & (region.box.start <= stops)).nonzero()[0].tolist()

    def _merged(self, region: Region, parts: list[Region]) -> Region:
        box, extent = region.box, region.extent
        for part in parts:
            self.canvas.give_back(part.extent)
            box, extent = box.hull(part.box), extent.hull(part.extent)
        is_unbroken = any(one.is_unbroken and one.box.length > box.length - 8 for one in (region, *parts))
        return Region(self.canvas, box, extent, min(one.blur for one in (region, *parts)), is_unbroken)


def belong_together(earlier: Region, later: Region) -> bool:
    """Whether two regions are one packet. `earlier` was found first, so it holds the higher peak."""
    power = earlier.band.power / later.band.power
    if power > FADED or later.band.snr_db < min(0, earlier.band.snr_db - 6):
        return False
    touch = _touch(earlier, later)
    if _take_over(earlier, later, touch) or _straddle_a_fade(earlier, later):
        return True
    if not touch:
        return False
    first, second, slack = earlier.box, later.box, _slack(earlier, later)
    if _during(first, second, slack) and first.low >= second.low - 2 and first.high <= second.high + 2:
        shared_ends = sum(
            abs(ours - theirs) <= 1 + later.blur for ours, theirs in zip(first[:2], second[:2], strict=True)
        )
        is_packet = 6 * first.width < second.width and earlier.cycles > PACKET_CYCLES
        if (shared_ends > is_packet and power < CLIPPING_RATIO) or 2 * first.width > second.width:
            return True
        if is_packet and power < CLIPPING_RATIO and _is_carrier(earlier, later):
            return True
        # A bright spot belongs. A narrow or a very dense one is a second signal on top.
        return power * second.width / first.width < (SAME_LEVEL if 6 * first.width > second.width else 3)
    shared_bins = min(first.high, second.high) - max(first.low, second.low)
    if _during(second, first, slack):
        is_sideband = second.width < 2 * earlier.extent.width or earlier.cycles < BARE_CYCLES < second.length
        return (power > SAME_LEVEL and is_sideband) or shared_bins > second.width / 4
    has_drifted = max(first.width, second.width) <= WIDEST_LINE and shared_bins > 0 and power < SAME_LEVEL
    return has_drifted or shared_bins > max(first.width, second.width) / (3 if power < SAME_LEVEL else 1.5)


def _take_over(earlier: Region, later: Region, touch: bool) -> bool:
    """Whether each is on just when the other is off, at the same power: two tones, a sweep, speech and its pauses."""
    short, long = sorted((earlier, later), key=lambda region: region.box.length)
    shared_rows = min(short.box.stop, long.box.stop) - max(short.box.start, long.box.start)
    if shared_rows < -1 or (long.is_unbroken and shared_rows > 4):
        return False
    interleave = 2 * shared_rows > short.box.length
    if not interleave and any(one.cycles > PACKET_CYCLES and 0.6 < one.flutter < np.inf for one in (short, long)):
        return False  # only a constant envelope moves on so
    if not touch:
        interleave &= max(short.box.width, long.box.width) < WIDEST_TONE and long.flutter > 0.1
        ends_apart = min(abs(short.box.start - long.box.start), abs(short.box.stop - long.box.stop))
        is_squeezed = later.hidden.any() and ends_apart > 2  # a receiver that clips trades one signal for another too
        if is_squeezed or not (interleave or short.cycles < BARE_CYCLES):
            return False
    factor = SAME_POWER if interleave and not later.hidden.any() else SAME_POWER / 2
    if not 1 / factor < short.level / long.level < factor:
        return False
    hull, near = short.box.hull(long.box), short.box.padded(short.box.length + 4, 0)
    start, stop = max(near.start, hull.start), min(near.stop, hull.stop)
    ours, theirs = (region.envelope_over(start, stop) for region in (short, long))
    on = ours / short.level + theirs / long.level > 0.15
    around = on[max(short.box.start - start - 2, 0) : short.box.stop - start + 2]
    if np.count_nonzero(~around) > len(around) // 32:
        return False
    ours, theirs = ours[on], theirs[on]
    return min(np.ptp(ours), np.ptp(theirs)) > 0.4 * min(short.level, long.level) and _correlation(ours, theirs) < -0.75


def _straddle_a_fade(earlier: Region, later: Region) -> bool:
    """Whether two noise-like bands that begin and end together are one, which an echo has notched."""
    first, second = earlier.box, later.box
    if first.start == 0 or abs(first.start - second.start) + abs(first.stop - second.stop) > 2 * later.blur:
        return False
    notch = max(earlier.extent.low, later.extent.low) - min(earlier.extent.high, later.extent.high)
    is_near = 0 <= 6 * notch < min(first.width, second.width) + max(first.width, second.width) / 2
    return is_near and min(first.width, second.width) > 12 and min(earlier.flutter, later.flutter) > 0.7


def _correlation(ours: np.ndarray, theirs: np.ndarray) -> float:
    ours, theirs = (one - one.mean(dtype=np.float64) for one in (ours, theirs))
    return float(ours @ theirs / (np.sqrt((ours @ ours) * (theirs @ theirs)) + 1e-300))


def _is_carrier(line: Region, wide: Region) -> bool:
    """Whether a narrow region is keyed along with a wide one."""
    return _correlation(*(one.envelope_over(line.box.start, line.box.stop) for one in (line, wide))) > 0.7


def _is_fringe(later: Region, earlier: Region) -> bool:
    """Whether a region lies against an earlier one, and is too faint to change its box."""
    faint = later.band.power * SAME_LEVEL < earlier.band.power and later.energy * FADED < earlier.energy
    return faint and _touch(earlier, later) and _during(later.box, earlier.box, 2 + _slack(earlier, later))


def _touch(earlier: Region, later: Region) -> bool:
    first, second = earlier.extent, later.box
    if max(first.low, second.low) - min(first.high, second.high) > 1:
        return False
    pause = min(earlier.pause_rows, later.pause_rows, 4 * min(first.length, second.length))
    return max(first.start, second.start) - min(first.stop, second.stop) <= int(pause)


def _slack(earlier: Region, later: Region) -> int:
    return 1 + min(earlier.blur, later.blur) + min(earlier.box.length, later.box.length) // 10


def _during(box: Box, other: Box, slack: int) -> bool:
    return box.start >= other.start - slack and box.stop <= other.stop + slack
