"""AM, FM and suppressed-carrier sidebands of a message `[batch, samples]`."""

import torch
from torch import Tensor

from uavlit.signals.waveforms import frequency_modulate


def am(message: Tensor, depth: Tensor) -> Tensor:
    """For a real `message` within ±1."""
    return 1 + depth * message + 0j


def fm(message: Tensor, deviation: Tensor) -> Tensor:
    """For a real `message`, which gives the `deviation` where it is 1."""
    return frequency_modulate(message * deviation)


def dsb(analytic: Tensor) -> Tensor:
    """Both sidebands of the message whose analytic signal is given."""
    return analytic.real + 0j


def ssb(analytic: Tensor, side: Tensor) -> Tensor:
    """Its upper sideband where `side` is 1, and its lower where that is -1."""
    return torch.complex(analytic.real, analytic.imag * side)
