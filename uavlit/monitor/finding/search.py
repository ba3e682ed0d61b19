"""The emissions in one window: the detector finds them, the samples measure them, and the classifier names them."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Protocol

import numpy as np

from uavlit.boxes import iou, overlap
from uavlit.models.wideband.decoding import Locating
from uavlit.models.wideband.grids import NARROWEST
from uavlit.models.wideband.levels import levels
from uavlit.monitor.finding.bandwidth import occupied_bands
from uavlit.monitor.finding.envelopes import kin
from uavlit.monitor.finding.loud import dominate, missed_loud
from uavlit.monitor.finding.lte import lte_cells, outside
from uavlit.monitor.finding.merging import is_splatter, merged
from uavlit.monitor.finding.packets import packets
from uavlit.monitor.finding.pieces import Piece
from uavlit.monitor.finding.plateaus import filling_band, is_modulated, may_be_passband, missed_plateaus
from uavlit.monitor.finding.power import Floor, floor_between, powers
from uavlit.monitor.finding.timing import with_exact_times
from uavlit.monitor.finding.widening import channels, widened
from uavlit.results import Excerpt
from uavlit.stft import Spectrograms

SHORTEST = 48  # samples; anything shorter is a click
LEAST_DEVIATIONS, LEAST_SNR = 4.5, 0.2  # by which an emission's energy exceeds the noise's
LIKELY = 0.5  # of the detector's threshold
FAINT = 3  # signal to noise; the spurs in its band could pass for such a burst
WHOLE_BAND = 0.85  # noise that is wider is a step in gain, or a spark
LINE_CYCLES = 150  # of time × bandwidth
ROOM = 0.08  # of its width, on each side of a box as the classifier sees it


class Classifier(Protocol):
    def classify(self, excerpts: Sequence[Excerpt]) -> list[tuple[str, float]]: ...


def search(
    samples: np.ndarray, first: int, sample_rate_hz: float, is_real: bool, detector: Locating, classifier: Classifier
) -> list[Piece]:
    """The pieces in a window that begins at the stream's sample `first`.

    Throughout, boxes are `[n, 4]`: start and stop in samples, and the band in cycles a sample.
    """
    spectrograms = Spectrograms(samples)
    if not spectrograms.received.any():
        return []
    cells = lte_cells(spectrograms, sample_rate_hz)
    boxes, floor = _detected(spectrograms, detector, cells, is_real)
    boxes, pauses = _measured(spectrograms, floor, boxes, sample_rate_hz)
    missed = missed_loud(spectrograms, floor, np.concatenate([boxes, cells]))
    if len(missed := missed[~_are_clicks(spectrograms.samples, missed, math.inf)]):
        boxes, pauses = _measured(spectrograms, floor, np.concatenate([boxes, missed]), sample_rate_hz)
    boxes, pauses = np.concatenate([boxes, cells]), np.r_[pauses, np.zeros(len(cells))]

    power, noise = powers(spectrograms, floor, boxes)
    snr = power / (noise * (boxes[:, 3] - boxes[:, 2]))
    is_faint_burst = (snr < FAINT) & (boxes[:, 1] - boxes[:, 0] < len(spectrograms.samples) / 2)
    net = snr * (1 - is_faint_burst * floor.spurs(boxes) / power)
    shows = (net > LEAST_SNR) & (net * np.sqrt(overlap(boxes, boxes).clip(1)) > LEAST_DEVIATIONS)
    rows = np.column_stack([boxes, power, noise, pauses])[shows & ~_are_clicks(spectrograms.samples, boxes)]
    pieces = _named(spectrograms.samples, rows, first, classifier)
    if not pieces:
        pieces += _named(spectrograms.samples, filling_band(spectrograms.samples, floor), first, classifier)
    return pieces


def _detected(
    spectrograms: Spectrograms, detector: Locating, cells: np.ndarray, is_real: bool
) -> tuple[np.ndarray, Floor]:
    """The rough boxes outside the LTE `cells`, and the noise floor between them."""
    samples = spectrograms.samples
    boxes, confidence = detector.locate(levels(spectrograms), threshold=0)
    boxes = boxes.clip([0, 0, -0.5, -0.5], [len(samples), len(samples), 0.5, 0.5])
    kept = (boxes[:, 1] > boxes[:, 0] + SHORTEST) & (boxes[:, 3] > boxes[:, 2]) & outside(cells, boxes)
    boxes, sureness = boxes[kept], confidence[kept] / float(detector.threshold)
    is_sure = sureness >= 1
    known = np.concatenate([boxes[is_sure & ~may_be_passband(boxes, len(samples), is_real)], cells])
    floor = floor_between(spectrograms, known, partial(is_modulated, samples, known), is_real)
    is_sure |= dominate(boxes, powers(spectrograms, floor, boxes), floor, sureness > LIKELY)
    plateaus = missed_plateaus(spectrograms, floor, np.concatenate([boxes[is_sure], cells]))
    boxes, sureness = np.concatenate([boxes, plateaus]), np.r_[sureness, np.ones(len(plateaus))]

    kept = ~is_splatter(spectrograms, boxes)
    boxes, sureness, measured = boxes[kept], sureness[kept], powers(spectrograms, floor, boxes[kept])
    is_sure = (sureness >= 1) | dominate(boxes, measured, floor, sureness > LIKELY)
    boxes, left = kin(samples, boxes, measured.signal)
    return boxes[left & is_sure], floor


def _measured(
    spectrograms: Spectrograms, floor: Floor, boxes: np.ndarray, sample_rate_hz: float
) -> tuple[np.ndarray, np.ndarray]:
    """The exact boxes of the packets that rough `boxes` touch, and the longest pause that each may hold."""
    if not len(boxes):
        return boxes, np.zeros(0)
    measure, samples = partial(powers, spectrograms, floor), spectrograms.samples
    boxes = channels(spectrograms, boxes)
    rough, cores = occupied_bands(spectrograms, boxes, measure(boxes), np.ones(len(boxes), bool))
    boxes, pauses = packets(spectrograms, floor, rough, measure(rough), cores, sample_rate_hz)
    parts = with_exact_times(samples, boxes, np.ones(len(boxes), bool))
    kept = ~is_splatter(spectrograms, parts)
    parts, pauses = parts[kept], pauses[kept]
    power = (measured := measure(parts)).signal
    boxes, left = kin(samples, parts, power)
    boxes[left] = widened(spectrograms, floor, boxes[left], measured if left.all() else measure(boxes[left]))
    boxes, pauses, is_whole = merged(spectrograms, boxes[left], pauses[left], power[left])
    is_whole &= iou(boxes[:, None], parts).max(1) > 0.999
    if (is_new := ~is_whole | (iou(boxes[:, None], rough).max(1) < 0.7)).any():
        boxes, _ = occupied_bands(spectrograms, boxes, measure(boxes), is_new)
    return with_exact_times(samples, boxes, ~is_whole), pauses


def _are_clicks(samples: np.ndarray, boxes: np.ndarray, longest: float = 40 * SHORTEST) -> np.ndarray:
    """Which boxes are very short, or up to `longest` with their energy in very few samples."""
    durations = boxes[:, 1] - boxes[:, 0]
    for number in ((durations > SHORTEST) & (durations < longest)).nonzero()[0]:
        power = abs(samples[int(boxes[number, 0]) : int(boxes[number, 1])].astype(complex)) ** 2
        durations[number] = 2 * power.sum() ** 2 / (power @ power + 1e-300)
    return durations <= SHORTEST


def _named(samples: np.ndarray, rows: np.ndarray, first: int, classifier: Classifier) -> list[Piece]:
    """From `rows[n, 7]` of a box, its power, the noise's density and its longest pause."""
    boxes, width = rows[:, :4], rows[:, 3] - rows[:, 2]
    # A line gets much room, or a carrier's drift would fill its box and pass for modulation.
    line_room = (np.minimum(NARROWEST, 8 * width) - width) / 2 * (overlap(boxes, boxes) < LINE_CYCLES)
    shown = boxes + np.outer(np.maximum(line_room, ROOM * width), [0, 0, -1, 1])
    shown = np.column_stack([shown, 10 * np.log10(rows[:, 4] / rows[:, 5] / width)]).tolist()
    labels = classifier.classify([Excerpt(samples[int(start) : int(stop)], *rest) for start, stop, *rest in shown])
    pieces = []
    for (start, stop, low, high, power, noise, pause), (label, confidence) in zip(rows.tolist(), labels, strict=True):
        votes = Counter({label: stop - start}), Counter({label: (stop - start) * confidence})
        if label != "UNKNOWN" or high - low < WHOLE_BAND:
            pieces.append(Piece(first + start, first + stop, low, high, power, noise, pause, votes))
    return pieces
