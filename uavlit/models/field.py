"""The model that names the emissions in a recording."""

from typing import Annotated

import numpy as np
import torch
from pydantic import Field, validate_call
from torch import Tensor, nn

from uavlit.models.classifying import Classifying
from uavlit.models.parts import Part
from uavlit.models.views import COARSE_FRAME, FINE_FRAME, Views, views
from uavlit.results import FIELD_LABELS


def _layer(inputs: int, outputs: int, taps: int = 3, stride: int = 1) -> nn.Sequential:
    """A convolution over time. It is 2-D with a height of 1, for which there are fast channels-last kernels."""
    convolution = nn.Conv2d(inputs, outputs, (1, taps), (1, stride), (0, (taps - stride) // 2), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Stage(nn.Module):
    """Shorten by `stride`, add in a `side` view of that length, and refine."""

    def __init__(self, inputs: int, outputs: int, stride: int, side: int = 0) -> None:
        super().__init__()
        self.shorten = _layer(inputs, outputs, stride + 2, stride)
        self.side = _layer(side, outputs, 1) if side else None
        self.refine = _layer(outputs, outputs)

    def forward(self, features: Tensor, side: Tensor | None = None) -> Tensor:
        features = self.shorten(features)
        if self.side is not None:
            features = features + self.side(side)
        return features + self.refine(features)


class FieldNet(Part):
    """Convolutions along time and along the spectra, pooled into `features` numbers for a record."""

    task = "field"

    @validate_call
    def __init__(self, width: Annotated[int, Field(ge=1, le=256)] = 16) -> None:
        super().__init__()
        self.stem = _layer(8, 2 * width, 6, 4)  # with 8 taps, oneDNN's bfloat16 kernel gives wrong results
        self.symbols = _Stage(2 * width, 3 * width, 2)
        self.fine = _Stage(3 * width, 4 * width, 2, side=FINE_FRAME)
        self.coarse = _Stage(4 * width, 6 * width, 4, side=COARSE_FRAME)
        self.whole = _Stage(6 * width, 8 * width, 4)
        self.spectra = nn.Sequential(
            _layer(8, 2 * width, 6, 2), _Stage(2 * width, 4 * width, 4), _Stage(4 * width, 4 * width, 4)
        )
        self.places = _layer(4 * width, 12 * width, 16, 16)
        self.features = (4 + 2 * 6 + 2 * 8 + 4 + 12) * width

    def forward(self, seen: Views) -> Tensor:
        track, fine, coarse, spectra = (view[:, :, None].contiguous(memory_format=torch.channels_last) for view in seen)
        quick = self.fine(self.symbols(self.stem(track)), fine)
        slow = self.coarse(quick, coarse)
        whole, lines = self.whole(slow), self.spectra(spectra)
        means = [_mean(features, seen.track[:, -1]) for features in (quick, slow, whole)]
        peaks = [_steps(features).max(1).values for features in (slow, whole, lines)]
        return torch.cat([*means, *peaks, self.places(lines).flatten(1)], 1)


def _steps(features: Tensor) -> Tensor:
    """As `[batch, steps, channels]`, by a way that keeps the gradient channels-last."""
    return features.permute(0, 2, 3, 1).flatten(1, 2)


def _mean(features: Tensor, filled: Tensor) -> Tensor:
    """The mean of `features[batch, channels, 1, steps]` over the steps where `filled[batch, samples]` is 1."""
    weights = filled.unflatten(1, (features.shape[3], -1)).sum(2) / filled.sum(1, keepdim=True)
    return (weights[:, None].to(features.dtype) @ _steps(features))[:, 0]


class FieldModel(Part, Classifying):
    """Names emissions. The backbone turns the `Views` of each into `backbone.features` numbers."""

    task = "field"

    def __init__(self, backbone: nn.Module | None = None, hidden: int = 256) -> None:
        super().__init__()
        self.backbone = backbone or FieldNet()
        self.head = nn.Sequential(
            nn.Linear(self.backbone.features, hidden),  # type: ignore[arg-type]
            nn.LayerNorm(hidden),
            nn.ReLU(),
            nn.Linear(hidden, len(FIELD_LABELS)),
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, seen: Views) -> Tensor:
        """Logits `[batch, labels]`."""
        return self.head(self.backbone(seen))

    def logits(self, records: Tensor, lengths: Tensor) -> Tensor:
        with torch.autocast(records.device.type, enabled=False):
            seen = views(records, lengths, torch)
        return self(seen)

    @torch.inference_mode()
    def chances(self, seen: Views) -> np.ndarray:
        device = next(self.parameters()).device
        return self(Views(*(torch.from_numpy(view).to(device) for view in seen))).softmax(1).numpy(force=True)
