"""Random oscillators and paths between a transmitter and its receiver."""

import math
from dataclasses import replace

from torch import Tensor

from uavlit.signals.channel import unit_power
from uavlit.signals.field.rows import Rows
from uavlit.signals.impairments.multipath import multipath
from uavlit.signals.impairments.oscillator import HOLD, oscillator

ECHOES = 6


def unsteady(rows: Rows, drift: Tensor, offset: Tensor | float = 0.0) -> Tensor:
    """A carrier at `offset` that fades, has phase noise, and moves by about `drift` through Doppler and warming up."""
    held = replace(rows, length=rows.length / HOLD, samples=math.ceil(rows.samples / HOLD))
    progress = held.time / held.length
    haste = rows.log_uniform(1, 100)
    settling = (progress * -haste).clamp_(min=-30).exp_() * (rows.uniform(-1, 1) * haste.sqrt())
    slow = held.wander(rows.log_uniform(0.5, 8) / held.length)
    jitter = rows.draws.normal(len(rows), held.samples) * rows.bandwidth.sqrt() * rows.log_uniform(3e-5, 2e-3)
    frequency = (settling + (progress.clamp(max=1) - 0.5) * rows.uniform(-1, 1) + 0.2 * slow) * drift + jitter + offset
    return oscillator(frequency, (slow * rows.chance(0.4) * rows.log_uniform(0.01, 0.25)).exp_(), rows.samples)


def echoes(rows: Rows, deepest: float = 0.7) -> Tensor:
    """The frequency response of a direct path, and in half of the rows echoes up to about `deepest` as strong."""
    strength = rows.chance(0.5) * rows.log_uniform(0.08, deepest)
    spread = (rows.log_uniform(0.1, 9) / rows.bandwidth).minimum(rows.length / 25)
    lateness = rows.uniform(0, 1, ECHOES)
    gains = unit_power(rows.noise(ECHOES) * (lateness * -2).exp_()) * (strength / math.sqrt(ECHOES))
    return multipath((lateness * spread).ceil_().long(), gains, rows.samples)
