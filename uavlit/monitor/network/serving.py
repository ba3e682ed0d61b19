"""A centre on a broker."""

import queue
import time
from collections.abc import Callable, Generator

from uavlit.monitor.network.broker import Broker
from uavlit.monitor.network.center import Center
from uavlit.monitor.network.messages import ACK_TOPIC, BATCH_TOPIC, CENTER, MAX_BYTES

INBOX_SIZE = 1000  # messages
ROUND_S = 0.2  # between two commits


def serve(center: Center, broker: Broker, say: Callable[[str], None]) -> Generator[bool, None, None]:
    """Receive, fuse, commit and acknowledge, round after round. Yields whether all that is stored has been fused."""
    inbox: queue.Queue[tuple[str, bytes]] = queue.Queue(INBOX_SIZE)
    overflowed = counted = 0

    def on_message(topic: str, payload: bytes) -> None:
        nonlocal overflowed
        try:
            inbox.put_nowait((topic.removeprefix(BATCH_TOPIC), payload[: MAX_BYTES + 1]))
        except queue.Full:
            overflowed += 1  # the node sends it again

    with broker.connection(CENTER, BATCH_TOPIC + "+", on_message, say) as client:
        yield False
        while True:
            began = time.monotonic()
            for _ in range(inbox.qsize()):
                center.receive(*inbox.get(), time.time())
            center.counts["overflowed"] += (fresh := overflowed - counted)
            counted += fresh
            is_fused = center.advance(time.time())
            for name, ack in center.commit():
                client.publish(ACK_TOPIC + name, ack.model_dump_json())
            yield is_fused
            time.sleep(max(ROUND_S - (time.monotonic() - began), 0))
