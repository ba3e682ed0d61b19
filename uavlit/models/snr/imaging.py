"""Turning a record into a picture."""

from typing import Annotated, Literal

import torch
from pydantic import Field, PositiveFloat, validate_call
from torch import Tensor
from torch.nn import functional

from uavlit.models.parts import Part
from uavlit.signals.channel import unit_power

ImageKind = Literal["time", "spectrum", "toeplitz"]
_SPECTRUM_RANGE_DB = (-50, 10)  # against the square of the axis


class Imaging(Part):
    """Real records `[batch, samples]` as images `[batch, 1, size, size]`, with row 0 at the bottom.

    `time` plots the samples from -`axis` to `axis`, filling each column between the least and greatest that it covers.
    `spectrum` plots the periodogram in dB in the same way. `toeplitz` sets the first samples along the diagonals.
    With `relative`, the axis counts in each record's RMS, so gain does not show.
    """

    task = "snr"

    @validate_call
    def __init__(
        self, kind: ImageKind, axis: PositiveFloat, relative: bool, size: Annotated[int, Field(ge=8, le=1024)] = 128
    ) -> None:
        super().__init__()
        self.kind, self.axis, self.relative, self.size = kind, axis, relative, size

    def scaled(self, records: Tensor) -> Tensor:
        """The samples on an axis from -1 to 1."""
        return (unit_power(records) if self.relative else records) / self.axis

    def forward(self, records: Tensor, kind: ImageKind | None = None) -> Tensor:
        samples, kind = self.scaled(records), kind or self.kind
        if kind == "toeplitz":
            return _padded(samples, 2 * self.size)[:, None, : 2 * self.size - 1].unfold(2, self.size, 1).flip(3)
        if kind == "spectrum":
            lowest, highest = _SPECTRUM_RANGE_DB
            level_db = 20 * torch.fft.rfft(samples, norm="ortho")[:, 1:].abs().log10()
            samples = (2 * level_db - lowest - highest) / (highest - lowest)
        return self._plot(samples)

    def _plot(self, values: Tensor) -> Tensor:
        columns = _padded(values, self.size).unflatten(1, (self.size, -1))
        ends = torch.stack([columns.amin(2), columns.amax(2)])
        bottom, top = ((ends + 1) * (self.size / 2)).floor().clamp(0, self.size - 1)[:, :, None, None]
        rows = torch.arange(self.size, device=values.device)[:, None]
        return ((rows >= bottom) & (rows <= top)).float()


def _padded(values: Tensor, multiple: int) -> Tensor:
    missing = -values.shape[1] % multiple
    return functional.pad(values, (0, missing), mode="replicate") if missing else values
