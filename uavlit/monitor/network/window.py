"""Go-back-N towards one centre, with no timeout that a slow link could trip.

Every message of a node has a `turn`, and an acknowledgement names the last turn that the centre saw. MQTT keeps their
order, so a batch is lost exactly if the centre has seen its turn, or a later one, and has not stored it.
"""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from uavlit.monitor.network.messages import Ack

LEAST_WINDOW, MOST_WINDOW = 4, 64  # batches
QUEUE_S = 2.0  # the window is what was acknowledged in this time, so the link's queue stays about as long


@dataclass
class Sealed:
    """A batch. `before` counts the decisions in those before it, and `turn` is when it was last sent (0 for never)."""

    sequence: int
    records: list[str]
    before: int
    decisions: int
    last: bool
    turn: int = 0


@dataclass
class Window:
    """What a node knows of one centre. It has stored the batches up to `sequence`, and has seen `turn`."""

    sequence: int = 0
    turn: int = 0
    stored: int = 0  # decisions
    is_awaited: bool = True  # batches are kept for it
    heard_at: float = 0.0  # by the monotonic clock
    _acknowledged_at: deque[float] = field(default_factory=lambda: deque(maxlen=MOST_WINDOW))

    def move(self, ack: Ack, asked_turn: int) -> None:
        """A centre that names no turn is taken to answer the node's last question, when it has nothing new to say."""
        self._acknowledged_at += [time.monotonic()] * min(ack.sequence - self.sequence, MOST_WINDOW)
        self.turn = ack.turn or (asked_turn if ack.sequence == self.sequence else self.turn)
        self.sequence, self.heard_at, self.is_awaited = ack.sequence, time.monotonic(), True

    def span(self, oldest: int) -> range:
        """The sequence numbers that may be on their way."""
        first, since = max(self.sequence + 1, oldest), time.monotonic() - QUEUE_S
        return range(first, first + max(sum(moment > since for moment in self._acknowledged_at), LEAST_WINDOW))

    def due(self, batches: Iterable[Sealed]) -> Iterator[Sealed]:
        """Those of its span from the first on that is unsent, lost, or would come out of order."""
        turn, is_broken = self.turn, False
        for batch in batches:
            is_broken, turn = is_broken or batch.turn <= turn, batch.turn
            if is_broken:
                yield batch
