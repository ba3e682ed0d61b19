"""Time and phase, from which the modulators are built. Frequencies are in cycles a sample."""

import math

import torch
from torch import Tensor

from uavlit.signals.draws import Draws


def phasor(cycles: Tensor) -> Tensor:
    """exp(2πj·cycles) as complex64. Pass float64 for more than a few thousand cycles."""
    radians = cycles.frac().float().mul_(2 * math.pi)
    return torch.complex(radians.cos(), radians.sin())


def ramp(samples: int, like: Tensor) -> Tensor:
    """The sample numbers 0, 1, ..., with the dtype and device of `like`."""
    return torch.arange(samples, device=like.device, dtype=like.dtype)


def tone(frequency: Tensor, samples: int, draws: Draws) -> Tensor:
    """Complex carriers `[batch, samples]` with random phases, worked out in the precision of `frequency[batch]`."""
    return phasor(frequency[:, None] * ramp(samples, frequency) + draws.uniform(0, 1, len(frequency), 1))


def frequency_modulate(frequency: Tensor) -> Tensor:
    """The continuous-phase wave whose instantaneous frequency is `frequency[batch, samples]`."""
    return phasor(frequency.cumsum(-1, dtype=torch.float64))
