"""Other frequencies that belong to the same packet. A transmitter that shifts its frequency is never in two places."""

import numpy as np

from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.profiles import best_stretch, flutter, looks, noise_peak, run_at, runs, typical
from uavlit.monitor.finding.region import BARE_CYCLES, Region
from uavlit.monitor.finding.spectrogram import Box

MOST_COINCIDENCE = 0.7  # independent signals give 1, and tones that take turns 0
SAME_POWER = 14  # the tones of one transmitter are within this factor, once a path and a filter have tilted them
SAME_CLIPPED_POWER = 4
FEWEST_ROWS = 6  # in which a sweep shows as one
STEADY = 0.03  # flutter
COMPARED_CELLS = 640
WIDEST_LINE, WIDEST_TONE = 4, 32  # bins


def widened(canvas: Canvas, region: Region) -> Box | None:
    """A box with more of the packet in it, if there is more."""
    box, whole = region.box, canvas.spectrum(region.box.start, region.box.stop)
    if whole[box.bins].sum() < (1.5 if box.length > FEWEST_ROWS else 3) * box.width:
        return None
    is_pulse = box.length <= FEWEST_ROWS or (box.width < 8 and region.cycles < BARE_CYCLES)
    is_bare = is_pulse or _is_ridge(canvas, box)
    wider = _successor(canvas, box, region.blur) if is_bare else None
    if wider and (is_pulse or wider.width < 3 * box.width + 8):  # a sweep does not leap
        return wider
    is_tone = box.width <= WIDEST_TONE or is_bare
    if not is_tone and region.flutter > 0.3:
        return None
    own, rest = whole[box.bins].sum(), whole - (noise_peak(looks(box.length, 1), 3.5) - 0.9)
    if box.length <= FEWEST_ROWS and (wider := _with_sidebands(canvas, box)):
        return wider
    rest[box.padded(0, 1).bins] = 0
    if np.maximum(rest, 0).sum() < own / 60:
        return None
    if box.width > WIDEST_LINE and region.flutter < STEADY:
        return None
    # The share of the time that a band is silent shows in its flutter, and bounds the power of the others.
    most = 3.5 * region.flutter * own if box.width > WIDEST_LINE else np.inf
    rest = np.where((rest > 0) & (_around(canvas, box) < whole / 2), whole, 0)
    partner = _partner(canvas, box, rest.copy(), most) if is_tone else None
    return partner or _completed(canvas, box, region.extent, rest, min(most, 8 * own))


def _around(canvas: Canvas, box: Box) -> np.ndarray:
    """The spectrum of what is there both before and after a box."""
    return np.minimum(canvas.spectrum(box.start - 24, box.start - 8), canvas.spectrum(box.stop + 8, box.stop + 24))


def _with_sidebands(canvas: Canvas, box: Box) -> Box | None:
    """A short box widened to a broad spectrum that comes and goes with it, and of which it is the carrier or a line."""
    whole = canvas.spectrum(box.start, box.stop)
    low, high = best_stretch(np.minimum(whole, 10) - 1.5)
    if low > box.low or high < box.high or high - low < 4 * box.width + 16:
        return None
    own = whole[box.bins].sum()
    beside = whole[low:high].sum() - own
    least = (0.8 if canvas.clips(box) else 0.4) * own + 2 * _around(canvas, box)[low:high].sum()
    return box.with_bins(low, high) if beside > least else None


def _successor(canvas: Canvas, box: Box, blur: int) -> Box | None:
    """The box widened to where its power goes next, or came from."""
    look = blur + 1
    for inner, outer in ((box.stop - look - 1, box.stop), (box.start + 1, box.start - look)):
        last = canvas.spectrum(max(inner, box.start), min(inner + look, box.stop))
        own, rise = last[box.bins].sum(), canvas.spectrum(outer, outer + look) - last
        rise[box.bins] = 0
        if rise.max() < noise_peak(looks(look, 1), 4.5) - 1:
            continue
        lobe = _strongest_lobe(rise, box)
        bins = (hull := box.hull(lobe)).padded(0, 1).bins
        if own / 5 < rise[lobe.bins].sum() and rise[bins].sum() < own * 3 and last[bins].sum() < 1.5 * own:
            return hull
    return None


def _partner(canvas: Canvas, box: Box, rest: np.ndarray, most: float) -> Box | None:
    """The box widened to a lobe in the `rest` of its spectrum that is on whenever the box's own is off."""
    whole = canvas.spectrum(box.start, box.stop)
    own = whole[box.bins].sum()
    for _ in range(2):
        other = _strongest_lobe(rest, box)
        if rest[other.bins].sum() < own / 30:
            break
        hull = box.hull(other)
        crowded = whole[hull.bins].sum() > 3 * (own + whole[other.bins].sum())
        if not crowded and rest[other.bins].sum() < most and _take_turns(canvas, box, other):
            return hull
        rest[other.padded(0, 1).bins] = 0
    return None


def _completed(canvas: Canvas, box: Box, extent: Box, rest: np.ndarray, most: float) -> Box | None:
    """The box widened to all the `rest`, if the sum has a steadier envelope than independent signals could give.

    So are the lines of a periodic preamble, and FM video, of which a flat picture is one strong line.
    """
    own, total = canvas.spectrum(box.start, box.stop)[box.bins].sum(), rest.cumsum()
    if not own / 60 < total[-1] < most or box.length < 4:
        return None
    spared = (own + total[-1]) / 400
    wide = box.hull(box.with_bins(int(total.searchsorted(spared)), int(total.searchsorted(total[-1] - spared)) + 1))
    if wide.low >= extent.low - 1 and wide.high <= extent.high + 1:
        return None
    inner = Box(box.start + 1, box.stop - 1, box.low, box.high).padded(0, 1)
    outside = canvas.envelope(inner.with_bins(wide.low, wide.high)) * wide.width - canvas.envelope(inner) * inner.width
    stretch = _busy_stretch(inner, outside, wide.width // 2)
    if canvas.taken[stretch.rows, wide.bins].any() or canvas.clips(stretch):  # clipping steadies any sum
        return None
    zooms = canvas.zoom(stretch), canvas.zoom(stretch.with_bins(wide.low, wide.high).padded(0, 2))
    narrow, broad = (flutter(zoom.power, zoom.share_of(canvas.floor.steady)) for zoom in zooms)
    share = min(narrow.power / broad.power, 1)
    independent = narrow.value * share**2 + 2 * share * (1 - share)
    return wide if broad.value + 3 * broad.error < min(0.45 * independent, 0.2) else None


def _strongest_lobe(spectrum: np.ndarray, box: Box) -> Box:
    peak = int(spectrum.argmax())
    return box.with_bins(*run_at(peak, *runs(spectrum > spectrum[peak] / 10)))


def _is_ridge(canvas: Canvas, box: Box) -> bool:
    """Whether, at any one time, the power lies in a small part of the band."""
    cells = canvas.level[box.rows, box.bins][:: -(-box.length // 32)] - 1
    return bool(cells.sum() < cells.max(1).sum() * max(box.width / 6, min(box.width / 3.3, 2.4)))


def _busy_stretch(box: Box, envelope: np.ndarray, width: int) -> Box:
    """Enough of a box's rows to judge so many bins by, from where an envelope over them is high."""
    busy = (envelope >= min(envelope.mean(), envelope.max())).nonzero()[0]
    middle, reach = box.start + int(busy[len(busy) // 2]), max(COMPARED_CELLS // width, 8)
    return Box(max(box.start, middle - reach), min(box.stop, middle + reach), box.low, box.high)


def _take_turns(canvas: Canvas, box: Box, other: Box) -> bool:
    """Whether one of two bands is always on, and seldom both."""
    ours, theirs = (canvas.envelope(lobe) * lobe.width for lobe in (box, other))
    level = typical(ours)
    if typical(theirs) < level / (2 * SAME_POWER) or np.count_nonzero(ours + theirs < level / 12) > 0.3 * box.length:
        return False
    stretch = _busy_stretch(box, theirs, box.width + other.width)
    distance = abs(box.low + box.high - other.low - other.high) // 2
    envelopes, levels = [], []
    for lobe in (box, other):
        # A margin lets through the keying, which may be too fast to show in the lobe's own width.
        zoom = canvas.zoom(stretch.with_bins(lobe.low, lobe.high).padded(0, max((distance - lobe.width) // 4, 1)))
        power = zoom.power - zoom.share_of(canvas.floor.steady)
        levels.append(typical(power))
        envelopes.append(power / max(power.mean(), 1e-30))
    if levels[1] < levels[0] / (SAME_CLIPPED_POWER if canvas.clips(stretch) else SAME_POWER):
        return False
    fine, coarse = sorted(envelopes, key=len, reverse=True)
    coarse = np.interp(np.arange(len(fine)) * len(coarse) / len(fine), np.arange(len(coarse)), coarse)
    return bool((fine * coarse).mean() < MOST_COINCIDENCE and (fine + coarse < 0.25).mean() < 0.25)
