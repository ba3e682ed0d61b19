"""A node: it scans, and hands its decisions to an outbox. No sample leaves it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from uavlit.monitor.network.backlog import Backlog
from uavlit.monitor.network.outbox import Outbox
from uavlit.monitor.records import Coverage
from uavlit.monitor.scanning import watch
from uavlit.recordings.recording import Recording, Segment
from uavlit.results import Emission


def report(records: Iterable[Emission | Coverage], outbox: Outbox, is_live: bool, say: Callable[[str], None]) -> None:
    """Put records into the outbox, a settled span at a time. Only a live stream cannot wait for room."""
    span: list[Emission | Coverage] = []
    lost_from_s, lost = None, 0
    for record in records:
        span.append(record)
        if not isinstance(record, Coverage):
            continue
        before = outbox.dropped
        is_kept, span = outbox.put(span, wait=not is_live), []
        lost += outbox.dropped - before
        if not is_kept and lost_from_s is None:
            lost_from_s = record.from_s
            say(f"the queue of {outbox.capacity:,} records is full; dropping decisions from {record.from_s:.1f} s on")
        if is_kept and lost_from_s is not None:
            say(f"dropped {lost:,} decisions, from {lost_from_s:.1f} to {record.from_s:.1f} s")
            lost_from_s, lost = None, 0


def watch_live(
    recording: Recording, goes_on: Callable[[], bool], backlog: Backlog, model: Any, say: Callable[[str], None]
) -> Iterator[Emission | Coverage]:
    """Scan each unbroken run of a recording that is read from `backlog`, and tell of the gaps between them."""
    reached_s = 0.0
    while goes_on() and (start := backlog.next_start()) is not None:
        if (gap_s := start / recording.sample_rate_hz - reached_s) > 2 / recording.sample_rate_hz:
            say(f"cannot keep up: dropped the samples from {reached_s:.1f} s on, for {gap_s:.1f} s")
        for record in watch(replace(recording, segments=(Segment(start, None, recording.center_hz),)), model):
            reached_s = record.to_s if isinstance(record, Coverage) else reached_s
            yield record
