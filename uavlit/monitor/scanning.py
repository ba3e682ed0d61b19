"""From a recording to its emissions."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Protocol

import numpy as np

from uavlit.errors import UserError
from uavlit.monitor.records import Coverage, Receiver
from uavlit.recordings.baseband import to_baseband
from uavlit.recordings.opening import open_recording
from uavlit.recordings.recording import Recording, Segment, warn
from uavlit.results import Emission

Tap = Callable[[Segment, np.ndarray], None]


class Scans(Protocol):
    """Finds emissions in unbroken I/Q. Its times count from the first sample, and its frequencies are offsets."""

    fewest_samples: int  # in fewer, it finds nothing

    @property
    def settled_s(self) -> float:
        """Every emission that ended before this has been returned."""

    def push(self, chunk: np.ndarray) -> list[Emission]: ...

    def finish(self) -> list[Emission]: ...


def scan(
    path: str | os.PathLike[str],
    sample_rate: float | str | None = None,
    center_frequency: float | str | None = None,
    datatype: str | None = None,
    model: Any = "field",
    channel: int | None = None,
) -> Iterator[Emission]:
    """The emissions in a recording (`-` for stdin), each soon after it ends, in flat memory.

    The arguments override the file's metadata and name. `model` is a shipped name, a checkpoint's path or a loaded
    model. `channel` picks one of multi-channel SigMF, from 0. A wrong argument or an unreadable file raises `UserError`
    at once; a damaged sample, when it is reached.
    """
    records = watch(open_recording(path, sample_rate, center_frequency, datatype, channel), model)
    return (record for record in records if isinstance(record, Emission))


def watch(recording: Recording, model: Any = "field", tap: Tap | None = None) -> Iterator[Emission | Coverage]:
    """A recording's emissions as they are found, and after each chunk the interval that is now settled.

    `tap` is shown each chunk before it is scanned.
    """
    new_scanner = _scanner_maker(scanning_model(model), is_file=recording.sample_count is not None)
    return (record for segment in recording.segments for record in _watch(recording, segment, new_scanner, tap))


def receiver_of(recording: Recording, name: str | None = None) -> Receiver:
    """The record that says who listened to what."""
    band_hz = recording.band_hz(recording.segments[0])
    return Receiver(name or recording.name, recording.start_utc, band_hz, absolute=recording.center_hz is not None)


def scanning_model(model: Any) -> Any:
    """`model`, loaded if it is a name or a path, and refused unless it can scan."""
    if isinstance(model, str | os.PathLike):
        from uavlit.loading import load  # a runtime is imported only once the recording has opened

        model = load(model)
    if not hasattr(model, "classify") and not hasattr(model, "detect"):
        raise UserError(f"a {type(model).__name__} cannot scan; give a model of the field or detection task")
    return model


def _scanner_maker(model: Any, is_file: bool) -> Callable[[float], Scans]:
    if hasattr(model, "detect"):
        from uavlit.monitor.frames import FrameScanner

        return partial(FrameScanner, model=model)
    from uavlit.monitor.finding.scanner import Scanner

    return partial(Scanner, model=model, read_ahead=is_file)


def _watch(
    recording: Recording, segment: Segment, new_scanner: Callable[[float], Scans], tap: Tap | None
) -> Iterator[Emission | Coverage]:
    band_hz = recording.band_hz(segment)
    rate_hz = recording.sample_rate_hz / (1 if recording.is_complex else 2)
    center_hz, start_s = sum(band_hz) / 2, segment.start / recording.sample_rate_hz
    scanner, count, covered_s, damage = new_scanner(rate_hz), 0, 0.0, None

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
