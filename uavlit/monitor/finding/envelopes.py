"""Boxes on different frequencies that are one transmitter's, which only their envelopes show."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy import fft, ndimage

from uavlit.boxes import iou, overlap
from uavlit.models.wideband.grids import NARROWEST

STRETCH = 2**15  # samples that are compared, at most
TAKING_TURNS, IN_STEP = -0.4, 0.5  # correlations
SIMULTANEOUS = 0.95  # IoU in time
COPY = 0.06  # of the original's power, at most
WIDEST = 0.2  # cycles a sample


def kin(samples: np.ndarray, boxes: np.ndarray, power: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`boxes[n, 4]` with the tones of FSK, which take turns, widened into one; and which of them are left.

    A much weaker box whose envelope follows a stronger one's, or that starts and stops with it, is
    its image or harmonic, and is not left.
    """
    times, bands = boxes[:, :2], boxes[:, 2:]
    narrower = np.minimum(np.diff(bands), np.diff(bands).T)
    is_pair = overlap(times[:, None], times) > 0.3 * np.minimum(np.diff(times), np.diff(times).T)
    is_pair &= (overlap(bands[:, None], bands) < 0.4 * narrower) & (power[:, None] > power)
    is_pair &= (narrower < WIDEST) & (
        (np.maximum(np.diff(bands), np.diff(bands).T) < 2 * WIDEST) | (iou(times[:, None], times) > 0.5)
    )

    is_inner = ((times > 0) & (times < len(samples))).any(1)
    is_simultaneous = (iou(times[:, None], times) > SIMULTANEOUS) & is_inner

    @cache
    def spectrum(start: int, stop: int) -> np.ndarray:
        return fft.fftshift(fft.fft(samples[start:stop], STRETCH))

    @cache
    def envelope(number: int, start: int, stop: int, size: int) -> np.ndarray:
        """Of mean 0 and norm 1."""
        low, high = ((bands[number] + 0.5) * STRETCH).astype(int).clip(0, STRETCH)
        values = abs(fft.ifft(spectrum(start, stop)[low : high + 1], size))[: max(size * (stop - start) // STRETCH, 1)]
        values -= ndimage.uniform_filter1d(values, len(values) // 4 + 1)  # one start or stop says nothing
        return values / (np.linalg.norm(values) + 1e-37)

    joined, left, head = boxes.copy(), np.ones(len(boxes), bool), np.arange(len(boxes))
    for strong, weak in sorted(zip(*is_pair.nonzero(), strict=True), key=lambda pair: -power[pair[0]]):
        start, stop = int(times[[strong, weak], 0].max()), int(times[[strong, weak], 1].min())
        start, widths = max(start, stop - STRETCH), np.diff(bands[[strong, weak]])
        size = 1 << int(widths.max() * STRETCH + 1).bit_length()
        correlation = envelope(strong, start, stop, size) @ envelope(weak, start, stop, size)
        chance = 4 / np.sqrt(widths.min() * (stop - start))
        is_long_together = iou(times[strong], times[weak]) > 0.25
        if (
            left[weak]
            and is_long_together
            and correlation < min(TAKING_TURNS, -chance)
            and power[weak] > 0.01 * power[strong]
        ):
            left[weak], head[weak] = False, head[strong]
            both = joined[[head[strong], weak]]
            joined[head[strong], ::2], joined[head[strong], 1::2] = both[:, ::2].min(0), both[:, 1::2].max(0)
        elif (correlation > max(IN_STEP, chance) or is_simultaneous[strong, weak]) and power[weak] < COPY * power[
            strong
        ]:
            left[weak] = False
    for carrier, sidebands in _sidebands(boxes, power, iou(times[:, None], times) > 0.8):
        joined[carrier, 2:], left[sidebands] = (bands[sidebands, 0].min(), bands[sidebands, 1].max()), False
    return joined, left


def _sidebands(boxes: np.ndarray, power: np.ndarray, is_together: np.ndarray) -> Iterator[tuple[int, list[int]]]:
    """The carriers that have a pair of equal lines close by, at one distance on each side: AM by a tone."""
    centres, is_line = boxes[:, 2:].mean(1), np.diff(boxes[:, 2:])[:, 0] < 4 * NARROWEST
    for carrier in is_line.nonzero()[0]:
        offsets = centres - centres[carrier]
        (near,) = (
            is_line & is_together[carrier] & (abs(offsets) < WIDEST / 4) & (3 * power < power[carrier])
        ).nonzero()
        if len(near) == 2 and abs(offsets[near].sum()) < NARROWEST and power[near].max() < 1.4 * power[near].min():
            yield int(carrier), near.tolist()
