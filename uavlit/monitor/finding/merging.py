"""Regions that touch and are parts of one packet, such as a preamble of tones and the data behind it."""

from uavlit.monitor.finding.growing import Region
from uavlit.monitor.finding.spectrogram import ROW, Box

SAME_LEVEL = 8  # powers, or their densities, within this factor may be one transmitter's
FADED = 60  # and so may powers within this factor, in the same band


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
    if _during(first, second, slack) and first.low >= second.low - 2 and first.high <= second.high + 2:
        shares_end = min(first.start - second.start, second.stop - first.stop) <= 1 + later.blur
        if (shares_end and power < SAME_LEVEL) or 2 * first.width > second.width:
            return True
        # A bright spot belongs. A narrow or a very dense one is a second signal on top.
        return power * second.width / first.width < (SAME_LEVEL if 6 * first.width > second.width else 3)
    shared_bins = min(first.high, second.high) - max(first.low, second.low)
    if _during(second, first, slack):
        return (power > SAME_LEVEL and second.width < 2 * earlier.extent.width) or shared_bins > second.width / 4
    is_last_symbol = shared_bins >= second.width - 2 and 2 * second.length < first.length and 1 / 2 < power < 2
    return is_last_symbol or shared_bins > max(first.width, second.width) / 3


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
