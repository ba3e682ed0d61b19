"""A safeguard: what is loud is listed, however unsure of it the detector is."""

import numpy as np
from scipy import ndimage

from uavlit.boxes import overlap
from uavlit.models.wideband.grids import NARROWEST
from uavlit.monitor.finding.power import Floor, Powers, powers
from uavlit.stft import MEDIUM, Spectrograms

LOUD = 5  # times the noise in its band
LOUD_LINE = 300  # the same in a tone's box, where a spur could be
WIDEST_MISSED = 32  # bins, unless it fills the band
RANGE = 1e-3  # of the window's strongest power, at least
MOST_MISSED = 4  # in a window


def missed_loud(spectrograms: Spectrograms, floor: Floor, boxes: np.ndarray) -> np.ndarray:
    """Rough boxes around what a CFAR test finds outside the `boxes`, and `dominate`s."""
    power, noise = floor.power, floor.noise
    snr = power / np.outer(noise.gain, noise.psd)
    is_dc = abs(np.arange(MEDIUM.bins) + 0.5 - MEDIUM.bins / 2) < 2  # an offset there moves with the gain
    is_loud = (snr > LOUD) & (4 * power > power[:, ~is_dc].max(1, keepdims=True)) & ~is_dc
    is_loud[np.median(snr, 1) > LOUD] = True  # a burst that fills the band
    is_known = floor.cells_of(boxes + np.array([0, 0, -2, 2]) / MEDIUM.bins)
    is_loud &= ~is_known & (is_loud.all(1) <= ~is_known.any(1))[:, None]
    is_loud[-1] = False  # the last row may hold too few samples to average
    blobs = ndimage.find_objects(ndimage.label(is_loud)[0])
    blobs = [(rows, bins) for rows, bins in blobs if bins.stop - bins.start < WIDEST_MISSED or is_loud[rows].all()]
    if not blobs:
        return np.empty((0, 4))
    blobs = sorted(blobs, key=lambda blob: -power[blob].max())[:MOST_MISSED]
    spans = np.array([(rows.start, rows.stop, bins.start, bins.stop) for rows, bins in blobs])
    missed = spans * np.repeat([floor.row_samples, 1 / MEDIUM.bins], 2) - [0, 0, 0.5, 0.5]
    every = np.concatenate([missed, boxes])
    return missed[dominate(every, powers(spectrograms, floor, every), floor)[: len(missed)]]


def dominate(boxes: np.ndarray, measured: Powers, floor: Floor, is_likely: np.ndarray | bool = False) -> np.ndarray:
    """Which boxes are far above the noise and the strongest of their time. Such a one is no by-product or chance.

    One that the detector finds `is_likely` may be somewhat weaker than another.
    """
    width = boxes[:, 3] - boxes[:, 2]
    together = overlap(boxes[:, None, :2] + [-512, 512], boxes[:, :2]) > 0.3 * np.diff(boxes[:, :2])
    is_dc = (width < 7 * NARROWEST) & (abs(boxes[:, 2:].mean(1)) < NARROWEST)  # an offset that moves with the gain
    is_strongest = np.where(is_likely, 20, 2) * measured.signal > (together * measured.signal).max(1, initial=0)
    middle = ((boxes[:, 2:].mean(1) + 0.5) * MEDIUM.bins).astype(int).clip(0, MEDIUM.bins - 1)
    may_be_spur = (width < 7 * NARROWEST) & (floor.noise.steady > 2 * floor.noise.psd)[middle]
    loud = np.where(may_be_spur, LOUD_LINE * NARROWEST, LOUD * width)
    is_strongest &= ~is_dc & (measured.signal > RANGE * measured.signal.max(initial=0))
    return is_strongest & (measured.signal > loud * measured.noise)
