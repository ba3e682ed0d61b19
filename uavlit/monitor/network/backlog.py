"""A live stream that is read as it comes, however slowly it is scanned."""

import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from datetime import UTC, datetime

import numpy as np

from uavlit.recordings.recording import Recording

CAPACITY_SAMPLES = 2**25  # 256 MiB
BUFFERED_S = 0.5  # what an SDR may have ready when reading begins
TIMING_S = 1.0  # of the stream, over which its start time is measured


class Backlog:
    """A `Source` of the stream's unbroken runs, each from `next_start()`.

    An SDR whose pipe is full loses samples without a word, and all later times are then wrong. So a full backlog
    drops samples itself, until it is half empty, and counts them. Input that comes faster than real time is no SDR's,
    and waits.
    """

    sample_count: int | None = None

    def __init__(self, recording: Recording, capacity: int = CAPACITY_SAMPLES) -> None:
        self.datatype, self._rate_hz, self._capacity = recording.source.datatype, recording.sample_rate_hz, capacity
        self._changed = threading.Condition()
        self._chunks: deque[tuple[int, np.ndarray]] = deque()
        self._held = self._read = 0
        self._zero, self._opened = np.inf, time.monotonic()
        self._has_ended = self._is_dropping = self.is_file = False
        self._error: Exception | None = None
        threading.Thread(target=self._fill, args=(recording.chunks(recording.segments[0]),), daemon=True).start()

    def start_utc(self) -> datetime:
        """When the first sample was taken, going by the chunk that came soonest after its last one."""
        with self._changed:
            enough = min(TIMING_S * self._rate_hz, self._capacity / 2)
            self._changed.wait_for(lambda: self._has_ended or self._read >= enough)
            return datetime.fromtimestamp(min(self._zero, time.time()), UTC)

    def next_start(self) -> int | None:
        """The index of the next sample that was kept, or None at the end. The stream's error is raised there."""
        with self._changed:
            self._changed.wait_for(lambda: self._chunks or self._has_ended)
            if not self._chunks and self._error:
                raise self._error
            return self._chunks[0][0] if self._chunks else None

    def chunks(self, start: int, stop: int | None, size: int) -> Iterator[np.ndarray]:
        while self.next_start() == start:
            with self._changed:
                chunk = self._chunks.popleft()[1]
                self._held -= len(chunk)
                self._changed.notify_all()
            start += len(chunk)
            yield chunk

    def _fill(self, chunks: Iterator[np.ndarray]) -> None:
        _stdin = sys.stdin  # held, since Python aborts if it closes stdin at exit while this thread is reading it
        try:
            for chunk in chunks:
                self._take(chunk)
        except Exception as error:  # raised in the thread that scans
            self._error = error
        with self._changed:
            self._has_ended = True
            self._changed.notify_all()

    def _take(self, chunk: np.ndarray) -> None:
        with self._changed:
            taken_s = (self._read + len(chunk)) / self._rate_hz
            if self._read <= TIMING_S * self._rate_hz:
                self._zero = min(self._zero, time.time() - taken_s)
            self.is_file |= taken_s > 1.25 * (time.monotonic() - self._opened) + BUFFERED_S
            self._is_dropping = self._held > self._capacity / (2 if self._is_dropping else 1)
            if self._is_dropping and self.is_file:
                self._changed.wait_for(lambda: self._held <= self._capacity / 2)
                self._is_dropping = False
            if not self._is_dropping:
                self._chunks.append((self._read, chunk))
                self._held += len(chunk)
            self._read += len(chunk)
            self._changed.notify_all()
