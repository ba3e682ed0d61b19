"""A recording, whatever its format."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from uavlit.errors import RecordingWarning, UserError
from uavlit.recordings.datatypes import Datatype

CHUNK_SAMPLES = 2**19
MAX_AMPLITUDE = 1e15  # sums of greater squares overflow float32
_STREAM_CHUNK_S = 0.1


def warn(name: str, message: str) -> None:
    warnings.warn(f"{name}: {message}", RecordingWarning, stacklevel=2)


def obeyed(name: str, stated: Datatype, given: Datatype | None) -> Datatype:
    """The datatype that the user gave, if it is not the one that the file's header states."""
    if not given or given.name == stated.name:
        return stated
    warn(name, f"its header says {stated.name}, and it is read as {given.name} as asked")
    return given


class Source(Protocol):
    """Where samples come from. `sample_count` is None for a stream, which is read once, from its start."""

    datatype: Datatype
    sample_count: int | None

    def chunks(self, start: int, stop: int | None, size: int) -> Iterator[np.ndarray]:
        """Samples `start` up to `stop`, in fresh arrays of at most `size`."""


@dataclass(frozen=True)
class Segment:
    """Unbroken samples at one centre frequency, from index `start` up to `stop` (None in a stream)."""

    start: int
    stop: int | None
    center_hz: float | None = None
    start_utc: datetime | None = None


@dataclass(frozen=True)
class Contents:
    """What a file says of itself. `metadata` is its SigMF document, and `files` are any others that belong to it."""

    source: Source
    sample_rate_hz: float | None = None
    segments: tuple[Segment, ...] = ()
    metadata: dict[str, Any] = field(default_factory=dict)
    files: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Recording:
    """Samples with their rate and tuning. They come as complex64 (float32 if real), at a full scale of 1."""

    name: str
    source: Source
    sample_rate_hz: float
    segments: tuple[Segment, ...]
    metadata: dict[str, Any] = field(default_factory=dict)
    files: tuple[Path, ...] = ()

    @property
    def sample_count(self) -> int | None:
        return self.source.sample_count

    @property
    def is_complex(self) -> bool:
        return self.source.datatype.is_complex

    @property
    def start_utc(self) -> datetime | None:
        return self.segments[0].start_utc

    @property
    def center_hz(self) -> float | None:
        """The first segment's centre."""
        return self.segments[0].center_hz

    def band_hz(self, segment: Segment) -> tuple[float, float]:
        """What a segment can hold: offsets if its centre is unknown, and only the upper half if it is real."""
        center_hz, half_hz = segment.center_hz or 0.0, self.sample_rate_hz / 2
        return center_hz - half_hz * self.is_complex, center_hz + half_hz

    def chunks(self, segment: Segment, size: int = CHUNK_SAMPLES) -> Iterator[np.ndarray]:
        """A segment's samples, `size` at a time. A stream comes in tenths of a second at most, to stay live."""
        if self.sample_count is None:
            size = min(size, max(1024, round(self.sample_rate_hz * _STREAM_CHUNK_S)))
        return checked_chunks(self.name, self.source, segment.start, segment.stop, size)

    def read(self, start: int = 0, count: int | None = None) -> np.ndarray:
        """`count` samples from index `start`: fewer where the file ends, and all the rest by default."""
        return read_span(self.name, self.source, start, count)


def checked_chunks(name: str, source: Source, start: int, stop: int | None, size: int) -> Iterator[np.ndarray]:
    """A source's chunks, up to the first sample that no receiver could have given."""
    try:
        for chunk in source.chunks(start, stop, size):
            if source.datatype.component.kind == "f" and (index := _first_impossible(chunk)) is not None:
                yield from [chunk[:index]] if index else []
                cause = "is far beyond full scale" if np.isfinite(chunk[index]) else "is not finite (NaN or infinity)"
                raise UserError(
                    f"{name}: stopped at sample {start + index}, which {cause}; "
                    f"the file is damaged, or its datatype is not {source.datatype.name}"
                )
            start += len(chunk)
            yield chunk
    except OSError as error:
        raise UserError(f"{name}: stopped at sample {start}: {error.strerror or error}") from None


def _first_impossible(chunk: np.ndarray) -> int | None:
    values = chunk.view(np.float32)
    if -MAX_AMPLITUDE < values.min() <= values.max() < MAX_AMPLITUDE:  # NaN fails this too
        return None
    return int(np.argmin(np.abs(values) < MAX_AMPLITUDE)) * len(chunk) // len(values)


def read_span(name: str, source: Source, start: int = 0, count: int | None = None) -> np.ndarray:
    """Samples of a source in one array."""
    ends = [end for end in (source.sample_count, None if count is None else start + count) if end is not None]
    stop = min(ends, default=None)
    chunks = list(checked_chunks(name, source, start, stop, CHUNK_SAMPLES if stop is None else max(1, stop - start)))
    if len(chunks) == 1:
        return chunks[0]
    return np.concatenate([source.datatype.decode(np.empty(0, np.uint8)), *chunks])
