"""The short-time Fourier transform of a stretch of samples, and the way back from any box of it to samples."""

from __future__ import annotations

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import fft, ifft, next_fast_len

BINS = 256
HOP = BINS // 2
ROW = 2 * HOP  # samples to a row of power, which is the sum of two frames
STRETCHES, STRETCH_ROWS = 6, 256
ROWS_AT_ONCE = 256  # so that a batch of frames stays in the cache

# The alternating sign puts 0 Hz in the middle bin. The scale makes a cell's mean equal the variance of white noise.
_GAIN = (2 * BINS * 3 / 8) ** -0.5
_WINDOW = (np.hanning(BINS + 1)[:-1] * _GAIN * (-1) ** np.arange(BINS)).repeat(2).astype(np.float32)
_SPIKE = (_GAIN * BINS * np.array([-0.25, 0.5, -0.25])).astype(np.complex64)  # the middle bins of a constant 1


class Box(NamedTuple):
    """Rows `start:stop` and bins `low:high` of a spectrogram."""

    start: int
    stop: int
    low: int
    high: int

    @property
    def rows(self) -> slice:
        return slice(self.start, self.stop)

    @property
    def bins(self) -> slice:
        return slice(self.low, self.high)

    @property
    def length(self) -> int:
        return self.stop - self.start

    @property
    def width(self) -> int:
        return self.high - self.low

    def padded(self, rows: int, bins: int) -> Box:
        """A larger box. Its `stop` may lie past the last row, as a slice's may."""
        return Box(max(self.start - rows, 0), self.stop + rows, max(self.low - bins, 0), min(self.high + bins, BINS))

    def with_bins(self, low: int, high: int) -> Box:
        return Box(self.start, self.stop, low, high)

    def hull(self, other: Box) -> Box:
        starts, stops, lows, highs = zip(self, other, strict=True)
        return Box(min(starts), max(stops), min(lows), max(highs))


@dataclass(frozen=True)
class Zoom:
    """Bins `low:high` as samples of their own, one for every `step` of the recording's from its sample `first` on."""

    samples: np.ndarray
    first: float
    low: int
    high: int
    step: float
    skipped: int = 0  # samples of the recording, between the stretches that these are

    @cached_property
    def power(self) -> np.ndarray:
        return np.square(np.abs(self.samples))

    def part(self, first: int, last: int) -> Zoom:
        return replace(self, samples=self.samples[first:last], first=self.first + first * self.step)

    def share_of(self, floor: np.ndarray) -> float:
        """The power that a floor `[BINS]` adds to these samples."""
        return float(floor[self.low : self.high].sum()) / BINS


def frequency(bin_number: float) -> float:
    """The centre of a bin, in cycles a sample."""
    return bin_number / BINS - 0.5


def bin_at(cycles: float) -> int:
    """The bin that holds a frequency in cycles a sample."""
    return min(round((cycles + 0.5) * BINS), BINS - 1)


def row_sample(row: float) -> float:
    """The sample at which a row begins."""
    return row * ROW + HOP / 2


class Spectrogram:
    """Hann frames that overlap by half, without the receiver's DC offset. One object serves window after window.

    `frames[2 * rows, BINS]` is complex and `power[rows, BINS]` real. A row is `live` unless it touches a stretch of
    constant samples, and has no power if it is mostly such a stretch.
    """

    def __init__(self, most_samples: int) -> None:
        self.buffer = np.empty(most_samples, np.complex64)
        self._frames = np.empty((most_samples // ROW * 2, BINS), np.complex64)
        self._power = np.empty((most_samples // ROW, BINS), np.float32)

    def begin(self, sample_count: int, threads: Executor) -> None:
        """Set `threads` to transforming so many samples of `buffer`. Nothing may be read before `wait` returns."""
        rows = (sample_count - HOP) // ROW
        self.samples, self.frames, self.power = self.buffer[:sample_count], self._frames[: 2 * rows], self._power[:rows]
        self.dc_offset = dc_offset(self.samples)
        self._batches = threads.map(self._transform, range(0, rows, ROWS_AT_ONCE))

    def wait(self) -> None:
        list(self._batches)
        constant = _constant(self.samples[: (len(self.frames) + 1) * HOP].reshape(-1, HOP))
        self.live = ~(constant[:-1:2] | constant[1::2] | constant[2::2])
        self.power[constant[1::2]] = 0

    def _transform(self, row: int) -> None:
        frames = self.frames[2 * row : 2 * (row + ROWS_AT_ONCE)]
        framed = sliding_window_view(self.samples[row * ROW :].view(np.float32), 2 * BINS)[:: 2 * HOP]
        np.multiply(framed[: len(frames)], _WINDOW, out=frames.view(np.float32))
        np.copyto(frames, fft(frames, overwrite_x=True))
        frames[:, BINS // 2 - 1 : BINS // 2 + 2] -= _SPIKE * self.dc_offset
        power = np.abs(frames)
        power *= power
        np.add(power[::2], power[1::2], out=self.power[row : row + ROWS_AT_ONCE])

    def zoom(self, box: Box, hidden: np.ndarray | None = None, in_part: bool = False) -> Zoom:
        """Filter and down-convert a box by overlap-add, at a cost in proportion to its area. Power is kept.

        The cells marked in `hidden[rows, BINS]` are left out. `in_part` takes only some stretches, from end to end.
        """
        low, high = box.low // 2 * 2, box.high  # an even shift needs no turn of phase between frames
        rows: slice | np.ndarray = box.rows
        if in_part:
            firsts = np.linspace(box.start, min(box.stop, len(self.power)) - STRETCH_ROWS, STRETCHES).astype(int)
            rows = (firsts[:, None] + np.arange(STRETCH_ROWS)).ravel()
        frames = self.frames.reshape(-1, 2, BINS)[rows, :, low:high]
        if hidden is not None and (covered := hidden[rows, None, low:high]).any():
            frames = frames * (covered == 0)
        size = 2 * next_fast_len((high - low + 1) // 2)
        halves = ifft(frames, size, norm="forward").reshape(2 * len(frames), 2, -1)
        samples = (halves[:-1, 1] + halves[1:, 0]).ravel()
        samples *= 1 / (_GAIN * BINS)
        return Zoom(
            samples, box.start * ROW + HOP, low, high, BINS / size, (len(self.power[box.rows]) - len(frames)) * ROW
        )


def _constant(stretches: np.ndarray) -> np.ndarray:
    constant = stretches[:, 0] == stretches[:, 1]
    constant[constant] = (stretches[constant] == stretches[constant, :1]).all(1)
    return constant


def is_clipped(samples: np.ndarray) -> bool:
    """Whether many values sit on a rail, at whatever gain."""
    values = samples[:: len(samples) // 4096 | 1].copy().view(np.float32)
    return int(np.count_nonzero((values == values.max()) | (values == values.min()))) > 8 + 0.01 * len(values)


def dc_offset(samples: np.ndarray) -> complex:
    """The mean of the quietest stretches, so that a burst on the centre frequency is not taken for an offset."""
    stretches = samples[: len(samples) // ROW * ROW].reshape(-1, ROW)
    stretches = stretches[:: -(-len(stretches) // 256)]
    means, spreads = stretches.mean(1), stretches.var(1)
    live = spreads > 1e-9 * np.abs(means) ** 2
    if not live.any():
        return complex(means.mean())
    means, spreads = means[live], spreads[live]
    centre = 0j
    for _ in range(2):  # quiet means near the offset, which the first round only guesses
        power = spreads + np.abs(means - centre) ** 2
        centre = means[power <= 1.5 * np.quantile(power, 0.1)].mean()
    return complex(centre)
