"""Emissions from a stream of samples, in bounded memory."""

import math
import os
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from uavlit.monitor.finding.models import scanning_models
from uavlit.monitor.finding.pieces import Piece, joined
from uavlit.monitor.finding.search import search
from uavlit.results import Emission

WINDOW_S = 2.0
SHORTEST_WINDOW, LONGEST_WINDOW = 2**17, 2**20
SLACK = 2048  # samples by which two windows may disagree on which side of their border something lies
LONGEST_EMISSION_S = 20.0  # a longer one is reported in parts, or a live stream would never tell of it
BRIEF_WINDOW_S = 0.15  # one core may not keep up with such windows, and waiting for a few of them costs little
MOST_THREADS = 8

_POOLS = ThreadpoolController()


class Scanner:
    """Finds and names the emissions in a stream. Times count from its first sample and frequencies are offsets.

    The stream is searched in fixed windows that overlap by an eighth, so the sizes of the chunks make no difference.
    Each answers up to the middle of the overlap, and what runs across that border is joined. `model` is as for
    `uavlit.scan`. With `read_ahead` every core searches a window: faster, but emissions come so many windows later.
    `is_real` says that the samples come from `to_baseband`.
    """

    fewest_samples = 1280

    def __init__(self, sample_rate_hz: float, model: Any = (), read_ahead: bool = False, is_real: bool = False) -> None:
        self.sample_rate_hz, self.models = float(sample_rate_hz), scanning_models(model)
        self._size = min(max(2 ** round(math.log2(WINDOW_S * sample_rate_hz)), SHORTEST_WINDOW), LONGEST_WINDOW)
        self._overlap, self._is_real = self._size // 8, is_real
        read_ahead |= self._size < BRIEF_WINDOW_S * sample_rate_hz
        self._ahead = min(os.cpu_count() or 1, MOST_THREADS) if read_ahead else 0
        self._threads = ThreadPoolExecutor(max(self._ahead, 1))
        self._searches: deque[tuple[int, int, Future[list[Piece]]]] = deque()
        self._window = np.empty(self._size, np.complex64)
        self._first = self._filled = 0
        self._running: list[Piece] = []
        self._settled = 0.0

    @property
    def settled_s(self) -> float:
        """Every emission that ended before this time has been returned."""
        return self._settled / self.sample_rate_hz

    @_POOLS.wrap(limits=1, user_api="blas")  # its idle threads would spin on the cores that search
    def push(self, chunk: np.ndarray) -> list[Emission]:
        """Take the next complex samples, which must be finite, for the emissions that are now known to be over."""
        emissions = []
        while len(chunk):
            if self._filled == self._size:
                self._begin(self._size - self._overlap // 2)
                self._window, full = np.empty_like(self._window), self._window
                self._window[: self._overlap], self._filled = full[-self._overlap :], self._overlap
                self._first += self._size - self._overlap
                emissions += self._collect(self._ahead)
            count = min(len(chunk), self._size - self._filled)
            self._window[self._filled : self._filled + count], chunk = chunk[:count], chunk[count:]
            self._filled += count
        return emissions

    @_POOLS.wrap(limits=1, user_api="blas")
    def finish(self) -> list[Emission]:
        """End the stream, for the remaining emissions."""
        with self._threads:
            if self._filled >= self.fewest_samples:
                self._begin(2**62)
            return self._collect(0)

    def _begin(self, border: int) -> None:
        arguments = self._window[: self._filled], self._first, self.sample_rate_hz, self._is_real, *self.models
        self._searches.append((self._first, self._first + border, self._threads.submit(search, *arguments)))

    def _collect(self, left: int) -> list[Emission]:
        """Wait for all but the last `left` windows, and return what cannot go on past them."""
        emissions = []
        while len(self._searches) > left:
            first, border, found = self._searches.popleft()
            own = first + self._overlap // 2 - SLACK if first else 0, border + SLACK
            tails = [piece for piece in found.result() if piece.stop > own[0] and piece.start < own[1]]
            over, pieces = [], joined(self._running, tails, (first, first + self._overlap))
            self._running = []
            for piece in pieces:
                if piece.stop + piece.pause < border - 2 * SLACK:
                    over.append(piece)
                elif piece.start + LONGEST_EMISSION_S * self.sample_rate_hz < border < piece.stop:
                    part, rest = piece.cut(border)
                    over.append(part)
                    self._running.append(rest)
                else:
                    self._running.append(piece)
            ends = [border - 2 * SLACK, self._first + self._filled, *(piece.stop for piece in self._running)]
            self._settled = max(self._settled, min(ends))
            emissions += [
                piece.emission(self.sample_rate_hz) for piece in sorted(over, key=lambda one: (one.start, one.low))
            ]
        return emissions


def scan_samples(samples: np.ndarray, sample_rate_hz: float, model: Any = ()) -> list[Emission]:
    """The emissions in an array of complex samples."""
    scanner = Scanner(sample_rate_hz, model, read_ahead=True)
    return scanner.push(samples) + scanner.finish()
