"""From a seed to the box of its whole packet, by turns along frequency and along time."""

import numpy as np

from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.joining import widened
from uavlit.monitor.finding.profiles import looks, noise_peak, run_at, runs, smooth, typical
from uavlit.monitor.finding.region import Region
from uavlit.monitor.finding.spectrogram import BINS, Box

LOBE_DEPTH = 1 / 20  # a band ends where the spectrum falls this far
PULSE_DEPTH = 1 / 8  # and a pulse where the envelope does
MOST_JOINS = 12
MOST_TURNS = 4


def grow(canvas: Canvas, seed: Box, longest_pause_rows: int) -> Region:
    """Settle on the pulse at the seed, then take in what belongs with it: further pulses, and other tones."""
    anchor = (seed.start + seed.stop) // 2
    pulse = _settle(canvas, seed, None, anchor, 0)
    region, is_joined = _train(canvas, *pulse, anchor, longest_pause_rows, MOST_JOINS)
    if is_joined and _is_keyed(canvas, region.box):  # what looked like another tone was a part of on-off keying
        return _train(canvas, *pulse, anchor, longest_pause_rows, 0)[0]
    return region


def _train(
    canvas: Canvas, box: Box, blur: int, clearance: int, anchor: int, longest_pause_rows: int, joins: int
) -> tuple[Region, bool]:
    """All that belongs with a pulse, and whether that took in a band far from the pulse's own."""
    first, bridged = box, 0.0
    for turn in range(MOST_JOINS):
        region = Region(canvas, box, _with_skirts(canvas, box, blur), blur)
        if turn < joins and (wider := widened(canvas, region)):
            box, blur, clearance = _settle(canvas, wider, wider, anchor, 0)
            box, bridged = box.hull(wider), 0
        elif clearance <= (pause := min(region.pause_rows, longest_pause_rows)) or 2 * pause < bridged:
            box, blur, clearance = _settle(canvas, box, box, anchor, pause)
            bridged = pause
        if _alike(box, region.box):
            break
    return region, region.box.width > 6 * first.width


def _is_keyed(canvas: Canvas, box: Box) -> bool:
    """Whether the power in a box is often nowhere, in its own bins or in others."""
    level, anywhere = typical(canvas.envelope(box)) * box.width, canvas.envelope(box.with_bins(0, BINS)) * BINS
    return (
        int(np.count_nonzero((anywhere < level / 4) & (canvas.envelope(box) * box.width < level / 10)))
        > 0.25 * box.length
    )


def _settle(canvas: Canvas, box: Box, joined: Box | None, anchor: int, pause: float) -> tuple[Box, int, int]:
    """Fit bins and rows by turns until neither moves, for what `_fit_rows` gives."""
    box = _fit_bins(canvas, box, joined)
    for _ in range(MOST_TURNS):
        fitted, blur, clearance = _fit_rows(canvas, box, anchor, pause)
        box = fitted if fitted == box else _fit_bins(canvas, fitted, joined)
        if _alike(box, fitted) and (blur == 1 or box is fitted):
            break
    return box, blur, clearance


def _alike(box: Box, other: Box) -> bool:
    ends = abs(box.start - other.start) + abs(box.stop - other.stop)
    edges = abs(box.low - other.low) + abs(box.high - other.high)
    return ends <= 1 + box.length // 64 and edges <= 1 + box.width // 8


def _fit_bins(canvas: Canvas, box: Box, joined: Box | None) -> Box:
    """The lobe of the box's spectrum that holds its peak, and at least the bins of what has been `joined`."""
    spectrum = canvas.spectrum(box.start, box.stop)
    level = typical(spectrum[box.bins])
    blur = 1
    while blur < 31 and noise_peak(looks(box.length, blur), 2.5) - 1 > level / 3:
        blur += 2
    spectrum = smooth(spectrum, blur)
    peak = box.low + int(spectrum[box.bins].argmax())
    threshold = max(level * LOBE_DEPTH, min(level / 2, noise_peak(looks(box.length, blur), 2.5) - 0.9))
    pedestal = canvas.pedestal(box)
    if level > 3.5 * pedestal:
        threshold = max(threshold, 2 * pedestal)
    hidden = canvas.spurs | canvas.taken[box.rows][box.length // 8 :: box.length // 4 + 1].all(0)
    low, high = run_at(peak, *runs(spectrum > threshold, box.width // 12, ~hidden))
    return box.with_bins(min(low, joined.low), max(high, joined.high)) if joined else box.with_bins(low, high)


def _fit_rows(canvas: Canvas, box: Box, anchor: int, pause: float) -> tuple[Box, int, int]:
    """The train of pulses in the box's bins that holds the row `anchor`.

    With it come the rows that it took to see a pulse, and the rows on either side that are known to hold no other.
    """
    inside = canvas.envelope(box)
    level = max(typical(inside), 0.05)
    blur = 1
    while blur < min(4 * box.length, 1024) and noise_peak(looks(blur, box.width), 4) - 1 > level / 2:
        blur = 2 * blur + 1
        level = max(typical(smooth(inside, blur)), 0.05)
    threshold = max(level * PULSE_DEPTH, min(level / 2, noise_peak(looks(blur, box.width), 4) - 0.9))
    bridged = max(pause, blur - 1)
    reach = box.length + 2 * int(bridged) + 4 * blur + 32
    while True:
        view = box.padded(reach, 0)
        on, hidden = _presence(canvas, view, level, threshold, blur)
        start, stop = run_at(anchor - view.start, *runs(on, bridged, ~hidden))
        margin = bridged + blur + reach // 4
        if (view.start == 0 or start > margin) and (view.stop >= canvas.rows or len(on) - stop > margin):
            clearance = min(_silence(on[:start][::-1], hidden[:start][::-1]), _silence(on[stop:], hidden[stop:]))
            return Box(view.start + start, view.start + stop, box.low, box.high), blur, clearance
        reach *= 4


def _silence(on: np.ndarray, hidden: np.ndarray) -> int:
    return int(np.count_nonzero(~hidden[: on.argmax() if on.any() else None]))


def _presence(canvas: Canvas, view: Box, level: float, threshold: float, blur: int) -> tuple[np.ndarray, np.ndarray]:
    """In which rows a signal of this `level` is on, and in which a stronger one leaves no way to tell."""
    envelope = canvas.envelope(view)
    on, hidden = smooth(envelope, blur) > threshold, canvas.hidden(view)
    outer = view.padded(0, 11)
    if view.low - outer.low < 6 or outer.high - view.high < 6:
        return on, hidden
    below, above = view.with_bins(outer.low, view.low - 3), view.with_bins(view.high + 3, outer.high)
    beside = np.minimum(canvas.envelope(below), canvas.envelope(above))
    covered = beside > max(threshold / 3, 1.5)  # by a wider signal
    if not covered.any():
        return on, hidden
    covered[1:] |= covered[:-1]
    covered[:-1] |= covered[1:]
    beside = smooth(beside, 7)
    above_cover = smooth(envelope, max(blur, 7)) > 2 * beside + threshold
    return np.where(covered, on & above_cover, on), hidden | (covered & (beside > level))


def _with_skirts(canvas: Canvas, box: Box, blur: int) -> Box:
    """A box with its skirts, as far as they keep falling."""
    spectrum = canvas.spectrum(box.start, box.stop)
    faint = max(spectrum[box.bins].max() / 2000, noise_peak(looks(box.length, 1), 2) - 0.9)
    stride = 3 + box.width // 4

    def skirt(outward: np.ndarray) -> int:
        ahead = np.minimum.accumulate(outward)
        ended = outward < faint
        ended[:-stride] |= ahead[stride:] > 0.7 * ahead[:-stride]
        return int(ended.argmax()) if ended.any() else len(outward)

    low, high = box.low - skirt(spectrum[: box.low][::-1]), box.high + skirt(spectrum[box.high :])
    return box.with_bins(low, high).padded(blur, 1)
