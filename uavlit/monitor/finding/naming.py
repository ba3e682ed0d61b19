"""Finds with their labels, as they are carried from window to window and become emissions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from uavlit.boxes import iou
from uavlit.models.excerpts import LONGEST_EXCERPT
from uavlit.models.prefix import SURE_CYCLES, has_cyclic_prefix
from uavlit.monitor.finding.bands import Band
from uavlit.monitor.finding.packets import Find
from uavlit.monitor.finding.spectrogram import BINS, ROW
from uavlit.results import Emission, Excerpt

CONVINCING = 0.7  # the confidence that it takes to dispel a doubt
SURE = 0.9
LINE_CYCLES = 150  # of time × bandwidth
FAINT_DB = 9
MOST_UNCLEAR = 6  # in a window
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

    def hides_floor(self, sample: int) -> bool:
        """Whether it is on at `sample`, and too wide for the noise to show beside it. A step in gain is not."""
        width = self.find.band.width
        return self.find.stop >= sample and width > 0.4 and (width < 0.9 or self.label != "UNKNOWN")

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


def signals(named: list[Named]) -> list[Named]:
    """Leave out what is the receiver's own. Many faint finds that fit no label well are a restless background."""
    named = [one for one in named if one.is_signal]
    clear = [one for one in named if one.confidence > CONVINCING or one.find.band.snr_db > FAINT_DB]
    return clear if len(named) - len(clear) > MOST_UNCLEAR else named


def name(finds: Sequence[Find], model: Classifier, window: np.ndarray, first: int) -> list[Named]:
    """Label the finds in a `window` of samples that begins at the stream's sample `first`."""
    excerpts = [_excerpt(find, window[find.start - first : find.stop - first]) for find in finds]
    labels = model.classify(excerpts) if excerpts else []
    labels = [_or_am(label, excerpt, model) for label, excerpt in zip(labels, excerpts, strict=True)]
    return [_named(find, excerpt, *label) for find, excerpt, label in zip(finds, excerpts, labels, strict=True)]


def _or_am(label: tuple[str, float], excerpt: Excerpt, model: Classifier) -> tuple[str, float]:
    """The band of AM by one tone ends right on its sidebands, where they hardly show. So look again, with more room."""
    room = 0.2 * (excerpt.high - excerpt.low)
    if label[0] not in ("TONE", "ASK", "FSK", "FM") or label[1] > SURE or excerpt.snr_db < FAINT_DB:
        return label
    (again,) = model.classify([replace(excerpt, low=max(excerpt.low - room, -0.5), high=min(excerpt.high + room, 0.5))])
    return again if again[0] == "AM" and again[1] > CONVINCING else label


def _named(find: Find, excerpt: Excerpt, label: str, confidence: float) -> Named:
    """Noise and OFDM look alike. Where there is doubt, a cyclic prefix settles it if it would have to show."""
    if find.doubts and label == "OFDM" and (find.band.width > 0.9 or find.band.width * find.length > SURE_CYCLES):
        if has_cyclic_prefix(excerpt):
            find = replace(find, doubts=frozenset())
        else:
            label = "UNKNOWN"
    return Named(find, label, confidence, find.length)


def _excerpt(find: Find, samples: np.ndarray) -> Excerpt:
    """A line is shown with room around it, or a carrier's drift would fill the box and pass for modulation."""
    band = find.band
    if band.width * find.length < LINE_CYCLES:
        band = band.at_least(min(TONE_WIDTH, 8 * band.width))
    return Excerpt(samples[:LONGEST_EXCERPT], band.low, band.high, band.snr_db)
