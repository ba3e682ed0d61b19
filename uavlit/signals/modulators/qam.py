"""PSK and QAM: their constellations, and raised-cosine pulses. For rectangular ones, see `ask`."""

import torch
from torch import Tensor

from uavlit.signals.filters import frequencies, root_raised_cosine
from uavlit.signals.sampling import interpolate
from uavlit.signals.waveforms import phasor, ramp

OVERSAMPLING = 4  # of a symbol, so that linear interpolation is clean to about -30 dB


def psk_points(numbers: Tensor, order: Tensor | int) -> Tensor:
    """The points with these `numbers`, from 0 to `order` - 1, on the unit circle."""
    return phasor((numbers + 0.5) / order)


def qam_points(in_phase: Tensor, quadrature: Tensor, side: Tensor | int) -> Tensor:
    """The points in these columns and rows, from 0 to `side` - 1, of a square constellation of mean power 1."""
    return torch.complex(in_phase * 2.0 - (side - 1), quadrature * 2.0 - (side - 1)) * (1.5 / (side**2 - 1)) ** 0.5


def shaped_qam(
    symbols: Tensor,
    symbol_rate: Tensor,
    rolloff: Tensor,
    samples: int,
    root: Tensor | bool = True,
    staggered: Tensor | bool = False,
) -> Tensor:
    """`symbols[batch, k]`, over and over, in (`root`) raised-cosine pulses. `staggered` sends Q half a symbol late."""
    root, staggered = (torch.as_tensor(flag, device=symbols.device) for flag in (root, staggered))
    spectrum = torch.fft.fft(symbols).repeat(1, OVERSAMPLING)
    response = root_raised_cosine(frequencies(spectrum).abs() * OVERSAMPLING, rolloff)
    wave = torch.fft.ifft(spectrum * torch.where(root, response, response.square()))
    wave = torch.complex(wave.real, torch.where(staggered, wave.imag.roll(OVERSAMPLING // 2, 1), wave.imag))
    return interpolate(wave, ramp(samples, symbol_rate) * (OVERSAMPLING * symbol_rate))
