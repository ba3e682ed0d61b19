"""SNR as a classification: an image, a backbone, and a head that scores each class."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from uavlit.models.parts import Part
from uavlit.models.snr.backbones import SnrBackbone
from uavlit.models.snr.imaging import Imaging


class LinearClasses(Part):
    """A free score for every class, as in the paper."""

    task = "snr"

    def __init__(self, features: int, classes_db: Sequence[float]) -> None:
        super().__init__()
        self.scores = nn.Linear(features, len(classes_db))

    def forward(self, features: Tensor) -> Tensor:
        return self.scores(features)


class OrderedClasses(Part):
    """Scores from a bell curve over the classes, whose centre and width it predicts, so neighbours learn together."""

    task = "snr"
    classes_db: Tensor

    def __init__(self, features: int, classes_db: Sequence[float]) -> None:
        super().__init__()
        self.curve = nn.Linear(features, 2)
        self.register_buffer("classes_db", torch.tensor(classes_db), persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        centre, log_sharpness = self.curve(features)[..., None].unbind(1)
        distance = (self.classes_db - self.classes_db.mean()) / self.classes_db.std() - centre
        return -torch.hypot(distance * log_sharpness.exp(), torch.ones_like(distance))


class SnrClassifier(Part):
    """`head` is called as `head(features, classes_db)`."""

    task = "snr"
    classes_db: Tensor

    def __init__(
        self, imaging: Imaging, backbone: SnrBackbone, head: Callable[..., Part], classes_db: Sequence[float]
    ) -> None:
        super().__init__()
        classes_db = sorted(map(float, classes_db))
        self.imaging, self.backbone = imaging, backbone
        self.head = head(features=backbone.features, classes_db=classes_db)
        self.register_buffer("classes_db", torch.tensor(classes_db), persistent=False)

    def logits(self, records: Tensor) -> Tensor:
        seen = self.imaging(records) if self.backbone.reads_images else self.imaging.scaled(records)
        return self.head(self.backbone(seen))

    def forward(self, records: Tensor) -> Tensor:
        """The SNR in dB of real `records[batch, samples]`: the mean of the classes, by their probabilities."""
        return self.logits(records).softmax(1) @ self.classes_db
