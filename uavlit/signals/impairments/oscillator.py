"""A carrier that is off tune, drifts and has phase noise, and the spurs beside it."""

import torch
from torch import Tensor

from uavlit.signals.waveforms import phasor, ramp

HOLD = 8  # samples over which slow changes are taken as steady
SPUR_PERIOD = 4096  # samples; spurs lie on multiples of its inverse, so that one period serves a whole recording


def oscillator(frequency: Tensor, amplitude: Tensor, samples: int) -> Tensor:
    """The carrier whose `frequency` and `amplitude`, `[batch, steps]` each, take a new value every `HOLD` samples."""
    reached = (frequency * HOLD).cumsum(1, dtype=torch.float64).frac_().float()
    wave = phasor(torch.addcmul(reached[..., None], frequency[..., None], ramp(HOLD, frequency) - HOLD))
    return wave.mul_(amplitude[..., None]).flatten(1)[:, :samples]


def lines(frequency: Tensor, amplitude: Tensor, samples: int) -> Tensor:
    """The sum `[..., samples]` of steady tones, at `frequency[..., k]` with the complex `amplitude[..., k]`."""
    spectrum = amplitude.new_zeros(*amplitude.shape[:-1], SPUR_PERIOD)
    spectrum.scatter_(-1, (frequency * SPUR_PERIOD).round().long() % SPUR_PERIOD, amplitude)
    return torch.fft.ifft(spectrum, norm="forward").tile(-(-samples // SPUR_PERIOD))[..., :samples]
