"""From the noise in each block to the SNR of the record and its interval."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from uavlit.errors import UserError
from uavlit.estimators.blocks import SHORTEST_BLOCK, Block, blocks_of, central_band, framed, seems_rolled_off
from uavlit.estimators.cells import complex_length
from uavlit.signals.channel import mean_power

# Blocks [batch, samples] -> the log of the noise's share of their power, and its standard deviation.
NoiseMeter = Callable[[Tensor], tuple[Tensor, Tensor]]

_Z_95 = 1.96
_LEAST_EVIDENCE = 4.0  # deviations by which the power has to exceed the noise
_MARGIN = 1.2  # on the meter's deviation, which is too small for signals unlike those that it learned from
_SHARED_ERROR = 0.1  # the part of a block's error variance that other blocks share, so that length does not remove it
_BURIED = 2.0  # a floor this far above all the power of the quiet blocks is a signal that fills the band
_FLAT_SHARE, _RIPPLE = 0.7, 0.04  # of a receiver whose floor rolls off: the band that is used, and how level it is


@dataclass(frozen=True, slots=True)
class SnrMeasurement:
    """Mean signal power over the noise power in the whole sampled band, with its 95% interval, all in dB.

    Where only noise shows, the three are NaN and `reason` says so. `passband` is the middle share of the band in which
    the noise was measured; its density there counts for the whole band.
    """

    snr_db: float
    low_db: float
    high_db: float
    reason: str | None = None
    passband: float = 1.0


class _Reading(NamedTuple):
    peak: float  # the unit of amplitude of the next two
    power: float
    noise: float
    deviation: float  # of the noise, relative to it
    samples: int  # complex ones
    read: int  # those of them that the noise was read from


@torch.inference_mode()
def measure(chunks: Iterable[np.ndarray], meter: NoiseMeter, passband: float | None = None) -> SnrMeasurement:
    """As `uavlit.measure_snr`, of a record that comes in `chunks` of `LONGEST_BLOCK` samples."""
    if passband is not None and not 0.1 <= passband <= 1:
        raise UserError(f"the passband is a share of the band, from 0.1 to 1, not {passband}")
    readings, ripple = [], 0.0
    for block in blocks_of(chunks):
        if passband is None:
            passband, ripple = (_FLAT_SHARE, _RIPPLE) if _is_rolled_off(block, meter) else (1.0, 0.0)
        readings.append(_measure_block(block, meter, passband))
    if not readings or passband is None:
        raise UserError(f"the samples are constant, or fewer than {SHORTEST_BLOCK} of them vary")
    return _pooled(np.array(readings), passband, ripple)


def _is_rolled_off(block: Block, meter: NoiseMeter) -> bool:
    """Splatter from fast hops has the same shape, but then the middle of the band and all of it give one floor."""
    if len(block.samples) < 4 * SHORTEST_BLOCK or not seems_rolled_off(block.samples):
        return False
    inner, whole = _measure_block(block, meter, _FLAT_SHARE), _measure_block(block, meter, 1.0)
    chance = math.sqrt(inner.deviation**2 + 1 / inner.read)
    return math.log(inner.noise / _FLAT_SHARE / whole.noise) > _RIPPLE + 3 * chance


def _measure_block(block: Block, meter: NoiseMeter, passband: float) -> _Reading:
    inner = central_band(block.samples, passband)
    if len(inner) < SHORTEST_BLOCK:
        raise UserError(f"the record is too short for a passband of {passband}")
    read = framed(inner)
    log_share, deviation = map(float, meter(read[None]))
    noise = float(mean_power(read)) * math.exp(log_share)
    # Outside the passband, only what exceeds the floor inside it is surely signal.
    power = max(float(mean_power(inner)), float(mean_power(block.samples)) - noise * (1 / passband - 1))
    return _Reading(block.peak, power, noise, _MARGIN * deviation, complex_length(inner), complex_length(read))


def _pooled(readings: np.ndarray, passband: float, ripple: float) -> SnrMeasurement:
    peaks, powers, noises, deviations, counts, read = readings.T
    gains = (peaks / peaks.max()) ** 2
    weights = 1 / (deviations**2 + 1 / read)
    quiet = np.quantile(powers * gains, 0.1, method="lower")  # not the least, which may be a receiver's start
    is_buried = noises * gains > _BURIED * quiet
    if not is_buried.all():
        weights[is_buried] = 0
    weights /= weights.sum()
    rise = math.log(np.average(powers * gains, weights=counts) / (weights @ (noises * gains)))  # ln(1 + SNR)

    # How far the estimate lies from the noise that the record holds ...
    errors = weights * deviations
    variance = (1 - _SHARED_ERROR) * errors @ errors + _SHARED_ERROR * errors.sum() ** 2 + ripple**2
    variance += max(0.0, weights**2 @ (1 / read) - 1 / counts.sum())
    least_rise = _LEAST_EVIDENCE * math.sqrt(min(variance, 9 / counts.min() + ripple**2) + 0.05 / counts.sum())
    if rise < least_rise:
        reason = "only noise shows: any signal is too weak for this many samples, or fills the band as noise does"
        return SnrMeasurement(math.nan, math.nan, math.nan, reason, passband)
    # ... and how far that noise, and its product with the signal, stray by chance: the Cramér-Rao bound.
    reach = _Z_95 * math.sqrt(variance - math.expm1(-2 * rise) / counts.sum())
    ratios = passband * np.expm1([rise, max(rise - reach, least_rise / 2), rise + reach])
    snr_db, low_db, high_db = (10 * np.log10(ratios)).tolist()
    return SnrMeasurement(snr_db, low_db, high_db, None, passband)
