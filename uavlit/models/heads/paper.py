"""The paper's head: 16 sections, each with two boxes and one class vector."""

import torch
from pydantic import NonNegativeFloat, PositiveInt, validate_call
from torch import Tensor, nn
from torch.nn import functional

from uavlit.boxes import iou
from uavlit.candidates import Candidates
from uavlit.models.heads.base import Head
from uavlit.signals.scenes import BINS

SECTIONS = 16
_SECTION_BINS = BINS // SECTIONS
_BOXES = 2


class PaperHead(Head):
    """Dense layers to `[batch, 16, 6 + classes]`, all between 0 and 1.

    A section holds twice (centre within the section, square root of the width over the band, confidence), then the
    classes. `box_weight` and `empty_weight` are λ1 and λ2 of the paper's equation 3.
    """

    @validate_call
    def __init__(
        self,
        channels: int,
        cells: int,
        classes: int,
        hidden: PositiveInt,
        box_weight: NonNegativeFloat = 5.0,
        empty_weight: NonNegativeFloat = 0.5,
    ) -> None:
        super().__init__()
        self.classes, self.box_weight, self.empty_weight = classes, box_weight, empty_weight
        predict = nn.Linear(hidden, SECTIONS * (3 * _BOXES + classes))
        with torch.no_grad():  # start at narrow boxes that are seldom there
            predict.bias.view(SECTIONS, -1)[:] = torch.tensor([0.0, -1.5, -2.0] * _BOXES + [-1.5] * classes)
        self.layers = nn.Sequential(
            nn.Flatten(), nn.Linear(channels * cells, hidden), nn.LayerNorm(hidden), nn.LeakyReLU(0.1), predict
        )

    def forward(self, features: Tensor) -> Tensor:
        return self.layers(features).float().sigmoid().unflatten(1, (SECTIONS, -1))

    def loss(self, outputs: Tensor, boxes: Tensor, labels: Tensor) -> Tensor:
        """Equation 3. Of a section's signals the widest is its target, and of its boxes the closer one answers.

        Centres and widths are both measured in sections. As shares of the band, widths would hardly count.
        """
        sections = torch.arange(SECTIONS, device=outputs.device)
        inside = (boxes.mean(-1) // _SECTION_BINS)[:, None] == sections[:, None]
        width, signal = (boxes.diff().mT * (inside & (labels[:, None] >= 0))).max(-1)
        occupied = width > 0
        truth = boxes.gather(1, signal[..., None].expand(-1, -1, 2))
        centre, root_width = truth.mean(-1) / _SECTION_BINS - sections, (width / BINS).sqrt()

        proposals, class_scores = _split(outputs)
        centre_error = (proposals[..., 0] - centre[..., None]).square()
        box_error = centre_error + SECTIONS * (proposals[..., 1] - root_width[..., None]).square()
        overlap = iou(_boxes(proposals), truth[:, :, None]).detach()
        closer = (overlap - 1e-3 * box_error).argmax(-1)  # the error decides where neither overlaps
        answers = functional.one_hot(closer, _BOXES).bool() & occupied[..., None]
        confidence = proposals[..., 2]
        confidence_error = torch.where(
            answers, (confidence - overlap).square(), self.empty_weight * confidence.square()
        )
        classes = functional.one_hot(labels.gather(1, signal).clamp(min=0), self.classes)
        class_error = (class_scores - classes).square().sum(-1) * occupied
        return (self.box_weight * (box_error * answers).sum() + confidence_error.sum() + class_error.sum()) / len(
            outputs
        )

    def decode(self, outputs: Tensor) -> Candidates:
        proposals, class_scores = _split(outputs)
        class_score, label = class_scores.max(-1)
        confidence, order = (proposals[..., 2] * class_score[..., None]).flatten(1).topk(SECTIONS * _BOXES)
        boxes = _boxes(proposals).flatten(1, 2).gather(1, order[..., None].expand(-1, -1, 2))
        return Candidates(boxes, label.gather(1, order // _BOXES), confidence)


def _split(outputs: Tensor) -> tuple[Tensor, Tensor]:
    return outputs[..., : 3 * _BOXES].unflatten(-1, (_BOXES, 3)), outputs[..., 3 * _BOXES :]


def _boxes(proposals: Tensor) -> Tensor:
    """`[batch, 16, 2, 3]` proposals as boxes in bins."""
    centre = (torch.arange(SECTIONS, device=proposals.device)[:, None] + proposals[..., 0]) * _SECTION_BINS
    half_width = proposals[..., 1].square() * BINS / 2
    return torch.stack([centre - half_width, centre + half_width], -1)
