"""Records of a frequency-hopping link, as real samples."""

import math
from typing import Annotated, Literal

import torch
from pydantic import Field, PositiveInt, validate_call
from torch import Tensor

from uavlit.errors import UserError
from uavlit.signals.channel import add_noise, amplitude, mean_power, rayleigh
from uavlit.signals.draws import Draws
from uavlit.signals.messages import qam_symbols
from uavlit.signals.modulators.passband import HoppedCarrier
from uavlit.signals.waveforms import phasor

_FSK_INDEX = {"msk": 0.5, "fsk": 1.0}
_QAM_SIDE = {"qpsk": 2, "qam16": 4}
_MAIN_LOBE = {"msk": 0.75, "fsk": 1.5, "qpsk": 1.0, "qam16": 1.0}  # from the carrier to the first null, in symbol rates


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
        carriers = lowest_carrier + channel_spacing * torch.arange(channels, dtype=torch.float64)
        reach = _MAIN_LOBE[modulation] / symbol_samples
        if not reach <= carriers[0] <= carriers[-1] <= 0.5 - reach:
            raise UserError(
                f"the lowest and highest carrier are {carriers[0]:.3f} and {carriers[-1]:.3f} cycles a sample, and "
                f"symbol_samples={symbol_samples} spreads them by ±{reach:.3f}, so they would alias outside 0 to 0.5"
            )
        self.hops, self.dwell, self.channels, self.samples = hops, dwell, channels, hops * dwell
        self.modulation, self.symbol_samples = modulation, symbol_samples
        self.fading, self.gain_db = fading, gain_db
        # Between one hop or symbol boundary and the next, a stretch, the signal is a plain tone.
        self.stretch = math.gcd(dwell, symbol_samples)
        shift = _FSK_INDEX.get(modulation, 0) / (2 * symbol_samples)
        self.carrier = HoppedCarrier(torch.stack([carriers - shift, carriers + shift], 1).flatten(), self.stretch)

    def __call__(self, snr_db: Tensor, draws: Draws) -> tuple[Tensor, Tensor]:
        """The received records `[batch, samples]` at `snr_db[batch]`, and the same records without their noise."""
        gain = amplitude(draws.uniform(-self.gain_db, self.gain_db, len(snr_db)))
        clean = self._faded(len(snr_db), draws)
        clean *= (gain * mean_power(clean).rsqrt())[:, None]
        return add_noise(clean, snr_db, draws, power=gain.square()), clean

    def _faded(self, count: int, draws: Draws) -> Tensor:
        starts = torch.arange(0, self.samples + self.dwell, self.stretch, device=draws.device)
        hop, symbol = starts // self.dwell, starts // self.symbol_samples
        symbols = (self.samples + self.dwell) // self.symbol_samples + 1

        order = draws.uniform(0, 1, count, self.channels).argsort()
        tone = 2 * order[:, hop % self.channels] + draws.integers(2, count, symbols)[:, symbol]
        gains = self._gains(count, draws)[:, hop]
        if self.modulation in _QAM_SIDE:
            gains *= qam_symbols(_QAM_SIDE[self.modulation], count, symbols, draws=draws)[:, symbol]
        windows = self.carrier(tone, gains).unfold(1, self.samples, 1)
        return windows[torch.arange(count, device=draws.device), draws.integers(self.dwell, count)]

    def _gains(self, count: int, draws: Draws) -> Tensor:
        if self.fading == "none":
            return phasor(draws.uniform(0, 1, count, 1)).expand(-1, self.hops + 1)
        return rayleigh(count, self.hops + 1 if self.fading == "hop" else 1, draws=draws).expand(-1, self.hops + 1)
