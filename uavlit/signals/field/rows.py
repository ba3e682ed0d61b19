"""What a family of waveforms is asked for, and the random draws that all families are built from.

Nothing here reads a value back from the device, so a GPU never waits for Python.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from uavlit.signals.draws import Draws
from uavlit.signals.sampling import interpolate
from uavlit.signals.waveforms import ramp


@dataclass(frozen=True)
class Rows:
    """An order for `[batch, samples]` waveforms around 0 Hz. Parameters are `[batch, 1]` columns.

    `bandwidth` is in cycles a sample and at most `widest`. A packet's parts are fitted into its first `length` samples.
    """

    bandwidth: Tensor
    widest: float
    length: Tensor
    samples: int
    draws: Draws

    def __len__(self) -> int:
        return len(self.bandwidth)

    @property
    def time(self) -> Tensor:
        return ramp(self.samples, self.bandwidth)

    def count(self, per_cycle: float) -> int:
        """Enough symbols to fill any row, at `per_cycle` symbols in a time of 1 / bandwidth."""
        return math.ceil(self.samples * self.widest * per_cycle) + 2

    def uniform(self, low: float | Tensor, high: float | Tensor, columns: int = 1) -> Tensor:
        return self.draws.uniform(low, high, len(self), columns)

    def log_uniform(self, low: float, high: float, columns: int = 1) -> Tensor:
        return self.draws.log_uniform(low, high, len(self), columns)

    def chance(self, probability: float | Tensor, columns: int = 1) -> Tensor:
        return self.uniform(0, 1, columns) < probability

    def sign(self) -> Tensor:
        return self.chance(0.5) * 2.0 - 1

    def symbols(self, order: Tensor | int, count: int) -> Tensor:
        """Whole numbers below `order`. In some rows a short pattern repeats, as padding and idle frames do."""
        number = ramp(count, self.bandwidth)
        repeated = self.chance(0.2) & (number > self.uniform(-0.5, 0.5) * self.length * self.bandwidth)
        source = torch.where(repeated, number % self.log_uniform(6, 200).floor(), number)
        return self.uniform(0, order, count).floor_().gather(1, source.long())

    def noise(self, columns: int | None = None) -> Tensor:
        return self.draws.normal(len(self), columns or self.samples, dtype=torch.complex64)

    def wander(self, rate: Tensor) -> Tensor:
        """A smooth random curve of about unit variance, which takes a new value every 1 / `rate` samples."""
        position = torch.addcmul(self.uniform(0, 1), self.time, rate)
        knots = self.draws.normal(len(self), self.samples // 16 + 8)
        return interpolate(knots, position + (position * (2 * math.pi)).sin_().div_(-2 * math.pi))
