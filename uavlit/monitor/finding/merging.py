"""Boxes that are parts of one packet."""

import numpy as np

from uavlit.boxes import overlap
from uavlit.monitor.finding.pieces import SAME_BAND, same_band
from uavlit.monitor.finding.power import band_power
from uavlit.stft import Spectrograms

TOUCHING_SAMPLES, TOUCHING_CYCLES = 80, 6
SAME_LEVEL = 1.25  # a ratio of powers
SHORTEST_PART = 256  # samples; no level is read from fewer
LONGEST_SPLATTER, NEAR = 16_384, 32_768  # samples
LEAST_SHARE = 0.35  # of the power that both have together


def is_splatter(spectrograms: Spectrograms, boxes: np.ndarray) -> np.ndarray:
    """Which boxes are short and wide, and have nearly all their power in a narrower box from about their time."""
    (start, stop, low, high), splatter = boxes.T, np.zeros(len(boxes), bool)
    is_crossed = (
        overlap(boxes[:, None], boxes + np.array([-NEAR, NEAR, 0, 0])) > 0.5 * np.outer(stop - start, high - low)
    ) & (high - low < (high - low)[:, None] / 3)
    wide, narrow = (is_crossed & (stop - start < LONGEST_SPLATTER)[:, None]).nonzero()
    line = np.column_stack([boxes[wide, :2], boxes[narrow, 2:] + np.array([-0.02, 0.02])])
    splatter[wide[band_power(spectrograms, line) > 0.75 * band_power(spectrograms, boxes[wide])]] = True
    return splatter


def merged(
    spectrograms: Spectrograms, boxes: np.ndarray, pauses: np.ndarray, power: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`boxes[n, 4]` and their longest `pauses[n]`, with the parts of each packet as one; and which had only one.

    Parts on one band are one if they overlap, or if both are pulses with only a pause between. Others are if the power
    goes on unbroken from one to the other, as from a bare carrier to its FSK, or along a slow chirp; or if one
    lies within the other and they start or stop together.
    """
    (start, stop, low, high), bands = boxes.T, boxes[:, 2:]
    gap = np.maximum.outer(start, start) - np.minimum.outer(stop, stop)
    pause, width = np.minimum.outer(pauses, pauses), np.maximum.outer(high - low, high - low)
    is_kin = same_band(boxes[:, None], boxes) > SAME_BAND
    is_touching = gap < TOUCHING_SAMPLES + TOUCHING_CYCLES / width
    is_level = np.maximum.outer(power, power) < 2 * np.minimum.outer(power, power)
    is_kin &= (
        gap < np.where(pause > 0, pause, -0.3 * np.minimum.outer(stop - start, stop - start))
    ) | is_touching & is_level
    is_within = overlap(boxes[:, None], boxes) > 0.5 * overlap(boxes, boxes)
    ends = np.where((boxes[:, :2] > 0) & (boxes[:, :2] < len(spectrograms.samples)), boxes[:, :2], np.nan)
    is_timed_alike = abs(ends[:, None] - ends) < 0.03 * np.minimum.outer(stop - start, stop - start)[..., None]
    is_kin |= (
        (is_within | is_within.T)
        & is_timed_alike.any(2)
        & (np.minimum.outer(stop - start, stop - start) > 0.2 * np.maximum.outer(stop - start, stop - start))
    )
    is_near = overlap(bands[:, None] + width[..., None] * [-0.5, 0.5], bands) > 0
    one, other = np.triu(is_near & ~is_kin & is_touching, 1).nonzero()
    is_kin[one, other] = _is_unbroken(spectrograms, boxes[one], boxes[other], np.minimum(power[one], power[other]))

    group = np.arange(len(boxes))
    for first, second in zip(*np.triu(is_kin, 1).nonzero(), strict=True):
        group[group == group[second]] = group[first]
    boxes, pauses, heads = boxes.copy(), pauses.copy(), np.unique(group)
    for head in heads[np.bincount(group)[heads] > 1]:
        parts = boxes[group == head]
        is_keyed = pauses[group == head].min() > 0  # a lone pulse's band is wider than its packet's
        band = parts[np.diff(parts[:, :2]).argmax(), 2:] if is_keyed else (parts[:, 2].min(), parts[:, 3].max())
        boxes[head], pauses[head] = (
            (parts[:, 0].min(), parts[:, 1].max(), *band),
            pauses[group == head].max() * is_keyed,
        )
    return boxes[heads], pauses[heads], np.bincount(group)[heads] == 1


def _is_unbroken(spectrograms: Spectrograms, first: np.ndarray, second: np.ndarray, weaker: np.ndarray) -> np.ndarray:
    """For pairs of boxes: whether their joint band has one level while either is on alone and while both are."""
    times = np.sort(np.column_stack([first[:, :2], second[:, :2]]))
    low, high = np.minimum(first[:, 2], second[:, 2]), np.maximum(first[:, 3], second[:, 3])
    parts = np.stack(np.broadcast_arrays(times[:, :-1], times[:, 1:], low[:, None], high[:, None]), 2)
    is_read = np.diff(times) > SHORTEST_PART
    levels = np.zeros(is_read.shape)
    levels[is_read] = band_power(spectrograms, parts[is_read])
    most, least = levels.max(1), levels.min(1, where=is_read, initial=np.inf)
    return (is_read.sum(1) > 1) & (most < SAME_LEVEL * least) & (weaker > LEAST_SHARE * most)
