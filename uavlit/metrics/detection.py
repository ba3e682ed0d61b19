"""Precision, recall and F1 of detections that are matched to the true signals by IoU."""

from typing import Any

import torch
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

from uavlit.boxes import iou
from uavlit.candidates import Candidates

MATCHING_IOU = 0.65


def match(candidates: Candidates, boxes: Tensor, labels: Tensor, iou_threshold: float = MATCHING_IOU) -> Tensor:
    """For each candidate `[B, K]`, the number of the true signal that it finds, or -1.

    In order of confidence, a candidate takes the free signal of its label that it overlaps most, if the IoU is above
    `iou_threshold`. The truth is `boxes[B, S, 2 * axes]` and `labels[B, S]`, in which -1 is padding.
    """
    overlap = iou(candidates.boxes[:, :, None].float(), boxes[:, None].float())
    fits = (overlap > iou_threshold) & (candidates.labels[:, :, None] == labels[:, None]) & (labels >= 0)[:, None]
    fits &= (candidates.confidence > 0)[..., None]
    matched = torch.full_like(candidates.labels, -1, dtype=torch.long)
    while fits.any():  # a round settles one signal in every scene, so there are at most S
        scenes = fits.flatten(1).any(1).nonzero()[:, 0]
        best = torch.where(fits.any(2), candidates.confidence, -1).argmax(1)[scenes]
        signal = (overlap[scenes, best] * fits[scenes, best]).argmax(1)
        matched[scenes, best] = signal
        fits[scenes, best] = False
        fits[scenes, :, signal] = False
    return matched


class DetectionScore(Metric):
    """Scores of detections in frequency (boxes `[..., 2]`) or in time and frequency (`[..., 4]`).

    Counts are summed over all scenes and processes before any ratio is taken. `compute()` returns:

    - `precision`, `recall` and `f1` of the candidates whose confidence is at least `threshold`;
    - `average_precision`, the area under the P-R curve, with all classes ranked together;
    - the same four for each class, as `class_precision` and so on, and the true signals of each as `class_signals`;
    - `curve_precision`, `curve_recall` and `curve_threshold`, from the highest threshold to the lowest;
    - `best_f1`, the highest F1 on that curve, and a `best_threshold` that gives it.
    """

    higher_is_better = True
    full_state_update = False

    confidence: list[Tensor]
    claimed: list[Tensor]
    correct: list[Tensor]
    signals: Tensor

    def __init__(
        self, classes: int = 5, iou_threshold: float = MATCHING_IOU, threshold: float = 0.5, **options: Any
    ) -> None:
        super().__init__(**options)
        self.classes, self.iou_threshold, self.threshold = classes, iou_threshold, threshold
        # All three hold floats, because that is what a process that saw no scene contributes to the gather.
        for name in ("confidence", "claimed", "correct"):
            self.add_state(name, default=[], dist_reduce_fx="cat")
        self.add_state("signals", default=torch.zeros(classes, dtype=torch.long), dist_reduce_fx="sum")

    def update(self, candidates: Candidates, boxes: Tensor, labels: Tensor) -> None:
        """Add a batch of scenes, whose truth is `boxes[B, S, 2 * axes]` and `labels[B, S]` with -1 as padding."""
        candidates = Candidates(*(torch.as_tensor(part, device=labels.device).detach() for part in candidates))
        present = candidates.confidence > 0
        self.confidence.append(candidates.confidence[present].float())
        self.claimed.append(candidates.labels[present].float())
        self.correct.append((match(candidates, boxes, labels, self.iou_threshold)[present] >= 0).float())
        self.signals += torch.bincount(labels[labels >= 0], minlength=self.classes)

    def compute(self) -> dict[str, Tensor]:
        confidence, claimed, correct = (
            dim_zero_cat(state) if len(state) else torch.zeros(0, device=self.device)
            for state in (self.confidence, self.claimed, self.correct)
        )
        confidence, order = confidence.sort(descending=True)
        claimed, correct = claimed[order], correct[order].bool()
        curve = _curve(confidence, correct, self.signals.sum())
        scores = _summary(curve, self.threshold)
        by_class = [
            _summary(_curve(confidence[claimed == label], correct[claimed == label], signals), self.threshold)
            for label, signals in enumerate(self.signals)
        ]
        best = int(curve["f1"][1:].argmax()) + 1
        return {
            **scores,
            **{f"class_{name}": torch.stack([summary[name] for summary in by_class]) for name in scores},
            "class_signals": self.signals,
            **{f"curve_{name}": curve[name] for name in ("precision", "recall", "threshold")},
            "best_f1": curve["f1"][best],
            "best_threshold": _below(curve["threshold"], best),
        }


def _curve(confidence: Tensor, correct: Tensor, signals: Tensor) -> dict[str, Tensor]:
    """Scores at infinity, at each distinct value of the descending `confidence`, and at 0."""
    values, ties = confidence.unique_consecutive(return_counts=True)
    none = ties.new_zeros(1)
    accepted = torch.cat([none, ties, none]).cumsum(0)
    found = torch.cat([none, correct.cumsum(0)])[accepted]
    return {
        "threshold": torch.cat([none + torch.inf, values, none]),
        "precision": found / accepted.clamp(min=1),
        "recall": found / signals.clamp(min=1),
        "f1": 2 * found / (accepted + signals).clamp(min=1),
    }


def _summary(curve: dict[str, Tensor], threshold: float) -> dict[str, Tensor]:
    point = int((curve["threshold"] >= threshold).sum()) - 1
    area = (curve["recall"].diff() * curve["precision"][1:]).sum()
    return {name: curve[name][point] for name in ("precision", "recall", "f1")} | {"average_precision": area}


def _below(thresholds: Tensor, point: int) -> Tensor:
    """Midway to the next confidence, where rounding in another runtime is least likely to change a decision."""
    here, lower = thresholds[point], thresholds[min(point + 1, len(thresholds) - 1)]
    middle = (here + lower) / 2
    return torch.where(middle > lower, middle, here)
