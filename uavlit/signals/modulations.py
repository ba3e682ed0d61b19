"""The kinds of signal in a scene: where each one lies, and what it sends.

A signal's parameters come from `settings[..., 3]`, three numbers uniform in 0..1. The first places the carrier, and a
modulation uses the others as it likes. That lets a scene try many layouts before it renders one.
"""

from abc import ABC, abstractmethod
from typing import Annotated

import torch
from pydantic import AfterValidator, Field, validate_call
from torch import Tensor

from uavlit.signals import messages
from uavlit.signals.draws import Draws
from uavlit.signals.modulators.analog import dsb, ssb
from uavlit.signals.modulators.ask import ask
from uavlit.signals.modulators.switched_fsk import switched_fsk

SETTINGS = 3


def _rising(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError("give the lower end first")
    return span


_Frequency = Annotated[float, Field(gt=0, lt=0.5)]
_Samples = Annotated[float, Field(ge=2)]
FrequencySpan = Annotated[tuple[_Frequency, _Frequency], AfterValidator(_rising)]
SampleSpan = Annotated[tuple[_Samples, _Samples], AfterValidator(_rising)]

SYMBOL_SAMPLES = (2048 / 25, 2048 / 10)
MESSAGE_HIGHEST = (0.005, 0.007)


def within(span: tuple[float, float], setting: Tensor) -> Tensor:
    return span[0] + (span[1] - span[0]) * setting


class Modulation(ABC):
    """Frequencies are in cycles a sample, relative to the carrier."""

    @abstractmethod
    def band(self, settings: Tensor) -> tuple[Tensor, Tensor]:
        """The lower and upper edge of the box, each `[...]`."""

    @abstractmethod
    def baseband(self, settings: Tensor, samples: int, draws: Draws) -> Tensor:
        """A real or complex `[batch, samples]` wave at any power, for `settings[batch, 3]`."""

    def margin(self, settings: Tensor) -> Tensor:
        """How far inside the scene's range of carriers this one has to stay."""
        return torch.zeros_like(settings[..., 0])


class _Keyed(Modulation):
    """Rectangular symbols, boxed by the main lobe."""

    def __init__(self, symbol_samples: tuple[float, float]) -> None:
        self.span = symbol_samples

    def symbol_samples(self, settings: Tensor) -> Tensor:
        return within(self.span, settings[..., 1])

    def band(self, settings: Tensor) -> tuple[Tensor, Tensor]:
        reach = self.margin(settings) + 1 / self.symbol_samples(settings)
        return -reach, reach

    def durations(self, settings: Tensor, samples: int, draws: Draws) -> Tensor:
        return messages.symbol_durations(self.symbol_samples(settings)[:, None], samples, draws)


class Ask(_Keyed):
    @validate_call
    def __init__(
        self,
        symbol_samples: SampleSpan = SYMBOL_SAMPLES,
        levels: Annotated[tuple[Annotated[int, Field(ge=2)], ...], Field(min_length=1)] = (10, 15, 20, 25),
    ) -> None:
        super().__init__(symbol_samples)
        self.levels = levels

    def baseband(self, settings: Tensor, samples: int, draws: Draws) -> Tensor:
        order, durations = draws.choice(self.levels, len(settings), 1), self.durations(settings, samples, draws)
        return ask(messages.levels(order, *durations.shape, draws=draws), durations, samples)


class Fsk(_Keyed):
    @validate_call
    def __init__(self, symbol_samples: SampleSpan = SYMBOL_SAMPLES, spacing: FrequencySpan = (0.04, 0.08)) -> None:
        super().__init__(symbol_samples)
        self.spacing = spacing

    def margin(self, settings: Tensor) -> Tensor:
        return within(self.spacing, settings[..., 2]) / 2

    def baseband(self, settings: Tensor, samples: int, draws: Draws) -> Tensor:
        durations, phase = self.durations(settings, samples, draws), draws.uniform(0, 1, len(settings), 1)
        signs = draws.choice((-1.0, 1.0), *durations.shape)
        return switched_fsk(signs, durations, self.margin(settings)[:, None], phase, samples)


class Qam(_Keyed):
    @validate_call
    def __init__(self, symbol_samples: SampleSpan = SYMBOL_SAMPLES, side: Annotated[int, Field(ge=2)] = 4) -> None:
        super().__init__(symbol_samples)
        self.side = side

    def baseband(self, settings: Tensor, samples: int, draws: Draws) -> Tensor:
        durations = self.durations(settings, samples, draws)
        return ask(messages.qam_symbols(self.side, *durations.shape, draws=draws), durations, samples)


class _Analog(Modulation):
    """A Gaussian message that is flat up to `highest`."""

    @validate_call
    def __init__(self, highest: FrequencySpan = MESSAGE_HIGHEST) -> None:
        self.span = highest

    def highest(self, settings: Tensor) -> Tensor:
        return within(self.span, settings[..., 1])

    def message(self, settings: Tensor, samples: int, draws: Draws) -> Tensor:
        return messages.analytic_message(self.highest(settings)[:, None], samples, draws)


class Dsb(_Analog):
    def band(self, settings: Tensor) -> tuple[Tensor, Tensor]:
        highest = self.highest(settings)
        return -highest, highest

    def baseband(self, settings: Tensor, samples: int, draws: Draws) -> Tensor:
        return dsb(self.message(settings, samples, draws)).real


class Ssb(_Analog):
    def band(self, settings: Tensor) -> tuple[Tensor, Tensor]:
        edge = self.highest(settings) * self._side(settings)
        return edge.clamp(max=0), edge.clamp(min=0)

    def baseband(self, settings: Tensor, samples: int, draws: Draws) -> Tensor:
        return ssb(self.message(settings, samples, draws), self._side(settings)[:, None])

    @staticmethod
    def _side(settings: Tensor) -> Tensor:
        return torch.where(settings[..., 2] < 0.5, -1.0, 1.0)
