"""Signal handlers for the length of a block."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


def hangups() -> list[signal.Signals]:
    """SIGHUP, which commands take as SIGTERM. Windows has none, and under `nohup` it stays ignored."""
    return [signal.SIGHUP] if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN else []


@contextmanager
def handling(handler: Callable[[int, Any], object], *numbers: signal.Signals) -> Iterator[None]:
    """After one SIGHUP the rest are ignored for good: a closing terminal sends two, and the second would kill."""

    def handle(number: int, frame: Any) -> None:
        if number in hangups():
            signal.signal(number, signal.SIG_IGN)
        handler(number, frame)

    usual = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in usual.items():
            if signal.getsignal(number) is handle:
                signal.signal(number, earlier)
