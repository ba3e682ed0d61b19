"""The networks that the two-path paper compares.

Noise is alike all along a record, so each averages its features over time before its dense layers.
"""

from typing import ClassVar, Literal

import torch
from pydantic import PositiveInt, validate_call
from torch import Tensor, nn

from uavlit.models.parts import Part

Kernel = Literal[3, 5, 7]


class SnrBackbone(Part):
    """Maps images `[batch, 1, rows, columns]`, or else scaled samples `[batch, samples]`, to `[batch, features]`."""

    task = "snr"
    reads_images: ClassVar[bool] = True
    features: int


class TwoPathCnn(SnrBackbone):
    """A wide and a narrow kernel read the same image side by side. `fusion` joins or adds their feature maps."""

    @validate_call
    def __init__(
        self,
        kernels: tuple[Kernel, Kernel],
        channels: PositiveInt,
        fusion: Literal["concat", "add"],
        hidden: PositiveInt,
        rows: PositiveInt,
    ) -> None:
        super().__init__()
        self.features, self.fusion = hidden, fusion
        self.paths = nn.ModuleList(_stage(1, channels, kernel) for kernel in kernels)
        self.dense = _dense(channels * (2 if fusion == "concat" else 1) * (rows // 2), hidden, hidden)

    def forward(self, images: Tensor) -> Tensor:
        wide, narrow = (path(images).mean(3) for path in self.paths)
        return self.dense(torch.cat([wide, narrow], 1) if self.fusion == "concat" else wide + narrow)


class Cnn2d(SnrBackbone):
    """LeNet-5: two stages of convolution and pooling, then two dense layers."""

    @validate_call
    def __init__(
        self,
        kernel: Kernel,
        channels: tuple[PositiveInt, PositiveInt],
        hidden: tuple[PositiveInt, PositiveInt],
        rows: PositiveInt,
    ) -> None:
        super().__init__()
        self.features = hidden[1]
        self.stages = nn.Sequential(_stage(1, channels[0], kernel), _stage(*channels, kernel))
        self.dense = _dense(channels[1] * (rows // 4), *hidden)

    def forward(self, images: Tensor) -> Tensor:
        return self.dense(self.stages(images).mean(3))


class CnnLstm(SnrBackbone):
    """Convolutions over the raw samples, pooled into `steps` segments that an LSTM reads in turn."""

    reads_images = False

    @validate_call
    def __init__(self, taps: PositiveInt, channels: PositiveInt, steps: PositiveInt, hidden: PositiveInt) -> None:
        super().__init__()
        self.features = hidden
        self.convolutions = nn.Sequential(
            nn.Conv1d(1, channels, taps, stride=-(-taps // 2)),
            nn.ReLU(inplace=True),
            nn.Conv1d(channels, channels, 4, stride=4),
            nn.ReLU(inplace=True),
            nn.AdaptiveAvgPool1d(steps),
        )
        self.lstm = nn.LSTM(channels, hidden, batch_first=True)
        self.dense = _dense(hidden, hidden, hidden)

    def forward(self, samples: Tensor) -> Tensor:
        segments = self.convolutions(8 * samples[:, None])  # the axis leaves headroom, so the samples come small
        return self.dense(self.lstm(segments.mT)[0].mean(1))


def _stage(inputs: int, outputs: int, kernel: int) -> nn.Module:
    """Zero padding keeps the maps of all kernels the same size. Channels-last is several times faster on a CPU."""
    stage = nn.Sequential(nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2), nn.MaxPool2d(2), nn.ReLU())
    return stage.to(memory_format=torch.channels_last)  # type: ignore[call-overload]


def _dense(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Flatten(), nn.Linear(inputs, hidden), nn.SiLU(), nn.Linear(hidden, outputs), nn.SiLU())
