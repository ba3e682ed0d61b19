"""What the modulators are given to send: random symbols, their timing, and an analog message.

Parameters are `[batch, 1]` columns, in samples or in cycles a sample.
"""

import math

import torch
from torch import Tensor

from uavlit.signals.draws import Draws
from uavlit.signals.modulators.qam import qam_points
from uavlit.signals.waveforms import ramp


def symbol_durations(symbol_samples: Tensor, samples: int, draws: Draws) -> Tensor:
    """`[batch, k]` symbols that fill `samples`, from a random point within the first. Each ends on a whole sample."""
    count = math.ceil(samples / symbol_samples.min()) + 1
    edges = (ramp(count + 1, symbol_samples) - draws.uniform(0, 1, len(symbol_samples), 1)) * symbol_samples
    return edges.ceil_().clamp_(min=0).diff()


def levels(order: Tensor | int, *shape: int, draws: Draws) -> Tensor:
    """Equally likely whole numbers from 0 to `order` - 1, as floats."""
    return draws.uniform(0, order, *shape).floor_()


def qam_symbols(side: int, *shape: int, draws: Draws) -> Tensor:
    """Equally likely points of a square constellation; `side=4` is 16QAM."""
    in_phase, quadrature = levels(side, 2, *shape, draws=draws)
    return qam_points(in_phase, quadrature, side)


def analytic_message(highest: Tensor, samples: int, draws: Draws) -> Tensor:
    """Gaussian noise that is flat from 0 to `highest`: the upper sideband of the message in its real part.

    It is cut from a period twice as long, so that it does not repeat within `samples`.
    """
    edge = highest * 2 * samples
    lines = math.ceil(edge.max())
    share = (edge + 0.5 - ramp(lines + 1, edge)).clamp(0, 1)
    share[:, 0] /= 2  # the line at 0 is shared with the other sideband
    spectrum = draws.normal(len(edge), lines + 1, dtype=torch.complex64) * share.sqrt().float()
    return torch.fft.ifft(spectrum, n=2 * samples, norm="forward")[:, :samples]
