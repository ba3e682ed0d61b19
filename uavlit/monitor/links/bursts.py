"""Emissions as columns of numbers, and the grouping of one column."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Self

import numpy as np

from uavlit.results import Emission


@dataclass(frozen=True)
class Bursts:
    """`[count]` arrays in order of time. `source` is each one's place in the list that it came from."""

    source: np.ndarray
    start_s: np.ndarray
    duration_s: np.ndarray
    center_hz: np.ndarray
    bandwidth_hz: np.ndarray
    snr_db: np.ndarray
    label: np.ndarray

    @classmethod
    def of(cls, emissions: Sequence[Emission]) -> Self:
        """Leaves out emissions that have no extent or hold a number that is not finite."""
        keys = ("start_s", "duration_s", "low_hz", "high_hz", "snr_db")
        columns = np.array([np.fromiter(map(attrgetter(key), emissions), float, len(emissions)) for key in keys])
        sound = np.flatnonzero(np.isfinite(columns).all(0) & (columns[1] > 0) & (columns[3] > columns[2]))
        order = sound[np.lexsort(columns[[2, 0]][:, sound])]
        start_s, duration_s, low_hz, high_hz, snr_db = columns[:, order]
        labels = np.array([emission.label for emission in emissions], dtype=object)[order]
        return cls(order, start_s, duration_s, (low_hz + high_hz) / 2, high_hz - low_hz, snr_db, labels)

    @cached_property
    def span_s(self) -> float:
        return float((self.start_s + self.duration_s).max() - self.start_s[0])

    def __len__(self) -> int:
        return len(self.source)


def middle(values: np.ndarray) -> float:
    """The median, at a tenth of `np.median`'s overhead."""
    ordered = np.sort(values)
    return float(ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2


def scatter(values: np.ndarray) -> float:
    """A standard deviation that outliers do not move."""
    return 1.4826 * middle(np.abs(values - middle(values)))


def nearest_peak(values: np.ndarray, apart: float) -> np.ndarray:
    """Number each value by the nearest peak of their density, lowest first. Peaks lie at least `apart` apart."""
    cells, counts = np.unique(np.rint(values * 4 / apart), return_counts=True)
    total = np.concatenate([[0], counts.cumsum()])
    density = total[cells.searchsorted(cells + 1, "right")] - total[cells.searchsorted(cells - 1)] + counts
    peaks: list[float] = []
    for cell in cells[np.argsort(-density, kind="stable")].tolist():
        place = bisect(peaks, cell)
        if all(abs(cell - peak) > 4 for peak in peaks[max(place - 1, 0) : place + 1]):
            peaks.insert(place, cell)
    borders = (np.array(peaks[1:]) + peaks[:-1]) / 2
    return borders.searchsorted(np.rint(values * 4 / apart))


def split_by(members: np.ndarray, numbers: np.ndarray) -> list[np.ndarray]:
    """`members` in groups of equal number, each in its old order."""
    order = np.argsort(numbers, kind="stable")
    return np.split(members[order], np.flatnonzero(np.diff(numbers[order])) + 1)
