"""Training the detector, and pretraining its backbone."""

from typing import Any

from torch import Tensor
from torch.nn import functional
from torchmetrics.classification import MulticlassAccuracy

from uavlit.metrics.detection import DetectionScore
from uavlit.models.classifier import SignalClassifier
from uavlit.models.detector import Detector
from uavlit.signals.scenes import Scenes
from uavlit.tasks.base import Task


class DetectionTask(Task):
    """Every validation also sets the detector's threshold, to the one with the best F1."""

    task = "detection"
    model: Detector

    def __init__(self, model: Detector, **optimiser: Any) -> None:
        super().__init__(model, **optimiser)
        self.score = DetectionScore(len(model.labels))

    def training_step(self, scenes: Scenes) -> Tensor:
        loss = self.model.head.loss(self.model.outputs(scenes.spectra), scenes.boxes, scenes.labels)
        self.log("train/loss", loss, prog_bar=True)
        return loss

    def on_validation_epoch_start(self) -> None:
        self.score.reset()

    def validation_step(self, scenes: Scenes) -> None:
        self.score.update(self.model(scenes.spectra), scenes.boxes, scenes.labels)

    def on_validation_epoch_end(self) -> None:
        scores = self.score.compute()
        self.model.threshold.fill_(scores["best_threshold"])
        self.log("val/score", scores["best_f1"], prog_bar=True, sync_dist=True)
        self.log("val/threshold", scores["best_threshold"], sync_dist=True)


class PretrainingTask(Task):
    """Cross-entropy on the class of each scene's only signal."""

    task = "pretraining"

    def __init__(self, model: SignalClassifier, **optimiser: Any) -> None:
        super().__init__(model, **optimiser)
        self.accuracy = MulticlassAccuracy(max(2, len(model.labels)), average="micro")

    def training_step(self, scenes: Scenes) -> Tensor:
        loss = functional.cross_entropy(self.model(scenes.spectra), scenes.labels[:, 0])
        self.log("train/loss", loss, prog_bar=True)
        return loss

    def on_validation_epoch_start(self) -> None:
        self.accuracy.reset()

    def validation_step(self, scenes: Scenes) -> None:
        self.accuracy.update(self.model(scenes.spectra).argmax(1), scenes.labels[:, 0])
        self.log("val/score", self.accuracy, prog_bar=True)
