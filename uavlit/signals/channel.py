"""Power, fading and noise. SNR is always signal power over the noise variance in the whole sampled band."""

import torch
from torch import Tensor

from uavlit.signals.draws import Draws


def amplitude(level_db: Tensor) -> Tensor:
    return 10 ** (level_db / 20)


def instant_power(signal: Tensor) -> Tensor:
    """|x|² of a complex signal, without the square root that `abs` takes."""
    return signal.real.square().addcmul_(signal.imag, signal.imag)


def mean_power(signal: Tensor) -> Tensor:
    """Mean of |x|² over the last axis of a real or complex signal."""
    parts = torch.view_as_real(signal.resolve_conj()).flatten(-2) if signal.is_complex() else signal
    return torch.linalg.vector_norm(parts, dim=-1).square() / signal.shape[-1]


def unit_power(signal: Tensor) -> Tensor:
    """Scale each row to a mean power of 1. A silent row stays silent."""
    return signal * mean_power(signal).clamp(min=1e-30).rsqrt()[..., None]


def rayleigh(*shape: int, draws: Draws) -> Tensor:
    """Complex gains of flat Rayleigh fading, with a mean power of 1."""
    return draws.normal(*shape, dtype=torch.complex64)


def add_noise(signal: Tensor, snr_db: Tensor, draws: Draws, power: Tensor | None = None) -> Tensor:
    """Add white Gaussian noise, real or circular like `signal[..., samples]`, `snr_db[...]` below `power`.

    `power` is by default each row's own mean power.
    """
    deviation = (mean_power(signal) if power is None else power).sqrt() / amplitude(snr_db)
    return draws.normal(*signal.shape, dtype=signal.dtype).mul_(deviation[..., None]).add_(signal)
