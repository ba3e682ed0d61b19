"""Frequency keying."""

from torch import Tensor

from uavlit.signals.modulators.ask import ask
from uavlit.signals.waveforms import frequency_modulate


def fsk(levels: Tensor, durations: Tensor, deviation: Tensor, samples: int, cutoff: Tensor | None = None) -> Tensor:
    """Continuous-phase FSK at `levels[batch, k]` × `deviation`. A `cutoff` of BT × the symbol rate makes it GFSK."""
    return frequency_modulate(ask(levels, durations, samples, cutoff) * deviation)
