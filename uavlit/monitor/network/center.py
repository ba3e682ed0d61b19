"""The centre: it stores each batch once, and fuses the time that the nodes have finished with."""

import math
import secrets
import statistics
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from uavlit.errors import UserError
from uavlit.monitor.links.grouping import find_links
from uavlit.monitor.network.alignment import Tolerances
from uavlit.monitor.network.fusing import STEP_S, Fuser, Heard, joined_coverage
from uavlit.monitor.network.journal import Journal
from uavlit.monitor.network.messages import Ack, Batch, checked_name, decode
from uavlit.monitor.network.roster import EARLIEST_S, Node
from uavlit.monitor.records import Coverage, Receiver, Record
from uavlit.results import Emission, Link

WAIT_S = 10.0  # for a node that is silent, or behind most others
HOLD_S = 2.0  # for a node that has yet to join
LINK_SPAN_S = 3.0
MAX_NODES = 1000
MAX_STEPS = 4  # fused between two looks at the inbox


class Center:
    """Knows no sockets and no clock: callers hand it payloads and the Unix time `now`."""

    def __init__(
        self,
        journal: Journal,
        now: float,
        tolerances: Tolerances | None = None,
        wait_s: float = WAIT_S,
        table: Path | None = None,
    ) -> None:
        self.journal, self.wait_s, self.table = journal, wait_s, table
        state = journal.state
        self.id: str = state.get("id") or secrets.token_hex(4)  # by which nodes tell centres apart
        self.zero = state.get("zero", math.floor(now))
        self.fused_s: float = state.get("fused_s", EARLIEST_S)
        self.counts: Counter[str] = Counter(state.get("counts", {}))
        self.fuser = Fuser(tolerances, state.get("offsets"))
        self.nodes = {name: Node(**node) for name, node in state.get("nodes", {}).items()}
        for node in self.nodes.values():
            node.patience_s = wait_s if node.patience_s > 0 else 0  # to send what it has kept
            node.clock_s = None  # this machine's may have been set since
        self.links: list[Link] = []
        self.last_fault = ""
        self._acks: dict[tuple[str, str], Ack] = {}
        self._targets: deque[tuple[float, float]] = deque()
        self._linked: list[Emission] = []
        self._unlinked: list[Emission] = []
        self._now, self._linked_s = now, self.fused_s
        self._is_changed = False

    @property
    def ended(self) -> int:
        return sum(node.has_ended for node in self.nodes.values())

    def receive(self, name: str, payload: bytes, now: float) -> None:
        """Store a batch if it is the next of its node. A bad one is counted and dropped."""
        self._is_changed = True
        try:
            batch = decode(Batch, payload)
            if checked_name(name) not in self.nodes and len(self.nodes) >= MAX_NODES:
                raise UserError(f"a centre takes at most {MAX_NODES} nodes")
        except UserError as error:
            self.counts["malformed"] += 1
            self.last_fault = f"from {name[:64]}: {error}"
            return
        node = self.nodes.setdefault(name, Node(batch.receiver.band_hz, now))
        stored = self.journal.last_sequence(name, batch.boot)
        if batch.sequence == max(stored + 1, batch.oldest):
            self._store(name, node, batch, payload, is_after_gap=batch.sequence > stored + 1)
            stored = batch.sequence
        self._acks[name, batch.boot] = node.answer(batch, stored, self.id, now)
        node.heard_at, node.patience_s = now, 0 if node.has_ended else self.wait_s

    def commit(self) -> list[tuple[str, Ack]]:
        """Put everything on disk, for the acknowledgements that may then go to the nodes."""
        if self._is_changed:
            nodes = {name: vars(node) for name, node in self.nodes.items()}
            state = {"id": self.id, "zero": self.zero, "fused_s": self.fused_s, "offsets": self.fuser.offsets}
            self.journal.commit({**state, "counts": self.counts, "nodes": nodes})
        acks, self._acks, self._is_changed = self._acks, {}, False
        return [(name, ack) for (name, _), ack in acks.items()]

    def advance(self, now: float) -> bool:
        """Fuse some of what is ready. Returns whether all that is stored has been fused."""
        self._lose_patience(now)
        self._targets.append((now, self._ready_s(now)))
        while len(self._targets) > 1 and self._targets[1][0] <= now - HOLD_S:
            self._targets.popleft()
        is_held = self._targets[0][0] > now - HOLD_S
        until_s = EARLIEST_S if is_held else min(self._targets[0][1], self._targets[-1][1])
        for _ in range(MAX_STEPS):
            from_s = self.journal.next_time_s(self.fused_s)
            if from_s is None:
                self.find_links()
                return True
            if (from_s := math.floor(from_s / STEP_S) * STEP_S) + STEP_S > until_s:
                break
            self._fuse(from_s, from_s + STEP_S)
        return False

    def _lose_patience(self, now: float) -> None:
        """Not while all fall silent at once: that is more likely the broker, and they have decisions in store."""
        latest = max(self.nodes.values(), key=lambda node: node.heard_at, default=None)
        if latest and (latest.has_ended or now - latest.heard_at < self.wait_s / 3):
            for node in self.nodes.values():
                node.patience_s -= min(max(now - self._now, 0), self.wait_s / 3)
        self._now = now

    def _store(self, name: str, node: Node, batch: Batch, payload: bytes, is_after_gap: bool) -> None:
        zero_s = self._zero_s(batch)
        ends_s = [zero_s + record.end_s for record in batch.records if isinstance(record, Emission)]
        covered_s = [zero_s + time for r in batch.records if isinstance(r, Coverage) for time in (r.from_s, r.to_s)]
        times_s = ends_s + covered_s or [EARLIEST_S - 1]
        self.journal.add(name, batch, payload, len(ends_s), (min(times_s), max(times_s)))
        if node.boot != batch.boot:
            node.restart(batch, zero_s)
        if is_after_gap:
            node.missed = max(batch.before - node.stored, 0)
        node.settled_s = max([node.settled_s, *covered_s])
        node.decisions, node.stored = node.decisions + len(ends_s), node.stored + len(ends_s)
        if ends_s or covered_s:
            node.late_s = max(self.fused_s - max(times_s), 0)
        node.late += sum(end_s < self.fused_s for end_s in ends_s)
        node.dropped, node.has_ended = batch.dropped, batch.last

    def _zero_s(self, batch: Batch) -> float:
        return (batch.receiver.start_utc - datetime.fromtimestamp(self.zero, UTC)).total_seconds()

    def _ready_s(self, now: float) -> float:
        """How far to fuse. Never past the centre's own clock, or one node that runs ahead would make the rest late."""
        settled = [node.settled_s for node in self.nodes.values() if node.patience_s > 0]
        settled = settled or [math.inf if self.nodes else EARLIEST_S]
        ready_s = max(min(settled), statistics.median_high(settled) - self.wait_s)
        return min(ready_s - self.fuser.margin_s, now - self.zero + STEP_S)

    def _fuse(self, from_s: float, to_s: float) -> None:
        batches = self.journal.batches(from_s - self.fuser.margin_s, to_s + self.fuser.margin_s)
        reports = [Heard.of(name, batch.records, self._zero_s(batch)) for name, batch in batches]
        emissions = self.fuser.fuse(reports, from_s, to_s)
        covered = np.concatenate([report.between(from_s, to_s).covered for report in reports])
        covered[:, :2] = covered[:, :2].clip(from_s, to_s)
        self._write([*emissions, *joined_coverage(covered[covered[:, 1] > covered[:, 0]])])
        self.counts["fused"] += len(emissions)
        self._unlinked += emissions
        self.fused_s = to_s
        self._linked_s = max(self._linked_s, to_s - LINK_SPAN_S) if self._linked_s > EARLIEST_S else from_s
        if to_s - self._linked_s >= LINK_SPAN_S:
            self.links = []
            self.find_links()

    def find_links(self) -> None:
        """Group what has been fused since the last call. A centre that stops calls it, and then `commit`.

        The span before helps to name the links, but each emission is written in one link record only.
        """
        if self._unlinked:
            self.links, fresh = find_links(self._linked + self._unlinked, self.table), set(map(id, self._unlinked))
            parts = [replace(link, emissions=[e for e in link.emissions if id(e) in fresh]) for link in self.links]
            self._write([part for part in parts if part.emissions])
        self._linked, self._unlinked, self._linked_s = self._unlinked, [], self.fused_s

    def _write(self, records: Sequence[Record]) -> None:
        edges_hz = [edge for node in self.nodes.values() for edge in node.band_hz]
        start = datetime.fromtimestamp(self.zero, UTC)
        self.journal.append(Receiver("fused", start, (min(edges_hz), max(edges_hz)), absolute=True), records)
        self._is_changed = True
