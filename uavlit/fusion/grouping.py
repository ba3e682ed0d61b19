"""Finding the decisions that describe the same signal. Boxes are `[count, 2 * axes]`, as in `uavlit.boxes`."""

import numpy as np

from uavlit.boxes import iou


def overlapping_pairs(boxes: np.ndarray, min_iou: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The lower row, the higher row and the IoU of every pair whose IoU is above `min_iou`.

    It sweeps along the first axis, so the work grows with the number of neighbours, not with the square of the count.
    """
    order = np.argsort(boxes[:, 0], kind="stable")
    starts, ends = boxes[order, 0], boxes[order, 1]
    rows = np.arange(len(boxes))
    later = (np.searchsorted(starts, ends - min_iou * (ends - starts)) - rows - 1).clip(min=0)
    first = np.repeat(rows, later)
    second = first + 1 + np.arange(len(first)) - np.repeat(later.cumsum() - later, later)
    first, second = order[first], order[second]
    overlap = iou(boxes[first], boxes[second])
    near = overlap > min_iou
    return np.minimum(first, second)[near], np.maximum(first, second)[near], overlap[near]


def find_leaders(boxes: np.ndarray, min_iou: float) -> np.ndarray:
    """For boxes in order of merit, the row of the one that leads each one's group.

    A box follows a better leader that it overlaps, or else leads. Followers attract nobody, so groups do not chain.
    """
    better, worse, _ = overlapping_pairs(boxes, min_iou)
    rows = np.arange(len(boxes))
    leaders = rows.copy()
    while len(better):
        outranked = np.bincount(worse, minlength=len(boxes)) > 0
        leads = ~outranked[better]
        np.minimum.at(leaders, worse[leads], better[leads])
        free = leaders == rows
        undecided = free[better] & free[worse]
        better, worse = better[undecided], worse[undecided]
    return leaders


def first_of_each(*keys: np.ndarray) -> np.ndarray:
    """A mask of the first row with each combination of the non-negative whole numbers `keys`."""
    combined = np.ravel_multi_index(keys, [key.max(initial=0) + 1 for key in keys])
    first = np.zeros(len(combined), dtype=bool)
    first[np.unique(combined, return_index=True)[1]] = True
    return first


def mean_boxes(boxes: np.ndarray, group: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The weighted mean of the edges in each of the groups 0, 1, ..."""
    return (
        np.stack([np.bincount(group, weight * edge) for edge in boxes.T], axis=1) / np.bincount(group, weight)[:, None]
    )
