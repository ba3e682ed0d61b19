"""Real signals on a carrier, steady or hopping."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from uavlit.signals.waveforms import frequency_modulate, phasor, ramp


def upconverted(baseband: Tensor, carrier: Tensor, phase: Tensor) -> Tensor:
    """Re(`baseband` · exp(2πj (`carrier` · n + `phase`))), for a real or complex `baseband[batch, samples]`."""
    radians = torch.addcmul(phase, carrier, ramp(baseband.shape[1], carrier)).frac_().mul_(2 * math.pi)
    wave = radians.cos().mul_(baseband.real)
    return wave.addcmul_(radians.sin_(), baseband.imag, value=-1) if baseband.is_complex() else wave


class HoppedCarrier:
    """A real, continuous-phase carrier that stays `duration` samples at a time on one of `frequencies` (float64).

    It equals `fsk` times `ask`, and is many times faster, since the sines and cosines come from a small table.
    """

    def __init__(self, frequencies: Tensor, duration: int) -> None:
        self.cycles = frequencies * duration
        tones = phasor(-frequencies[:, None] * ramp(duration, frequencies))
        self.tones = torch.view_as_real(tones).mT.flatten(0, 1)  # a row of cos and a row of -sin for each frequency

    def __call__(self, numbers: Tensor, gains: Tensor) -> Tensor:
        """`[batch, k * duration]` on the frequencies with `numbers[batch, k]`, times complex `gains[batch, k]`."""
        opening = frequency_modulate(self.cycles.to(numbers.device)[numbers].roll(1, -1)) * gains
        rows, weights = torch.stack([2 * numbers, 2 * numbers + 1], 2), torch.view_as_real(opening)
        waves = functional.embedding_bag(
            rows.view(-1, 2), self.tones.to(numbers.device), mode="sum", per_sample_weights=weights.view(-1, 2)
        )
        return waves.view(len(numbers), -1)
