"""The model that names the emissions in a recording."""

from collections.abc import Sequence
from typing import Annotated

import torch
from pydantic import Field, validate_call
from torch import Tensor, nn

from uavlit.models.excerpts import records
from uavlit.models.parts import Part
from uavlit.models.prefix import has_cyclic_prefix
from uavlit.models.views import COARSE_FRAME, FINE_FRAME, views
from uavlit.results import FIELD_LABELS, Excerpt

SURE = 0.995
BATCH = 16  # more no longer fits the processor's cache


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

    def forward(self, batch: Tensor, lengths: Tensor) -> Tensor:
        with torch.autocast(batch.device.type, enabled=False):
            track, fine, coarse, spectra = (view.transpose(1, 2)[:, :, None] for view in views(batch, lengths))
        quick = self.fine(self.symbols(self.stem(track)), fine)
        slow = self.coarse(quick, coarse)
        whole, lines = self.whole(slow), self.spectra(spectra)
        means = [_mean(features, lengths / batch.shape[1]) for features in (quick, slow, whole)]
        peaks = [features.amax((2, 3)) for features in (slow, whole, lines)]
        return torch.cat([*means, *peaks, self.places(lines).flatten(1)], 1)


def _mean(features: Tensor, filled: Tensor) -> Tensor:
    """The mean of `features[batch, channels, 1, steps]` over the share of the steps that the record fills."""
    count = features.shape[3]
    weights = (filled[:, None] * count - torch.arange(count, device=features.device)).clamp(0, 1)
    weights = weights / weights.sum(1, keepdim=True)
    return (weights[:, None].to(features.dtype) @ features[:, :, 0].transpose(1, 2))[:, 0]


class FieldModel(Part):
    """Names emissions. The backbone turns `(records, lengths)` into `backbone.features` numbers for each."""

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

    def forward(self, batch: Tensor, lengths: Tensor) -> Tensor:
        """Logits `[batch, labels]` of the records that `excerpts.records` makes."""
        return self.head(self.backbone(batch, lengths))

    @torch.inference_mode()
    def classify(self, excerpts: Sequence[Excerpt]) -> list[tuple[str, float]]:
        """Each emission's label, and the probability that it is right."""
        device, named = self.head[0].weight.device, []
        for first in range(0, len(excerpts), BATCH):
            some = excerpts[first : first + BATCH]
            batch, lengths = records(some)
            chances = self(batch.to(device), lengths.to(device)).softmax(1).tolist()
            named += [
                _decide(dict(zip(FIELD_LABELS, row, strict=True)), one) for row, one in zip(chances, some, strict=True)
            ]
        return named


def _decide(chances: dict[str, float], excerpt: Excerpt) -> tuple[str, float]:
    """The likeliest label. Within one record, OFDM of many carriers looks like noise, so a longer look settles that."""
    label = max(chances, key=chances.__getitem__)
    if label in ("OFDM", "UNKNOWN") and 1 - SURE < chances["OFDM"] < SURE:
        repeats = has_cyclic_prefix(excerpt)
        if repeats is not None:
            return "OFDM" if repeats else "UNKNOWN", min(chances["OFDM"] + chances["UNKNOWN"], 1.0)
    return label, chances[label]
