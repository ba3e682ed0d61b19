"""Ctrl-C as the end of a recording, which is the only end that a live stream has."""

import signal
import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import Self

import numpy as np

from uavlit.recordings.recording import Recording


class Interruptible:
    """Within its block, the first Ctrl-C ends `recording`'s samples, so that what was heard is still reported.

    A second one interrupts as usual.
    """

    def __init__(self, recording: Recording) -> None:
        self._source, self._is_reading, self.was_interrupted = recording.source, False, False
        self.datatype, self.sample_count = recording.source.datatype, recording.sample_count
        self.recording = replace(recording, source=self)

    def __enter__(self) -> Self:
        is_ours = threading.current_thread() is threading.main_thread()
        self._is_installed = is_ours and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if self._is_installed:
            signal.signal(signal.SIGINT, self._interrupt)
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_installed:
            signal.signal(signal.SIGINT, signal.default_int_handler)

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
            yield chunk

    def _interrupt(self, *_: object) -> None:
        is_second, self.was_interrupted = self.was_interrupted, True
        if is_second or self._is_reading:  # a read may wait for ever
            raise KeyboardInterrupt
