"""Training the SNR classifiers."""

from typing import Any

from torch import Tensor
from torch.nn import functional

from uavlit.data.assorted import AssortedData
from uavlit.data.hopping import Records
from uavlit.errors import UserError
from uavlit.metrics.snr import GridScore, nearest_class
from uavlit.models.snr.classifier import SnrClassifier
from uavlit.tasks.base import Task


class SnrTask(Task):
    """Cross-entropy on each record's class. The score is minus the mean absolute error on the grid."""

    task = "snr"
    model: SnrClassifier

    def __init__(self, model: SnrClassifier, **optimiser: Any) -> None:
        super().__init__(model, **optimiser)
        self.score = GridScore(model.classes_db.tolist())

    def setup(self, stage: str) -> None:
        if isinstance(self.trainer.datamodule, AssortedData):  # type: ignore[attr-defined]
            raise UserError("dataset=assorted is for task=blind_snr: choose hopping or hopping_blind")

    def training_step(self, records: Records) -> Tensor:
        classes = nearest_class(records.snr_db, self.model.classes_db)
        loss = functional.cross_entropy(self.model.logits(records.samples), classes)
        self.log("train/loss", loss, prog_bar=True)
        return loss

    def on_validation_epoch_start(self) -> None:
        self.score.reset()

    def validation_step(self, records: Records) -> None:
        self.score.update(self.model(records.samples), records.snr_db)

    def on_validation_epoch_end(self) -> None:
        scores = self.score.compute()
        self.log("val/score", -scores["mae"], prog_bar=True, sync_dist=True)
        self.log_dict({f"val/{name}": scores[name] for name in ("mae", "mre", "accuracy")}, sync_dist=True)
