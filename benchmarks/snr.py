"""`estimate_snr` and `uavlit snr` on one core, beside a bare spectrogram, and the making of hopping records."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from scipy.signal import spectrogram

import uavlit
from benchmarks.timing import Row, one_core, seconds
from uavlit.signals.draws import Draws
from uavlit.signals.hopping import HoppingGenerator

RECORDS, FILE_REPEATS = 20, 40
BASELINE = "one SciPy spectrogram, and no estimate"


def measure() -> Iterator[Row]:
    with one_core(), tempfile.TemporaryDirectory() as folder:
        link, draws = HoppingGenerator(fading="hop"), Draws("benchmark")
        real, imaginary = link(torch.zeros(2 * RECORDS), draws)[0].view(2, -1).numpy()
        both, short = real + 1j * imaginary, link.samples
        for samples in (real, real.astype(np.float64), (1000 * real).astype(np.int16), both, both.astype(complex)):
            yield _estimating(samples[:short])
        yield _estimating(real)
        yield (beside := _estimating(both))
        values = both.view(np.float32)
        for datatype, stored in {"cf32": values, "cu8": (12 * values + 128).astype(np.uint8)}.items():
            yield _command(np.tile(stored, FILE_REPEATS), Path(folder, f"long.{datatype}"), beside)
        (making,) = seconds(lambda: link(torch.zeros(RECORDS), draws), budget_s=1)
    yield Row("Hopping records of 50,176 samples, one core", RECORDS / making, "records/s")


def _estimating(samples: np.ndarray) -> Row:
    ours, theirs = seconds(
        lambda: uavlit.estimate_snr(samples),
        lambda: spectrogram(samples, nperseg=256, noverlap=128, detrend=False, return_onesided=False),
    )
    work, millions = f"`estimate_snr`, {len(samples):,} {samples.dtype} samples, one core", len(samples) / 1e6
    return Row(work, millions / ours, "MS/s", BASELINE, millions / theirs)


def _command(values: np.ndarray, path: Path, beside: Row) -> Row:
    values.tofile(path)
    millions, start = len(values) / 2e6, time.perf_counter()
    command = [sys.executable, "-m", "uavlit", "snr", path]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
    work = f"`uavlit snr`, {millions:.0f} M samples of {path.suffix[1:]} with start-up, one core"
    return Row(work, millions / (time.perf_counter() - start), "MS/s", BASELINE, beside.baseline_rate)
