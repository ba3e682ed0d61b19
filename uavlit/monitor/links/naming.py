"""Setting a transmitter's traits against the link table.

Timing is measured sharply, and bandwidths and labels loosely. So a row with an exact period forgives a loose shape and
one mismatch, while a row without one must fit closely. Only a row whose shape is sharp forgives a wrong label.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uavlit.monitor.links.bursts import Bursts
from uavlit.monitor.links.traits import Traits
from uavlit.signals.link_table import KnownLink

PERIOD_TOLERANCE = 0.012
SLOT_TOLERANCE = 0.003
MISMATCH = 0.6  # what a wrong label, grid or dwell leaves of a row's weight
MIN_FIT = 0.5
FEW = 2  # bursts, which chance can give a sharp shape
SHARP = 1.2  # the most between the ends of a range
ABSOLUTE_ABOVE_HZ = 1e8  # lower frequencies are taken as offsets from an unknown centre


class Match(NamedTuple):
    """`slots_apart` is above 1 where the receiver sees only every so many of the row's slots."""

    row: KnownLink
    fit: float
    slots_apart: int


def matches(traits: Traits, table: Sequence[KnownLink]) -> list[Match]:
    """The rows that fit, best first. A tie goes to the row that is not a drone."""
    found = []
    for row in table:
        if _shape_and_band_fit(row, traits) and (slots_apart := _timing_fits(row, traits)):
            fit = row.weight * MISMATCH ** _mismatches(row, traits, slots_apart)
            if fit >= MIN_FIT:
                found.append(Match(row, fit, slots_apart))
    return sorted(found, key=lambda match: (-match.fit, match.row.is_uav))


def shape_fits(row: KnownLink, duration_s: float, bandwidth_hz: float) -> bool:
    return bool(_bandwidth_fits(row, bandwidth_hz) and _duration_fits(row, duration_s))


def _bandwidth_fits(row: KnownLink, bandwidth_hz: float | np.ndarray) -> bool | np.ndarray:
    factor = 1.8 if row.exact_period_s else 1.15
    return (bandwidth_hz >= 1e6 * row.bandwidth_mhz[0] / factor) & (bandwidth_hz <= 1e6 * row.bandwidth_mhz[1] * factor)


def _duration_fits(row: KnownLink, duration_s: float | np.ndarray) -> bool | np.ndarray:
    share, blur_ms = (0.1, 0.06) if row.exact_period_s else (0.05, 0.02)
    least_ms, most_ms = row.duration_ms[0] * (1 - share) - blur_ms, row.duration_ms[1] * (1 + share) + blur_ms
    return (duration_s >= least_ms / 1e3) & (duration_s <= most_ms / 1e3)


def _shape_and_band_fit(row: KnownLink, traits: Traits) -> bool:
    if not _bandwidth_fits(row, traits.bandwidth_hz) or not _most_fit(row, traits.bursts, traits.sample):
        return False
    if traits.center_hz > ABSOLUTE_ABOVE_HZ and row.bands_mhz and not _band(row, traits):
        return False
    is_labelled = 2 * _agreeing(row, traits) >= traits.labels.total()
    if not _is_sharp(row):
        return is_labelled or bool(row.exact_period_s)
    # Among Wi-Fi frames that the band's edge or a collision cuts, a few look like DroneID.
    if not _most_fit(row, traits.bursts, traits.company):
        return False
    return len(traits.members) > FEW or _channel_miss(row, traits) < 0.4 or (is_labelled and traits.is_in_the_clear)


def _most_fit(row: KnownLink, bursts: Bursts, members: np.ndarray) -> bool:
    fitting = _bandwidth_fits(row, bursts.bandwidth_hz[members]) & _duration_fits(row, bursts.duration_s[members])
    return bool(np.mean(fitting) >= 0.5)


def _is_sharp(row: KnownLink) -> bool:
    """Whether the row is known by the size of its bursts alone."""
    return not row.period_ms and all(most < SHARP * least for least, most in (row.duration_ms, row.bandwidth_mhz))


def _agreeing(row: KnownLink, traits: Traits) -> int:
    return sum(traits.labels[label] for label in row.labels)


def _band(row: KnownLink, traits: Traits) -> tuple[float, float] | None:
    if traits.center_hz < ABSOLUTE_ABOVE_HZ:
        return None
    margin_mhz, center_mhz = 3 + traits.bandwidth_hz / 2e6, traits.center_hz / 1e6
    return next((band for band in row.bands_mhz if band[0] - margin_mhz <= center_mhz <= band[1] + margin_mhz), None)


def _timing_fits(row: KnownLink, traits: Traits) -> int:
    """How many of the row's slots lie between those seen, or 0 where the timing rules the row out."""
    if row.continuous:
        on_s = traits.durations_s.mean() * len(traits.members)
        return int(traits.duration_s > 0.1 or on_s > 0.8 * traits.bursts.span_s)
    if traits.rhythm is None:
        return int(row.period_ms is None)
    period_s, second = traits.rhythm
    if row.slot_ms:
        slots = period_s * 1e3 / row.slot_ms
        return int(abs(slots - round(slots)) <= min(SLOT_TOLERANCE * slots, 0.15) or _hops_on_slots(row, traits))
    if row.period_ms is None:
        return 1
    channels = len(traits.channels_hz)
    slots_apart = _slots_apart(row, period_s, channels)
    period_ms = period_s * 1e3 / slots_apart
    if not row.period_ms[0] * (1 - PERIOD_TOLERANCE) <= period_ms <= row.period_ms[1] * (1 + PERIOD_TOLERANCE):
        return 0
    if abs(min(second, 1 - second) - _second(row)) > 0.02:
        return 0
    if row.packets_per_hop is None:
        return slots_apart if channels <= 2 else 0
    # A hopper seen on one or two channels must be away most of the time.
    hops = channels > 2 or (row.exact_period_s and traits.occupancy / slots_apart <= 0.15 * channels)
    return slots_apart if hops else 0


def _hops_on_slots(row: KnownLink, traits: Traits) -> bool:
    """Low Energy's packets answer each other at any spacing, but each exchange begins on a slot."""
    assert row.slot_ms
    slots = np.diff(traits.arrivals_s) * 1e3 / row.slot_ms
    return len(slots) >= 4 and bool(np.mean(abs(slots - slots.round()) < 0.08) >= 0.7)


def _slots_apart(row: KnownLink, period_s: float, channels: int) -> int:
    """A hop sequence that repeats may visit the few channels in view only in every second or fourth slot."""
    if not (row.exact_period_s and row.channel_count and row.packets_per_hop == 1):
        return 1
    ratio = max(round(period_s / row.exact_period_s), 1)
    return ratio if row.channel_count % ratio == 0 and channels <= row.channel_count / ratio else 1


def _second(row: KnownLink) -> float:
    share = row.second_packet_ms / row.period_ms[0] if row.second_packet_ms and row.period_ms else 0
    return min(share, 1 - share)


def _mismatches(row: KnownLink, traits: Traits, slots_apart: int) -> int:
    count = int(_off_grid(row, traits))
    count += _agreeing(row, traits) < (traits.labels.total() - traits.labels["UNKNOWN"]) / 3
    if row.exact_period_s and row.packets_per_hop:
        count += len(traits.channels_hz) == 1 or (slots_apart == 1 and not keeps_dwell(row, traits))
    return count


def keeps_dwell(row: KnownLink, traits: Traits) -> bool:
    """Whether the changes of channel are about as well explained by the row's dwell as by any."""
    best = traits.support(traits.packets_per_hop)
    return traits.support(row.packets_per_hop or 1) >= 0.8 * best - 4


def _channel_miss(row: KnownLink, traits: Traits) -> float:
    """How far the centre lies from the row's nearest channel, in tolerances. Infinite where that cannot be known."""
    if not (row.grid_mhz and (band := _band(row, traits))):
        return math.inf
    miss_mhz = math.remainder(traits.center_hz / 1e6 - band[0], row.grid_mhz)
    return abs(miss_mhz) / (0.1 + 0.07 * traits.bandwidth_hz / 1e6)


def _off_grid(row: KnownLink, traits: Traits) -> bool:
    if row.grid_mhz is None:
        return False
    if row.packets_per_hop is None:
        return 1 < _channel_miss(row, traits) < math.inf
    # Only the spacing counts for a hopper, as the receiver's tuning may be off, or unknown.
    turns = np.exp(2j * np.pi * traits.channels_hz / 1e6 / row.grid_mhz)
    return len(turns) >= 3 and bool(abs(turns.mean()) < 0.55)
