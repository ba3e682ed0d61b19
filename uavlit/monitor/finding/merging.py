"""Regions that touch and are parts of one packet, such as a preamble of tones and the data behind it."""

from uavlit.monitor.finding.growing import Region
from uavlit.monitor.finding.spectrogram import ROW, Box

SAME_LEVEL = 8  # power densities within this factor may be one transmitter's
FADED = 60  # and so may powers within this factor, in the same band


def belong_together(earlier: Region, later: Region) -> bool:
    """Whether two regions are one packet. `earlier` was found first, so it holds the higher peak."""
    first, second = earlier.box, later.box
    gap_rows = max(first.start, second.start) - min(first.stop, second.stop)
    gap_bins = max(earlier.extent.low, second.low) - min(earlier.extent.high, second.high)
    pause = min(earlier.band.pause, later.band.pause, ROW * min(first.length, second.length)) / ROW
    if gap_bins > 1 or gap_rows > 1 + pause:
        return False
    slack = 1 + max(earlier.blur, later.blur) + min(first.length, second.length) // 10
    power = earlier.band.power / later.band.power
    density = power * second.width / first.width
    shares_end = abs(first.start - second.start) <= slack or abs(first.stop - second.stop) <= slack
    if _during(second, first, slack) and (power > SAME_LEVEL or gap_bins < -second.width / 2):
        return True  # a fringe
    if _during(first, second, slack) and first.low >= second.low - 2 and first.high <= second.high + 2:
        return shares_end or density < SAME_LEVEL  # a bright spot; any other is a second signal on top
    shared_bins = min(first.high, second.high) - max(first.low, second.low)
    similar = shared_bins > max(first.width, second.width) / 4
    return similar and 1 / FADED < power < FADED and (gap_rows <= 0 or pause >= 1)


def _during(box: Box, other: Box, slack: int) -> bool:
    return box.start >= other.start - slack and box.stop <= other.stop + slack
