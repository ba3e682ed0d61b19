"""What a family of waveforms is asked for, and the few shapes that all families are built from.

Nothing here reads a value back from the device, so a GPU never waits for Python.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from uavlit.signals.draws import Draws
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


def interpolate(values: Tensor, position: Tensor) -> Tensor:
    """Read each row of `values` at a fractional `position` of 0 or more, linearly, and around again past its end."""
    before = position.fmod(values.shape[1]).long()
    slope = values.roll(-1, 1) - values
    return values.gather(1, before).addcmul_(slope.gather(1, before), position.frac())


def steps(levels: Tensor, durations: Tensor, samples: int) -> Tensor:
    """Hold `levels[batch, k]` for `durations[batch, k]` samples each. A sample on an edge takes its share of both."""
    edges = durations.expand_as(levels)[:, :-1].cumsum(1).clamp(max=samples)
    jumps, index = levels.diff(), edges.long()
    late = jumps * edges.frac()
    changes = levels.new_zeros(len(levels), samples + 2).scatter_add_(1, index, jumps - late)
    return changes.scatter_add_(1, index + 1, late)[:, :samples].cumsum(1).add_(levels[:, :1])


def frequencies(signal: Tensor) -> Tensor:
    """The frequency of each bin of the signal's FFT, one-sided for a real one."""
    return (torch.fft.fftfreq if signal.is_complex() else torch.fft.rfftfreq)(signal.shape[-1], device=signal.device)


def filtered(signal: Tensor, response: Tensor) -> Tensor:
    """Filter circularly by a `response` at `frequencies(signal)`."""
    if signal.is_complex():
        return torch.fft.ifft(torch.fft.fft(signal).mul_(response))
    return torch.fft.irfft(torch.fft.rfft(signal).mul_(response), signal.shape[-1])


def gaussian(frequency: Tensor) -> Tensor:
    """A Gaussian response that is 3 dB down at a `frequency` of 1."""
    return frequency.square().clamp_(max=100).mul_(-math.log(2) / 2).exp_()


def smooth(signal: Tensor, cutoff: Tensor) -> Tensor:
    """A Gaussian low-pass that is 3 dB down at `cutoff`."""
    return filtered(signal, gaussian(frequencies(signal) / cutoff))
