"""The paper's complex-valued backbone.

A complex feature map is `[batch, 2·channels, 1, cells]`, real parts first.
"""

from typing import Literal

import torch
from pydantic import validate_call
from torch import Tensor, nn
from torch.nn import functional

from uavlit.models.backbones.base import Backbone
from uavlit.models.backbones.vgg import Stages, compress, stack_stages
from uavlit.models.layers import as_row
from uavlit.signals.scenes import BINS


def power(features: Tensor) -> Tensor:
    real, imaginary = features.square().chunk(2, 1)
    return real + imaginary


class ComplexConvolution(nn.Module):
    """(A + jB) * (x + jy) = (A*x − B*y) + j(B*x + A*y), with three taps, as one real convolution."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(2, outputs, inputs, 1, 3) / (6 * inputs) ** 0.5)

    def forward(self, features: Tensor) -> Tensor:
        real, imaginary = self.weight
        weight = torch.cat([torch.cat([real, -imaginary], 1), torch.cat([imaginary, real], 1)])
        return functional.conv2d(features, weight, padding=(0, 1))


class ComplexNormalisation(nn.Module):
    """Batch-normalise each channel's magnitude, cut it off at zero as modReLU does, and keep its phase."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.norm = nn.BatchNorm2d(channels)
        nn.init.constant_(self.norm.bias, 0.5)

    def forward(self, features: Tensor) -> Tensor:
        magnitude = (power(features) + 1e-3).sqrt()
        gain = self.norm(magnitude).relu() / magnitude
        return features * torch.cat([gain, gain], 1)


class ComplexMaxPool(nn.Module):
    """Of each two cells, keep the complex value with the greater magnitude."""

    def forward(self, features: Tensor) -> Tensor:
        first, second = power(features.detach()).unflatten(-1, (-1, 2)).unbind(-1)
        second_wins = (second > first).to(features.dtype)
        first, second = features.unflatten(-1, (-1, 2)).unbind(-1)
        return torch.lerp(first, second, torch.cat([second_wins, second_wins], 1))


class ComplexConv(Backbone):
    """The complex twin of `Cnn`.

    With `activation="crelu"` (Trabelsi's), real and imaginary parts are cut off each on their own; here they are also
    normalised and pooled that way. Like `Cnn`, it is given each bin's magnitude.

    With `"modrelu"` every layer commutes with a rotation of phase, and the features ignore the carrier's phase: they
    are each channel's magnitude, and how its phase agrees with the next one's. Such layers cannot average the power of
    bins whose phases are random, so a deep stack of them learns poorly.

    A checkpoint that names no activation has this one.
    """

    @validate_call
    def __init__(self, stages: Stages, activation: Literal["crelu", "modrelu"] = "modrelu") -> None:
        super().__init__()
        self.channels, self.cells = 2 * stages[-1][-1], BINS >> len(stages)
        self.ignores_phase = activation == "modrelu"
        if self.ignores_phase:
            self.layers = stack_stages(stages, 1, _modrelu_block, ComplexMaxPool)
        else:
            self.layers = stack_stages(stages, 2, _crelu_block, lambda: nn.MaxPool2d((1, 2)))

    def forward(self, spectra: Tensor) -> Tensor:
        compressed, level = compress(spectra)
        if self.ignores_phase:
            return _without_phase(self.layers(as_row(compressed))[:, :, 0])
        real, imaginary = compressed.chunk(2, -1)
        return self.layers(as_row(torch.cat([real, level, imaginary, torch.zeros_like(level)], -1)))[:, :, 0]


def _without_phase(features: Tensor) -> Tensor:
    real, imaginary = features.chunk(2, 1)
    agreement = real * real.roll(1, 1) + imaginary * imaginary.roll(1, 1)
    magnitude = (power(features) + 1e-3).sqrt()
    return torch.cat([magnitude, agreement / (magnitude + magnitude.roll(1, 1))], 1)


def _crelu_block(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(ComplexConvolution(inputs, outputs), nn.BatchNorm2d(2 * outputs), nn.ReLU(inplace=True))


def _modrelu_block(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(ComplexConvolution(inputs, outputs), ComplexNormalisation(outputs))
