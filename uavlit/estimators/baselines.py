"""Classical SNR estimators for real `records[batch, samples]`. Each gives dB, and -inf where it finds no signal.

Fading and hopping change the signal along a record, so the blind ones work on blocks of its analytic signal. `block`
counts real samples. All blocks share one noise level.
"""

import torch
from torch import Tensor

from uavlit.estimators.blocks import as_complex
from uavlit.signals.channel import instant_power, mean_power

_NARROWEST_BAND = 8  # bins


def m2m4(records: Tensor, block: int) -> Tensor:
    """For a constant envelope in Gaussian noise N, M4 − M2² = 2·M2·N − N² in each block. That is linear in the
    signal's power, so its mean over the blocks holds under any fading, and gives that power as √(2·M2² − M4)."""
    power = instant_power(_blocks(records, block))
    second, spread = power.mean((1, 2)), power.var(2).mean(1)
    signal = (second.square() - spread).clamp(min=0).sqrt()
    return _decibels(signal, second - signal)


def adaptive_spectrum_sensing(records: Tensor, block: int, significance: float) -> Tensor:
    """Halve each block's spectrum again and again, keeping the quieter half. The noise is that of the widest band on
    the way within which no later half is quieter by `significance` standard deviations."""
    blocks = _blocks(records, block)
    taper = torch.hann_window(blocks.shape[2], device=blocks.device)
    band = torch.fft.fft(blocks * taper).abs().square() / taper.square().sum()
    total, path = band.mean((1, 2)), [band]
    while band.shape[2] >= 2 * _NARROWEST_BAND:
        lower, upper = band[..., : band.shape[2] // 2], band[..., -(band.shape[2] // 2) :]
        band = torch.where(lower.mean(2, True) < upper.mean(2, True), lower, upper)
        path.append(band)
    levels = torch.stack([band.mean(2) for band in path], 2)
    bins = levels.new_tensor([band.shape[2] for band in path])
    # Under a Hann window it takes two bins to make one independent value.
    allowed = significance * (2 / bins - 2 / bins[:, None]).clamp(min=0).sqrt()
    has_quieter_part = ((levels[..., None] / levels[..., None, :]).log() > allowed).triu(1).any(3)
    noise = levels.gather(2, has_quieter_part.int().argmin(2, keepdim=True)).mean((1, 2))
    return _decibels(total - noise, noise)


def maximum_likelihood(records: Tensor, clean: Tensor) -> Tensor:
    """Data-aided: told the faded waveform `clean` but not its level, it projects each record onto that."""
    fitted = clean * ((records * clean).mean(1) / mean_power(clean))[:, None]
    return _decibels(mean_power(fitted), mean_power(records - fitted))


def _blocks(records: Tensor, block: int) -> Tensor:
    analytic = torch.as_tensor(as_complex(records.numpy(force=True)), device=records.device)
    length = min(block // 2, analytic.shape[1])
    return analytic.unfold(1, length, length)


def _decibels(signal: Tensor, noise: Tensor) -> Tensor:
    return 10 * (signal.clamp(min=0) / noise.clamp(min=0)).log10()
