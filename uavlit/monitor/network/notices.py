"""Lasting faults, in the same words at a node and at its centre."""

import time
from collections.abc import Callable, Hashable

from uavlit.monitor.network.messages import Ack

REMIND_EVERY_S = 600.0
WRONG_CLOCK_S = 2.0  # a smaller error cannot be told from the time that a message takes


def clock_fault(clock_s: float | None) -> str:
    """Such as "3,600 s behind", for a clock that is `clock_s` ahead. Empty if it is right, or not known."""
    if clock_s is None or abs(clock_s) <= WRONG_CLOCK_S:
        return ""
    return f"{abs(clock_s):,.0f} s {'ahead' if clock_s > 0 else 'behind'}"


class Notices:
    """Says each fault when it begins, and now and then while it lasts."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._said_at: dict[Hashable, float] = {}

    def tell(self, fault: Hashable, words: str) -> None:
        now = time.monotonic()
        if fault not in self._said_at or now - self._said_at[fault] > REMIND_EVERY_S:
            self._said_at[fault] = now
            self._say(f"warning: {words}")

    def of_timing(self, node: str, ack: Ack) -> None:
        if fault := clock_fault(ack.clock_s):
            cure = "set both by NTP or GPS, then restart the one that was wrong"
            self.tell((node, "clock"), f"{node}'s clock is {fault}, going by the centre's; {cure}")
        if ack.late_s:
            fate = "so they are stored but left out of it; see its clock, its --start-utc and the centre's --wait"
            self.tell((node, "late"), f"{node}'s decisions are {ack.late_s:,.1f} s behind the fusion, {fate}")
