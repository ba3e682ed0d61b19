"""What a detector's head is."""

from abc import abstractmethod

from torch import Tensor

from uavlit.candidates import Candidates
from uavlit.models.parts import Part


class Head(Part):
    """Made as `Head(channels, cells, classes, **options)`, it maps features to outputs of its own shape."""

    task = "detection"

    @abstractmethod
    def loss(self, outputs: Tensor, boxes: Tensor, labels: Tensor) -> Tensor:
        """The mean loss a scene, against `boxes[batch, slots, 2]` in bins and `labels[batch, slots]` (-1 for none)."""

    @abstractmethod
    def decode(self, outputs: Tensor) -> Candidates:
        """The best candidates, most confident first, before non-maximum suppression."""
