"""Training the detector that finds emissions."""

from typing import TYPE_CHECKING, Any

from torch import Tensor

from uavlit.metrics.wideband import BoxScore
from uavlit.models.wideband.decoding import decode
from uavlit.models.wideband.detector import WidebandDetector
from uavlit.tasks.base import Task

if TYPE_CHECKING:
    from uavlit.data.wideband import Tiles


class WidebandTask(Task):
    """Every validation also sets the detector's threshold, to the one with the best F1."""

    task = "wideband"
    model: WidebandDetector

    def __init__(self, model: WidebandDetector, **optimiser: Any) -> None:
        super().__init__(model, **optimiser)
        self.score = BoxScore()

    def training_step(self, tiles: "Tiles") -> Tensor:
        loss = self.model.head.loss(self.model(tiles.levels), tiles.used_boxes)
        self.log("train/loss", loss, prog_bar=True)
        return loss

    def on_validation_epoch_start(self) -> None:
        self.score.reset()

    def validation_step(self, tiles: "Tiles") -> None:
        for *outputs, boxes in zip(*self.model(tiles.levels), tiles.boxes, strict=True):
            self.score.update(*decode([own.numpy(force=True) for own in outputs]), boxes[boxes[:, 1] > boxes[:, 0]])

    def on_validation_epoch_end(self) -> None:
        scores = self.score.compute()
        self.model.threshold.fill_(scores["best_threshold"])
        self.log("val/score", scores["best_f1"], prog_bar=True, sync_dist=True)
        self.log("val/threshold", scores["best_threshold"], sync_dist=True)
