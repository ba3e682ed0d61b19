"""The multi-signal detector: any backbone, any head, then non-maximum suppression."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from uavlit.boxes import iou
from uavlit.candidates import Candidates
from uavlit.models.backbones.base import Backbone
from uavlit.models.detecting import Detecting
from uavlit.models.heads.base import Head
from uavlit.models.parts import Part
from uavlit.signals.scenes import BINS

_SAME_SIGNAL_IOU = 0.2


def normalise(spectra: Tensor) -> Tensor:
    """Complex spectra, or their parts, as `[batch, 1024, 2]` with a geometric mean power of 1, whatever the gain.

    Signals fill little of the band, so that mean follows the noise floor.
    """
    parts = torch.view_as_real(spectra) if spectra.is_complex() else spectra
    parts = parts / parts.abs().amax((1, 2), keepdim=True).clamp(min=1e-37)
    power = parts[..., 0].square() + parts[..., 1].square()
    return parts * (-0.5 * power.clamp(min=1e-12).log().mean(1)).exp()[:, None, None]


def suppress(candidates: Candidates, most_iou: float = _SAME_SIGNAL_IOU) -> Candidates:
    """Zero the confidence of each candidate that overlaps an earlier one, whatever its class. The surest come first."""
    boxes, labels, confidence = candidates
    overlap = iou(boxes[:, :, None], boxes[:, None])
    return Candidates(boxes, labels, confidence * (overlap.triu(1).amax(1) <= most_iou))


class Detector(Part, Detecting):
    """`head` is called as `head(channels, cells, classes)`, to fit it to the backbone and to `labels`."""

    task = "detection"
    threshold: Tensor

    def __init__(self, backbone: Backbone, head: Callable[..., Head], labels: Sequence[str]) -> None:
        super().__init__()
        self.labels = tuple(labels)
        self.backbone = backbone
        self.head = head(channels=backbone.channels, cells=backbone.cells, classes=len(labels))
        self.register_buffer("threshold", torch.tensor(0.5))

    def outputs(self, spectra: Tensor) -> Tensor:
        """What the head gives, before decoding."""
        return self.head(self.backbone(normalise(spectra)))

    def forward(self, spectra: Tensor) -> Candidates:
        """Candidates for complex `spectra[batch, 1024]`, or their parts `[batch, 1024, 2]`, at any confidence."""
        boxes, labels, confidence = self.head.decode(self.outputs(spectra))
        return suppress(Candidates(boxes.clamp(0, BINS), labels, confidence))

    @torch.inference_mode()
    def candidates(self, parts: np.ndarray) -> Candidates:
        return self(torch.from_numpy(parts).to(self.threshold.device))
