"""Signal handlers for the length of a block."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def handling(handler: Callable[..., object], *numbers: signal.Signals) -> Iterator[None]:
    usual = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in usual.items():
            signal.signal(number, earlier)
