"""What oscillators, paths and receivers do to a signal. Parameters are numbers or `[batch, 1]` columns."""

import math
from dataclasses import replace

import torch
from torch import Tensor

from uavlit.signals.channel import amplitude, unit_power
from uavlit.signals.field.rows import Rows
from uavlit.signals.waveforms import phasor, ramp

HOLD = 8  # samples over which slow changes are taken as steady
ECHOES = 6


def unsteady(rows: Rows, drift: Tensor, offset: Tensor | float = 0.0) -> Tensor:
    """A carrier at `offset` that fades, has phase noise, and moves by about `drift` through Doppler and warming up."""
    held = replace(rows, length=rows.length / HOLD, samples=math.ceil(rows.samples / HOLD))
    progress = held.time / held.length
    haste = rows.log_uniform(1, 100)
    settling = (progress * -haste).clamp_(min=-30).exp_() * (rows.uniform(-1, 1) * haste.sqrt())
    slow = held.wander(rows.log_uniform(0.5, 8) / held.length)
    jitter = rows.draws.normal(len(rows), held.samples) * rows.bandwidth.sqrt() * rows.log_uniform(3e-5, 2e-3)
    frequency = (settling + (progress.clamp(max=1) - 0.5) * rows.uniform(-1, 1) + 0.2 * slow) * drift + jitter + offset
    reached = (frequency * HOLD).cumsum(1, dtype=torch.float64).frac_().float()
    wave = phasor(torch.addcmul(reached[..., None], frequency[..., None], ramp(HOLD, frequency) - HOLD))
    fading = (slow * rows.chance(0.4) * rows.log_uniform(0.01, 0.25)).exp_()
    return wave.mul_(fading[..., None]).flatten(1)[:, : rows.samples]


def multipath(rows: Rows, deepest: float = 0.7) -> Tensor:
    """The frequency response of a direct path, and in half of the rows echoes up to about `deepest` as strong."""
    strength = rows.chance(0.5) * rows.log_uniform(0.08, deepest)
    spread = (rows.log_uniform(0.1, 9) / rows.bandwidth).minimum(rows.length / 25)
    lateness = rows.uniform(0, 1, ECHOES)
    gains = unit_power(rows.noise(ECHOES) * (lateness * -2).exp_()) * (strength / math.sqrt(ECHOES))
    taps = lateness.new_zeros(len(rows), rows.samples, 2)
    taps[:, 0, 0] = 1
    taps.scatter_add_(1, (lateness * spread).ceil_().long()[..., None].expand(-1, -1, 2), torch.view_as_real(gains))
    return torch.fft.fft(torch.view_as_complex(taps))


def with_image(signal: Tensor, rejection_db: Tensor) -> Tensor:
    """Add, in place, the mirror image that unequal I and Q branches leave."""
    signal.real.mul_(1 + amplitude(-rejection_db))
    signal.imag.mul_(1 - amplitude(-rejection_db))
    return signal


def clipped(signal: Tensor, full_scale: Tensor | float = 1.0) -> Tensor:
    """Limit I and Q separately, as a converter does."""
    limit = torch.as_tensor(full_scale, device=signal.device)[..., None]
    return torch.view_as_complex(torch.view_as_real(signal).clamp(-limit, limit))


def quantised(signal: Tensor, bits: int) -> Tensor:
    """Round I and Q to the levels of a signed converter whose full scale is 1."""
    levels = 2 ** (bits - 1)
    counts = (torch.view_as_real(signal) * levels).round_().clamp_(-levels, levels - 1)
    return torch.view_as_complex(counts.div_(levels))
