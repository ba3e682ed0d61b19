"""From a seed to the box of its whole packet, by turns along frequency and along time."""

from dataclasses import dataclass

import numpy as np

from uavlit.monitor.finding.bands import Band, measure_band
from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.joining import partner, successor
from uavlit.monitor.finding.profiles import looks, noise_peak, run_at, runs, smooth, typical
from uavlit.monitor.finding.spectrogram import BINS, ROW, Box, Zoom

LOBE_DEPTH = 1 / 20  # a band ends where the spectrum falls this far
PULSE_DEPTH = 1 / 8  # and a pulse where the envelope does
MOST_TURNS = 24


@dataclass(frozen=True)
class Region:
    """A grown `box`, whose ends are good to `blur` rows. `extent` takes in its skirts, and `zoom` their samples."""

    box: Box
    extent: Box
    blur: int
    zoom: Zoom
    band: Band
    merged: bool = False

    @property
    def energy(self) -> float:
        return self.band.power * self.box.length


def grow(canvas: Canvas, seed: Box, longest_pause_rows: int) -> Region:
    """Settle on the pulse at the seed, then take in what belongs with it: further pulses, and other tones."""
    box, pause, joined = seed, 0.0, None
    anchor = (seed.start + seed.stop) // 2
    tried: set[Box] = set()
    region = None
    for _ in range(MOST_TURNS):
        before = box
        box = _fit_bins(canvas, box, joined)
        box, blur = _fit_rows(canvas, box, anchor, pause)
        if region and _alike(box, region.box):
            break
        if not _alike(box, before) and box not in tried:
            tried.add(box)
            continue
        region = zoom_in(canvas, box, _with_skirts(canvas, box), blur)
        if wider := partner(canvas, box) or successor(canvas, box, region.band, blur):
            box = joined = wider
        pause = min(region.band.pause / ROW, longest_pause_rows)
    return region if region and _alike(box, region.box) else zoom_in(canvas, box, _with_skirts(canvas, box), blur)


def zoom_in(canvas: Canvas, box: Box, extent: Box, blur: int) -> Region:
    zoom = canvas.zoom(extent.padded(blur, 1))
    return Region(box, extent, blur, zoom, measure_band(zoom, canvas.floor))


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
    hidden = canvas.spurs | (canvas.taken[box.start] & canvas.taken[box.stop - 1])
    low, high = run_at(peak, *runs(spectrum > threshold, box.width // 12, ~hidden))
    return box.with_bins(min(low, joined.low), max(high, joined.high)) if joined else box.with_bins(low, high)


def _fit_rows(canvas: Canvas, box: Box, anchor: int, pause: float) -> tuple[Box, int]:
    """The train of pulses in the box's bins that holds the row `anchor`, and the rows that it took to see them."""
    inside = canvas.envelope(box)
    level = max(typical(inside), 0.05)
    blur = 1
    while blur < 1024 and noise_peak(looks(blur, box.width), 4) - 1 > level / 2:
        blur = 2 * blur + 1
        level = max(typical(smooth(inside, blur)), 0.05)
    threshold = max(level * PULSE_DEPTH, min(level / 2, noise_peak(looks(blur, box.width), 4) - 0.9))
    bridged = max(pause, blur - 1)
    reach = box.length + 2 * int(bridged) + 4 * blur + 32
    while True:
        view = box.padded(reach, 0)
        on = smooth(_contrast(canvas, view, threshold), blur) > threshold
        hidden = canvas.taken[view.rows, (box.low + box.high) // 2]
        start, stop = (view.start + row for row in run_at(anchor - view.start, *runs(on, bridged, ~hidden)))
        margin = bridged + blur + reach // 4
        if (view.start == 0 or start - view.start > margin) and (view.stop >= canvas.rows or view.stop - stop > margin):
            return Box(start, stop, box.low, box.high), blur
        reach *= 4


def _contrast(canvas: Canvas, box: Box, threshold: float) -> np.ndarray:
    """A box's envelope, less whatever wider signal shows on both sides of it."""
    envelope = canvas.envelope(box)
    outer = box.padded(0, 10)
    if box.low - outer.low < 6 or outer.high - box.high < 6:
        return envelope
    below, above = box.with_bins(outer.low, box.low - 2), box.with_bins(box.high + 2, outer.high)
    beside = np.minimum(canvas.envelope(below), canvas.envelope(above))
    return envelope - 2 * beside * (beside > max(threshold / 4, 1.0))


def _with_skirts(canvas: Canvas, box: Box) -> Box:
    """A box with its skirts, as far as they keep falling."""
    spectrum = canvas.spectrum(box.start, box.stop)
    faint = max(spectrum[box.bins].max() / 2000, noise_peak(looks(box.length, 1), 2) - 0.9)

    def skirt(outward: np.ndarray) -> int:
        ended = (outward < faint) | (outward > 3 * np.minimum.accumulate(outward))
        return int(outward[: ended.argmax() + 1 if ended.any() else BINS].argmin()) if len(outward) else 0

    low, high = box.low - skirt(spectrum[: box.low][::-1]), box.high + skirt(spectrum[box.high :])
    return box.with_bins(low, high).padded(0, 1)
