"""OFDM with a cyclic prefix."""

import torch
from torch import Tensor

from uavlit.signals.sampling import interpolate
from uavlit.signals.waveforms import phasor, ramp

OVERSAMPLING = 4  # of a symbol, so that linear interpolation is clean to about -30 dB


def ofdm(grid: Tensor, spacing: Tensor, prefix: Tensor, samples: int) -> Tensor:
    """`grid[batch, symbols, carriers]`, over and over, on carriers `spacing` apart around an empty one at 0 Hz.

    `prefix` is the cyclic prefix as a share of 1 / `spacing`.
    """
    batch, symbols, carriers = grid.shape
    half, size = carriers // 2, OVERSAMPLING * carriers
    spectrum = grid.new_zeros(batch, symbols, size)
    spectrum[..., -half:], spectrum[..., 1 : 1 + carriers - half] = grid[..., :half], grid[..., half:]
    position = ramp(samples, spacing) * (spacing / (1 + prefix))
    within = (position.frac() * (1 + prefix) + 1 - prefix).frac()
    periods = torch.fft.ifft(spectrum)
    closed = torch.cat([periods, periods[..., :1]], 2)  # a period's end leads to its own start, not to the next one's
    return interpolate(closed.flatten(1), position.floor() * (size + 1) + within * size)


def zadoff_chu(root: Tensor, length: int) -> Tensor:
    """The sequences `[..., length]` of `root[..., 1]`, for an odd `length`."""
    number = ramp(length, root)
    return phasor((number * (number + 1) / 2 % length) * root / -length)
