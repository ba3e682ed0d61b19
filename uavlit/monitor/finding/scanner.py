"""Emissions from a stream of samples, in bounded memory."""

import math
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from threadpoolctl import ThreadpoolController

from uavlit.models.excerpts import LONGEST_EXCERPT
from uavlit.monitor.finding.floor import Floor, estimate_floor
from uavlit.monitor.finding.naming import Classifier, Named, name, signals
from uavlit.monitor.finding.packets import Find
from uavlit.monitor.finding.search import search
from uavlit.monitor.finding.spectrogram import ROW, Spectrogram
from uavlit.results import Emission

WINDOW_S = 2.0
SHORTEST_WINDOW, LONGEST_WINDOW = 2**17, 2**22
LONGEST_EMISSION_S = 20.0  # a longer one is reported in parts, or a live stream would never tell of it

_POOLS = ThreadpoolController()


class Scanner:
    """Finds and names the emissions in a stream. Times count from its first sample and frequencies are offsets.

    The stream is searched in fixed, overlapping windows, so the sizes of the chunks make no difference. A window
    answers for what starts before the next one does, and what runs on from there is joined to it.

    With `read_ahead` a window is searched while the next is transformed: faster, but its emissions come a window later.
    """

    fewest_samples = 5 * ROW

    def __init__(self, sample_rate_hz: float, model: Classifier, read_ahead: bool = False) -> None:
        self.sample_rate_hz, self.model = float(sample_rate_hz), model
        self._size = min(max(2 ** round(math.log2(WINDOW_S * sample_rate_hz)), SHORTEST_WINDOW), LONGEST_WINDOW)
        self._overlap = self._size // 8
        self._threads = ThreadPoolExecutor(1 if read_ahead else 2)
        self._free = deque(Spectrogram(self._size) for _ in range(1 + read_ahead))
        self._begun: deque[Spectrogram] = deque()
        self._first = self._filled = 0
        self._running: list[Named] = []
        self._floor: Floor | None = None

    @property
    def settled_s(self) -> float:
        """Every emission that ended before this time has been returned."""
        return self._first / self.sample_rate_hz

    def push(self, chunk: np.ndarray) -> list[Emission]:
        """Take the next complex samples, which must be finite, for the emissions that are now known to be over."""
        emissions = []
        while len(chunk):
            if self._filled == self._size:
                emissions += self._move_on()
            count = min(len(chunk), self._size - self._filled)
            self._free[0].buffer[self._filled : self._filled + count], chunk = chunk[:count], chunk[count:]
            self._filled += count
        return emissions

    def finish(self) -> list[Emission]:
        """End the stream, for the remaining emissions."""
        if self._filled < self.fewest_samples:
            return []
        with self._threads:
            self._begin()
            emissions = self._advance(self._size - self._overlap) if len(self._begun) > 1 else []
            return emissions + self._advance(self._filled)

    def _begin(self) -> None:
        self._begun.append(self._free.popleft())
        self._begun[-1].begin(self._filled, self._threads)

    def _move_on(self) -> list[Emission]:
        """Hand over the full window, and start the next with its end."""
        self._begin()
        end = self._begun[-1].buffer[-self._overlap :]
        emissions = [] if self._free else self._advance(self._size - self._overlap)
        self._free[0].buffer[: self._overlap], self._filled = end, self._overlap
        return emissions

    @_POOLS.wrap(limits=1, user_api="blas")  # its idle threads would spin on the core that transforms
    def _advance(self, step: int) -> list[Emission]:
        """Search the oldest window, for the emissions that end within `step` samples of its start."""
        self._begun[0].wait()
        border = self._first + step
        fresh = [find for find in self._search() if not self._continue(find) and find.start < border + 2 * ROW]
        named = self._running + signals(self._name(fresh))
        over, self._running = [], []
        for one in named:
            if one.find.stop <= border:
                over.append(one)
            elif border - one.find.start > LONGEST_EMISSION_S * self.sample_rate_hz:
                over.append(one.between(one.find.start, border))
                self._running.append(replace(one.between(border, one.find.stop), seen=0))
            else:
                self._running.append(one)
        self._first = border
        self._free.append(self._begun.popleft())
        emissions = (one.emission(self.sample_rate_hz) for one in over)
        return sorted(emissions, key=lambda emission: (emission.start_s, emission.low_hz))

    def _search(self) -> list[Find]:
        spectrogram = self._begun[0]
        if not spectrogram.live.any():
            return []
        floor = estimate_floor(spectrogram)
        if self._floor and any(one.hides_floor(self._first + self._overlap) for one in self._running):
            floor = min(floor, self._floor, key=lambda floor: floor.noise.sum())
        self._floor = floor
        finds = search(spectrogram, floor, self.sample_rate_hz, self._overlap, self._name_in_window)
        return [replace(find, start=find.start + self._first, stop=find.stop + self._first) for find in finds]

    def _name_in_window(self, find: Find) -> Named:
        return name([find], self.model, self._begun[0].samples, 0)[0]

    def _name(self, finds: list[Find]) -> list[Named]:
        return name(finds, self.model, self._begun[0].samples, self._first)

    def _continue(self, tail: Find) -> bool:
        """If `tail` is the rest of a running emission, add it to that."""
        fits = [head.likeness(tail, self._first) for head in self._running]
        if not any(fits):
            return False
        index = int(np.argmax(fits))
        head = self._running[index].extended(tail)
        if min(tail.length, LONGEST_EXCERPT) > 1.5 * head.seen:
            head = head.renamed(*self._name([tail]))
        self._running[index] = head
        return True


def scan_samples(samples: np.ndarray, sample_rate_hz: float, model: Classifier) -> list[Emission]:
    """The emissions in an array of complex samples."""
    scanner = Scanner(sample_rate_hz, model, read_ahead=True)
    return scanner.push(samples) + scanner.finish()
