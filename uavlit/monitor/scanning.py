"""From a recording to its emissions."""

import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from uavlit.errors import UserError
from uavlit.monitor.finding.models import scanning_models
from uavlit.monitor.finding.scanner import Scanner
from uavlit.monitor.records import Coverage, Receiver
from uavlit.recordings.baseband import to_baseband
from uavlit.recordings.opening import open_recording
from uavlit.recordings.recording import Recording, Segment, warn
from uavlit.results import Emission

Tap = Callable[[Segment, np.ndarray], None]


def scan(
    path: str | os.PathLike[str],
    sample_rate: float | str | None = None,
    center_frequency: float | str | None = None,
    datatype: str | None = None,
    model: Any = (),
    channel: int | None = None,
) -> Iterator[Emission]:
    """The emissions in a recording (`-` for stdin), each soon after it ends, in flat memory.

    The arguments override the file's metadata and name. `model` is a shipped name, a path or a loaded model, which
    takes the place of the shipped detector or classifier; a list of two replaces both. `channel` picks one of
    multi-channel SigMF, from 0. A wrong argument or an unreadable file raises `UserError` at once; a damaged sample,
    when it is reached.
    """
    records = watch(open_recording(path, sample_rate, center_frequency, datatype, channel), model)
    return (record for record in records if isinstance(record, Emission))


def watch(recording: Recording, model: Any = (), tap: Tap | None = None) -> Iterator[Emission | Coverage]:
    """A recording's emissions as they are found, and after each chunk the interval that is now settled.

    `tap` is shown each chunk before it is scanned.
    """
    models = scanning_models(model)
    return (record for segment in recording.segments for record in _watch(recording, segment, models, tap))


def receiver_of(recording: Recording, name: str | None = None) -> Receiver:
    """The record that says who listened to what."""
    band_hz = recording.band_hz(recording.segments[0])
    return Receiver(name or recording.name, recording.start_utc, band_hz, absolute=recording.center_hz is not None)


def _watch(recording: Recording, segment: Segment, models: Any, tap: Tap | None) -> Iterator[Emission | Coverage]:
    band_hz = recording.band_hz(segment)
    rate_hz = recording.sample_rate_hz / (1 if recording.is_complex else 2)
    center_hz, start_s = sum(band_hz) / 2, segment.start / recording.sample_rate_hz
    scanner, count, covered_s, damage = (
        Scanner(rate_hz, models, recording.sample_count is not None, not recording.is_complex),
        0,
        0.0,
        None,
    )

    def chunks() -> Iterator[np.ndarray]:
        nonlocal damage
        try:
            for chunk in recording.chunks(segment):
                if tap:
                    tap(segment, chunk)
                yield chunk
        except UserError as error:
            damage = error  # raised once all that came before it has been reported

    for chunk in chunks() if recording.is_complex else to_baseband(chunks()):
        count += len(chunk)
        yield from (_placed(emission, start_s, center_hz) for emission in scanner.push(chunk))
        if (settled_s := float(scanner.settled_s)) > covered_s:
            yield Coverage(start_s + covered_s, start_s + settled_s, band_hz)
            covered_s = settled_s
    if count >= scanner.fewest_samples:
        yield from (_placed(emission, start_s, center_hz) for emission in scanner.finish())
    elif count:
        where = f" at {start_s:g} s" if len(recording.segments) > 1 else ""
        warn(recording.name, f"{count:,} samples{where} are too few to scan; it takes {scanner.fewest_samples:,}")
    if count / rate_hz > covered_s:
        yield Coverage(start_s + covered_s, start_s + count / rate_hz, band_hz)
    if damage:
        raise damage


def _placed(found: Emission, start_s: float, center_hz: float) -> Emission:
    """On the recording's axes, in plain floats."""
    times = float(start_s + found.start_s), float(found.duration_s)
    edges = center_hz + float(found.low_hz), center_hz + float(found.high_hz)
    return Emission(*times, *edges, found.label, float(found.confidence), float(found.power_db), float(found.snr_db))
