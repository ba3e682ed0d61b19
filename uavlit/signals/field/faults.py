"""What oscillators, paths and receivers do to a signal. Parameters are numbers or `[batch, 1]` columns."""

import torch
from torch import Tensor

from uavlit.signals.channel import amplitude
from uavlit.signals.field.rows import Rows, frequencies
from uavlit.signals.waveforms import frequency_modulate, phasor


def unsteady(rows: Rows, drift: Tensor, offset: Tensor | float = 0.0) -> Tensor:
    """A carrier at `offset` that fades, has phase noise, and moves by about `drift` through Doppler and warming up."""
    progress = rows.time / rows.length
    haste = rows.log_uniform(1, 100)
    settling = (progress * -haste).clamp_(min=-30).exp_() * (rows.uniform(-1, 1) * haste.sqrt())
    slow = rows.wander(rows.log_uniform(0.5, 8) / rows.length)
    jitter = rows.draws.normal(len(rows), rows.samples) * rows.bandwidth.sqrt() * rows.log_uniform(1e-4, 4e-3)
    frequency = (settling + (progress.clamp(max=1) - 0.5) * rows.uniform(-1, 1) + 0.2 * slow) * drift + jitter
    fading = (slow * rows.chance(0.4) * rows.log_uniform(0.01, 0.25)).exp_()
    return frequency_modulate(frequency + offset) * fading


def multipath(rows: Rows, signal: Tensor) -> Tensor:
    """The response, at `frequencies(signal)`, of a direct path and in half of the rows two weaker, later ones."""
    strength = rows.chance(0.5) * rows.log_uniform(0.08, 0.7)
    delay = (rows.log_uniform(0.05, 4) / rows.bandwidth).minimum(rows.length / 50)
    first, second = (phasor(rows.uniform(0, 1) - frequencies(signal) * (delay * late)) for late in (1, 2.3))
    return first.add_(second * rows.uniform(0, 0.6)).mul_(strength).add_(1)


def with_image(signal: Tensor, rejection_db: Tensor) -> Tensor:
    """Add the mirror image that unequal I and Q branches leave."""
    return signal.conj_physical().mul_(amplitude(-rejection_db)).add_(signal)


def clipped(signal: Tensor, full_scale: Tensor | float = 1.0) -> Tensor:
    """Limit I and Q separately, as a converter does."""
    limit = full_scale[..., None] if isinstance(full_scale, Tensor) else full_scale
    return torch.view_as_complex(torch.view_as_real(signal).clamp(-limit, limit))


def quantised(signal: Tensor, bits: int) -> Tensor:
    """Round I and Q to the levels of a signed converter whose full scale is 1."""
    levels = 2 ** (bits - 1)
    return torch.view_as_complex((torch.view_as_real(signal) * levels).round_().clamp_(-levels, levels - 1) / levels)
