"""Emissions from a stream of samples, in bounded memory."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from uavlit.monitor.finding.bands import Band
from uavlit.monitor.finding.packets import Find
from uavlit.monitor.finding.search import search
from uavlit.monitor.finding.spectrogram import ROW, Spectrogram
from uavlit.results import Emission, Excerpt

WINDOW_S = 2.0
SHORTEST_WINDOW, LONGEST_WINDOW = 2**17, 2**22
LONGEST_PAUSE_S = 0.1
LONGEST_EXCERPT = 2**21
TONE_WIDTH = 1 / 512  # cycles a sample; a tone has no width of its own to state its SNR in
FEWEST_SAMPLES = 4 * ROW


class Classifier(Protocol):
    def classify(self, excerpts: Sequence[Excerpt]) -> list[tuple[str, float]]: ...


@dataclass(frozen=True)
class Named:
    """A find, with its samples counted from the stream's start, and its label."""

    find: Find
    label: str
    confidence: float


class Scanner:
    """Finds and names the emissions in a stream. Times count from its first sample and frequencies are offsets.

    The stream is searched in fixed, overlapping windows, so the sizes of the chunks make no difference. A window
    answers for what starts before the next one does, and what runs on from there is joined to it.
    """

    def __init__(self, sample_rate_hz: float, model: Classifier) -> None:
        self.sample_rate_hz, self.model = sample_rate_hz, model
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
        """Take the next complex samples, for the emissions that are now known to be over."""
        emissions = []
        while len(chunk):
            if self._filled == len(self._window):
                emissions += self._advance(self._filled - self._overlap)
            part, chunk = np.split(chunk, [len(self._window) - self._filled])
            self._window[self._filled : self._filled + len(part)] = part
            self._filled += len(part)
        return emissions

    def finish(self) -> list[Emission]:
        """End the stream, for the remaining emissions."""
        return self._advance(self._filled)

    def _advance(self, step: int) -> list[Emission]:
        """Search the window, and move it on by `step` samples."""
        fresh = [find for find in self._search() if not self._continues(find) and find.start < self._first + step]
        named = self._running + self._name(fresh)
        self._filled -= step
        self._window[: self._filled] = self._window[step : step + self._filled]
        self._first += step
        self._running = [one for one in named if one.find.stop > self._first]
        over = [one for one in named if one.find.stop <= self._first]
        return sorted(map(self._emission, over), key=lambda emission: (emission.start_s, emission.low_hz))

    def _search(self) -> list[Find]:
        if self._filled < FEWEST_SAMPLES:
            return []
        self._spectrogram.transform(self._window[: self._filled])
        finds = search(self._spectrogram, min(int(LONGEST_PAUSE_S * self.sample_rate_hz), self._overlap // 2))
        return [replace(find, start=find.start + self._first, stop=find.stop + self._first) for find in finds]

    def _continues(self, find: Find) -> bool:
        """If `find` is the rest of a running emission, add it to that."""
        for index, one in enumerate(self._running):
            head = one.find
            if find.start < head.stop and find.band.low < head.band.high and head.band.low < find.band.high:
                added = max(find.stop - head.stop, 0)
                band = Band(*np.average([head.band, find.band], axis=0, weights=[head.length, added]).tolist())
                self._running[index] = replace(one, find=replace(head, stop=head.stop + added, band=band))
                return True
        return False

    def _name(self, finds: list[Find]) -> list[Named]:
        excerpts = [
            Excerpt(
                self._window[find.start - self._first : find.stop - self._first][:LONGEST_EXCERPT],
                find.band.low,
                find.band.high,
                _decibels(find.band.power / find.band.noise),
            )
            for find in finds
        ]
        names = self.model.classify(excerpts) if excerpts else []
        named = [Named(find, *name) for find, name in zip(finds, names, strict=True)]
        return [one for one in named if not (one.find.doubtful and one.label in ("TONE", "UNKNOWN"))]

    def _emission(self, one: Named) -> Emission:
        find, band, rate = one.find, one.find.band, self.sample_rate_hz
        band = band.at_least({"TONE": TONE_WIDTH, "ASK": find.keyed_width}.get(one.label, 0.0))
        return Emission(
            start_s=find.start / rate,
            duration_s=find.length / rate,
            low_hz=float(band.low * rate),
            high_hz=float(band.high * rate),
            label=one.label,
            confidence=one.confidence,
            power_db=_decibels(band.power),
            snr_db=_decibels(band.power / band.noise),
        )


def _decibels(ratio: float) -> float:
    return 10 * math.log10(ratio)
