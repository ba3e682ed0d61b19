"""Emissions as one window sees them, and how those of window after window become one."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from uavlit.boxes import iou, overlap
from uavlit.models.wideband.grids import NARROWEST
from uavlit.results import Emission

SAME_BAND = 0.25  # IoU
HIDES_FLOOR = 0.4  # of the band


@dataclass(frozen=True)
class Piece:
    """Samples `start` to `stop` of a stream, between `low` and `high` cycles a sample.

    Attributes:
        power: The mean, without the noise.
        noise: Its power for a unit of frequency.
        pause: The samples of silence after which the same packet may still go on.
        votes: For each label, the samples that got it, and their sum weighted by its confidence.
    """

    start: float
    stop: float
    low: float
    high: float
    power: float
    noise: float
    pause: float
    votes: tuple[Counter[str], Counter[str]]

    def extended(self, tail: Piece) -> Piece:
        stop = max(self.stop, tail.stop)
        added = max(tail.stop - max(self.stop, tail.start), 0) / (stop - self.start)
        low, high, noise = (
            (1 - added) * mine + added * theirs
            for mine, theirs in ((self.low, tail.low), (self.high, tail.high), (self.noise, tail.noise))
        )
        if self.high - self.low > HIDES_FLOOR:  # the floor showed only before it began, or after it ended
            noise = min(self.noise, tail.noise)
        power = self.power * (self.stop - self.start) / (stop - self.start) + tail.power * added
        votes = self.votes[0] + tail.votes[0], self.votes[1] + tail.votes[1]
        return Piece(self.start, stop, low, high, power, noise, max(self.pause, tail.pause), votes)

    def cut(self, sample: float) -> tuple[Piece, Piece]:
        """What lies before and after `sample`. The later part is to earn a label of its own."""
        share = (self.stop - sample) / (self.stop - self.start)
        samples, sureness = (Counter({label: share * count for label, count in own.items()}) for own in self.votes)
        return replace(self, stop=sample), replace(self, start=sample, votes=(samples, sureness))

    def emission(self, sample_rate_hz: float) -> Emission:
        ((label, sureness),) = self.votes[1].most_common(1)
        more = max(NARROWEST - (self.high - self.low), 0) / 2 * (label == "TONE")  # it has no width of its own
        low, high = max(self.low - more, -0.5), min(self.high + more, 0.5)
        return Emission(
            start_s=self.start / sample_rate_hz,
            duration_s=(self.stop - self.start) / sample_rate_hz,
            low_hz=low * sample_rate_hz,
            high_hz=high * sample_rate_hz,
            label=label,
            confidence=sureness / self.votes[0][label],
            power_db=10 * math.log10(self.power),
            snr_db=10 * math.log10(self.power / (self.noise * (high - low))),
        )


def joined(heads: list[Piece], tails: list[Piece], shared: tuple[int, int]) -> list[Piece]:
    """The `heads` so far with the `tails` of the next window. Both windows hold the `shared` span of samples."""
    pieces, free = list(heads), np.ones(len(tails), bool)
    if heads and tails:
        old, new = (np.array([(one.start, one.stop, one.low, one.high) for one in own]) for own in (heads, tails))
        in_band = same_band(old[:, None], new)
        in_time = iou(old[:, None, :2].clip(*shared), new[:, :2].clip(*shared))
        pause = np.minimum.outer([one.pause for one in heads], [one.pause for one in tails])
        fit = (
            in_band
            * (in_band > SAME_BAND)
            * (in_time * (in_time > 0.1) + 0.01 * (new[:, 0] - old[:, 1:2] < pause) * (pause > 0))
        )
        free &= overlap(old[:, None], new).sum(0) < 0.5 * overlap(new, new)  # the earlier window has listed it
        while fit.any():
            head, tail = np.unravel_index(fit.argmax(), fit.shape)
            pieces[head], free[tail] = heads[head].extended(tails[tail]), False
            fit[head] = fit[:, tail] = 0
    return pieces + [tail for tail, is_free in zip(tails, free, strict=True) if is_free]


def same_band(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The IoU of the bands of boxes `[..., 4]`, with room for a line to drift."""
    widening = np.array([-NARROWEST, NARROWEST]) / 2
    return iou(first[..., 2:] + widening, second[..., 2:] + widening)
