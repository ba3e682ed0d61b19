"""Chirp spread spectrum."""

from torch import Tensor

from uavlit.signals.waveforms import frequency_modulate, ramp


def lora(shifts: Tensor, slopes: Tensor, symbol_rate: Tensor, bandwidth: Tensor, samples: int) -> Tensor:
    """A sweep over `bandwidth` for each symbol, cyclically shifted by `shifts[batch, k]`, from 0 to 1, of its length.

    `slopes[batch, k]` is 1 for an up-chirp and -1 for a down-chirp. The spreading factor is log2(bandwidth / rate).
    """
    position = ramp(samples, symbol_rate) * symbol_rate
    symbol = position.long().clamp_(max=shifts.shape[1] - 1)
    sweep = (position + shifts.gather(1, symbol)).frac_().sub_(0.5)
    return frequency_modulate(sweep * slopes.gather(1, symbol) * bandwidth)
