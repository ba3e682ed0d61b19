"""The detector's backbone."""

from typing import Annotated

import torch
from pydantic import Field, validate_call
from torch import Tensor, nn
from torch.nn import functional

from uavlit.models.parts import Part
from uavlit.models.wideband.grids import GRIDS
from uavlit.models.wideband.levels import Levels
from uavlit.stft import RESOLUTIONS

_MOMENTUM = 0.01  # scenes differ so much that the statistics of a few batches would be far off

Pair = tuple[int, int]  # along time and along frequency


def _convolution(inputs: int, outputs: int, size: Pair = (1, 1), gain: float = 1.0, **options: Pair) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, outputs, size, **options)  # type: ignore[arg-type]
    nn.init.normal_(layer.weight, std=gain / layer.weight[0].numel() ** 0.5)
    nn.init.zeros_(layer.get_parameter("bias"))
    return layer


def _pooling(inputs: int, outputs: int, size: Pair) -> nn.Conv2d:
    return _convolution(inputs, outputs, size, stride=size)


def _repeated(features: Tensor, times: Pair) -> Tensor:
    return functional.interpolate(features, scale_factor=times)


def _normalised(layer: nn.Conv2d) -> nn.Sequential:
    return nn.Sequential(layer, nn.BatchNorm2d(layer.out_channels, momentum=_MOMENTUM), nn.ReLU(inplace=True))


def _scaled(layer: nn.Conv2d) -> nn.Sequential:
    """For what is added to a grid's own features. Unscaled, the trunk grows until it drowns their detail."""
    return nn.Sequential(layer, nn.BatchNorm2d(layer.out_channels, momentum=_MOMENTUM))


class _Stem(nn.Module):
    """From one spectrogram and its background to the cells of one grid, each of which has `rows` × `bins` of it."""

    def __init__(self, channels: int, rows: int, bins: int) -> None:
        super().__init__()
        second = (2, 2) if rows > 2 else (1, 4)
        rows, bins, half = rows // second[0], bins // second[1], channels // 2
        self.cells = _convolution(1, half, (2 * rows, 2 * bins), 2, stride=(rows, bins), padding=(rows // 2, bins // 2))
        self.background = _convolution(1, half, (1, 3 * bins), 2, stride=(1, bins), padding=(0, bins))
        self.gather = _normalised(_pooling(half, channels, second))

    def forward(self, level: Tensor) -> Tensor:
        level = level[:, None]
        cells = self.cells(level[:, :, 1:]).contiguous(memory_format=torch.channels_last)
        return self.gather((cells + self.background(level[:, :, :1])).relu_())


class _Residual(nn.Module):
    def __init__(self, channels: int, dilation: Pair = (1, 1)) -> None:
        super().__init__()
        self.look = _normalised(_convolution(channels, channels, (3, 3), 1.4, padding=dilation, dilation=dilation))
        self.mix = _convolution(channels, channels, gain=0.3)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.mix(self.look(features))


class _AcrossBand(nn.Module):
    """Tells each cell of its mirror frequency and of the whole band at its time, so that by-products can be known."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.mirror, self.band = (_convolution(channels, channels, gain=0.3) for _ in range(2))

    def forward(self, features: Tensor) -> Tensor:
        return features + self.mirror(features.flip(3)) + self.band(features.amax(3, keepdim=True))


class UNet(Part):
    """Three spectrograms in, and `[batch, channels, steps, cells]` out for each of the three `GRIDS`.

    Each grid keeps the detail of its own spectrogram, and all share a trunk that sees about 100,000 samples each way.
    """

    task = "wideband"

    @validate_call
    def __init__(self, width: Annotated[int, Field(ge=1, le=128)] = 16) -> None:
        super().__init__()
        self.channels, middle, deep = 2 * width, 3 * width, 5 * width
        self.stems = nn.ModuleList(
            _Stem(self.channels, grid.step_samples // row_samples, bins // grid.cells)
            for grid, (row_samples, bins) in zip(GRIDS, RESOLUTIONS, strict=True)
        )
        self.from_wide = _pooling(self.channels, self.channels, (4, 1))
        self.from_medium = _pooling(self.channels, middle, (4, 1))
        self.from_narrow = _pooling(self.channels, middle, (1, 4))
        self.place = nn.Parameter(torch.zeros(middle * GRIDS[1].cells))  # 0 Hz and the band's edges are special
        self.before, self.after = _Residual(middle), _Residual(middle)
        self.deep = nn.Sequential(
            _pooling(middle, deep, (2, 2)),
            _Residual(deep),
            _AcrossBand(deep),
            _Residual(deep, (2, 2)),
            _Residual(deep, (1, 4)),
            _Residual(deep, (2, 1)),
            _convolution(deep, middle),
        )
        self.to_medium, self.to_narrow = (_scaled(_convolution(middle, self.channels)) for _ in range(2))
        self.to_wide = _scaled(_pooling(self.channels, self.channels, (1, 4)))
        self.merges = nn.ModuleList(
            _normalised(_convolution(self.channels, self.channels, (3, 3), padding=(1, 1))) for _ in GRIDS
        )

    def forward(self, seen: Levels) -> tuple[Tensor, Tensor, Tensor]:
        wide, medium, narrow = (stem(level) for stem, level in zip(self.stems, seen, strict=True))
        medium = medium + _repeated(self.from_wide(wide), (1, 4))
        trunk = self.from_medium(medium) + self.from_narrow(narrow)
        trunk = self.before(trunk + self.place.view(-1, 1, trunk.shape[3]).to(trunk.dtype))
        trunk = self.after(trunk + _repeated(self.deep(trunk), (2, 2)))
        narrow = self.merges[2](narrow + _repeated(self.to_narrow(trunk), (1, 4)))
        medium = self.merges[1](medium + _repeated(self.to_medium(trunk), (4, 1)))
        wide = self.merges[0](wide + _repeated(self.to_wide(medium), (4, 1)))
        return wide, medium, narrow
