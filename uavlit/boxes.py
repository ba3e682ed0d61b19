"""Overlap of boxes, for NumPy arrays and torch tensors alike."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import numpy as np
    import torch

Array = TypeVar("Array", "np.ndarray", "torch.Tensor")


def iou(first: Array, second: Array) -> Array:
    """Intersection over union of boxes `[..., 2 * axes]`, broadcast against each other, as `[...]`.

    A box is a (low, high) pair for each axis: `(low, high)` in frequency, or `(start, end, low, high)`.
    """
    shared = first_size = second_size = 1.0
    for axis in range(0, first.shape[-1], 2):
        low, high, other_low, other_high = (
            first[..., axis],
            first[..., axis + 1],
            second[..., axis],
            second[..., axis + 1],
        )
        shared = shared * (high.clip(max=other_high) - low.clip(min=other_low)).clip(min=0)  # type: ignore[assignment]
        first_size, second_size = first_size * (high - low), second_size * (other_high - other_low)  # type: ignore[assignment]
    return shared / (first_size + second_size - shared).clip(min=1e-30)  # type: ignore[attr-defined, return-value]
