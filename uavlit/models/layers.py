"""Layers along frequency.

They are 2-D layers on `[batch, channels, 1, cells]`, because both torch and ONNX Runtime have much faster kernels for
those than for 1-D ones.
"""

import torch
from torch import Tensor, nn


def convolution(
    inputs: int, outputs: int, taps: int = 1, dilation: int = 1, stride: int = 1, bias: bool = True
) -> nn.Conv2d:
    """A convolution that gives one cell for every `stride` cells."""
    padding = (dilation * (taps - 1) + 1 - stride) // 2
    return nn.Conv2d(inputs, outputs, (1, taps), (1, stride), (0, padding), (1, dilation), bias=bias)


def as_row(cells: Tensor) -> Tensor:
    """`[batch, cells, channels]` as `[batch, channels, 1, cells]`, which is channels-last without a copy."""
    return cells[:, None].permute(0, 3, 1, 2)


class Residual(nn.Module):
    """Adds what a cell learns from its neighbours `dilation` cells away. It starts as the identity."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.look = convolution(width, width, 3, dilation)
        self.mix = convolution(width, width)
        nn.init.kaiming_normal_(self.look.weight)
        nn.init.zeros_(self.mix.weight)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.mix(self.look(features).relu_())


class WholeBand(nn.Module):
    """Tells every cell what stands out anywhere in the band, such as how strong the other signals are."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.notice = convolution(width, width // 2)
        self.tell = convolution(width // 2, width)
        nn.init.zeros_(self.tell.weight)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.tell(torch.amax(self.notice(features), -1, keepdim=True))
