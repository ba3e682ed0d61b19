"""From the detector's cells to boxes, for a model in any runtime. Torch is not needed here."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from uavlit.boxes import iou, overlap
from uavlit.models.wideband.grids import GRIDS, Grid
from uavlit.models.wideband.levels import Levels

FAINTEST_CELL = 0.25  # confidence
SURE = 0.8
REACH = 4  # steps and cells over which a centre line is followed
SAME_BAND, SAME_TIME = 0.3, 0.3  # the least IoU between two cells' boxes of one emission


class Locating(ABC):
    threshold: Any  # the confidence with the best F1 on validation data

    @abstractmethod
    def cells(self, seen: Levels) -> Sequence[np.ndarray]:
        """`[batch, 5, steps, cells]` for each of the `GRIDS`, from NumPy arrays."""

    def locate(self, seen: Levels, threshold: float | None = None) -> tuple[np.ndarray, np.ndarray]:
        """As `decode`, for a batch of one, and down to `threshold` or the model's own."""
        boxes, confidence = decode([outputs[0] for outputs in self.cells(seen)])
        kept = confidence >= (float(self.threshold) if threshold is None else threshold)
        return boxes[kept], confidence[kept]


def decode(outputs: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """`boxes[n, 4]`, as `Grid.boxes` gives them, and their `confidence[n]`, from `[5, steps, cells]` for each grid."""
    boxes, confidence = map(np.concatenate, zip(*map(_centre_lines, GRIDS, outputs), strict=True))
    order = np.argsort(-confidence, kind="stable")
    boxes, confidence = boxes[order], confidence[order]
    # Two grids may answer for one emission: one of them in pieces, or for only a part of its band.
    times, bands = boxes[:, :2], boxes[:, 2:]
    is_nested = overlap(bands[:, None], bands) > 0.7 * np.minimum(np.diff(bands), np.diff(bands).T)
    is_rival = is_nested & (iou(times[:, None], times) > 0.5) & (confidence < SURE)[:, None]
    covered = overlap(times[:, None], times) / np.diff(times) * (is_rival | (iou(bands[:, None], bands) > SAME_BAND))
    kept = np.ones(len(boxes), bool)
    for number in np.tril(covered, -1).any(1).nonzero()[0]:
        kept[number] = covered[number, :number] @ kept[:number] < 0.5
    return boxes[kept], confidence[kept]


def _centre_lines(grid: Grid, outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Keep the surest cell of each emission in each step, and chain it to the earlier cell that agrees with it most."""
    step, cell = (outputs[0] > np.log(FAINTEST_CELL / (1 - FAINTEST_CELL))).nonzero()
    own = outputs[:, step, cell].T.astype(np.float64)
    boxes, across = grid.boxes(own, step, cell), np.arange(-REACH, REACH + 1)
    numbers = np.full((outputs.shape[1] + REACH, grid.cells + REACH), -1)  # the spare ones are beyond every edge

    numbers[step, cell] = range(len(step))
    one, other = _pairs(numbers[step[:, None], cell[:, None] + across])
    numbers[step, cell], peak = -1, boxes[:, 1] > boxes[:, 0]
    peak[one[(own[other, 0] > own[one, 0]) & (iou(boxes[one, 2:], boxes[other, 2:]) > SAME_BAND)]] = False
    step, cell, boxes, confidence = step[peak], cell[peak], boxes[peak], 1 / (1 + np.exp(-own[peak, 0]))

    numbers[step, cell] = first = np.arange(len(step))
    earlier = numbers[(step[:, None] - np.arange(1, REACH + 1))[..., None], (cell[:, None] + across)[:, None]]
    one, other = _pairs(earlier.reshape(len(step), REACH * len(across)))
    in_time, in_band = iou(boxes[one, :2], boxes[other, :2]), iou(boxes[one, 2:], boxes[other, 2:])
    fitting = ((in_time > SAME_TIME) & (in_band > SAME_BAND)).nonzero()[0]
    fitting = fitting[(in_time * in_band)[fitting].argsort()]
    first[one[fitting]] = other[fitting]  # the best is written last
    for _ in range(outputs.shape[1].bit_length()):
        first = first[first]

    firsts, line = np.unique(first, return_inverse=True)
    last = np.zeros(len(firsts), int)
    np.maximum.at(last, line, step)
    weights = [confidence * 0.2 ** (step - step[first]), confidence * 0.2 ** (last[line] - step), *[confidence**2] * 2]
    means = [
        np.bincount(line, values * weight) / np.bincount(line, weight)
        for values, weight in zip([*boxes.T, confidence], [*weights, confidence], strict=True)
    ]
    # Had it gone on for another step, a cell there would have said so.
    means[0] = np.maximum(means[0], (step[firsts] - 0.5) * grid.step_samples)
    means[1] = np.minimum(means[1], (last + 1.5) * grid.step_samples)
    kept = means[1] > means[0]
    return np.stack(means[:4], 1)[kept], means[4][kept]


def _pairs(neighbours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    one, place = (neighbours >= 0).nonzero()
    return one, neighbours[one, place]
