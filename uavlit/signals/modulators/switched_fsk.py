"""Frequency keying by a switch between oscillators. For a continuous phase, see `fsk`."""

from torch import Tensor

from uavlit.signals.modulators.ask import ask
from uavlit.signals.waveforms import phasor, ramp


def switched_fsk(signs: Tensor, durations: Tensor, deviation: Tensor, phase: Tensor, samples: int) -> Tensor:
    """`signs[batch, k]` of ±1 choose between free-running tones at ±`deviation`, which start at ±`phase` cycles."""
    return phasor(ask(signs, durations, samples).mul_(phase.addcmul(deviation, ramp(samples, deviation))))
