"""A centre on a broker."""

import queue
import time
from collections.abc import Callable, Generator

from uavlit.monitor.network.broker import Broker
from uavlit.monitor.network.center import Center
from uavlit.monitor.network.messages import ACKS, CENTER, MAX_BYTES, NODES
from uavlit.monitor.network.notices import Notices

INBOX_SIZE = 1000  # messages
ROUND_S = 0.2  # between two commits


def serve(center: Center, broker: Broker, say: Callable[[str], None]) -> Generator[bool, None, None]:
    """Receive, fuse, commit and acknowledge, round after round. Yields whether all that is stored has been fused."""
    inbox: queue.Queue[tuple[str, bytes, float]] = queue.Queue(INBOX_SIZE)
    notices = Notices(say)
    overflowed = counted = 0

    def on_message(topic: str, payload: bytes) -> None:
        nonlocal overflowed
        try:
            inbox.put_nowait((topic.rpartition("/")[2], payload[: MAX_BYTES + 1], time.time()))
        except queue.Full:
            overflowed += 1  # the node sends it again

    with broker.connection(CENTER, broker.topic(NODES, "+"), on_message, say) as client:
        yield False
        while True:
            began = time.monotonic()
            for _ in range(inbox.qsize()):
                center.receive(*inbox.get())
            center.counts["overflowed"] += (fresh := overflowed - counted)
            counted += fresh
            is_fused = center.advance(time.time())
            for name, ack in center.commit():
                client.publish(broker.topic(ACKS, name), ack.model_dump_json())
                notices.of_timing(name, ack)
            yield is_fused
            time.sleep(max(ROUND_S - (time.monotonic() - began), 0))
