"""The shipped blind SNR estimator."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from uavlit.estimators.blocks import chunks_of
from uavlit.estimators.measuring import SnrMeasurement, measure
from uavlit.loading import load


def measure_snr(samples: Any, passband: float | None = None) -> SnrMeasurement:
    """The SNR of one record with its 95% interval, or NaN with the reason where only noise shows.

    SNR is the record's mean signal power over the power of the noise in the whole sampled band. The noise is taken to
    be white and steady, and all else but DC is signal.

    Args:
        samples: At least 256 real or complex numbers, at any gain: an array, a memory map, a tensor or a list.
        passband: The middle share of the band in which the noise is measured. By default it is 1,
            or 0.7 where the floor is seen to roll off.

    Raises:
        UserError: If the record is empty, too short, constant or not finite.
    """
    return measure_chunks(chunks_of(samples), passband)


def estimate_snr(samples: Any, passband: float | None = None) -> float:
    """The `snr_db` of `measure_snr`: dB over the whole band, or NaN where only noise shows."""
    return measure_snr(samples, passband).snr_db


def measure_chunks(chunks: Iterable[np.ndarray], passband: float | None = None) -> SnrMeasurement:
    """As `measure_snr`, of a record that comes in `chunks` of `LONGEST_BLOCK` samples."""
    return measure(chunks, _shipped().meter, passband)


@cache
def _shipped() -> Any:
    # Once it has freed a buffer this large, glibc keeps smaller ones for reuse. Page faults took a third of the time.
    np.empty(1 << 24, np.uint8)
    return load("snr")
