"""Emissions from a stream of samples, in bounded memory."""

import math
import warnings
from dataclasses import replace

import numpy as np

from uavlit.errors import RecordingWarning
from uavlit.monitor.finding.naming import LONGEST_EXCERPT, Classifier, Named, name
from uavlit.monitor.finding.packets import Find
from uavlit.monitor.finding.search import search
from uavlit.monitor.finding.spectrogram import ROW, Spectrogram
from uavlit.results import Emission

WINDOW_S = 2.0
SHORTEST_WINDOW, LONGEST_WINDOW = 2**17, 2**22
FEWEST_SAMPLES = 5 * ROW
LONGEST_EMISSION_S = 20.0  # a longer one is reported in parts, or a live stream would never tell of it


class Scanner:
    """Finds and names the emissions in a stream. Times count from its first sample and frequencies are offsets.

    The stream is searched in fixed, overlapping windows, so the sizes of the chunks make no difference. A window
    answers for what starts before the next one does, and what runs on from there is joined to it.
    """

    def __init__(self, sample_rate_hz: float, model: Classifier) -> None:
        self.sample_rate_hz, self.model = float(sample_rate_hz), model
        size = min(max(2 ** round(math.log2(WINDOW_S * sample_rate_hz)), SHORTEST_WINDOW), LONGEST_WINDOW)
        self._window = np.empty(size, np.complex64)
        self._spectrogram = Spectrogram(size)
        self._overlap = size // 8
        self._first = self._filled = 0
        self._running: list[Named] = []

    @property
    def settled_s(self) -> float:
        """Every emission that ended before this time has been returned."""
        return self._first / self.sample_rate_hz

    def push(self, chunk: np.ndarray) -> list[Emission]:
        """Take the next complex samples, which must be finite, for the emissions that are now known to be over."""
        emissions = []
        while len(chunk):
            if self._filled == len(self._window):
                emissions += self._advance(self._filled - self._overlap)
            count = min(len(chunk), len(self._window) - self._filled)
            self._window[self._filled : self._filled + count], chunk = chunk[:count], chunk[count:]
            self._filled += count
        return emissions

    def finish(self) -> list[Emission]:
        """End the stream, for the remaining emissions."""
        if self._filled >= FEWEST_SAMPLES:
            return self._advance(self._filled)
        if self._filled:
            message = f"{self._filled} samples are too few to scan; it takes {FEWEST_SAMPLES:,}"
            warnings.warn(message, RecordingWarning, stacklevel=2)
        return []

    def _advance(self, step: int) -> list[Emission]:
        """Search the window, and move it on by `step` samples."""
        border = self._first + step
        fresh = [find for find in self._search() if not self._continue(find) and find.start < border]
        named = self._running + [one for one in self._name(fresh) if one.is_signal]
        over, self._running = [], []
        for one in named:
            if one.find.stop <= border:
                over.append(one)
            elif border - one.find.start > LONGEST_EMISSION_S * self.sample_rate_hz:
                over.append(one.between(one.find.start, border))
                self._running.append(replace(one.between(border, one.find.stop), seen=0))
            else:
                self._running.append(one)
        self._first, self._filled = border, self._filled - step
        self._window[: self._filled] = self._window[step : step + self._filled]
        emissions = (one.emission(self.sample_rate_hz) for one in over)
        return sorted(emissions, key=lambda emission: (emission.start_s, emission.low_hz))

    def _search(self) -> list[Find]:
        self._spectrogram.transform(self._window[: self._filled])
        finds = search(self._spectrogram, self.sample_rate_hz, self._overlap, self._name_in_window)
        return [replace(find, start=find.start + self._first, stop=find.stop + self._first) for find in finds]

    def _name_in_window(self, find: Find) -> Named:
        return name([find], self.model, self._window, 0)[0]

    def _name(self, finds: list[Find]) -> list[Named]:
        return name(finds, self.model, self._window, self._first)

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
