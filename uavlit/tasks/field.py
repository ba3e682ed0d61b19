"""Training the model that names emissions."""

from typing import Any

from torch import Tensor
from torch.nn import functional
from torchmetrics.classification import MulticlassAccuracy

from uavlit.models.field import FieldModel
from uavlit.results import FIELD_LABELS
from uavlit.signals.field.examples import Examples
from uavlit.tasks.base import Task


class FieldTask(Task):
    """Plain cross-entropy. No example comes back in a later epoch, so the probabilities come out calibrated."""

    task = "field"
    model: FieldModel

    def __init__(self, model: FieldModel, **optimiser: Any) -> None:
        super().__init__(model, **optimiser)
        self.accuracy = MulticlassAccuracy(len(FIELD_LABELS), average="micro", validate_args=False)

    def training_step(self, examples: Examples) -> Tensor:
        loss = functional.cross_entropy(self.model.logits(examples.records, examples.lengths), examples.labels)
        self.log("train/loss", loss, prog_bar=True)
        return loss

    def on_validation_epoch_start(self) -> None:
        self.accuracy.reset()

    def validation_step(self, examples: Examples) -> None:
        self.accuracy.update(self.model.logits(examples.records, examples.lengths).argmax(1), examples.labels)
        self.log("val/score", self.accuracy, prog_bar=True, batch_size=len(examples.labels))
