"""The blind SNR estimator: a small network that weighs classical estimates of the noise floor."""

import math
from typing import Any

import torch
from pydantic import PositiveInt, validate_call
from torch import Tensor, nn

from uavlit.estimators.blocks import chunks_of
from uavlit.estimators.floors import LADDERS, RUNGS, Floors, candidate_floors
from uavlit.estimators.measuring import SnrMeasurement, measure
from uavlit.models.parts import Part

_CANDIDATES = LADDERS * RUNGS
_INPUTS = 2 * _CANDIDATES + 2
_DEEPEST_GUESS = 0.8  # 3.5 dB under the floor that shows; where skirts bury the noise, a deeper one is a gamble


class BlindSnr(Part):
    """A loose mask lets signal in, and a strict one is noisy and reads low. How the candidates differ shows which is
    which, so the network gives their weights, a correction of about its own error, and the size of that error."""

    task = "snr"

    @validate_call
    def __init__(self, width: PositiveInt, depth: PositiveInt) -> None:
        super().__init__()
        self.enter = nn.Sequential(nn.BatchNorm1d(_INPUTS, affine=False), nn.Linear(_INPUTS, width))
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.SiLU(), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, width)) for _ in range(depth)
        )
        self.leave = nn.Linear(width, _CANDIDATES + 2)
        nn.init.zeros_(self.leave.weight)

    def measure(self, samples: Any, passband: float | None = None) -> SnrMeasurement:
        """As `uavlit.measure_snr`, with this model's weights."""
        return measure(chunks_of(samples), self.meter, passband)

    def forward(self, records: Tensor) -> Tensor:
        """The SNR in dB of each of `records[batch, samples]`, or NaN where only noise shows."""
        return torch.tensor([self.measure(record).snr_db for record in records], device=records.device)

    def weigh(self, floors: Floors) -> tuple[Tensor, Tensor]:
        """The log of the noise's share of the power, and the standard deviation of that, `[batch]` each."""
        levels, chance = floors.level.log(), floors.samples.rsqrt()[:, None]
        anchor = levels[:, 0, RUNGS // 2, None]
        inputs = [
            (_steps(levels - anchor[..., None]) / (2 * chance)).asinh(),
            _steps(floors.kept.logit(1e-3)),
            (anchor / chance).asinh(),
            chance.log(),
        ]
        state = self.enter(torch.cat(inputs, 1))
        for block in self.blocks:
            state = state + block(state)
        preference, correction, log_error = self.leave(state).split([_CANDIDATES, 1, 1], 1)
        weights = (preference + floors.kept.flatten(1).clamp(min=1e-12).log()).softmax(1)
        deviation = 3 * chance * log_error.clamp(max=-math.log(1e-3)).exp()
        correction = correction * deviation.detach()
        if not self.training:
            correction = correction.clamp(min=-_DEEPEST_GUESS)
        log_share = (weights * levels.flatten(1)).sum(1, keepdim=True) + correction
        return log_share[:, 0], deviation[:, 0]

    def meter(self, blocks: Tensor) -> tuple[Tensor, Tensor]:
        """As `weigh`, from `blocks[batch, samples]`."""
        return self.weigh(candidate_floors(blocks.to(self.leave.weight.device)))


def _steps(ladders: Tensor) -> Tensor:
    """Each ladder as one rung and the differences between rungs, which are small and say the most."""
    return torch.cat([ladders[:, :, 2:3], ladders.diff(dim=2)], 2).flatten(1)
