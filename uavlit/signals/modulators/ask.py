"""Amplitude keying, and any other keying by rectangular pulses."""

import torch
from torch import Tensor

from uavlit.signals.filters import smooth
from uavlit.signals.sampling import steps


def ask(levels: Tensor, durations: Tensor, samples: int, cutoff: Tensor | None = None) -> Tensor:
    """Pulses of real or complex `levels[batch, k]`, each `durations[batch, k or 1]` long. The last one is held.

    With a `cutoff`, a Gaussian filter that is 3 dB down there rounds their edges.
    """
    if levels.is_complex():
        wave = torch.complex(steps(levels.real, durations, samples), steps(levels.imag, durations, samples))
    else:
        wave = steps(levels, durations, samples)
    return wave if cutoff is None else smooth(wave, cutoff)
