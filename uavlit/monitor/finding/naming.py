"""Finds with their labels, as they are carried from window to window and become emissions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from uavlit.boxes import iou
from uavlit.monitor.finding.bands import Band
from uavlit.monitor.finding.packets import Find
from uavlit.monitor.finding.spectrogram import BINS, ROW
from uavlit.results import Emission, Excerpt

LONGEST_EXCERPT = 2**21
CONVINCING = 0.7  # the confidence that it takes to dispel a doubt
TONE_WIDTH = 1 / 512  # cycles a sample; a tone has no width of its own to state its SNR in


class Classifier(Protocol):
    def classify(self, excerpts: Sequence[Excerpt]) -> list[tuple[str, float]]: ...


@dataclass(frozen=True)
class Named:
    """A find whose samples count from the stream's start, and the label that `seen` samples of it earned."""

    find: Find
    label: str
    confidence: float
    seen: int

    @property
    def is_signal(self) -> bool:
        return not self.find.doubts or (self.label not in self.find.doubts and self.confidence > CONVINCING)

    def likeness(self, tail: Find, border: int) -> float:
        """How well `tail`, from the window that starts at sample `border`, fits as the rest of this, from 0 to 1."""
        head = self.find
        slack = 4 * ROW + min(head.band.pause, head.stop - border)
        if tail.start > border + slack:
            return 0.0
        bands = np.array([(one.band.low - 0.5 / BINS, one.band.high + 0.5 / BINS) for one in (head, tail)])
        overlap = float(iou(bands[0], bands[1]))
        same_power = 1 / 4 < head.band.power / tail.band.power < 4
        return overlap if overlap > 0.25 or same_power or tail.stop <= head.stop + slack else 0.0

    def extended(self, tail: Find) -> Named:
        head, added = self.find, max(tail.stop - self.find.stop, 0)
        band = Band(*np.average([head.band, tail.band], axis=0, weights=[head.length, added]).tolist())
        return replace(self, find=replace(head, stop=head.stop + added, band=band))

    def renamed(self, tail: Named) -> Named:
        """With the label and the band of a later part, which showed more of the emission."""
        band = tail.find.band._replace(power=self.find.band.power)
        return replace(tail, find=replace(self.find, band=band, keyed_width=tail.find.keyed_width))

    def between(self, start: int, stop: int) -> Named:
        return replace(self, find=replace(self.find, start=start, stop=stop))

    def emission(self, sample_rate_hz: float) -> Emission:
        find = self.find
        band = find.band.at_least({"TONE": TONE_WIDTH, "ASK": find.keyed_width}.get(self.label, 0.0))
        return Emission(
            start_s=find.start / sample_rate_hz,
            duration_s=find.length / sample_rate_hz,
            low_hz=band.low * sample_rate_hz,
            high_hz=band.high * sample_rate_hz,
            label=self.label,
            confidence=self.confidence,
            power_db=10 * math.log10(band.power),
            snr_db=band.snr_db,
        )


def name(finds: Sequence[Find], model: Classifier, window: np.ndarray, first: int) -> list[Named]:
    """Label the finds in a `window` of samples that begins at the stream's sample `first`."""
    excerpts = [
        Excerpt(window[find.start - first : find.stop - first][:LONGEST_EXCERPT], *find.band[:2], find.band.snr_db)
        for find in finds
    ]
    labels = model.classify(excerpts) if excerpts else []
    return [Named(find, *label, find.length) for find, label in zip(finds, labels, strict=True)]
