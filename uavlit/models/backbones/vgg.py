"""The paper's real-valued backbones: a 1-D VGG, and the same followed by an LSTM."""

from collections.abc import Callable
from typing import Annotated

import torch
from pydantic import Field, PositiveInt, validate_call
from torch import Tensor, nn

from uavlit.models.backbones.base import Backbone
from uavlit.models.layers import as_row, convolution
from uavlit.signals.scenes import BINS

# For each stage, the widths of its convolutions. A stage ends by pooling two cells into one.
Stages = Annotated[list[Annotated[list[PositiveInt], Field(min_length=1)]], Field(min_length=1, max_length=6)]


def stack_stages(
    stages: Stages, width: int, block: Callable[[int, int], nn.Module], pool: Callable[[], nn.Module]
) -> nn.Sequential:
    """VGG's layout for an input of `width` channels, from `block(inputs, outputs)` and `pool()`."""
    layers = nn.Sequential()
    for stage in stages:
        for outputs in stage:
            layers.append(block(width, outputs))
            width = outputs
        layers.append(pool())
    return layers


def compress(spectra: Tensor) -> tuple[Tensor, Tensor]:
    """Give each bin the magnitude log(1 + |X|), so that strong signals do not swamp weak ones.

    Returns the spectra with their phases kept, and that magnitude as `[batch, 1024, 1]`.
    """
    magnitude = (spectra[..., :1].square() + spectra[..., 1:].square() + 1e-12).sqrt()
    level = magnitude.log1p()
    return spectra * (level / magnitude), level


class Cnn(Backbone):
    """Three-tap convolutions with batch normalisation, on each bin's real part, imaginary part and magnitude."""

    @validate_call
    def __init__(self, stages: Stages) -> None:
        super().__init__()
        self.channels, self.cells = stages[-1][-1], BINS >> len(stages)
        self.layers = stack_stages(stages, 3, _block, lambda: nn.MaxPool2d((1, 2)))

    def forward(self, spectra: Tensor) -> Tensor:
        return self.layers(as_row(torch.cat(compress(spectra), -1)))[:, :, 0]


class Cldnn(Backbone):
    """`Cnn`, then an LSTM that runs both ways along frequency. The head's dense layers complete the CLDNN."""

    @validate_call
    def __init__(self, stages: Stages, hidden: PositiveInt | None = None) -> None:
        super().__init__()
        self.cnn = Cnn(stages)
        hidden = hidden or max(1, self.cnn.channels // 2)
        self.lstm = nn.LSTM(self.cnn.channels, hidden, batch_first=True, bidirectional=True)
        self.channels, self.cells = 2 * hidden, self.cnn.cells

    def forward(self, spectra: Tensor) -> Tensor:
        return self.lstm(self.cnn(spectra).mT)[0].mT


def _block(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(convolution(inputs, outputs, 3, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
