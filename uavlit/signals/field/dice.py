"""Single random numbers, for laying out a scene."""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from uavlit.signals.draws import Draws

T = TypeVar("T")


class Dice(np.random.Generator):
    """NumPy's generator, seeded from `draws`. For one number it is many times faster than torch's."""

    def __init__(self, draws: Draws) -> None:
        super().__init__(np.random.PCG64(int(draws.integers(2**62, 1))))

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def log_uniform(self, low: float, high: float) -> float:
        """`high` if that is under `low`."""
        return math.exp(self.uniform(math.log(min(low, high)), math.log(high)))

    def pick(self, options: Sequence[T], shares: Sequence[float]) -> T:
        return options[int(np.searchsorted(totals := np.cumsum(shares), self.random() * totals[-1]))]
