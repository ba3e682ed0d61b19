"""Records of a frequency-hopping link, as real samples."""

import math
from typing import Annotated, Literal

import torch
from pydantic import Field, PositiveInt, validate_call
from torch import Tensor

from uavlit.errors import UserError
from uavlit.signals.channel import add_noise, amplitude, rayleigh, unit_power
from uavlit.signals.draws import Draws
from uavlit.signals.waveforms import frequency_modulate, phasor, qam_symbols, ramp


class HoppingGenerator:
    """A modulated carrier that steps through its channels in a pseudo-random order, under flat fading and noise.

    A record is `hops * dwell` samples long and starts at a random point within a hop. Channel k lies at
    `lowest_carrier + k * channel_spacing` cycles a sample. `fading` draws a Rayleigh gain for each `hop` or `record`.
    After fading the signal's power is 1, times a gain that is uniform within ± `gain_db`.
    """

    @validate_call
    def __init__(
        self,
        hops: PositiveInt = 49,
        dwell: PositiveInt = 1024,
        channels: PositiveInt = 49,
        lowest_carrier: Annotated[float, Field(gt=0)] = 0.05,
        channel_spacing: Annotated[float, Field(gt=0)] = 1 / 120,
        modulation: Literal["msk", "fsk", "qpsk", "qam16"] = "msk",
        symbol_samples: PositiveInt = 128,
        fading: Literal["hop", "record", "none"] = "record",
        gain_db: Annotated[float, Field(ge=0, le=120)] = 0.0,
    ) -> None:
        self.carriers = lowest_carrier + channel_spacing * torch.arange(channels, dtype=torch.float64)
        if self.carriers[-1] >= 0.5:
            raise UserError(f"the highest carrier, {self.carriers[-1]:.3f} cycles a sample, must lie below 0.5")
        self.hops, self.dwell, self.samples = hops, dwell, hops * dwell
        self.modulation, self.symbol_samples = modulation, symbol_samples
        self.fading, self.gain_db = fading, gain_db

    def __call__(self, snr_db: Tensor, draws: Draws) -> tuple[Tensor, Tensor]:
        """The received records `[batch, samples]` at `snr_db[batch]`, and the same records without their noise."""
        gain = amplitude(draws.uniform(-self.gain_db, self.gain_db, len(snr_db)))
        clean = unit_power(self._faded(len(snr_db), draws)).mul_(gain[:, None])
        return add_noise(clean, snr_db, draws, power=gain.square()), clean

    def _faded(self, count: int, draws: Draws) -> Tensor:
        # Between one hop or symbol boundary and the next the signal is a plain tone, so all but the last step
        # is worked out once a stretch, not once a sample.
        stretch = math.gcd(self.dwell, self.symbol_samples)
        starts = torch.arange(0, self.samples + self.dwell, stretch, device=draws.device)
        hop, symbol = starts // self.dwell, starts // self.symbol_samples

        order = draws.uniform(0, 1, count, len(self.carriers)).argsort()
        shift, envelope = self._symbols(count, (self.samples + self.dwell) // self.symbol_samples + 1, draws)
        frequency = self.carriers.to(draws.device)[order[:, hop % len(self.carriers)]] + shift[:, symbol]
        opening = frequency_modulate(frequency.roll(1, -1) * stretch) * envelope[:, symbol]
        opening *= self._gains(count, draws)[:, hop]

        radians = 2 * math.pi * frequency.float()[..., None]
        tones = torch.addcmul(opening.angle()[..., None], radians, ramp(stretch, radians)).cos_()
        windows = tones.mul_(opening.abs()[..., None]).flatten(1).unfold(1, self.samples, 1)
        return windows[torch.arange(count, device=draws.device), draws.integers(self.dwell, count)]

    def _symbols(self, count: int, symbols: int, draws: Draws) -> tuple[Tensor, Tensor]:
        """Each symbol's shift in frequency and its complex amplitude."""
        if self.modulation in ("msk", "fsk"):
            index = 0.5 if self.modulation == "msk" else 1.0
            shift = (draws.integers(2, count, symbols) - 0.5) * index / self.symbol_samples
            return shift, torch.ones_like(shift)
        points = qam_symbols(2 if self.modulation == "qpsk" else 4, count, symbols, draws=draws)
        return torch.zeros_like(points.real), points

    def _gains(self, count: int, draws: Draws) -> Tensor:
        if self.fading == "none":
            return phasor(draws.uniform(0, 1, count, 1)).expand(-1, self.hops + 1)
        return rayleigh(count, self.hops + 1 if self.fading == "hop" else 1, draws=draws).expand(-1, self.hops + 1)
