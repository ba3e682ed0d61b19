"""The shipped blind SNR estimator, which runs without torch."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from uavlit.estimators.blocks import chunks_of
from uavlit.estimators.measuring import SnrMeasurement, measure
from uavlit.loading import SHIPPED


def measure_snr(samples: Any, passband: float | None = None) -> SnrMeasurement:
    """The SNR of one record with its 95% interval, or NaN with the reason where only noise shows.

    SNR is the record's mean signal power over the power of the noise in the whole sampled band. The noise may have a
    shape and a gain that moves. All else is signal, but for DC and a real receiver's weak spurs.

    Args:
        samples: At least 256 real or complex numbers, at any gain: an array, a memory map, a tensor or a list.
        passband: The middle share of the band in which the noise is measured. Its density there then counts
            for the whole band. By default the noise is measured everywhere.

    Raises:
        UserError: If the record is empty, too short, constant or not finite.
    """
    return measure_chunks(chunks_of(samples), passband)


def estimate_snr(samples: Any, passband: float | None = None) -> float:
    """The `snr_db` of `measure_snr`: dB over the whole band, or NaN where only noise shows."""
    return measure_snr(samples, passband).snr_db


def measure_chunks(chunks: Iterable[np.ndarray], passband: float | None = None) -> SnrMeasurement:
    """As `measure_snr`, of a record that comes in `chunks` of `LONGEST_BLOCK` samples."""
    return measure(chunks, _weights(), passband)


@cache
def _weights() -> dict[str, np.ndarray]:
    # Once it has freed a buffer this large, glibc keeps smaller ones for reuse. Page faults took a third of the time.
    np.empty(1 << 24, np.uint8)
    with np.load(SHIPPED / "snr.npz") as arrays:
        return dict(arrays)
