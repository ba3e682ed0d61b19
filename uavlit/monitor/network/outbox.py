"""A node's decisions on their way to the centre."""

import json
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from uavlit.errors import UserError
from uavlit.monitor.network.broker import Broker
from uavlit.monitor.network.messages import ACK_TOPIC, BATCH_TOPIC, MAX_RECORDS, Ack, checked_name, decode
from uavlit.monitor.records import VERSION, Coverage, Receiver, to_json
from uavlit.results import Emission

CAPACITY = 200_000  # records: about 60 MB
IN_FLIGHT = 16  # batches
SEND_EVERY_S = 0.2
REPEAT_AFTER_S = 1.5
COMPLAIN_AFTER_S = 10.0


class Sealed(NamedTuple):
    sequence: int
    records: list[str]
    decisions: int
    last: bool


class Outbox:
    """Holds records until the centre has them on disk. It is safe to use from several threads."""

    def __init__(self, receiver: Receiver, capacity: int = CAPACITY) -> None:
        self.capacity, self.boot = capacity, uuid.uuid4().hex
        self.produced = self.delivered = self.dropped = 0  # decisions
        self.is_done = False
        self._receiver = to_json(receiver)
        self._changed = threading.Condition()
        self._waiting: deque[tuple[str, bool]] = deque()
        self._sealed: deque[Sealed] = deque()
        self._held = self._sequence = self._sent = 0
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
            if not self._changed.wait_for(lambda: self._held <= most_held, None if wait else 0):
                self.dropped += decisions
                return False
            self._waiting += lines
            self._held += len(lines)
        return True

    def close(self, timeout_s: float) -> None:
        """Tell the centre that this is all, and wait until it has everything or has been silent for `timeout_s`."""
        with self._changed:
            self._closing = True
            while not self.is_done and self._changed.wait(timeout_s):
                pass

    def summary(self) -> str:
        unanswered = self.produced - self.delivered - self.dropped
        lost = {"dropped from a full queue": self.dropped, "never acknowledged": unanswered}
        losses = "".join(f", {fate}: {count:,}" for fate, count in lost.items() if count)
        answer = "" if self.is_done or unanswered else "; no centre acknowledged the end"
        return f"decisions made: {self.produced:,}, stored by the centre: {self.delivered:,}{losses}{answer}"

    def acknowledge(self, ack: Ack) -> None:
        with self._changed:
            while ack.boot == self.boot and self._sealed and self._sealed[0].sequence <= ack.sequence:
                batch = self._sealed.popleft()
                self._held -= len(batch.records)
                self.delivered += batch.decisions
                self.is_done = batch.last
                self._changed.notify_all()

    @property
    def oldest(self) -> int | None:
        """The first batch that is sent and not yet acknowledged."""
        with self._changed:
            return self._sealed[0].sequence if self._sealed else None

    def payloads(self, again: bool = False) -> list[bytes]:
        """The batches to send now: the new ones, or `again` all that are unacknowledged."""
        with self._changed:
            while (self._waiting or self._closing) and not self._closed and len(self._sealed) < IN_FLIGHT:
                self._seal()
            due = [batch for batch in self._sealed if again or batch.sequence > self._sent]
            self._sent = self._sequence
            return [self._payload(batch) for batch in due]

    def _seal(self) -> None:
        taken = [self._waiting.popleft() for _ in range(min(len(self._waiting), MAX_RECORDS))]
        self._sequence += 1
        self._closed = self._closing and not self._waiting
        lines, decisions = [line for line, _ in taken], sum(is_decision for _, is_decision in taken)
        self._sealed.append(Sealed(self._sequence, lines, decisions, self._closed))

    def _payload(self, batch: Sealed) -> bytes:
        head = {"version": VERSION, "boot": self.boot, "sequence": batch.sequence, "oldest": self._sealed[0].sequence}
        opened = json.dumps({**head, "dropped": self.dropped, "last": batch.last})[:-1]
        return f'{opened}, "receiver": {self._receiver}, "records": [{",".join(batch.records)}]}}'.encode()


@contextmanager
def publishing(
    outbox: Outbox, name: str, broker: Broker, say: Callable[[str], None], linger_s: float
) -> Iterator[None]:
    """Send from `outbox` while the block runs, and then the rest, unless the centre is silent for `linger_s`."""

    def on_ack(_topic: str, payload: bytes) -> None:
        with suppress(UserError):  # the batch stays, and its wait is told of
            outbox.acknowledge(decode(Ack, payload))

    def send() -> None:
        oldest, since, repeated, complained = None, 0.0, 0.0, False
        while not stop.wait(SEND_EVERY_S):
            now = time.monotonic()
            if oldest is None or oldest != outbox.oldest:
                oldest, since, repeated, complained = outbox.oldest, now, now, False
            if again := now - repeated > REPEAT_AFTER_S:
                repeated = now
            if now - since > COMPLAIN_AFTER_S and not complained:
                say(f"no centre has answered for {COMPLAIN_AFTER_S:g} s; keeping the decisions")
                complained = True
            # paho would queue without bound behind a stalled socket, or publish ahead of its own CONNECT.
            if client.is_connected() and not client.want_write():
                for payload in outbox.payloads(again):
                    client.publish(BATCH_TOPIC + name, payload)

    with broker.connection(checked_name(name), ACK_TOPIC + name, on_ack, say) as client:
        stop, sender = threading.Event(), threading.Thread(target=send, daemon=True)
        sender.start()
        try:
            try:
                yield
            except UserError:  # what came before a damaged sample still counts
                outbox.close(linger_s if outbox.produced else 0)
                raise
            outbox.close(linger_s)
        finally:
            stop.set()
            sender.join()
