"""Progress on stderr: a bar in a terminal, and elsewhere a line now and then."""

import sys
import time
from collections.abc import Sequence
from typing import Self

import numpy as np
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from uavlit.cli.messages import printable, say
from uavlit.monitor.outputs.base import Output
from uavlit.recordings.recording import Recording, Segment

LINE_EVERY_S = 10.0


class ProgressBar(Output):
    def __init__(self) -> None:
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.fields[speed]}"),
            TimeRemainingColumn(),
            console=Console(stderr=True, soft_wrap=True),
            transient=True,
            refresh_per_second=4,
            redirect_stdout=sys.stdout.isatty(),  # so that results scroll above the bar
            disable=not sys.stderr.isatty(),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def begin(self, recording: Recording) -> None:
        self._recording, self._done = recording, 0
        self._began_s = self._said_s = time.monotonic()
        self._task = self._progress.add_task(printable(recording.name)[-32:], total=recording.sample_count, speed="")
        self._progress.start()

    def samples(self, segment: Segment, chunk: np.ndarray) -> None:
        now_s, total = time.monotonic(), self._recording.sample_count
        self._done += len(chunk)
        heard_s, rate = self._done / self._recording.sample_rate_hz, self._done / max(now_s - self._began_s, 1e-3)
        speed = f"{heard_s:.1f} s scanned, {rate / 1e6:.1f} MS/s"
        self._progress.update(self._task, completed=self._done, speed=speed)
        if self._progress.disable and total and now_s - self._said_s >= LINE_EVERY_S:
            say(f"{self._recording.name}: {self._done / total:.0%}, {speed}")
            self._said_s = now_s

    def end(self, notes: Sequence[str], is_whole: bool) -> None:
        self._stop()
        self._progress.remove_task(self._task)

    def _stop(self) -> None:
        if self._progress.live.is_started:
            self._progress.stop()
