"""Cellular base stations. An idle LTE cell sends only pilots, which would pass for 4,000 packets a second."""

import numpy as np

from uavlit.boxes import overlap
from uavlit.stft import WIDE, Spectrograms

SLOT_S = 0.5e-3  # each holds two symbols with pilots
SYMBOLS = 7
NARROWEST_HZ = 1e6
FEWEST_SLOTS, MOST_SLOTS = 8, 24
LONGEST_LOOK_S = 0.1  # over which a receiver's clock stays within a part of a symbol


def lte_cells(spectrograms: Spectrograms, sample_rate_hz: float) -> np.ndarray:
    """The boxes `[n, 4]` of the bands whose power, at its least over many slots, swings twice a slot."""
    slot_rows, sample_count = SLOT_S * sample_rate_hz / WIDE.row_samples, len(spectrograms.samples)
    count = int(min((sample_count / WIDE.row_samples - 1) / slot_rows, LONGEST_LOOK_S / SLOT_S))
    if sample_rate_hz < NARROWEST_HZ or count < FEWEST_SLOTS:
        return np.empty((0, 4))
    slots = np.linspace(0, count - 1, min(count, MOST_SLOTS)).round()
    rows = ((slots[:, None] + np.arange(2 * SYMBOLS) / (2 * SYMBOLS)) * slot_rows).round().astype(int)
    least = np.partition(spectrograms.powers[0][rows], 1, axis=0)[1]
    once, twice = np.fft.rfft(least, axis=0)[1:3] / (least.sum(0) + 1e-30)
    swings = (abs(np.convolve(twice, np.ones(3) / 3, "same")) > 0.25) & (abs(twice) > 0.15)
    (bins,), cells = swings.nonzero(), []
    for run in np.split(bins, (np.diff(bins) > 4).nonzero()[0] + 1) if len(bins) else ():
        band = slice(run[0], run[-1] + 1)
        is_wide = len(run) >= 2 and (band.stop - band.start) / WIDE.bins * sample_rate_hz > NARROWEST_HZ
        if is_wide and abs(twice[band].mean()) > max(0.3, 1.5 * abs(once[band].mean())):
            cells.append((0, sample_count, band.start / WIDE.bins - 0.5, band.stop / WIDE.bins - 0.5))
    return np.reshape(cells, (-1, 4))


def outside(cells: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Which boxes are not a cell's own symbols."""
    return overlap(boxes[:, None], cells).sum(1) < 0.5 * overlap(boxes, boxes)
