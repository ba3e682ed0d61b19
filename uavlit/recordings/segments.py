"""From the parts that a recorder wrote to unbroken runs of samples."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from uavlit.recordings.recording import Segment

_CLOCK_JITTER_S = 1e-3


def join_parts(
    parts: Sequence[Segment], count: int, rate_hz: float | None, losses: frozenset[int] = frozenset()
) -> tuple[tuple[Segment, ...], float]:
    """A segment for each change of centre or break in time, and the most seconds by which a part began too early.

    One receiver cannot take two samples at once, so such a part begins where the one before it ends. `parts` are in
    order, and their `stop` is not used. `losses` are the starts before which samples are known to be missing.
    """
    begun, overlap_s = [replace(parts[0], start=0)], 0.0
    timed = begun[0]
    for part in (part for part in parts[1:] if part.start < count):
        gap_s = 0.0
        if part.start_utc and timed.start_utc and rate_hz:
            gap_s = (part.start_utc - timed.start_utc).total_seconds() - (part.start - timed.start) / rate_hz
        if part.start_utc and gap_s < -_CLOCK_JITTER_S:
            part, overlap_s = replace(part, start_utc=_later(part.start_utc, -gap_s)), max(overlap_s, -gap_s)
        if part.start in losses or gap_s > _CLOCK_JITTER_S or part.center_hz != begun[-1].center_hz:
            begun.append(part)
        if part.start_utc and (begun[-1] is part or not timed.start_utc):
            timed = part
    stops = [segment.start for segment in begun[1:]] + [count]
    segments = (replace(segment, stop=stop) for segment, stop in zip(begun, stops, strict=True) if stop > segment.start)
    return tuple(segments), overlap_s


def _later(time: datetime, seconds: float) -> datetime | None:
    try:
        return time + timedelta(seconds=seconds)
    except OverflowError:
        return None
