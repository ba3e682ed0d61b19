"""Ctrl-C or SIGTERM as the end of a recording, which is the only end that a live stream has."""

import signal
import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np

from uavlit.recordings.recording import Recording

_USUAL_HANDLERS: dict[int, Any] = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}


class Interruptible:
    """Within its block, Ctrl-C or SIGTERM ends `recording`'s samples, so that what was heard is still reported.

    A second Ctrl-C interrupts as usual. A second SIGTERM does not, as `timeout` sends two.
    """

    def __init__(self, recording: Recording) -> None:
        self._source, self._is_reading, self.was_interrupted = recording.source, False, False
        self.has_samples = False
        self.datatype, self.sample_count = recording.source.datatype, recording.sample_count
        self.recording = replace(recording, source=self)

    def __enter__(self) -> Self:
        is_main = threading.current_thread() is threading.main_thread()
        self._replaced = {n: usual for n, usual in _USUAL_HANDLERS.items() if is_main and signal.getsignal(n) is usual}
        for number in self._replaced:
            signal.signal(number, self._interrupt)
        return self

    def __exit__(self, *_: object) -> None:
        for number, usual in self._replaced.items():
            signal.signal(number, usual)

    def chunks(self, start: int, stop: int | None, size: int) -> Iterator[np.ndarray]:
        chunks = self._source.chunks(start, stop, size)
        while not self.was_interrupted:
            try:
                self._is_reading = True
                chunk = next(chunks)
            except (StopIteration, KeyboardInterrupt):
                return
            finally:
                self._is_reading = False
            self.has_samples = True
            yield chunk

    def _interrupt(self, number: int, _: object) -> None:
        is_again, self.was_interrupted = self.was_interrupted, True
        if number == signal.SIGINT if is_again else self._is_reading:  # a read may wait for ever
            raise KeyboardInterrupt
