"""Trains: bursts of one shape on one clock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from uavlit.monitor.links.bursts import Bursts, middle, scatter, split_by
from uavlit.monitor.links.lattice import MIN_PACKETS, Rhythm, best_track, follow
from uavlit.monitor.links.naming import shape_fits
from uavlit.signals.link_table import KnownLink

WINDOW = 96  # bursts searched at a time
MAX_STRIDE = 16  # windows skipped at most, after a run of empty ones
DURATION_BLUR_S, DURATION_STEP, BANDWIDTH_STEP = 2.5e-4, 0.1, 0.45  # one shape: within a step of each, in logs
MAX_MISFIT = 12.0  # nats: one feature may be far off, or two somewhat


@dataclass(frozen=True)
class Train:
    """The bursts `members` fill `slots` of `rhythm`."""

    members: np.ndarray
    slots: np.ndarray
    rhythm: Rhythm
    evidence: float


def find_trains(bursts: Bursts, table: Sequence[KnownLink]) -> list[Train]:
    """Every train, each burst in at most one. The table only suggests periods to try."""
    free = np.ones(len(bursts), bool)
    trains = []
    for pool in _pools(bursts, free):
        duration_s, bandwidth_hz = middle(bursts.duration_s[pool]), middle(bursts.bandwidth_hz[pool])
        rows = [row for row in table if shape_fits(row, duration_s, bandwidth_hz)]
        for train in _search(bursts.start_s, pool, 0.9 * duration_s, _rhythms(rows)):
            free[train.members] = False
            trains.append(train)
    return [_refitted(bursts, train) for train in _reassigned(bursts, trains)]


def _rhythms(rows: Sequence[KnownLink]) -> list[Rhythm]:
    periodic = [
        Rhythm(row.exact_period_s, (row.second_packet_ms or 0) / 1e3 / row.exact_period_s)
        for row in rows
        if row.exact_period_s
    ]
    slotted = [Rhythm(slots * row.slot_ms / 1e3) for row in rows if row.slot_ms for slots in (1, 2)]
    return sorted({*periodic, *slotted})


def _pools(bursts: Bursts, free: np.ndarray) -> Iterator[np.ndarray]:
    """The free bursts around each shape, commonest first. Labels play no part, as they are the least reliable."""
    lengths = np.log(bursts.duration_s + DURATION_BLUR_S) / DURATION_STEP
    widths = np.log(bursts.bandwidth_hz) / BANDWIDTH_STEP
    by_length = np.argsort(lengths)
    sorted_lengths = lengths[by_length]
    untried = np.ones(len(bursts), bool)
    cells = split_by(np.arange(len(bursts)), np.floor(lengths) * 1e4 + np.floor(widths))
    for cell in sorted(cells, key=len, reverse=True):
        if len(cell := cell[free[cell] & untried[cell]]) < 2:
            continue
        length, width = middle(lengths[cell]), middle(widths[cell])
        low, high = sorted_lengths.searchsorted([length - 1.2, length + 1.2])
        near = by_length[low:high]
        pool = np.sort(near[free[near] & (abs(widths[near] - width) < 1.2)])
        untried[pool[(abs(lengths[pool] - length) < 0.7) & (abs(widths[pool] - width) < 0.7)]] = False
        if len(pool) >= MIN_PACKETS:
            yield pool


def _search(start_s: np.ndarray, pool: np.ndarray, shortest_period_s: float, known: list[Rhythm]) -> Iterator[Train]:
    """Look for a lattice in one window after another, and follow each one found through the whole pool."""
    position, stride = 0, 0.5
    times_s = start_s[pool].tolist()
    while len(pool) - position >= MIN_PACKETS:
        window = start_s[pool[position : position + WINDOW]]
        track = best_track(window, shortest_period_s, known)
        if track is None:
            if position + WINDOW >= len(pool):
                return
            position, stride = position + int(stride * WINDOW), min(1.5 * stride, MAX_STRIDE)
            continue
        rate_hz = len(window) / (window[-1] - window[0])
        whole = follow(times_s, position + track.seed, track.rhythm, track.jitter_s, rate_hz)
        if len(whole.members) < len(track.members):
            whole = replace(track, members=track.members + position)
        yield Train(pool[whole.members], whole.slots, whole.rhythm, whole.evidence)
        low, high = whole.members[0], whole.members[-1] + 1
        times_s[low:high] = start_s[np.delete(pool[low:high], whole.members - low)].tolist()
        position, stride = position - int((whole.members < position).sum()), 0.5
        pool = np.delete(pool, whole.members)


def _reassigned(bursts: Bursts, trains: list[Train]) -> Iterator[Train]:
    """Give each burst to the train that it suits best. That takes in damaged packets, and settles crossings."""
    least, fills_a_gap = np.full(len(bursts), np.inf), np.zeros(len(bursts), bool)
    claims = []
    for train in sorted(trains, key=lambda train: -len(train.members)):
        # Packets that the band's edge cuts have another shape, and so a train of their own.
        if fills_a_gap[train.members].mean() < 0.7:
            members, slots, cost = _claims(bursts, train)
            least[members] = np.minimum(least[members], cost)
            fills_a_gap[members[~np.isin(slots, train.slots)]] = True
            claims.append((train, members, slots, cost))
    for train, members, slots, cost in claims:
        won = np.flatnonzero(cost == least[members])
        won = won[np.argsort(cost[won], kind="stable")]
        won = won[np.unique(slots[won], return_index=True)[1]]
        if len(won) >= MIN_PACKETS:
            least[members[won]] = -np.inf
            yield replace(train, members=members[won], slots=slots[won])


def _claims(bursts: Bursts, train: Train) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The bursts that could belong to `train`, their slots, and minus the log of their likelihood."""
    own, period_s = train.members, train.rhythm.period_s
    own_s, periods = bursts.start_s[own], train.rhythm.periods(train.slots)
    phase_s = own_s - periods * period_s
    kernel = np.ones(min(15, (len(own) - 1) | 1))
    smooth_s = np.convolve(phase_s, kernel, "same") / np.convolve(np.ones(len(own)), kernel, "same")
    jitter_s = max(1.2 * scatter(phase_s - smooth_s), 0.002 * period_s)
    duration_s, bandwidth_hz = middle(bursts.duration_s[own]), middle(bursts.bandwidth_hz[own])

    margin_s = min(10 * (own_s[-1] - own_s[0]) / len(own), own_s[-1] - own_s[0])
    low, high = bursts.start_s.searchsorted([own_s[0] - margin_s, own_s[-1] + margin_s])
    widths, lengths = bursts.bandwidth_hz[low:high] / bandwidth_hz, bursts.duration_s[low:high] / duration_s
    near = low + np.flatnonzero((widths > 0.15) & (widths < 6) & (lengths > 0.2) & (lengths < 5.5))
    since_s = bursts.start_s[near] - np.interp(bursts.start_s[near], own_s, smooth_s)
    # A packet that was cut short, or joined to another signal, still starts or ends on time.
    either_s = np.stack([since_s, since_s + bursts.duration_s[near] - duration_s])
    slots = train.rhythm.nearest_slot(either_s / period_s)
    miss = abs(either_s - train.rhythm.periods(slots) * period_s) / jitter_s + np.array([[0], [1]])
    slots, miss = np.where(miss[0] <= miss[1], *slots), miss.min(0)
    near, slots, miss = near[miss < 5], slots[miss < 5], miss[miss < 5]

    misfit, cost = miss**2 / 4, np.log(jitter_s * (periods[-1] - periods[0]) / len(own))
    features = ((np.log, bursts.duration_s, 0.02), (np.log, bursts.bandwidth_hz, 0.06), (np.asarray, bursts.snr_db, 1))
    for scale, column, least_scatter in features:
        usual = scale(column[own])
        spread = max(scatter(usual), least_scatter)
        misfit += np.minimum(2 * np.log1p(((scale(column[near]) - middle(usual)) / spread) ** 2 / 3), MAX_MISFIT * 0.6)
        cost += np.log(spread)
    fitting = misfit < MAX_MISFIT
    return near[fitting], slots[fitting], (misfit + cost)[fitting]


def _refitted(bursts: Bursts, train: Train) -> Train:
    """With the period fitted to all members, and multiplied up where they keep to every second or third slot."""
    rhythm, slots, members = train.rhythm, train.slots, train.members
    if rhythm.second > 0.5:  # counted from the later packet of a pair
        rhythm, slots = Rhythm(rhythm.period_s, 1 - rhythm.second), slots + 1
    if rhythm.second:
        on_time = slots // 2 % 2 == np.bincount(slots // 2 % 2).argmax()
        if on_time.mean() >= max(
            0.8, 0.5 + 1.6 / len(slots) ** 0.5
        ):  # over three standard deviations from an even split
            rhythm, members = Rhythm(2 * rhythm.period_s, rhythm.second / 2), members[on_time]
            slots = (slots // 4 * 2 + slots % 2)[on_time]
    for factor in () if rhythm.second else (2, 2, 2, 2, 3, 3, 5, 5, 7, 11, 13):
        on_time = slots % factor == np.bincount(slots % factor).argmax()
        if on_time.mean() >= 0.9 and on_time.sum() >= MIN_PACKETS:
            rhythm, slots, members = Rhythm(rhythm.period_s * factor), slots[on_time] // factor, members[on_time]
    periods, times_s = rhythm.periods(slots), bursts.start_s[members]
    periods = periods - periods.mean()
    period_s = float(periods @ (times_s - times_s.mean()) / (periods @ periods))
    return Train(members, slots, Rhythm(period_s, rhythm.second), train.evidence)
