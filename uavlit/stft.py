"""Spectrograms of a stretch of samples at three resolutions: for wide, medium and narrow signals."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import fft

BLOCK = 32_768  # samples that are transformed at once, so that they stay in the cache
LEAST_SAMPLES = 8 * BLOCK  # fewer are padded to this, which is the size that the detector learns from
FRAME, LONG_FRAME = 256, 1024
HOP = FRAME // 2


class Resolution(NamedTuple):
    """Row r covers `row_samples` from sample r × `row_samples`, and the `bins` share the band from -0.5 to 0.5."""

    row_samples: int
    bins: int


WIDE, MEDIUM, NARROW = RESOLUTIONS = Resolution(HOP, 32), Resolution(512, FRAME), Resolution(4096, LONG_FRAME)


class Spectrograms:
    """Hann-windowed STFT power, without the receiver's DC offset. White noise has its variance in every cell.

    Attributes:
        samples: The samples less the offset. Stretches of constant ones, which were never received, are 0.
        powers: `[rows, bins]` for each of `RESOLUTIONS`, padded to whole blocks. Rows that were not received are 0.
        received: For each `HOP` of samples, whether it was.
    """

    def __init__(self, samples: np.ndarray) -> None:
        size = -(-max(len(samples), LEAST_SAMPLES) // BLOCK) * BLOCK
        padded = np.empty(size + HOP, np.complex64)
        padded[: HOP // 2] = padded[HOP // 2 + len(samples) :] = 0
        self.samples, body = padded[HOP // 2 :][: len(samples)], padded[HOP // 2 :][:size]
        hops = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
        self.received = np.zeros(size // HOP, bool)
        self.received[: len(hops)] = ~_constant(hops)
        np.subtract(samples, np.complex64(_dc_offset(hops, self.received)), out=self.samples)
        (still,), zeroed = (~self.received[: len(hops)]).nonzero(), body.reshape(-1, HOP)
        for beside in (
            (still - 1).clip(0),
            (still + 1).clip(None, len(hops) - 1),
            still,
        ):  # it reaches into their neighbours
            zeroed[beside] *= hops[beside] != hops[still, :1]

        self.powers = [np.zeros((size // row_samples, bins), np.float32) for row_samples, bins in RESOLUTIONS]
        wide, medium, narrow = (power.reshape(size // BLOCK, -1, power.shape[1]) for power in self.powers)
        frames = sliding_window_view(padded, FRAME)[::HOP]
        for block in range(-(-len(samples) // BLOCK)):
            short = _periodograms(frames[block * BLOCK // HOP :][: BLOCK // HOP])
            np.matmul(short.reshape(-1, FRAME // WIDE.bins), _mean(FRAME // WIDE.bins), out=wide[block].reshape(-1))
            _pool(short, medium[block])
            _pool(_periodograms(body[block * BLOCK :][:BLOCK].reshape(-1, LONG_FRAME)), narrow[block])
        for power in self.powers:
            share = self.received.reshape(len(power), -1).mean(1, dtype=np.float32)
            cut = share < 1
            power[cut] *= ((share[cut] >= 0.25) / share[cut].clip(0.25))[:, None]

    @property
    def span(self) -> tuple[int, int]:
        """The first sample that was received, and the one past the last."""
        first, last = self.received.nonzero()[0][[0, -1]].tolist()
        return first * HOP, (last + 1) * HOP if (last + 2) * HOP <= len(self.samples) else len(self.samples)


def _periodograms(frames: np.ndarray) -> np.ndarray:
    power = np.abs(fft(frames * _window(frames.shape[1]), overwrite_x=True))
    return np.multiply(power, power, out=power)


def _pool(frames: np.ndarray, rows: np.ndarray) -> None:
    np.matmul(_mean(len(frames) // len(rows)), frames.reshape(len(rows), -1, rows.shape[1]), out=rows)


@cache
def _mean(count: int) -> np.ndarray:
    """A product with this is much faster than many short sums."""
    return np.full(count, 1 / count, np.float32)


@cache
def _window(size: int) -> np.ndarray:
    """It also turns the spectrum, so that bin 0 begins at -0.5 and a mirror image is just the bins in reverse."""
    time = np.arange(size) + 0.5
    hann = np.sin(np.pi * time / size) ** 2 * (3 * size / 8) ** -0.5
    return (hann * np.exp(1j * np.pi * time * (1 - 1 / size))).astype(np.complex64)


def _constant(hops: np.ndarray) -> np.ndarray:
    constant = hops[:, 0] == hops[:, -1]
    constant[constant] = (hops[constant] == hops[constant, :1]).all(1)
    return constant


def _dc_offset(hops: np.ndarray, received: np.ndarray) -> complex:
    """The mean of the quietest stretches, so that a burst on the centre frequency is not taken for an offset."""
    if not len(numbers := received.nonzero()[0]):
        return 0j
    stretches = hops[numbers[:: -(-len(numbers) // 512)]]
    means, spreads = stretches.mean(1), stretches.var(1)
    centre = 0j
    for _ in range(2):  # quiet means near the offset, which the first round only guesses
        power = spreads + np.abs(means - centre) ** 2
        centre = means[power <= 1.5 * np.sort(power)[len(power) // 10]].mean()
    return complex(centre)
