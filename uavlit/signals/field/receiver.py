"""A receiver: its noise floor, its filter, and the way from its input to its samples."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import torch
from scipy.fft import next_fast_len
from torch import Tensor

from uavlit.signals.draws import Draws
from uavlit.signals.filters import band_edge
from uavlit.signals.impairments.converter import clipped, quantised
from uavlit.signals.impairments.iq_imbalance import with_image

Fault = Callable[[Tensor], Tensor]  # of samples whose noise has a power of about 1
_POINTS = 4096  # at which the floor is worked out


class ChannelFilter(NamedTuple):
    """A band-pass, as `filters.band_edge` at each edge. What noise is left outside lies `depth_db` down."""

    low: float
    high: float
    softness: float
    depth_db: float

    def response(self, frequency: Tensor) -> Tensor:
        return band_edge((frequency - self.high).maximum(self.low - frequency), self.softness)


@dataclass(frozen=True)
class Receiver:
    """The defaults are those of a perfect one, with white noise. Frequencies are in cycles a sample.

    The floor changes by `slope_db` across the band, falls by `rolloff_db` at its edges, and has Gaussian `humps` of
    (centre, width, dB). `dc_db` is against the whole noise power. The gain falls where needed, so that peaks go no
    more than `overdrive_db` past full scale. `faults` act before the converter, and `late_faults` after it.
    """

    noise_dbfs: float = -40.0
    slope_db: float = 0.0
    rolloff_db: float = 0.0
    dc_db: float = -math.inf
    image_rejection_db: float = math.inf
    overdrive_db: float = 0.0
    bits: int | None = None
    humps: tuple[tuple[float, float, float], ...] = ()
    channel_filter: ChannelFilter | None = None
    faults: tuple[Fault, ...] = ()
    late_faults: tuple[Fault, ...] = ()

    @classmethod
    def random(cls, draws: Draws) -> "Receiver":
        """Half have 8 bits, and a fifth let a strong signal clip."""
        noise, slope, rolloff, dc, image, overdrive, bits = draws.uniform(0, 1, 7).tolist()
        return cls(
            noise_dbfs=-8 - 10 * noise if overdrive > 0.8 else -20 - 12 * noise,
            slope_db=6 * slope - 3,
            rolloff_db=12 * rolloff**2,
            dc_db=30 * dc - 30,
            image_rejection_db=30 + 30 * image,
            overdrive_db=max(overdrive - 0.8, 0) * 100,
            bits=8 if bits < 0.5 else None,
        )

    @property
    def passband(self) -> tuple[float, float]:
        low, high = self.channel_filter[:2] if self.channel_filter else (-0.5, 0.5)
        return max(low, -0.5), min(high, 0.5)

    def noise_density(self, low: float, high: float) -> float:
        """Before the channel filter, in units of `noise_dbfs`."""
        first = min(max(int((low + 0.5) * _POINTS), 0), _POINTS - 1)
        return float(self._floor[first : max(int((high + 0.5) * _POINTS), first) + 1].mean())

    def noise(self, sample_count: int, draws: Draws) -> Tensor:
        """In units of `noise_dbfs`."""
        floor, size = self._floor, next_fast_len(-(-sample_count // _POINTS)) * _POINTS
        if self.channel_filter:
            floor = floor * self.channel_filter.response(_frequencies()) ** 2 + 10 ** (
                -self.channel_filter.depth_db / 10
            )
        spectrum = draws.normal(_POINTS, size // _POINTS, dtype=torch.complex64)
        torch.view_as_real(spectrum).flatten(1).mul_(torch.fft.ifftshift(floor.sqrt())[:, None])
        return torch.fft.ifft(spectrum.flatten(), norm="ortho")[:sample_count]

    def recorded(self, samples: Tensor) -> Tensor:
        """At a full scale of 1, from `samples` in units of `noise_dbfs`, which are left as they were."""
        samples = samples.clone()
        for fault in self.faults:
            samples = fault(samples)
        samples = with_image(samples, self.image_rejection_db).add_(10 ** (self.dc_db / 20))
        least, most = torch.view_as_real(samples).aminmax()
        samples *= 10 ** (min(self.overdrive_db - 20 * math.log10(max(-least, most)), self.noise_dbfs) / 20)
        samples = clipped(samples) if self.overdrive_db > 0 else samples
        samples = quantised(samples, self.bits) if self.bits else samples
        for fault in self.late_faults:
            samples = fault(samples)
        return samples

    @cached_property
    def _floor(self) -> Tensor:
        frequency = _frequencies()
        level_db = self.slope_db * frequency - self.rolloff_db * (2 * frequency) ** 8
        for centre, width, height_db in self.humps:
            level_db += height_db * ((frequency - centre) / width).square_().clamp_(max=50).neg_().exp_()
        return 10 ** (level_db / 10)


def _frequencies() -> Tensor:
    return (torch.arange(_POINTS) + 0.5) / _POINTS - 0.5
