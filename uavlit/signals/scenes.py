"""Spectra that hold several signals side by side."""

import math
from collections.abc import Mapping
from typing import Annotated, NamedTuple

import torch
from pydantic import ConfigDict, Field, NonNegativeFloat, PositiveInt, validate_call
from torch import Tensor

from uavlit.errors import UserError
from uavlit.signals.channel import add_noise, amplitude, mean_power
from uavlit.signals.draws import Draws
from uavlit.signals.modulations import SETTINGS, Ask, Dsb, FrequencySpan, Fsk, Modulation, Qam, Ssb
from uavlit.signals.modulators.passband import upconverted
from uavlit.signals.waveforms import ramp

SAMPLES = 2048
BINS = SAMPLES // 2
_MOST_ROUNDS = 200


class Scenes(NamedTuple):
    """Bin k of a spectrum is frequency k / 2048. An unused slot has label -1 and an empty box."""

    spectra: Tensor  # [batch, 1024], complex
    boxes: Tensor  # [batch, slots, 2], low and high in bins
    labels: Tensor  # [batch, slots]
    snr_db: Tensor  # [batch]


class CleanScenes(NamedTuple):
    """Scenes before any receiver has added its noise."""

    waves: Tensor  # [batch, slots, 2048], real
    boxes: Tensor
    labels: Tensor


def observe(clean: CleanScenes, snr_db: float | Tensor, draws: Draws, gains: Tensor | None = None) -> Scenes:
    """What one receiver sees. SNR is the power of the signals' sum over the noise in the whole band.

    `gains[batch, slots]` scales each signal's amplitude, and leaves the noise as it would be without them.
    """
    mixture = clean.waves.sum(1)
    power = mean_power(mixture)
    if gains is not None:
        mixture = (clean.waves * gains[..., None]).sum(1)
    snr_db = torch.as_tensor(snr_db, dtype=power.dtype, device=power.device).expand_as(power)
    spectra = torch.fft.rfft(add_noise(mixture, snr_db, draws, power))[:, :BINS]
    return Scenes(spectra, clean.boxes, clean.labels, snr_db)


class SceneGenerator:
    """Draws scenes of 1 to `max_signals` signals whose boxes do not overlap. The defaults are the paper's.

    Signals have equal power, unless `power_spread_db` gives a standard deviation for their levels.
    """

    @validate_call(config=ConfigDict(arbitrary_types_allowed=True))
    def __init__(
        self,
        modulations: Annotated[Mapping[str, Modulation], Field(min_length=1)] | None = None,
        max_signals: PositiveInt = 4,
        carrier: FrequencySpan = (0.07, 0.43),
        power_spread_db: NonNegativeFloat = 0.0,
    ) -> None:
        modulations = modulations or {"ASK": Ask(), "FSK": Fsk(), "QAM": Qam(), "DSB": Dsb(), "SSB": Ssb()}
        self.labels = tuple(modulations)
        self.modulations = tuple(modulations.values())
        self.max_signals = max_signals
        self.carrier = carrier
        self.power_spread_db = power_spread_db
        self._refuse_aliasing()

    def __call__(
        self,
        count: int,
        draws: Draws,
        snr_db: float | Tensor,
        signals: int | None = None,
        label: int | Tensor | None = None,
    ) -> Scenes:
        """`count` noisy scenes. `signals` fixes how many each holds, and `label` (one, or one a scene) their class."""
        return observe(self.clean(count, draws, signals, label), snr_db, draws)

    def clean(
        self, count: int, draws: Draws, signals: int | None = None, label: int | Tensor | None = None
    ) -> CleanScenes:
        labels = draws.integers(len(self.labels), count, self.max_signals)
        if label is not None:
            labels[:] = torch.as_tensor(label).reshape(-1, 1)
        held = draws.integers(self.max_signals, count, 1) + 1 if signals is None else signals
        labels.masked_fill_(ramp(self.max_signals, labels) >= held, -1)
        settings = self._lay_out(labels, draws)
        carriers, boxes = self._place(labels, settings)
        waves = torch.zeros(*labels.shape, SAMPLES, device=draws.device)
        for index, modulation in enumerate(self.modulations):
            slots = (labels == index).nonzero(as_tuple=True)
            if len(slots[0]):
                baseband = modulation.baseband(settings[slots], SAMPLES, draws)
                waves[slots] = self._transmit(baseband, carriers[slots], draws)
        return CleanScenes(waves, boxes * SAMPLES, labels)

    def _refuse_aliasing(self) -> None:
        """A real signal that passes 0 or the Nyquist frequency folds back, out of its box."""
        settings = torch.cartesian_prod(*[torch.linspace(0, 1 - 1e-6, 9)] * SETTINGS)
        for index, label in enumerate(self.labels):
            low, high = self._place(torch.full([len(settings)], index), settings)[1].aminmax()
            if low < -1e-6 or high > 0.5 + 1e-6:
                raise UserError(
                    f"{label} reaches from {low:.3f} to {high:.3f} cycles a sample, and would alias outside 0 to 0.5: "
                    f"make it narrower, or narrow carrier={list(self.carrier)}"
                )

    def _place(self, labels: Tensor, settings: Tensor) -> tuple[Tensor, Tensor]:
        """Carriers `[..., slots]` and boxes `[..., slots, 2]`, in cycles a sample."""
        shapes = torch.zeros_like(settings)
        for index, modulation in enumerate(self.modulations):
            shape = torch.stack([modulation.margin(settings), *modulation.band(settings)], -1)
            shapes = torch.where((labels == index)[..., None], shape, shapes)
        carriers = torch.lerp(self.carrier[0] + shapes[..., 0], self.carrier[1] - shapes[..., 0], settings[..., 0])
        return carriers, (carriers[..., None] + shapes[..., 1:]) * (labels >= 0)[..., None]

    def _lay_out(self, labels: Tensor, draws: Draws) -> Tensor:
        """Settings without a clash. A scene keeps its classes and draws all else again, many tries at a time."""
        settings = torch.empty(*labels.shape, SETTINGS, device=draws.device)
        pending = ramp(len(labels), labels)
        for _ in range(_MOST_ROUNDS):
            tries = min(256, max(4, math.ceil(4 * len(labels) / len(pending))))
            tried = draws.uniform(0, 1, len(pending), tries, self.max_signals, SETTINGS)
            low, high = self._place(labels[pending, None], tried)[1].unbind(-1)
            overlaps = (low[..., None] < high[..., None, :]) & (low[..., None, :] < high[..., None])
            fits, first = (~overlaps.triu(1).flatten(-2).any(-1)).max(1)
            settings[pending] = tried[ramp(len(pending), first), first]
            pending = pending[~fits]
            if not len(pending):
                return settings
        raise UserError(f"max_signals={self.max_signals} such signals do not fit between the carriers {self.carrier}")

    def _transmit(self, baseband: Tensor, carrier: Tensor, draws: Draws) -> Tensor:
        """The real passband wave, with a random phase and a power of 1."""
        wave = upconverted(baseband, carrier[:, None], draws.uniform(0, 1, len(carrier), 1))
        level = amplitude(self.power_spread_db * draws.normal(len(wave)))
        return wave.mul_((level * mean_power(wave).clamp(min=1e-30).rsqrt())[:, None])
