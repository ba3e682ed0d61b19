"""A backbone as a classifier of single signals, which is how the paper pretrains it."""

from collections.abc import Sequence

from torch import Tensor, nn

from uavlit.models.backbones.base import Backbone
from uavlit.models.detector import normalise
from uavlit.models.parts import Part


class SignalClassifier(Part):
    task = "pretraining"

    def __init__(self, backbone: Backbone, labels: Sequence[str]) -> None:
        super().__init__()
        self.labels = tuple(labels)
        self.backbone = backbone
        self.classify = nn.Linear(backbone.channels * backbone.cells, len(labels))

    def forward(self, spectra: Tensor) -> Tensor:
        """Logits `[batch, classes]` for complex `spectra[batch, 1024]`."""
        return self.classify(self.backbone(normalise(spectra)).flatten(1))
