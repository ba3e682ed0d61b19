"""Ctrl-C, SIGTERM or SIGHUP as the end of a recording, which is the only end that a live stream has."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Self

import numpy as np

from uavlit.cli.signals import handling, hangups
from uavlit.recordings.recording import Recording

_USUAL_HANDLERS = signal.default_int_handler, signal.SIG_DFL


class Interruptible:
    """Within its block, each of these signals ends `recording`'s samples, so that what was heard is still reported.

    A second Ctrl-C interrupts as usual. A second SIGTERM does not, as `timeout` sends two.
    """

    def __init__(self, recording: Recording) -> None:
        self._source, self._is_reading, self.was_interrupted = recording.source, False, False
        self.has_samples = False
        self.datatype, self.sample_count = recording.source.datatype, recording.sample_count
        self.recording = replace(recording, source=self)

    def __enter__(self) -> Self:
        self._handlers = ExitStack()
        if threading.current_thread() is threading.main_thread():
            free = [n for n in (signal.SIGINT, signal.SIGTERM, *hangups()) if signal.getsignal(n) in _USUAL_HANDLERS]
            self._handlers.enter_context(handling(self._interrupt, *free))
        return self

    def __exit__(self, *_: object) -> None:
        self._handlers.close()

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
