"""The default head: every 8 bins, each class proposes a box and says how likely it is to be right."""

import torch
from pydantic import PositiveInt, validate_call
from torch import Tensor, nn
from torch.nn import functional

from uavlit.boxes import iou
from uavlit.candidates import Candidates
from uavlit.models.heads.base import Head
from uavlit.models.layers import Residual, convolution
from uavlit.signals.scenes import BINS

_STRIDE = 8
_REACH = 10  # bins from a signal's centre within which an anchor answers for it
_USUAL_HALF_WIDTH = 16
_MATCH_IOU = 0.65
_KEPT = 32


class DenseHead(Head):
    """Outputs `[batch, 128, classes, 3]`: a logit, the centre's shift from the anchor, and the log width.

    The confidence is trained as the probability that both label and box count as a match, so it can be compared between
    classes and between nodes. `dilations` adds residual blocks, for context beyond the backbone's own.
    """

    anchors: Tensor

    @validate_call
    def __init__(
        self, channels: int, cells: int, classes: int, width: PositiveInt, dilations: list[PositiveInt]
    ) -> None:
        super().__init__()
        self.classes = classes
        anchors_a_cell = max(1, BINS // _STRIDE // cells)
        predict = convolution(width, anchors_a_cell * classes * 3)
        with torch.no_grad():
            predict.weight *= 0.1
            predict.get_parameter("bias").view(-1, 3)[:] = torch.tensor([-5.0, 0.0, 0.0])  # most anchors are empty
        entry = nn.Identity() if channels == width else convolution(channels, width)
        self.layers = nn.Sequential(entry, *(Residual(width, dilation) for dilation in dilations), predict)
        count = cells * anchors_a_cell
        self.register_buffer("anchors", (torch.arange(count) + 0.5) * BINS / count, persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        return (
            self.layers(features[:, :, None])
            .permute(0, 2, 3, 1)
            .reshape(-1, len(self.anchors), self.classes, 3)
            .float()
        )

    def loss(self, outputs: Tensor, boxes: Tensor, labels: Tensor) -> Tensor:
        distance = (boxes.mean(-1)[:, None] - self.anchors[:, None]).abs().masked_fill(labels[:, None] < 0, torch.inf)
        distance, signal = distance.min(-1)
        scene, anchor = (distance <= _REACH).nonzero(as_tuple=True)
        truth, label = boxes[scene, signal[scene, anchor]], labels[scene, signal[scene, anchor]]
        predicted = _boxes(outputs[scene, anchor, label], self.anchors[anchor])
        overlap = iou(predicted, truth)
        match = torch.sigmoid((overlap - _MATCH_IOU) / 0.03)
        target = torch.zeros_like(outputs[..., 0]).index_put_((scene, anchor, label), match.detach())
        confidence_loss = functional.binary_cross_entropy_with_logits(outputs[..., 0], target, reduction="sum")
        # Edge errors still give a gradient where the boxes do not overlap.
        edge_error = ((predicted - truth).abs().sum(-1) / truth.diff().squeeze(-1)).log1p()
        near_miss = torch.sigmoid((_MATCH_IOU - overlap) / 0.08)
        return (confidence_loss + (2 * edge_error + near_miss).sum()) / len(outputs)

    def decode(self, outputs: Tensor) -> Candidates:
        logits, best = outputs[..., 0].flatten(1).topk(_KEPT)
        chosen = outputs.flatten(1, 2).gather(1, best[..., None].expand(-1, -1, 3))
        anchors = self.anchors.repeat_interleave(self.classes)
        return Candidates(_boxes(chosen, anchors[best]), best % self.classes, logits.sigmoid())


def _boxes(outputs: Tensor, anchors: Tensor) -> Tensor:
    centre = anchors + _STRIDE * outputs[..., 1]
    half_width = _USUAL_HALF_WIDTH * outputs[..., 2].clamp(-5, 5).exp()
    return torch.stack([centre - half_width, centre + half_width], -1)
