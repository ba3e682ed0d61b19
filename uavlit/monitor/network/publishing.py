"""An outbox on a broker."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from uavlit.errors import UserError
from uavlit.monitor.network.broker import Broker
from uavlit.monitor.network.messages import ACKS, NODES, Ack, checked_name, decode
from uavlit.monitor.network.notices import Notices
from uavlit.monitor.network.outbox import Outbox

SEND_EVERY_S = 0.2
ASK_AFTER_S = 1.0  # without a message: the last ones, or their acknowledgement, may be lost
COMPLAIN_AFTER_S = 10.0


@contextmanager
def publishing(
    outbox: Outbox, name: str, broker: Broker, say: Callable[[str], None], linger_s: float
) -> Iterator[None]:
    """Send from `outbox` while the block runs, and then the rest, unless nothing is stored for `linger_s`."""
    notices = Notices(say)

    def on_ack(_topic: str, payload: bytes) -> None:
        with suppress(UserError):  # the batch stays, and its wait is told of
            if (ack := decode(Ack, payload)).boot == outbox.boot:
                notices.of_timing(name, ack)
                outbox.acknowledge(ack)

    def send() -> None:
        oldest, since, sent_at = None, 0.0, 0.0
        while not stop.wait(SEND_EVERY_S):
            now = time.monotonic()
            if oldest is None or oldest != outbox.oldest:
                oldest, since = outbox.oldest, now
            elif now - since > COMPLAIN_AFTER_S:
                for cause in _stalls(outbox, oldest, broker):
                    notices.tell((oldest, cause), f"{cause}; keeping the decisions")
            for center_id, center in outbox.centers.items():
                if not center.is_awaited:
                    notices.tell(center_id, f"the queue is full, so nothing is kept for {_named(center_id)}")
            # paho would queue without bound behind a stalled socket, or publish ahead of its own CONNECT.
            if client.is_connected() and not client.want_write():
                for payload in outbox.payloads(again=oldest is not None and now - sent_at > ASK_AFTER_S):
                    client.publish(broker.topic(NODES, name), payload)
                    sent_at = now

    with broker.connection(checked_name(name), broker.topic(ACKS, name), on_ack, say) as client:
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


def _stalls(outbox: Outbox, oldest: int, broker: Broker) -> Iterator[str]:
    """Why the batch `oldest` is still held."""
    if not outbox.centers:
        yield f"no centre has answered under {broker.prefix}/ for {COMPLAIN_AFTER_S:g} s"
    for center_id, center in outbox.centers.items():
        if center.is_awaited and center.sequence < oldest:
            if time.monotonic() - center.heard_at > COMPLAIN_AFTER_S / 2:
                yield f"{_named(center_id)} has stopped answering"
            else:
                yield f"{_named(center_id)} answers but gets no batch; the broker must pass messages of 32 KiB"


def _named(center_id: str) -> str:
    return f"centre {center_id}" if center_id else "the centre"
