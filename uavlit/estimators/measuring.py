"""From the noise in each block to the SNR of the record and its interval."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from uavlit.errors import UserError
from uavlit.estimators.block_noise import block_noise
from uavlit.estimators.blocks import SHORTEST_BLOCK, Block, blocks_of, central_band
from uavlit.estimators.cells import complex_length, mean_power
from uavlit.estimators.floor_gain import band_filling_bursts
from uavlit.estimators.floor_shape import DB
from uavlit.estimators.weighing import Weights

_Z_95 = 1.96
_LEAST_EVIDENCE = 4.0  # deviations by which the power has to exceed the noise
_SHARED_ERROR = 0.1  # the part of a block's error variance that other blocks share, so that length does not remove it
_WANDER = 1.5 * DB  # of the floor from block to block
_APART, _DISSENT = 1.5, 0.15  # a ratio of powers; and a share of the blocks, beyond what chance gives
_STRONG = 10  # times the noise
_PARTS = 8  # of a block, through which the gain is followed

_ONLY_NOISE = "only noise shows: any signal is too weak for this many samples, or fills the band as noise does"
_ONLY_PASSBAND = (
    "only noise shows: the plateau in the spectrum has no envelope, symbol rate or cyclic prefix, "
    "so it cannot be told from noise behind a channel filter"
)
_NO_NOISE = "no noise shows: a signal fills the passband, and beside it there is only a filter's stopband"
_ONLY_RUNS = "no noise shows: nearly all samples lie in runs of equal values, as in noise-free keying or a dropout"


@dataclass(frozen=True, slots=True)
class SnrMeasurement:
    """Mean signal power over the noise power in the whole sampled band, with its 95% interval, all in dB.

    Where only noise shows, or none, the three are NaN and `reason` says so. `passband` is the middle share of the
    band that was measured; the noise's density there counts for the whole band.
    """

    snr_db: float
    low_db: float
    high_db: float
    reason: str | None = None
    passband: float = 1.0


def measure(chunks: Iterable[np.ndarray], weights: Weights, passband: float | None = None) -> SnrMeasurement:
    """As `uavlit.measure_snr`, of a record that comes in `chunks` of `LONGEST_BLOCK` samples."""
    passband = 1.0 if passband is None else passband
    if not 0.1 <= passband <= 1:
        raise UserError(f"the passband is a share of the band, from 0.1 to 1, not {passband}")
    with _pools().limit(
        limits=1
    ):  # the products are small, and on a busy machine more threads took eight times as long
        readings = [_measure_block(block, weights, passband) for block in blocks_of(chunks)]
    if not readings:
        return SnrMeasurement(math.nan, math.nan, math.nan, _ONLY_RUNS, passband)
    table = np.array(readings)
    return _pooled(table[:, :-_PARTS], table[:, -_PARTS:], passband)


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _measure_block(block: Block, weights: Weights, passband: float) -> list[float]:
    """The log of the unit of power, the power, the complex samples, whether it is filtered, the `BlockNoise`,
    and the gain in each of the block's `_PARTS`."""
    inner = central_band(block.samples, passband)
    if len(inner) < SHORTEST_BLOCK:
        raise UserError(f"the record is too short for a passband of {passband}")
    noise, floor = block_noise(inner, weights)
    power = mean_power(inner)
    if passband < 1:  # outside it, only what exceeds the floor inside it is surely signal
        power = max(power, mean_power(block.samples) - noise.power * (1 / passband - 1))
    gains = floor.gain.repeat(_PARTS).reshape(_PARTS, -1).mean(1) / floor.gain.mean()
    return [2 * math.log(block.peak), power, complex_length(inner), floor.is_filtered, *noise, *gains]


def _pooled(readings: np.ndarray, gains: np.ndarray, passband: float) -> SnrMeasurement:
    log_units, powers, counts, is_filtered, noises, deviations, doubts, read = readings.T
    if np.isnan(noises).all():
        return SnrMeasurement(math.nan, math.nan, math.nan, _NO_NOISE, passband)
    units = np.exp((log_units - log_units.max()).clip(-200))
    noises = _agreed(noises * units, powers * units, is_filtered > 0)
    is_strong = bool(np.mean(powers * units > _STRONG * noises) > 0.5)
    noise, weights = _mean_noise(noises[:, None] * gains, deviations**2 + doubts**2 + 1 / read, counts, is_strong)
    rise = math.log(np.average(powers * units, weights=counts) / noise)  # ln(1 + SNR)

    # How far the estimate lies from the noise that the record holds ...
    errors = weights * deviations
    variance = (1 - _SHARED_ERROR) * errors @ errors + _SHARED_ERROR * errors.sum() ** 2
    variance += max(0.0, weights**2 @ (1 / read) - 1 / counts.sum())
    doubt = (weights @ doubts) ** 2
    least_rise = _LEAST_EVIDENCE * math.sqrt(min(variance, 9 / read.min()) + doubt + 0.05 / counts.sum())
    if rise < least_rise:
        reason = _ONLY_PASSBAND if is_filtered.any() else _ONLY_NOISE
        return SnrMeasurement(math.nan, math.nan, math.nan, reason, passband)
    # ... and how far that noise, and its product with the signal, stray by chance: the Cramér-Rao bound.
    reach = _Z_95 * math.sqrt(variance + doubt - math.expm1(-2 * rise) / counts.sum())
    ratios = passband * np.expm1([rise, max(rise - reach, least_rise / 2), rise + reach])
    snr_db, low_db, high_db = (10 * np.log10(ratios)).tolist()
    return SnrMeasurement(snr_db, low_db, high_db, None, passband)


def _agreed(noises: np.ndarray, powers: np.ndarray, is_filtered: np.ndarray) -> np.ndarray:
    """Where blocks disagree whether a plateau is noise, those that are wrong get NaN.

    Structure with more power is a signal that has filled the passband. Structure without it is the plateau's own.
    """
    if not is_filtered.any():
        return noises
    plateau = np.median(noises[is_filtered])
    is_lower = ~is_filtered & (noises < plateau / _APART)
    is_signal = (is_lower & (powers < plateau * _APART)).mean() > _DISSENT
    return np.where(is_filtered if is_signal else is_lower, np.nan, noises)


def _mean_noise(
    noises: np.ndarray, variances: np.ndarray, counts: np.ndarray, is_strong: bool
) -> tuple[float, np.ndarray]:
    """The record's noise from `noises[blocks, _PARTS]`, and each block's weight in it.

    A block cannot tell a burst that fills its band from its floor, but the record can. Such parts are bridged.
    """
    level = np.log(noises.ravel())
    # A few quiet parts are a receiver's start or a mute, unless a strong signal may have raised all the others.
    quiet = np.sort(level)[np.isfinite(level).sum() // (100 if is_strong else 10)]
    at = np.flatnonzero(level > quiet - 2 * _WANDER)
    at = at[~band_filling_bursts(at, level[at], _WANDER)]
    shares = np.bincount(at // _PARTS, minlength=len(noises)) / _PARTS
    means = np.exp(np.interp(np.arange(len(level)), at, level[at])).reshape(noises.shape).mean(1)
    weights = shares / variances / (shares / variances).sum()
    scatter = shares @ (np.log(means / (weights @ means)) ** 2 / variances)
    if scatter < 2 * shares.sum() + 4:  # a steady floor is best known from the surest blocks
        return weights @ means, weights
    weights = means * counts / (means @ counts)
    return np.average(means, weights=counts), weights
