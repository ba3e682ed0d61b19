"""Overlap of boxes, for NumPy arrays and torch tensors alike."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

import numpy as np

if TYPE_CHECKING:
    import torch

Array = TypeVar("Array", "np.ndarray", "torch.Tensor")


def iou(first: Array, second: Array) -> Array:
    """Intersection over union of boxes `[..., 2 * axes]`, broadcast against each other, as `[...]`.

    A box is a (low, high) pair for each axis: `(low, high)` in frequency, or `(start, end, low, high)`.
    """
    shared = overlap(first, second)
    return shared / (_size(first) + _size(second) - shared).clip(min=1e-30)


def overlap(first: Array, second: Array) -> Array:
    """The size of their intersection."""
    ends, starts = first[..., 1::2].clip(max=second[..., 1::2]), first[..., ::2].clip(min=second[..., ::2])
    return (ends - starts).clip(min=0).prod(-1)


def room(spans: np.ndarray, in_the_way: np.ndarray, ends: tuple[float, float]) -> np.ndarray:
    """How far each of `spans[n, 2]` may grow within the `ends`: halfway to one beside it that is `in_the_way[n, n]`."""
    (low, high), middle = spans.T, spans.mean(1)
    is_below = in_the_way & (middle < low[:, None]) & (high < middle[:, None])
    is_above = in_the_way & (middle > high[:, None]) & (low > middle[:, None])
    lowest = np.where(is_below, (high + low[:, None]) / 2, ends[0]).max(1, initial=ends[0])
    return np.stack([lowest, np.where(is_above, (low + high[:, None]) / 2, ends[1]).min(1, initial=ends[1])], 1)


def _size(boxes: Array) -> Array:
    return (boxes[..., 1::2] - boxes[..., ::2]).prod(-1)
