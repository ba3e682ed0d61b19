"""Automatic gain control."""

import torch
from torch import Tensor


def agc_gain(power: Tensor, target: Tensor | float, attack: Tensor | float, release: Tensor | float) -> Tensor:
    """The gain in amplitude, at most 1, that holds `power[..., steps]` down to `target`.

    It falls by at most `attack` nepers a step, and recovers by at most `release`.
    """
    time = torch.arange(power.shape[-1], device=power.device)
    wanted = (power / target).clamp(min=1).log() / 2
    held = (wanted + release * time).cummax(-1).values - release * time
    return (attack * time + (held - attack * time).cummin(-1).values).neg().exp()
