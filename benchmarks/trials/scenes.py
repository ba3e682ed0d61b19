"""Folders of scenes with true boxes: `NNN.cf32` holds the samples, and `NNN.json` the sample rate and the boxes.

Nothing here needs uavlit, so a generator can write its scenes from an environment of its own.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import fft

OCCUPIED_SHARE = 0.99
NARROWEST_SHARE = 1 / 512  # of the sample rate: a tone's box needs an area


class Box(NamedTuple):
    """Frequencies are offsets from the scene's centre. `snr_db` is as its generator defines it."""

    start_s: float
    end_s: float
    low_hz: float
    high_hz: float
    kind: str
    snr_db: float


class Scene(NamedTuple):
    samples: np.ndarray
    sample_rate_hz: float
    boxes: list[Box]


def occupied_band(wave: np.ndarray, rate_hz: float) -> tuple[float, float]:
    """The edges in Hz that leave 0.5% of the power on each side, moved apart to 1/512 of the rate if closer."""
    energy = fft.fftshift(abs(fft.fft(wave)) ** 2).cumsum(dtype=float)
    tails = np.array([1 - OCCUPIED_SHARE, 1 + OCCUPIED_SHARE]) / 2
    low_hz, high_hz = fft.fftshift(fft.fftfreq(len(wave), 1 / rate_hz))[energy.searchsorted(tails * energy[-1])]
    margin_hz = max(NARROWEST_SHARE * rate_hz - (high_hz - low_hz), 0) / 2
    return float(low_hz - margin_hz), float(high_hz + margin_hz)


def write(folder: Path, scenes: Iterable[Scene]) -> None:
    """`folder` must be new, so that the scenes of two runs never mix."""
    folder.mkdir(parents=True)
    for number, (samples, sample_rate_hz, boxes) in enumerate(scenes):
        samples.astype("<c8").tofile(path := folder / f"{number:03}.cf32")
        truth = {"sample_rate_hz": sample_rate_hz, "boxes": [box._asdict() for box in boxes]}
        path.with_suffix(".json").write_text(json.dumps(truth, indent=1))


def read_truth(path: Path) -> tuple[float, list[Box]]:
    """The sample rate and the true boxes of the scene whose samples are at `path`."""
    truth = json.loads(path.with_suffix(".json").read_text())
    return truth["sample_rate_hz"], [Box(**box) for box in truth["boxes"]]
