"""`estimate_snr` on one core, beside a bare spectrogram, and the making of hopping records."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy.signal import spectrogram

import uavlit
from benchmarks.timing import Row, one_core, seconds
from uavlit.signals.draws import Draws
from uavlit.signals.hopping import HoppingGenerator

RECORDS = 16


def measure() -> Iterator[Row]:
    with one_core():
        link, draws = HoppingGenerator(fading="hop"), Draws("benchmark")
        records = link(torch.zeros(2 * RECORDS), draws)[0].numpy()
        for count in (1, RECORDS):
            real = records[:count].ravel()
            for samples in (real, real.astype(np.float64), real + 1j * records[-count:].ravel()):
                yield _estimating(samples)
        (making,) = seconds(lambda: link(torch.zeros(RECORDS), draws), budget_s=1)
    yield Row("Hopping records of 50,176 samples", RECORDS / making, "records/s")


def _estimating(samples: np.ndarray) -> Row:
    ours, theirs = seconds(
        lambda: uavlit.estimate_snr(samples),
        lambda: spectrogram(samples, nperseg=256, noverlap=128, detrend=False, return_onesided=False),
    )
    work, millions = f"estimate_snr, {len(samples):,} {samples.dtype} samples", len(samples) / 1e6
    return Row(work, millions / ours, "MS/s", "one SciPy spectrogram, and no estimate", millions / theirs)
