"""From the noise in each block to the SNR of the record and its interval."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from uavlit.errors import UserError
from uavlit.estimators.blocks import SHORTEST_BLOCK, Block, as_complex, blocks_of, central_band, checked, rolls_off
from uavlit.signals.channel import mean_power

# Complex blocks [batch, samples] -> the log of the noise's share of their power, and its standard deviation.
NoiseMeter = Callable[[Tensor], tuple[Tensor, Tensor]]

_Z_95 = 1.96
_LEAST_EVIDENCE = 4.0  # deviations by which the power has to exceed the noise
_SHARED_ERROR = 0.1  # the part of a block's error variance that other blocks share, so that length does not remove it
_FLAT_SHARE, _RIPPLE = 0.7, 0.04  # of a receiver whose floor rolls off: the band that is used, and how level it is


@dataclass(frozen=True, slots=True)
class SnrMeasurement:
    """Mean signal power over the noise power in the whole sampled band, with its 95% interval, all in dB.

    Where only noise shows, the three are NaN and `reason` says so. `passband` is the middle share of the band that was
    measured; the noise density there counts for the whole band.
    """

    snr_db: float
    low_db: float
    high_db: float
    reason: str | None = None
    passband: float = 1.0


@torch.inference_mode()
def measure(samples: Any, meter: NoiseMeter, passband: float | None = None) -> SnrMeasurement:
    """See `uavlit.measure_snr`."""
    if passband is not None and not 0.1 <= passband <= 1:
        raise UserError(f"the passband is a share of the band, from 0.1 to 1, not {passband}")
    rows, ripple = [], 0.0
    for block in blocks_of(checked(samples)):
        if passband is None:
            passband, ripple = (_FLAT_SHARE, _RIPPLE) if rolls_off(block.samples) else (1.0, 0.0)
        rows.append(_measure_block(block, meter, passband))
    if not rows or passband is None:
        raise UserError(f"the samples are constant, or fewer than {SHORTEST_BLOCK} of them vary")
    return _pooled(np.array(rows), passband, ripple)


def _measure_block(block: Block, meter: NoiseMeter, passband: float) -> tuple[float, ...]:
    """Its peak, its power and noise against that peak, the noise's relative deviation, and complex samples in all and
    in the frames that gave the noise."""
    whole = central_band(as_complex(block.samples), passband)
    if len(whole) < SHORTEST_BLOCK // 2:
        raise UserError(f"the record is too short for a passband of {passband}")
    framed = whole[: len(whole) - len(whole) % (SHORTEST_BLOCK // 2)]
    log_share, deviation = map(float, meter(framed[None]))
    noise = float(mean_power(framed)) * math.exp(log_share)
    return block.peak, float(mean_power(whole)), noise, deviation, len(whole), len(framed)


def _pooled(rows: np.ndarray, passband: float, ripple: float) -> SnrMeasurement:
    peaks, powers, noises, deviations, counts, framed = rows.T
    gains = (peaks / peaks.max()) ** 2
    weights = 1 / (deviations**2 + 1 / framed)
    weights /= weights.sum()
    rise = math.log(np.average(powers * gains, weights=counts) / (weights @ (noises * gains)))  # ln(1 + SNR)

    # How far the estimate lies from the noise that the record holds ...
    errors = weights * deviations
    variance = (1 - _SHARED_ERROR) * errors @ errors + _SHARED_ERROR * errors.sum() ** 2 + ripple**2
    variance += max(0.0, weights**2 @ (1 / framed) - 1 / counts.sum())
    least_rise = _LEAST_EVIDENCE * math.sqrt(min(variance, 9 / counts.min() + ripple**2) + 0.05 / counts.sum())
    if rise < least_rise:
        reason = "only noise shows: any signal is too weak for this many samples, or fills the band as noise does"
        return SnrMeasurement(math.nan, math.nan, math.nan, reason, passband)
    # ... and how far that noise, and its product with the signal, stray by chance: the Cramér-Rao bound.
    reach = _Z_95 * math.sqrt(variance - math.expm1(-2 * rise) / counts.sum())
    ratios = passband * np.expm1([rise, max(rise - reach, least_rise / 2), rise + reach])
    snr_db, low_db, high_db = (10 * np.log10(ratios)).tolist()
    return SnrMeasurement(snr_db, low_db, high_db, None, passband)
