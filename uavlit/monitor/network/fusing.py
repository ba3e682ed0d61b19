"""One list of emissions from the reports of several receivers, a second at a time."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from uavlit.fusion.consensus import opposition
from uavlit.fusion.merging import ACCEPTED, Groups, merge
from uavlit.monitor.network.alignment import Offsets, Tolerances, align
from uavlit.monitor.records import Coverage, Record
from uavlit.results import Emission

STEP_S = 1.0  # short enough that clocks do not drift apart within it
LONE_DB_A_LISTENER, MOST_LONE_DB = 4.0, 18.0  # the SNR that a lone decision needs against those who heard nothing
EMISSION = np.dtype([("box", float, 4), ("confidence", float), ("power_db", float), ("snr_db", float), ("label", "O")])


@dataclass(frozen=True)
class Heard:
    """A node's `emissions` in order of their end, and the boxes that it `covered`: (start, end, low, high)."""

    node: str
    emissions: np.ndarray
    covered: np.ndarray

    @classmethod
    def of(cls, node: str, records: Sequence[Record], zero_s: float = 0.0) -> Self:
        """`zero_s` is when the records' time 0 was, on the common clock."""
        found = [record for record in records if isinstance(record, Emission)]
        emissions = np.array(
            [((e.start_s, e.end_s, e.low_hz, e.high_hz), e.confidence, e.power_db, e.snr_db, e.label) for e in found],
            EMISSION,
        )
        covered = np.reshape([(r.from_s, r.to_s, *r.band_hz) for r in records if isinstance(r, Coverage)], (-1, 4))
        shift = np.array([zero_s, zero_s, 0, 0])
        emissions["box"] += shift
        return cls(node, emissions[np.argsort(emissions["box"][:, 1], kind="stable")], covered + shift)

    def compacted(self) -> "Heard":
        """With as few boxes of coverage as will do."""
        return replace(self, covered=Heard.of(self.node, joined_coverage(self.covered)).covered)

    @cached_property
    def ends_s(self) -> np.ndarray:
        return np.ascontiguousarray(self.emissions["box"][:, 1])  # or each search would copy them all

    def between(self, from_s: float, to_s: float) -> "Heard":
        low, high = self.ends_s.searchsorted([from_s, to_s])
        during = (self.covered[:, 1] >= from_s) & (self.covered[:, 0] <= to_s)
        return Heard(self.node, self.emissions[low:high], self.covered[during])


class Fuser:
    """Fuses one span of time after another, and keeps track of the nodes' offsets in between."""

    def __init__(self, tolerances: Tolerances | None = None, offsets: Offsets | None = None) -> None:
        self.tolerances, self.offsets = tolerances or Tolerances(), offsets or {}

    @property
    def margin_s(self) -> float:
        """How far to either side of a span its reports must reach."""
        drift_s = max((abs(seconds) for seconds, _ in self.offsets.values()), default=0)
        return 0.05 + 2 * (self.tolerances.clock_s + drift_s)

    def fuse_all(self, reports: Sequence[Heard]) -> Iterator[Emission]:
        ends_s = np.concatenate([report.ends_s for report in reports])
        for step in np.unique(np.floor(ends_s / STEP_S)).tolist():
            yield from self.fuse(reports, step * STEP_S, (step + 1) * STEP_S)

    def fuse(self, reports: Iterable[Heard], from_s: float, to_s: float) -> list[Emission]:
        """The accepted emissions that end from `from_s` until before `to_s`, by the earliest report of each.

        Levels are those of the node that heard an emission best.
        """
        by_node, margin_s = defaultdict(list), self.margin_s
        for report in reports:
            by_node[report.node].append(report.between(from_s - margin_s, to_s + margin_s))
        heard = {node: np.concatenate([part.emissions for part in parts]) for node, parts in sorted(by_node.items())}
        heard = {node: emissions for node, emissions in heard.items() if len(emissions)}
        if not heard:
            return []
        offsets = align({node: emissions["box"] for node, emissions in heard.items()}, self.offsets, self.tolerances)
        decisions, counts = np.concatenate(list(heard.values())), [len(emissions) for emissions in heard.values()]
        nodes = np.repeat(np.arange(len(heard)), counts)
        boxes = decisions["box"] - np.repeat([offsets[node] for node in heard], 2, axis=1)[nodes]
        names, labels = np.unique(decisions["label"].astype(str), return_inverse=True)
        groups = merge(boxes, labels, decisions["confidence"], nodes)

        supporters = np.zeros((len(groups.boxes), len(heard)))
        supporters[groups.group, nodes] = 1
        listening = groups.support.copy()
        numbers = {node: number for number, node in enumerate(heard)}
        for node, parts in by_node.items():
            shift = np.repeat(offsets.get(node, self.offsets.get(node, (0, 0))), 2)
            listened = _listened(np.concatenate([part.covered for part in parts]) - shift, groups.boxes, margin_s)
            listening += listened & (supporters[:, numbers[node]] == 0) if node in heard else listened
        by_level = np.lexsort((-decisions["power_db"], -decisions["snr_db"], groups.group))
        best = decisions[by_level[np.unique(groups.group[by_level], return_index=True)[1]]]
        confidence, accepted = _verdicts(groups, supporters, listening, best["snr_db"])

        # As reported, since a time that moved with the offsets could fall in two spans, or in none.
        end_s = np.full(len(listening), np.inf)
        np.minimum.at(end_s, groups.group, decisions["box"][:, 1])
        accepted &= (from_s <= end_s) & (end_s < to_s)
        columns = (groups.boxes, names[groups.labels], confidence, best["power_db"], best["snr_db"])
        rows = sorted(zip(*(column[accepted].tolist() for column in columns), strict=True))
        return [Emission(start, max(end - start, math.ulp(end)), *band, *rest) for (start, end, *band), *rest in rows]


def _listened(covered: np.ndarray, boxes: np.ndarray, margin_s: float) -> np.ndarray:
    """Whether each box's band, and the moment before its end, lie within some covered box."""
    moment_s = np.maximum(boxes[:, :2].mean(1), boxes[:, 1] - margin_s / 2)[:, None]
    slack_hz = (boxes[:, 3:] - boxes[:, 2:3]) / 4
    in_time = (covered[:, 0] <= moment_s) & (moment_s <= covered[:, 1])
    in_band = (covered[:, 2] <= boxes[:, 2:3] + slack_hz) & (boxes[:, 3:] - slack_hz <= covered[:, 3])
    return (in_time & in_band).any(1)


def _verdicts(
    groups: Groups, supporters: np.ndarray, listening: np.ndarray, snr_db: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's confidence, and whether it is accepted. `supporters[groups, nodes]` is 1 where a node reported it.

    A node that barely hears an emission cuts it into pieces, and may be sure of each one's label. So a lone decision
    must also be strong, and pieces give way to the whole that other nodes saw.
    """
    silent = listening - groups.support
    is_backed = (groups.support > 1) | (snr_db >= np.minimum(LONE_DB_A_LISTENER * silent, MOST_LONE_DB))
    contending = (silent == 0) | (is_backed & (groups.confidence(listening) >= ACCEPTED))
    confidence = groups.confidence(listening, opposition(groups, supporters, contending))
    return confidence, (silent == 0) | (contending & (confidence >= ACCEPTED))


def joined_coverage(covered: np.ndarray) -> list[Coverage]:
    """Boxes `[n, 4]` as records, with those of one band that touch or overlap joined."""
    joined: list[list[float]] = []
    for start_s, end_s, *band in covered[np.lexsort(covered.T[[0, 3, 2]])].tolist():
        if joined and joined[-1][2:] == band and start_s <= joined[-1][1] + 1e-6:
            joined[-1][1] = max(joined[-1][1], end_s)
        else:
            joined.append([start_s, end_s, *band])
    return [Coverage(start_s, end_s, (low_hz, high_hz)) for start_s, end_s, low_hz, high_hz in sorted(joined)]
