"""Finding the start times that keep to one clock, among others that do not.

A transmitter may use each slot of a lattice, and a receiver sees some of them. Evidence is in nats: the log of how much
likelier the times are on the lattice than at random.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

MIN_PACKETS = 6
MIN_EVIDENCE = 12.0  # for a rhythm from the link table
SEARCH_COST = 6.0  # what a period that was fitted to the times themselves must earn on top
KNOWN_FAVOUR = 1.5  # a hop sequence that repeats is a lattice too, so the table's period must win a near tie
NEIGHBOURS = 6
GATE = 3.5  # standard deviations
PATIENCE = 20.0  # nats lost since the best point, at which a track has ended
PERIOD_DOUBT = 0.004
WANDER = 0.15  # the clock's random walk in a period, as a share of the jitter


class Rhythm(NamedTuple):
    """One slot a period, or two where `second` (a share of the period) is not 0."""

    period_s: float
    second: float = 0.0

    @property
    def slots_a_period(self) -> int:
        return 2 if self.second else 1

    def periods(self, slots: np.ndarray) -> np.ndarray:
        """When each slot begins, in periods."""
        return slots // 2 + slots % 2 * self.second if self.second else slots.astype(float)

    def nearest_slot(self, periods: np.ndarray) -> np.ndarray:
        first, second = np.rint(periods), np.rint(periods - self.second)
        if not self.second:
            return first.astype(int)
        return np.where(abs(periods - first) <= abs(periods - self.second - second), 2 * first, 2 * second + 1).astype(
            int
        )


@dataclass(frozen=True)
class Track:
    """The times `members` fill `slots` of `rhythm`; `seed` is the one in slot 0."""

    members: np.ndarray
    slots: np.ndarray
    rhythm: Rhythm
    jitter_s: float
    evidence: float
    seed: int


def best_track(times_s: np.ndarray, shortest_period_s: float, known: Sequence[Rhythm]) -> Track | None:
    """The lattice with the most evidence among a hundred or so sorted times, if any has enough."""
    first = np.concatenate([np.arange(len(times_s) - step) for step in range(1, NEIGHBOURS + 1)])
    gaps_s = np.concatenate([times_s[step:] - times_s[:-step] for step in range(1, NEIGHBOURS + 1)])
    guessed = [Rhythm(period_s) for period_s in _likely_periods(gaps_s, shortest_period_s)]
    if times_s[-1] == times_s[0] or not (guessed or known):
        return None
    times, rate_hz = times_s.tolist(), len(times_s) / (times_s[-1] - times_s[0])
    best, best_merit = None, 0.0
    for is_known, rhythm, jitter_s, on_lattice in _promising(gaps_s, known, guessed):
        seed = int(np.bincount(first[on_lattice]).argmax())
        for second in {rhythm.second, -rhythm.second % 1}:  # the seed is either packet of a pair
            track = follow(times, seed, Rhythm(rhythm.period_s, second), jitter_s, rate_hz)
            evidence = track.evidence if is_known else track.evidence - SEARCH_COST
            merit = evidence * (KNOWN_FAVOUR if is_known else 1)
            if len(track.members) >= MIN_PACKETS and evidence >= MIN_EVIDENCE and merit > best_merit:
                best, best_merit = track, merit
    return best


def follow(times_s: list[float], seed: int, rhythm: Rhythm, jitter_s: float, rate_hz: float) -> Track:
    """Follow a lattice both ways from `seed`, among times that come at `rate_hz` in all."""
    later, later_slots, gain, period_s, doubt_s = _walk(times_s, seed, 1, rhythm, jitter_s, rate_hz)
    mirrored = Rhythm(period_s, -rhythm.second % 1)
    earlier, earlier_slots, earlier_gain, period_s, _ = _walk(times_s, seed, -1, mirrored, jitter_s, rate_hz, doubt_s)
    members = np.array([*earlier[::-1], seed, *later])
    slots = np.array([*(-slot for slot in earlier_slots[::-1]), 0, *later_slots])
    # The times left over come at a lower rate than all did, which is evidence too.
    others = members[-1] - members[0] + 1 - len(members)
    relief = len(members) - 1 + (others * math.log(others / (others + len(members))) if others else 0)
    return Track(members, slots, Rhythm(period_s, rhythm.second), jitter_s, gain + earlier_gain + max(relief, 0), seed)


def _walk(
    times_s: list[float], seed: int, way: int, rhythm: Rhythm, jitter_s: float, rate_hz: float, doubt_s: float = 0.0
) -> tuple[list[int], list[int], float, float, float]:
    """A Kalman filter on phase and period. Gives members, slots, evidence, and the period with its deviation.

    A gap of g slots has the prior 1 / (g (g + 1)), which suits a receiver that sees any share of the band.
    """
    period_s, second = rhythm
    noise = jitter_s**2
    phase_s, frame, last_slot = way * times_s[seed], 0, 0
    phase_var, covariance, period_var = noise, 0.0, (doubt_s or PERIOD_DOUBT * period_s) ** 2
    members, slots = [], []
    gain = best_gain = 0.0
    best = (0, period_s, period_var)
    for index in range(seed + way, len(times_s) if way > 0 else -1, way):
        periods = (way * times_s[index] - phase_s) / period_s
        ahead = round(periods)
        slot, miss = frame + ahead, periods - ahead
        if second:
            slot, other = 2 * slot, round(periods - second)
            if abs(periods - second - other) < abs(miss):
                ahead, slot, miss = other, 2 * (frame + other) + 1, periods - second - other
        miss_s, cross = miss * period_s, covariance + ahead * period_var
        expected_var = phase_var + ahead * (covariance + cross + WANDER**2 * noise)
        spread = expected_var + noise
        if spread > (period_s / 4) ** 2:
            break
        if slot <= last_slot or miss_s * miss_s > GATE**2 * spread:
            continue
        gap = slot - last_slot
        gain -= math.log(gap * (gap + 1) * rate_hz * math.sqrt(math.tau * spread)) + miss_s * miss_s / spread / 2
        phase_s += ahead * period_s + expected_var / spread * miss_s
        period_s += cross / spread * miss_s
        phase_var, covariance = expected_var * noise / spread, cross * noise / spread
        period_var = max(period_var - cross * cross / spread, (1e-6 * period_s) ** 2)
        frame, last_slot = frame + ahead, slot
        members.append(index)
        slots.append(slot)
        # The allowance keeps the last packets before and after a long gap.
        if gain + len(members) >= best_gain + best[0]:
            best_gain, best = gain, (len(members), period_s, period_var)
        elif gain + len(members) < best_gain + best[0] - PATIENCE:
            break
    return members[: best[0]], slots[: best[0]], best_gain, best[1], math.sqrt(best[2])


def _likely_periods(gaps_s: np.ndarray, shortest_s: float) -> list[float]:
    """The commonest and the shortest recurring gaps, and whole fractions of them."""
    gaps_s = np.sort(gaps_s[gaps_s >= shortest_s])
    if len(gaps_s) < 2:
        return []
    total = np.concatenate([[0], gaps_s.cumsum()])
    periods = []
    for share in (0.015, 0.08):
        reach_s = share * gaps_s[len(gaps_s) // 20]
        low, high = gaps_s.searchsorted(gaps_s - reach_s), gaps_s.searchsorted(gaps_s + reach_s, "right")
        counts, means_s = high - low, (total[high] - total[low]) / (high - low)
        periods.append(means_s[np.argmax(counts >= min(3, counts.max()))])
        for _ in range(2):
            peak = counts.argmax()
            periods += [means_s[peak] / parts for parts in range(1, 7)]
            counts[abs(gaps_s - gaps_s[peak]) < 4 * reach_s] = 0
    distinct = {round(math.log(period_s) * 500): float(period_s) for period_s in periods if period_s >= shortest_s}
    return list(distinct.values())


def _promising(
    gaps_s: np.ndarray, known: Sequence[Rhythm], guessed: Sequence[Rhythm]
) -> Iterator[tuple[bool, Rhythm, float, np.ndarray]]:
    """The rhythms and jitters under which more gaps are whole periods than chance would give, with those gaps."""
    rhythms = [*known, *guessed]
    periods_s = np.array([rhythm.period_s for rhythm in rhythms])[:, None]
    whole = np.rint(gaps_s / periods_s)
    miss = abs(gaps_s / periods_s - whole) + (whole == 0)
    jitters = np.array([0.003, 0.012, 0.04])  # as shares of the period
    reach = np.minimum(2.5 * jitters[:, None, None] + PERIOD_DOUBT * whole, 0.5)
    near = reach < 0.2
    on_lattice = (miss < reach) & near
    hits, chance = on_lattice.sum(-1), (2 * reach * near).sum(-1)
    surprise = hits * np.log((hits + 1e-9) / (chance + 1e-9)) - (hits - chance)
    surprise[(hits < 3) | (hits < chance)] = 0
    merit = surprise.max(0)
    chosen = [*range(len(known)), *(len(known) + np.argsort(-merit[len(known) :])[:3])]
    for row in chosen:
        if merit[row] >= (2 if row < len(known) else 3) + len(gaps_s) / 120:
            for level in np.flatnonzero(surprise[:, row] >= merit[row] / 4):
                yield row < len(known), rhythms[row], jitters[level] * rhythms[row].period_s, on_lattice[level, row]
