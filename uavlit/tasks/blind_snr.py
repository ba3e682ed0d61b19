"""Training the blind SNR estimator."""

import math

from torch import Tensor

from uavlit.data.assorted import AssortedData, Evidence
from uavlit.errors import UserError
from uavlit.estimators.candidate_floors import Floors
from uavlit.models.snr.blind import BlindSnr
from uavlit.tasks.base import Task

_MEAN_ABSOLUTE_NORMAL = math.sqrt(2 / math.pi)


class BlindSnrTask(Task):
    """The target is the noise that each record really holds, so the noise's own chance does not blur it.

    The loss is Laplace's log-likelihood, which hopeless records cannot sway, scaled so that the deviation is that of
    a normal error. The score is minus that loss.
    """

    task = "snr"
    model: BlindSnr

    def setup(self, stage: str) -> None:
        if not isinstance(self.trainer.datamodule, AssortedData):  # type: ignore[attr-defined]
            raise UserError("task=blind_snr learns from dataset=assorted")

    def training_step(self, evidence: Evidence) -> Tensor:
        loss = self.loss(evidence)
        self.log("train/loss", loss)
        return loss

    def validation_step(self, evidence: Evidence) -> None:
        self.log("val/score", -self.loss(evidence), prog_bar=True, sync_dist=True, batch_size=len(evidence.samples))

    def loss(self, evidence: Evidence) -> Tensor:
        log_share, deviation = self.model.weigh(Floors(*evidence[:3]))
        spread = _MEAN_ABSOLUTE_NORMAL * deviation
        return ((log_share - evidence.log_noise_share).abs() / spread + spread.log()).mean()
