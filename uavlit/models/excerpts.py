"""Bringing an emission down to its own bandwidth, at a cost that does not grow with its length."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import fft

from uavlit.results import Excerpt
from uavlit.signals.field.layout import BOX_WIDTH, RECORD_SAMPLES, WINDOW_SAMPLES, WINDOWS

LONGEST_EXCERPT = 2**21  # samples; the start of a longer emission stands for it
LEAST_SAMPLES = 32
MARGIN = 14  # record samples at each end of a window, which are tapered and then dropped
THINNING_TAPS = 4  # for each sample that the first, coarse stage keeps


class Records(NamedTuple):
    """Zero-padded complex `samples[batch, 4096]`, each with its box in the middle half of its band.

    `centers` and `rates` say what band that is, in cycles a sample of the recording. Levels are as recorded.
    """

    samples: np.ndarray
    lengths: np.ndarray
    centers: np.ndarray
    rates: np.ndarray


def records(excerpts: Sequence[Excerpt]) -> Records:
    """An emission that is too long for a record is given as eight windows from its start to its end."""
    count = len(excerpts)
    made = Records(
        np.zeros((count, RECORD_SAMPLES), np.complex64), np.ones(count, int), np.zeros(count), np.ones(count)
    )
    for number, excerpt in enumerate(excerpts):
        if len(excerpt.samples):
            record, made.centers[number], made.rates[number] = _record(excerpt)
            made.samples[number, : len(record)], made.lengths[number] = record, len(record)
    return made


def unbroken(excerpt: Excerpt, most: int) -> np.ndarray:
    """The start of an emission at the rate of a record, as about `most` samples at most."""
    center, rate = _tuning(excerpt)
    return _convert([np.asarray(excerpt.samples[: int(most / rate)], np.complex64)], center, rate, taper=1)[0][0]


def _tuning(excerpt: Excerpt) -> tuple[float, float]:
    """The centre and the sample rate of an excerpt's record, in cycles a sample of the recording."""
    low, high = max(excerpt.low, -0.5), min(excerpt.high, 0.5)
    return (low + high) / 2, max((high - low) / BOX_WIDTH, LEAST_SAMPLES / len(excerpt.samples))


def _record(excerpt: Excerpt) -> tuple[np.ndarray, float, float]:
    samples, (center, rate) = np.asarray(excerpt.samples, np.complex64), _tuning(excerpt)
    if len(samples) * rate <= RECORD_SAMPLES + WINDOW_SAMPLES // 2:
        whole, center, rate = _convert([samples], center, rate, taper=1)
        return whole[0, :RECORD_SAMPLES], center, rate
    size = math.ceil((WINDOW_SAMPLES + 2 * MARGIN + 2) / rate)
    windows, center, rate = _convert(_windows(samples, size), center, rate, taper=MARGIN)
    return windows[:, MARGIN : MARGIN + WINDOW_SAMPLES].ravel(), center, rate


def _windows(samples: np.ndarray, size: int) -> list[np.ndarray]:
    """Evenly spread windows. Every other one is the loudest of its neighbours, so that sparse pulses are not missed."""
    starts = np.linspace(0, len(samples) - size, WINDOWS).astype(int)
    reach = min((starts[1] - size) // size, 3)
    for number in range(1, WINDOWS - 1, 2):
        nearby = starts[number] + size * np.arange(-reach, reach + 1) if reach > 0 else starts[number : number + 1]
        starts[number] = max(nearby, key=lambda at: np.vdot(part := samples[at : at + size], part).real)
    return [samples[start : start + size] for start in starts]


def _convert(windows: list[np.ndarray], center: float, rate: float, taper: int) -> tuple[np.ndarray, float, float]:
    """Move about `center` to 0 and resample to about `rate`, keeping only that band. Also the exact centre and rate."""
    step, moved = int(1 / (3 * rate)), center
    if step >= 4:
        block, center, rate = np.stack([_thin(window, center, step) for window in windows]), 0.0, rate * step
    else:
        block, step, moved = np.stack(windows), 1, 0.0
    length = block.shape[1]
    edge = min(round(taper / rate), length // 2)
    slope = np.sin(np.pi / 2 * (np.arange(edge, dtype=np.float32) + 0.5) / max(edge, 1)) ** 2
    block[:, :edge] *= slope
    block[:, length - edge :] *= slope[::-1]
    size = fft.next_fast_len(length)
    kept = fft.next_fast_len(math.ceil(size * rate))
    bins = round(center * size) + np.fft.ifftshift(np.arange(kept) - kept // 2)
    spectrum = fft.fft(block, size, norm="forward", overwrite_x=True).take(bins, axis=1, mode="wrap")
    spectrum[:, abs(bins) > size // 2] = 0
    converted = fft.ifft(spectrum, norm="forward", overwrite_x=True)[:, : math.ceil(length * kept / size)]
    return converted, moved + round(center * size) / size, kept / size / step


def _thin(samples: np.ndarray, center: float, step: int) -> np.ndarray:
    """Move `center` to 0 and keep one sample in `step`, by a polyphase filter: one matrix product over the input."""
    time = np.arange(THINNING_TAPS * step)
    window = np.sin(np.pi * (time + 0.5) / len(time)) ** 4 * (8 / 3 / len(time))
    taps = (window * np.exp(-2j * np.pi * center * time)).astype(np.complex64).reshape(THINNING_TAPS, step)
    count = len(samples) // step
    parts = samples[: count * step].reshape(count, step) @ taps.T
    summed = np.zeros(count + THINNING_TAPS, np.complex64)
    for tap in range(THINNING_TAPS):
        summed[THINNING_TAPS - 1 - tap : count + THINNING_TAPS - 1 - tap] += parts[:, tap]
    return summed[1 : count + 1] * np.exp(-2j * np.pi * center * step * np.arange(count)).astype(np.complex64)
