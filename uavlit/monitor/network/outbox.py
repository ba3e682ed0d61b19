"""A node's decisions, until every centre has them."""

import json
import threading
import time
import uuid
from collections import deque
from collections.abc import Sequence
from itertools import islice
from operator import attrgetter

from uavlit.monitor.network.messages import BATCH_BYTES, MAX_RECORDS, Ack
from uavlit.monitor.network.window import Sealed, Window
from uavlit.monitor.records import VERSION, Coverage, Receiver, to_json
from uavlit.results import Emission

CAPACITY = 200_000  # records: about 60 MB
PATIENCE_S = 30.0  # of a file's node whose queue is full, with a centre that holds the others up


class Outbox:
    """Holds records until each centre that has ever answered has them on disk. It is safe to use from threads."""

    def __init__(self, receiver: Receiver, capacity: int = CAPACITY) -> None:
        self.capacity, self.boot = capacity, uuid.uuid4().hex
        self.produced = self.dropped = 0  # decisions
        self._receiver = to_json(receiver)
        self._epoch_s = time.time() - time.monotonic()  # setting the clock later does not mend the records' times
        self._changed = threading.Condition()
        self._waiting: deque[tuple[str, bool]] = deque()
        self._sealed: deque[Sealed] = deque()
        self._centers: dict[str, Window] = {}
        self._held = self._sequence = self._sealed_decisions = self._turn = self._asked_turn = 0
        self._closing = self._closed = False

    def put(self, records: Sequence[Emission | Coverage], wait: bool = False) -> bool:
        """Take all the records, or drop all and return False. With `wait`, wait for room instead.

        Dropping a span's coverage with its emissions keeps the node from counting as a vote against them.
        """
        lines = [(to_json(record), isinstance(record, Emission)) for record in records]
        decisions = sum(is_decision for _, is_decision in lines)
        with self._changed:
            self.produced += decisions
            most_held = max(self.capacity - len(lines), 0)
            while not self._changed.wait_for(lambda: self._held <= most_held, PATIENCE_S if wait else 0):
                if not (self._leave_the_last_behind() or wait):
                    self.dropped += decisions
                    return False
            self._waiting += lines
            self._held += len(lines)
        return True

    def close(self, timeout_s: float) -> None:
        """Tell the centres that this is all, and wait until they have it or have stored nothing for `timeout_s`."""
        with self._changed:
            self._closing = True
            while not self.is_done and self._changed.wait(timeout_s):
                pass

    def acknowledge(self, ack: Ack) -> None:
        with self._changed:
            if ack.boot != self.boot or ack.sequence > self._sequence or self.is_done:
                return
            center = self._centers.setdefault(ack.center, Window())
            if ack.sequence > center.sequence:
                self._changed.notify_all()
            center.move(ack, self._asked_turn)
            if ack.sequence >= self._first - 1:  # else it is about to skip what the node no longer holds
                center.stored = self._decisions_through(ack.sequence) - ack.missed
            self._release()

    def payloads(self, again: bool = False) -> list[bytes]:
        """The batches that are new or known to be lost. With `again`, also an empty one, which centres answer."""
        with self._changed:
            payloads: list[bytes] = []
            for center in self._awaited() or [Window()]:
                span, first = center.span(self._first), self._first
                while (self._waiting or self._closing) and not self._closed and self._sequence + 1 < span.stop:
                    self._seal()
                payloads += map(self._send, center.due(islice(self._sealed, span.start - first, span.stop - first)))
            if again and self._sealed:
                payloads.append(self._send(Sealed(0, [], 0, 0, last=False)))
                self._asked_turn = self._turn
            return payloads

    @property
    def centers(self) -> dict[str, Window]:
        with self._changed:
            return dict(self._centers)

    @property
    def oldest(self) -> int | None:
        """The first batch that is sent and not yet acknowledged by all."""
        with self._changed:
            return self._sealed[0].sequence if self._sealed else None

    @property
    def delivered(self) -> int:
        """The decisions that at least one centre has."""
        with self._changed:
            return self._decisions_through(max((center.sequence for center in self._centers.values()), default=0))

    @property
    def is_done(self) -> bool:
        with self._changed:
            return self._closed and not self._sealed

    @property
    def is_whole(self) -> bool:
        """Whether every centre has every decision."""
        return self.is_done and all(center.stored == self.produced for center in self.centers.values())

    def summary(self) -> str:
        centers, unanswered = self.centers, self.produced - self.delivered - self.dropped
        counts = {f"stored by centre {name}": center.stored for name, center in centers.items()}
        if len(centers) < 2:
            counts = {"stored by the centre": sum(counts.values())}
        lost = {"dropped from a full queue": self.dropped, "never acknowledged": unanswered}
        counts |= {fate: count for fate, count in lost.items() if count}
        line = ", ".join(f"{fate}: {count:,}" for fate, count in {"decisions made": self.produced, **counts}.items())
        who = "not every" if len(centers) > 1 else "no"
        return line if self.is_done or unanswered else f"{line}; {who} centre acknowledged the end"

    @property
    def _first(self) -> int:
        return self._sequence + 1 - len(self._sealed)

    def _decisions_through(self, sequence: int) -> int:
        index = max(sequence + 1 - self._first, 0)
        return self._sealed[index].before if index < len(self._sealed) else self._sealed_decisions

    def _awaited(self) -> list[Window]:
        """The centres that batches are kept for, from the one that is furthest behind."""
        return sorted((center for center in self._centers.values() if center.is_awaited), key=attrgetter("sequence"))

    def _release(self) -> None:
        sequence = self._awaited()[0].sequence
        while self._sealed and self._sealed[0].sequence <= sequence:
            self._held -= len(self._sealed.popleft().records)

    def _leave_the_last_behind(self) -> bool:
        """Make room at the cost of the centre that is furthest behind, if another is ahead of it."""
        awaited = self._awaited()
        if not awaited or awaited[0].sequence == awaited[-1].sequence:
            return False
        awaited[0].is_awaited = False
        self._release()
        return True

    def _seal(self) -> None:
        lines: list[str] = []
        decisions = size = 0
        while self._waiting and len(lines) < MAX_RECORDS and size < BATCH_BYTES:
            line, is_decision = self._waiting.popleft()
            lines.append(line)
            decisions, size = decisions + is_decision, size + len(line) + 1
        self._sequence += 1
        self._closed = self._closing and not self._waiting
        self._sealed.append(Sealed(self._sequence, lines, self._sealed_decisions, decisions, self._closed))
        self._sealed_decisions += decisions

    def _send(self, batch: Sealed) -> bytes:
        self._turn = batch.turn = self._turn + 1
        head = {"version": VERSION, "boot": self.boot, "sequence": batch.sequence, "oldest": self._first}
        head |= {"dropped": self.dropped, "last": batch.last, "before": batch.before, "turn": batch.turn}
        opened = json.dumps({**head, "sent_unix_s": self._epoch_s + time.monotonic()})[:-1]
        return f'{opened}, "receiver": {self._receiver}, "records": [{",".join(batch.records)}]}}'.encode()
