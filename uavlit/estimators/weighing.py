"""The network that weighs candidate floors. It is written once, for `xp` = NumPy in use and torch in training."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from uavlit.estimators.candidate_floors import LADDERS, RUNGS, Floors

CANDIDATES = LADDERS * RUNGS
INPUTS = 2 * CANDIDATES + 2
VARIANCE_EPSILON = 1e-5

_DEEPEST_GUESS = 0.8  # 3.5 dB under the floor that shows; where skirts bury the noise, a deeper one is a gamble

Weights = Mapping[str, Any]  # by the names in `BlindSnr.state_dict()`


def noise_share(floors: Floors, weights: Weights) -> tuple[float, float]:
    """The log of the noise's share of one block's power, and the standard deviation of that."""
    spread = np.sqrt(weights["enter.0.running_var"] + VARIANCE_EPSILON)
    standardised = (features(floors, np) - weights["enter.0.running_mean"]) / spread
    log_floor, correction, deviation = weigh(floors, standardised, weights, np)
    return float(log_floor[0] + max(correction[0] * deviation[0], -_DEEPEST_GUESS)), float(deviation[0])


def features(floors: Floors, xp: Any) -> Any:
    """`[batch, INPUTS]`. Each ladder is one rung and the steps between rungs, which are small and say the most."""

    def steps(ladders: Any) -> Any:
        return xp.concat([ladders[:, :, 2:3], xp.diff(ladders)], axis=2).reshape(len(ladders), -1)

    levels, kept, chance = xp.log(floors.level), floors.kept.clip(1e-3, 1 - 1e-3), floors.samples[:, None] ** -0.5
    anchor = levels[:, 0, RUNGS // 2, None]
    rises = xp.asinh(steps(levels - anchor[..., None]) / (2 * chance))
    return xp.concat([rises, steps(xp.log(kept / (1 - kept))), xp.asinh(anchor / chance), xp.log(chance)], axis=1)


def weigh(floors: Floors, standardised: Any, weights: Weights, xp: Any) -> tuple[Any, Any, Any]:
    """From standardised `features`: the weighed log floor, a correction in deviations, and the deviation; `[batch]`."""

    def linear(name: str, inputs: Any) -> Any:
        return inputs @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def silu(inputs: Any) -> Any:
        return inputs * (0.5 + 0.5 * xp.tanh(0.5 * inputs))

    state = linear("enter.1", standardised)
    for block in range(sum(name.endswith(".3.bias") for name in weights)):
        state = state + linear(f"blocks.{block}.3", silu(linear(f"blocks.{block}.1", silu(state))))
    outputs = linear("leave", state)
    preference = outputs[:, :CANDIDATES] + xp.log(floors.kept.reshape(-1, CANDIDATES).clip(min=1e-12))
    odds = xp.exp(preference - xp.amax(preference, 1)[:, None])
    log_floor = (odds * xp.log(floors.level).reshape(-1, CANDIDATES)).sum(1) / odds.sum(1)
    return log_floor, outputs[:, -2], 3 * floors.samples**-0.5 * xp.exp(outputs[:, -1].clip(max=6.9))
