"""What can be measured of one transmitter's bursts."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from uavlit.monitor.links.bursts import Bursts, middle, nearest_peak
from uavlit.monitor.links.lattice import Rhythm

CHANNEL_SHARE = 0.35  # of the bandwidth: centres that lie closer are one channel
EDGE_SHARE = 0.015  # of the bandwidth: edges that lie closer are one
SAMPLE = 2000  # bursts that are enough to measure a trait on
MAX_PACKETS_A_HOP = 256


@dataclass(frozen=True)
class Traits:
    """The bursts `members`, in order of time. Those on a clock fill `slots` of `rhythm`."""

    bursts: Bursts
    members: np.ndarray
    slots: np.ndarray | None = None
    rhythm: Rhythm | None = None

    @cached_property
    def sample(self) -> np.ndarray:
        return self.members[:: 1 + len(self.members) // SAMPLE]

    @cached_property
    def durations_s(self) -> np.ndarray:
        return self.bursts.duration_s[self.sample]

    @cached_property
    def company(self) -> np.ndarray:
        """All the bursts of about this width or more that share an edge with a member, the members included."""
        bursts, width_hz = self.bursts, self.bandwidth_hz
        wide = np.flatnonzero(bursts.bandwidth_hz > 0.7 * width_hz)
        shares = np.zeros(len(wide), bool)
        for side in (-0.5, 0.5):
            edges_hz = bursts.center_hz[wide] + side * bursts.bandwidth_hz[wide]
            own_hz = np.sort(bursts.center_hz[self.sample] + side * bursts.bandwidth_hz[self.sample])
            reach_hz = EDGE_SHARE * width_hz
            shares |= own_hz.searchsorted(edges_hz - reach_hz) < own_hz.searchsorted(edges_hz + reach_hz)
        return wide[shares]

    @property
    def is_in_the_clear(self) -> bool:
        """Whether some member touches no burst that is nearly as strong and half as wide. Meant for a few members."""
        bursts, own = self.bursts, self.members[:, None]
        middles_s, widths_hz = bursts.start_s + bursts.duration_s / 2, bursts.bandwidth_hz
        touching = abs(middles_s - middles_s[own]) < bursts.duration_s / 2 + 0.55 * bursts.duration_s[own]
        touching &= abs(bursts.center_hz - bursts.center_hz[own]) < (widths_hz + widths_hz[own]) / 2
        rivals = (widths_hz > widths_hz[own] / 2) & (bursts.snr_db > bursts.snr_db[own] - 6)
        return bool(((touching & rivals).sum(1) == 1).any())

    @cached_property
    def duration_s(self) -> float:
        return middle(self.durations_s)

    @cached_property
    def bandwidth_hz(self) -> float:
        return middle(self.bursts.bandwidth_hz[self.sample])

    @cached_property
    def center_hz(self) -> float:
        return middle(self.bursts.center_hz[self.sample])

    @cached_property
    def snr_db(self) -> float:
        return middle(self.bursts.snr_db[self.sample])

    @cached_property
    def labels(self) -> Counter[str]:
        return Counter(self.bursts.label[self.sample].tolist())

    @property
    def span_s(self) -> tuple[float, float]:
        first, last = self.members[[0, -1]]
        return self.bursts.start_s[first], self.bursts.start_s[last] + self.bursts.duration_s[last]

    @cached_property
    def channel(self) -> np.ndarray:
        """Each member's channel number."""
        return nearest_peak(self.bursts.center_hz[self.members], CHANNEL_SHARE * self.bandwidth_hz)

    @cached_property
    def channels_hz(self) -> np.ndarray:
        """The centres of the channels, without the strays beside much busier ones."""
        counts = np.bincount(self.channel)
        centers_hz = np.bincount(self.channel, self.bursts.center_hz[self.members]) / counts
        return centers_hz[counts > 0.1 * (counts @ counts) / counts.sum()]

    @property
    def arrivals_s(self) -> np.ndarray:
        """When each stay on a channel was seen to begin."""
        return self.bursts.start_s[self.members[np.r_[True, np.diff(self.channel) != 0]]]

    @property
    def occupancy(self) -> float:
        """The share of the slots in which a packet was seen."""
        assert self.slots is not None
        return len(self.slots) / (self.slots[-1] - self.slots[0] + 1)

    @cached_property
    def packets_per_hop(self) -> int:
        """The dwell, in slots, that best explains where the channel changes."""
        assert self.slots is not None
        changes = np.flatnonzero(np.diff(self.channel[:SAMPLE])) + 1
        runs = self.slots[:SAMPLE][np.r_[changes - 1, -1]] - self.slots[np.r_[0, changes]] + 1
        long_run = min(int(np.sort(runs)[int(0.7 * len(runs))]), MAX_PACKETS_A_HOP)
        dwells = sorted({*range(1, min(2 * long_run + 2, 10)), *range(long_run, long_run + 4)})
        return max(dwells, key=self.support)

    def support(self, dwell: int) -> float:
        """How well hops of `dwell` slots fit: neighbours within a hop that share a channel, less those that do not."""
        assert self.slots is not None
        slots, reward = self.slots[:SAMPLE], np.where(np.diff(self.channel[:SAMPLE]) == 0, 1, -3)
        hops = (slots + np.arange(dwell)[:, None]) // dwell
        return float(((np.diff(hops) == 0) @ reward).max() - 1.5 * np.log2(dwell))
