"""Candidates for the level of white noise: the mean power of the time-frequency cells that look free of signal.

Each cell is scored for suspicion in several ways, one for each way in which signal hides among noise. Each score gives
a ladder of soft masks, from one that shuts out only what is certain (suspicion 1) to one that shuts out any doubt.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from uavlit.estimators.cells import TINY, blur, cell_powers, complex_length, merge_bins, merge_frames, smooth, spill

LONG_WINDOW, SHORT_WINDOW = 256, 64
LADDERS, RUNGS = 15, 6
RUNG_RATIO = 4

_LIMITS = np.float32(RUNG_RATIO) ** -np.arange(RUNGS, dtype=np.float32)
_FEW_CELLS = 8192

Scored = tuple[np.ndarray, list[np.ndarray]]  # cells, and scores of their suspicion


class Floors(NamedTuple):
    """The noise floor under each mask as a share of the block's power, and the share of the cells that it keeps.

    Arrays, or tensors in training.
    """

    level: Any  # [batch, LADDERS, RUNGS]
    kept: Any  # [batch, LADDERS, RUNGS]
    samples: Any  # [batch], the block's length in complex samples


def sharp_cells(block: np.ndarray) -> np.ndarray:
    return cell_powers(block, min(LONG_WINDOW, complex_length(block)))


def candidate_floors(block: np.ndarray, sharp: np.ndarray | None = None) -> Floors:
    """A batch of one. `block` is real or complex, a whole number of half long windows, and has the cells `sharp`."""
    sharp = merge_bins(sharp_cells(block) if sharp is None else sharp, 2)
    brief = merge_bins(cell_powers(block, SHORT_WINDOW), 4)
    scored = (_narrow_signals(sharp), _transients(brief), *_steady_signals(sharp), _bursts(brief))
    power, kept = np.concatenate([_ladders(*each) for each in scored]).transpose(2, 0, 1)[:, None]
    return Floors((power + TINY**2) / (kept + TINY**2), kept, np.full(1, complex_length(block), np.float32))


def _narrow_signals(cells: np.ndarray) -> Scored:
    """Power around a cell; the chance that it is on the one ridge of its frame; and the skirts of strong cells."""
    narrow = blur(cells, 0.65)
    level = smooth(narrow, 4)
    floor = _quiet_level(level, 0.28)
    narrow *= 1 / floor
    ridge = np.exp(2 * smooth(narrow.clip(0, 6), 4))
    ridge *= 2 / ridge.sum(1, keepdims=True)
    return cells, [_surplus(level, 0.28, floor), blur(ridge, 0.6), 0.03 * spill(_above(narrow, 4), 3)]


def _transients(cells: np.ndarray) -> Scored:
    """Power beside a cell in one short frame; and skirts, with the splatter where strong cells start or stop."""
    level = blur(cells, 1)
    floor = _quiet_level(level, 0.33)
    strong = _above(cells / floor, 3.4)
    before, after = np.roll(strong, 1, 0), np.roll(strong, -1, 0)
    change = (before - after) ** 2 / (before + after + 1)
    return cells, [_surplus(level, 0.33, floor), 0.005 * (spill(change, 2) + 0.5 * spill(strong, 4))]


def _steady_signals(cells: np.ndarray) -> Iterator[Scored]:
    """Signals too weak to show in a frame, but that last: for a few dozen frames, or throughout."""
    slow = merge_frames(cells, 8)
    yield slow, [_surplus(smooth(blur(slow, 0.65), 2), 0.13), _surplus(blur(slow, 3), 0.085)]

    spectrum, scores = cells.mean(0, keepdims=True), []
    at = np.arange(cells.shape[1])
    for bins in (0.8, 3, 7):
        score, reach = _surplus(blur(spectrum, bins), 1 / math.sqrt(3.6 * bins * len(cells))), math.ceil(bins)
        scores += [score, np.maximum(score[:, at - reach], score[:, (at + reach) % len(at)])]  # and with a guard band
    yield spectrum, scores


def _bursts(cells: np.ndarray) -> Scored:
    """Signals that fill the band for a while. A frame's geometric mean takes little note of narrow peaks."""
    averaging = np.full((cells.shape[1], 1), 1 / cells.shape[1], np.float32)
    envelope = cells @ averaging
    return envelope, [_surplus(smooth(envelope, 8), 0.062), _surplus(np.exp(np.log(cells) @ averaging), 0.18)]


def _ladders(cells: np.ndarray, scores: list[np.ndarray]) -> np.ndarray:
    """The mean power and weight that each mask keeps, `[scores, RUNGS, 2]`.

    A mask's weight falls in a line from 1 to 0, which it reaches at a suspicion of 1, 1/4, 1/16, ...
    """
    summed = np.stack([cells.ravel(), np.ones(cells.size, np.float32)]).T
    if cells.size <= _FEW_CELLS:
        totals = _above(_LIMITS[:, None], np.reshape(scores, (-1, 1, cells.size))) @ summed
    else:  # mask by mask, to stay within the processor's cache
        totals = np.array([[_above(limit, score.ravel()) @ summed for limit in _LIMITS] for score in scores])
    return totals / (_LIMITS[:, None] * cells.size)


def _quiet_level(level: np.ndarray, deviation: float) -> float:
    """The mean that `level` has where there is only noise, given its relative spread there."""
    values = level.ravel()[:: level.size // 2048 | 1]
    one_deviation_down = np.partition(values, len(values) // 6)[len(values) // 6]
    return float(one_deviation_down) * math.exp(deviation + deviation**2 / 2)


def _surplus(level: np.ndarray, deviation: float, floor: float | None = None) -> np.ndarray:
    """The square of the rise of `level` above the floor, which is 1 at 48 deviations."""
    floor = _quiet_level(level, deviation) if floor is None else floor
    return np.square(_above(level, floor) * (1 / (floor * 48 * deviation)))


def _above(level: np.ndarray, floor: np.ndarray | float) -> np.ndarray:
    rise = level - floor
    return rise.clip(0, np.inf, out=rise)
