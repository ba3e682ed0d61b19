"""Emissions in, links out.

Bursts of one shape on one clock form a train. The rest form stations: bursts that share a band. Each such part is set
against the link table, and parts that are the same transmitter are joined.
"""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from uavlit.monitor.links.bursts import Bursts, middle, nearest_peak, scatter, split_by
from uavlit.monitor.links.naming import Match, keeps_dwell, matches
from uavlit.monitor.links.trains import find_trains
from uavlit.monitor.links.traits import Traits
from uavlit.results import Emission, Link
from uavlit.signals.link_table import KnownLink, known_links

UNKNOWN = "unknown"
MIN_UNKNOWN_BURSTS = 3
MIN_CONFIDENCE = 0.5
DRONE_EVIDENCE = 10.0  # nats, and more the more bursts there are in which chance could line some up
BURST_EVIDENCE = 15.0  # what a burst on no clock counts for, beside the nats of a train
LEVEL_GAP_DB = 6.0  # between two transmitters that differ in nothing else


@dataclass(frozen=True)
class Part:
    traits: Traits
    matches: list[Match]
    evidence: float

    @property
    def row(self) -> KnownLink | None:
        return self.matches[0].row if self.matches else None

    @property
    def title(self) -> str:
        return self.row.title if self.row else UNKNOWN


def find_links(emissions: Iterable[Emission], table: str | os.PathLike[str] | None = None) -> list[Link]:
    """Group emissions into transmitters, and name those that the link table knows. Drones come first.

    `table` is a TOML file of further rows. An emission is in at most one link, and a stray one is in none.
    """
    rows, emissions = known_links(table), list(emissions)
    bursts = Bursts.of(emissions)
    if not len(bursts):
        return []
    parts = list(_clocked_parts(bursts, rows))
    loose = np.ones(len(bursts), bool)
    for part in parts:
        loose[part.traits.members] = False
    parts += _stations(bursts, np.flatnonzero(loose), rows)
    links = [_link(group, emissions) for group in _transmitters(parts)]
    return sorted(links, key=lambda link: (not link.is_uav, link.name == UNKNOWN, -len(link.emissions)))


def _clocked_parts(bursts: Bursts, rows: Sequence[KnownLink]) -> Iterator[Part]:
    for train in find_trains(bursts, rows):
        traits = Traits(bursts, train.members, train.slots, train.rhythm)
        # A train that chance could almost explain is not named against a mismatch as well.
        found = [match for match in matches(traits, rows) if match.fit * _certainty(train.evidence) >= MIN_CONFIDENCE]
        if train.evidence < DRONE_EVIDENCE + math.log(len(bursts)):
            found = [match for match in found if not match.row.is_uav]
        part = Part(traits, found, train.evidence)
        # A run of like frames within a station's other traffic is judged with that traffic.
        if not (part.row and part.row.period_ms is None and len(traits.channels_hz) == 1 and not part.row.slot_ms):
            yield part


def _certainty(evidence: float) -> float:
    return 1 - 0.5 * math.exp(-evidence / 30)


def _stations(bursts: Bursts, loose: np.ndarray, rows: Sequence[KnownLink]) -> Iterator[Part]:
    if not len(loose):
        return
    for alike in split_by(loose, nearest_peak(np.log(bursts.bandwidth_hz[loose]), 0.25)):
        apart_hz = 0.2 * middle(bursts.bandwidth_hz[alike])
        for station in split_by(alike, nearest_peak(bursts.center_hz[alike], apart_hz)):
            for members in _by_level(bursts, station):
                traits = Traits(bursts, members)
                found = matches(traits, rows)
                if found or _repeats_itself(traits):
                    yield Part(traits, found, BURST_EVIDENCE * len(members))


def _repeats_itself(traits: Traits) -> bool:
    """In length, or in label and band. Strays that happen to lie near each other, and scraps of signals, do not."""
    if len(traits.members) < MIN_UNKNOWN_BURSTS:
        return False
    bursts, own = traits.bursts, traits.sample
    same_length = abs(traits.durations_s / traits.duration_s - 1) < 0.1
    strayed_hz = abs(bursts.center_hz[own] - traits.center_hz) + abs(bursts.bandwidth_hz[own] - traits.bandwidth_hz) / 2
    same_kind = (strayed_hz < 0.07 * traits.bandwidth_hz) & (bursts.label[own] == traits.labels.most_common(1)[0][0])
    return bool(max(same_length.mean(), same_kind.mean()) >= 0.7)


def _by_level(bursts: Bursts, members: np.ndarray) -> list[np.ndarray]:
    levels = np.sort(bursts.snr_db[members])[MIN_UNKNOWN_BURSTS - 1 : 1 - MIN_UNKNOWN_BURSTS]
    borders = levels[:-1][np.diff(levels) > LEVEL_GAP_DB]
    return split_by(members, borders.searchsorted(bursts.snr_db[members])) if len(borders) else [members]


def _transmitters(parts: list[Part]) -> list[list[Part]]:
    """Groups of parts, each led by its largest train, or else its largest station."""
    groups: dict[str, list[list[Part]]] = {}
    for part in sorted(parts, key=lambda part: (part.traits.rhythm is None, -len(part.traits.members))):
        namesakes = groups.setdefault(part.title, [])
        may_join = part.row is not None or part.traits.rhythm is not None
        home = next((group for group in namesakes if _belongs(part, group)), None) if may_join else None
        if home:
            home.append(part)
        else:
            namesakes.append([part])
    return [group for namesakes in groups.values() for group in namesakes]


def _belongs(part: Part, group: list[Part]) -> bool:
    own, leader, row = part.traits, group[0].traits, part.row
    same_place = abs(own.center_hz - leader.center_hz) < max(own.bandwidth_hz, leader.bandwidth_hz) / 3
    if row and not (row.exact_period_s and row.is_uav):
        same_level = abs(own.snr_db - leader.snr_db) < LEVEL_GAP_DB
        return (same_place or row.packets_per_hop is not None) and (same_level or row.is_uav or len(own.members) < 3)
    assert own.rhythm and leader.rhythm
    # One clock, taken up again after a silence.
    alike = abs(math.log(own.duration_s / leader.duration_s)) < 0.2
    alike &= abs(math.log(own.bandwidth_hz / leader.bandwidth_hz)) < 0.4
    alike &= abs(own.rhythm.period_s / leader.rhythm.period_s - 1) < 0.005
    return alike and (same_place or len(leader.channels_hz) > 1) and not any(_overlap(own, p.traits) for p in group)


def _overlap(first: Traits, second: Traits) -> bool:
    """Whether two trains run side by side for more than a small part of the shorter one."""
    (start_s, end_s), (other_start_s, other_end_s) = first.span_s, second.span_s
    shared_s = min(end_s, other_end_s) - max(start_s, other_start_s)
    return shared_s > 0.3 * min(end_s - start_s, other_end_s - other_start_s)


def _link(group: list[Part], emissions: list[Emission]) -> Link:
    leader, bursts = group[0], group[0].traits.bursts
    whole = Traits(bursts, np.sort(np.concatenate([part.traits.members for part in group])))
    packet_period_s, hop_period_s = _clocked_periods(leader) if leader.traits.rhythm else _loose_periods(whole)
    certainty = _certainty(sum(part.evidence for part in group))
    return Link(
        name=leader.title,
        candidates=list(dict.fromkeys(m.row.title for m in leader.matches if m.row.title != leader.title)),
        is_uav=bool(leader.row and leader.row.is_uav),
        confidence=certainty * (leader.matches[0].fit if leader.matches else 1),
        packet_period_s=packet_period_s,
        hop_period_s=hop_period_s,
        channels_hz=whole.channels_hz.tolist(),
        snr_db=whole.snr_db,
        emissions=[emissions[index] for index in bursts.source[whole.members].tolist()],
    )


def _clocked_periods(part: Part) -> tuple[float, float | None]:
    """The mean time between packets and between hops, those that the receiver did not see included."""
    traits, row = part.traits, part.row
    assert traits.rhythm
    packet_period_s = traits.rhythm.period_s / traits.rhythm.slots_a_period
    if row and row.exact_period_s and row.packets_per_hop:
        packet_period_s /= part.matches[0].slots_apart
        if part.matches[0].slots_apart > 1 or len(traits.channels_hz) == 1 or keeps_dwell(row, traits):
            return packet_period_s, packet_period_s * row.packets_per_hop
    return packet_period_s, packet_period_s * traits.packets_per_hop if len(traits.channels_hz) > 1 else None


def _loose_periods(traits: Traits) -> tuple[float | None, float | None]:
    """The usual gap between packets, if they have one, and between the changes of channel that were seen."""
    gaps_s, dwells_s = np.diff(traits.bursts.start_s[traits.members]), np.diff(traits.arrivals_s)
    regular = len(gaps_s) >= 2 and scatter(gaps_s) < 0.1 * middle(gaps_s)
    return middle(gaps_s) if regular else None, middle(dwells_s) if len(traits.channels_hz) > 1 else None
