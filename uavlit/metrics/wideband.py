"""Scores of boxes in time and frequency, whatever their labels."""

from typing import Any

import torch

from uavlit.candidates import Candidates
from uavlit.metrics.detection import DetectionScore

MATCHING_IOU = 0.5


class BoxScore(DetectionScore):
    """As `DetectionScore` with one class, a recording at a time."""

    def __init__(self, iou_threshold: float = MATCHING_IOU, **options: Any) -> None:
        super().__init__(1, iou_threshold, **options)

    def update(self, boxes: Any, confidence: Any, truth: Any) -> None:  # type: ignore[override]
        """Add the found `boxes[n, 4]` with their `confidence[n]`, and the `truth[m, 4]`: arrays or tensors."""
        boxes, confidence, truth = (
            torch.as_tensor(part, device=self.device)[None] for part in (boxes, confidence, truth)
        )
        found = Candidates(boxes, torch.zeros_like(confidence, dtype=torch.long), confidence)
        super().update(found, truth, truth.new_zeros(truth.shape[:2], dtype=torch.long))
