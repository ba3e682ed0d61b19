"""What a centre knows of each node."""

from dataclasses import dataclass

from uavlit.monitor.network.messages import Ack, Batch

EARLIEST_S = -1e11


@dataclass
class Node:
    """`settled_s` is on the centre's time axis, and `heard_at` in Unix time. `dropped` and those after count a boot."""

    band_hz: tuple[float, float]
    heard_at: float
    boot: str = ""
    settled_s: float = EARLIEST_S
    patience_s: float = 0.0  # how much longer fusion waits for it
    has_ended: bool = False
    decisions: int = 0
    late: int = 0
    dropped: int = 0
    stored: int = 0
    missed: int = 0  # decisions that it no longer held when this centre came
    clock_s: float | None = None  # how far its clock is ahead of the centre's
    late_s: float = 0.0  # how far its last batch lay behind the fusion

    def restart(self, batch: Batch, zero_s: float) -> None:
        self.boot, self.band_hz, self.settled_s = batch.boot, batch.receiver.band_hz, zero_s
        self.stored, self.missed, self.clock_s, self.late_s = 0, 0, None, 0.0

    def answer(self, batch: Batch, sequence: int, center: str, now: float) -> Ack:
        """Read the node's clock from a message that came at `now`, and acknowledge the batches up to `sequence`."""
        ack = Ack(version=1, boot=batch.boot, sequence=sequence, turn=batch.turn, center=center)
        if batch.boot != self.boot:
            return ack
        if batch.sent_unix_s is not None:  # a delay makes it seem behind, so the quickest message tells best
            ahead_s = batch.sent_unix_s - now
            self.clock_s = ahead_s if self.clock_s is None else max(self.clock_s, ahead_s)
        return ack.model_copy(update={"missed": self.missed, "clock_s": self.clock_s, "late_s": self.late_s})
