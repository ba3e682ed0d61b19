"""The blind SNR estimator: a small network that weighs classical estimates of the noise floor."""

from typing import Any

import numpy as np
import torch
from pydantic import PositiveInt, validate_call
from torch import Tensor, nn

from uavlit.estimators import weighing
from uavlit.estimators.blocks import chunks_of
from uavlit.estimators.candidate_floors import Floors
from uavlit.estimators.measuring import SnrMeasurement, measure
from uavlit.models.parts import Part


class BlindSnr(Part):
    """A loose mask lets signal in, and a strict one is noisy and reads low. How the candidates differ shows which is
    which, so the network gives their weights, a correction of about its own error, and the size of that error.

    This holds and trains the weights. `estimators.weighing` applies them, and needs no torch to do so.
    """

    task = "snr"

    @validate_call
    def __init__(self, width: PositiveInt, depth: PositiveInt) -> None:
        super().__init__()
        standardise = nn.BatchNorm1d(weighing.INPUTS, weighing.VARIANCE_EPSILON, affine=False)
        self.enter = nn.ModuleList([standardise, nn.Linear(weighing.INPUTS, width)])
        self.blocks = nn.ModuleList(
            nn.ModuleDict({"1": nn.Linear(width, width), "3": nn.Linear(width, width)}) for _ in range(depth)
        )
        self.leave = nn.Linear(width, weighing.CANDIDATES + 2)
        nn.init.zeros_(self.leave.weight)

    def arrays(self) -> dict[str, np.ndarray]:
        """The weights, as the shipped `snr.npz` holds them."""
        return {name: tensor.numpy(force=True) for name, tensor in self.state_dict().items()}

    def measure(self, samples: Any, passband: float | None = None) -> SnrMeasurement:
        """As `uavlit.measure_snr`, with this model's weights."""
        return measure(chunks_of(samples), self.arrays(), passband)

    def forward(self, records: Tensor) -> Tensor:
        """The SNR in dB of each of `records[batch, samples]`, or NaN where only noise shows."""
        return torch.tensor([self.measure(record).snr_db for record in records], device=records.device)

    def weigh(self, floors: Floors) -> tuple[Tensor, Tensor]:
        """The log of the noise's share of the power, and the standard deviation of that, `[batch]` each."""
        standardised = self.enter[0](weighing.features(floors, torch))
        log_floor, correction, deviation = weighing.weigh(floors, standardised, dict(self.named_parameters()), torch)
        return log_floor + correction * deviation.detach(), deviation
