"""What every task shares: the optimiser, its schedule, and randomness that survives a resume."""

import math
from typing import Any, ClassVar, Literal

import torch
from lightning import LightningModule
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from pydantic import ConfigDict, NonNegativeFloat, PositiveFloat, validate_call
from torch import nn

from uavlit.errors import UserError
from uavlit.signals.draws import Draws
from uavlit.tasks.muon import Muon

_WARMUP_SHARE = 0.05


class Task(LightningModule):
    """Trains `model`, by default with AdamW. A subclass has a `training_step`, and logs a `val/score` to raise."""

    task: ClassVar[str]
    about: dict[str, Any] | None = None  # how to rebuild the model, which makes a checkpoint self-contained

    @validate_call(config=ConfigDict(arbitrary_types_allowed=True))
    def __init__(
        self,
        model: nn.Module,
        learning_rate: PositiveFloat,
        weight_decay: NonNegativeFloat = 0.0,
        optimizer: Literal["adamw", "muon"] = "adamw",
    ) -> None:
        super().__init__()
        self.model = model
        self.learning_rate, self.weight_decay, self.optimizer_name = learning_rate, weight_decay, optimizer

    def on_train_epoch_start(self) -> None:
        # Dropout and the like then draw the same numbers in a resumed run as in an unbroken one.
        seed = getattr(self.trainer.datamodule, "seed", 0)  # type: ignore[attr-defined]
        torch.manual_seed(Draws(seed, "model", self.current_epoch, self.global_rank).generator.initial_seed())

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["uavlit"] = self.about
        checkpoint["validation_score"] = float(self.trainer.callback_metrics.get("val/score", math.nan))

    def make_optimizer(self, groups: Any) -> torch.optim.Optimizer:
        if self.optimizer_name == "muon":
            return Muon(groups, self.learning_rate, self.weight_decay)
        return torch.optim.AdamW(
            groups, self.learning_rate, betas=(0.9, 0.98), weight_decay=self.weight_decay, foreach=True
        )

    def configure_optimizers(self) -> OptimizerLRScheduler:
        groups = [
            {"params": [weight for weight in self.parameters() if weight.ndim > 1]},
            {"params": [weight for weight in self.parameters() if weight.ndim <= 1], "weight_decay": 0.0},
        ]
        optimizer = self.make_optimizer(groups)
        steps = self.trainer.estimated_stepping_batches
        if steps < 1:
            raise UserError("training would take no step: raise trainer.limit_train_batches or trainer.max_steps")
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: _warm_up_then_decay(step, steps))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}


def _warm_up_then_decay(step: int, steps: float) -> float:
    return min((step + 1) / math.ceil(_WARMUP_SHARE * steps), (steps - step) / ((1 - _WARMUP_SHARE) * steps), 1.0)
