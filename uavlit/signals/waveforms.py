"""Baseband waveforms, a batch at a time.

Parameters are `[batch]` tensors and results are `[batch, samples]`, at no particular power. Frequencies are in cycles a
sample. Symbols and their timing are random.
"""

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
    """A complex carrier with a random phase. The phase is worked out in the precision of `frequency`."""
    return phasor(frequency[:, None] * ramp(samples, frequency) + draws.uniform(0, 1, len(frequency), 1))


def symbol_clock(symbol_samples: Tensor, samples: int, draws: Draws) -> tuple[Tensor, int]:
    """Each sample's symbol number, from a random point within the first symbol, and how many symbols that takes."""
    position = ramp(samples, symbol_samples) / symbol_samples[:, None] + draws.uniform(0, 1, len(symbol_samples), 1)
    clock = position.long()
    return clock, int(clock[:, -1].max()) + 1


def ask(levels: Tensor, symbol_samples: Tensor, samples: int, draws: Draws) -> Tensor:
    """Real rectangular pulses of equally likely heights 0 .. `levels` - 1."""
    clock, symbols = symbol_clock(symbol_samples, samples, draws)
    return draws.uniform(0, levels[:, None], len(levels), symbols).floor().gather(1, clock)


def qam_symbols(side: int, *shape: int, draws: Draws) -> Tensor:
    """Equally likely points of a square constellation of `side` × `side`."""
    return torch.view_as_complex(draws.integers(side, *shape, 2) * 2.0 - (side - 1))


def qam(side: int, symbol_samples: Tensor, samples: int, draws: Draws) -> Tensor:
    """Rectangular pulses of square QAM; `side=4` is 16QAM."""
    clock, symbols = symbol_clock(symbol_samples, samples, draws)
    return qam_symbols(side, len(clock), symbols, draws=draws).gather(1, clock)


def keyed_tones(spacing: Tensor, symbol_samples: Tensor, samples: int, draws: Draws) -> Tensor:
    """2FSK that switches between free-running tones at ± `spacing` / 2, so its phase jumps."""
    sign = ask(torch.full_like(spacing, 2), symbol_samples, samples, draws) - 0.5
    return phasor(sign * (spacing[:, None] * ramp(samples, spacing) + draws.uniform(0, 2, len(spacing), 1)))


def frequency_modulate(frequency: Tensor) -> Tensor:
    """The continuous-phase wave whose instantaneous frequency is `frequency[batch, samples]`."""
    return phasor(frequency.cumsum(-1, dtype=torch.float64))


def analytic_message(highest: Tensor, samples: int, draws: Draws) -> Tensor:
    """Gaussian noise that is flat from 0 to `highest`: the upper sideband of the message in its real part.

    It is cut from a period twice as long, so that it does not repeat within `samples`.
    """
    edge = highest[:, None] * 2 * samples
    lines = math.ceil(edge.max())
    share = (edge + 0.5 - ramp(lines + 1, edge)).clamp(0, 1)
    share[:, 0] /= 2  # the line at 0 is shared with the other sideband
    spectrum = draws.normal(len(edge), lines + 1, dtype=torch.complex64) * share.sqrt().float()
    return torch.fft.ifft(spectrum, n=2 * samples, norm="forward")[:, :samples]
