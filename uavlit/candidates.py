"""A batch of detections as arrays, and the way to and from lists of `Detection`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from uavlit.errors import UserError
from uavlit.results import SCENE_LABELS, Detection

if TYPE_CHECKING:
    from torch import Tensor


class Candidates(NamedTuple):
    """K rows for each of B spectra, as tensors or NumPy arrays. Rows of confidence 0 are padding."""

    boxes: Tensor | Any  # [B, K, 2], low and high edge in bins
    labels: Tensor | Any  # [B, K], class numbers
    confidence: Tensor | Any  # [B, K], 0 to 1

    @classmethod
    def from_detections(cls, lists: Sequence[Sequence[Detection]], names: Sequence[str] = SCENE_LABELS) -> Candidates:
        """One row of NumPy arrays for each list, padded to the longest. A label's number is its place in `names`."""
        counts = np.array([len(detections) for detections in lists], dtype=int)
        numbers = {name: number for number, name in enumerate(names)}
        rows = np.zeros((len(lists), counts.max(initial=1), 4))
        try:
            values = [(d.low, d.high, numbers[d.label], d.confidence) for detections in lists for d in detections]
        except KeyError as error:
            raise UserError(f"the label {error} is not one of {', '.join(names)}") from None
        rows[np.arange(rows.shape[1]) < counts[:, None]] = np.reshape(values, (-1, 4))
        return cls(rows[..., :2], rows[..., 2].astype(np.int64), rows[..., 3])

    def to_detections(self, min_confidence: float = 0.0, names: Sequence[str] = SCENE_LABELS) -> list[list[Detection]]:
        """The rows of at least `min_confidence`, in their order, as one list for each spectrum."""
        boxes, labels, confidence = self.numpy()
        kept = (confidence >= min_confidence) & (confidence > 0)
        found = map(
            Detection,
            [names[label] for label in labels[kept].tolist()],
            *boxes[kept].T.tolist(),
            confidence[kept].tolist(),
        )
        return [list(islice(found, count)) for count in kept.sum(axis=1).tolist()]

    def numpy(self) -> list[np.ndarray]:
        return [part if isinstance(part, np.ndarray) else part.numpy(force=True) for part in self]
