"""Other frequencies that belong to the same packet. A transmitter that shifts its frequency is never in two places."""

import numpy as np

from uavlit.monitor.finding.bands import Band
from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.profiles import looks, noise_peak, run_at, runs
from uavlit.monitor.finding.spectrogram import ROW, Box

MOST_COINCIDENCE = 0.7  # independent signals give 1, and tones that take turns 0
BARE_PULSE = 12  # the largest time-bandwidth product of a pulse that carries no data of its own
COMPARED_CELLS = 640


def partner(canvas: Canvas, box: Box) -> Box | None:
    """The box widened to a lobe that is on whenever the box's own is off, as the other tone of FSK is."""
    whole = canvas.spectrum(box.start, box.stop)
    own, spectrum = whole[box.bins].sum(), whole.copy()
    spectrum[box.padded(0, 1).bins] = 0
    if spectrum.max() < noise_peak(looks(box.length, 1), 4) - 0.9 or spectrum.sum() < own / 20:
        return None
    around = np.minimum(canvas.spectrum(box.start - 24, box.start - 8), canvas.spectrum(box.stop + 8, box.stop + 24))
    spectrum[around > spectrum / 2] = 0
    for _ in range(2):
        other = _strongest_lobe(spectrum, box)
        if spectrum[other.bins].sum() < own / 20:
            break
        hull = box.hull(other)
        crowded = whole[hull.bins].sum() > 3 * (own + whole[other.bins].sum())
        if not crowded and _take_turns(canvas, box, other):
            return hull
        spectrum[other.padded(0, 1).bins] = 0
    return None


def successor(canvas: Canvas, box: Box, band: Band, blur: int) -> Box | None:
    """The box widened to where its power goes next, or came from, if it is a bare carrier or a slow sweep."""
    if band.core * box.length * ROW > BARE_PULSE and not _is_ridge(canvas, box):
        return None
    look = blur + 1
    for inner, outer in ((box.stop - look - 1, box.stop), (box.start + 1, box.start - look)):
        last = canvas.spectrum(max(inner, box.start), min(inner + look, box.stop)).copy()
        own = last[box.bins].sum()
        following = canvas.spectrum(outer, outer + look).copy()
        following[box.bins] = last[box.bins] = 0
        rise = following - last
        risen = (rise > max(rise.max() / 4, noise_peak(looks(look, 1), 4.5) - 1)).nonzero()[0]
        if not len(risen):
            continue
        hull = box.hull(box.with_bins(int(risen[0]), int(risen[-1]) + 1))
        bins = hull.padded(0, 1).bins
        if own / 3 < rise[bins].sum() < own * 3 and last[bins].sum() < own / 2:
            return hull
    return None


def _strongest_lobe(spectrum: np.ndarray, box: Box) -> Box:
    peak = int(spectrum.argmax())
    return box.with_bins(*run_at(peak, *runs(spectrum > spectrum[peak] / 10)))


def _is_ridge(canvas: Canvas, box: Box) -> bool:
    """Whether, at any one time, the power lies in a small part of the band."""
    cells = canvas.level[box.rows, box.bins][:: -(-box.length // 32)] - 1
    return bool(cells.sum() < cells.max(1).sum() * box.width / 6)


def _take_turns(canvas: Canvas, box: Box, other: Box) -> bool:
    """Whether one of two bands is always on, and seldom both."""
    envelope = canvas.envelope(other)
    busy = (envelope > envelope.mean()).nonzero()[0]
    if not len(busy):
        return False
    middle = box.start + int(busy[len(busy) // 2])
    reach = max(COMPARED_CELLS // (box.width + other.width), 8)
    start, stop = max(box.start, middle - reach), min(box.stop, middle + reach)
    distance = abs(box.low + box.high - other.low - other.high) // 2
    envelopes = []
    for lobe in (box, other):
        # A margin lets through the keying, which may be too fast to show in the lobe's own width.
        wide = Box(start, stop, lobe.low, lobe.high).padded(0, max((distance - lobe.width) // 4, 1))
        zoom = canvas.zoom(wide)
        power = zoom.power - zoom.share_of(canvas.floor.steady)
        envelopes.append(power / max(power.mean(), 1e-30))
    fine, coarse = sorted(envelopes, key=len, reverse=True)
    coarse = np.interp(np.arange(len(fine)) * len(coarse) / len(fine), np.arange(len(coarse)), coarse)
    return bool((fine * coarse).mean() < MOST_COINCIDENCE and (fine + coarse < 0.25).mean() < 0.25)
