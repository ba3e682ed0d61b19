"""What GNU Radio's File Meta Sink writes: runs of samples, each after a header, or with the headers in a `.hdr`."""

import io
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path
from typing import Annotated, BinaryIO

import numpy as np
from pydantic import BaseModel, Field

from uavlit.errors import UserError
from uavlit.recordings.datatypes import Datatype
from uavlit.recordings.metadata import Hertz, Index
from uavlit.recordings.pmt import read_dict
from uavlit.recordings.recording import Contents, Segment, obeyed, warn
from uavlit.recordings.segments import join_parts
from uavlit.recordings.sources import Extent, FileSource
from uavlit.recordings.times import from_unix

MAX_HEADERS, MAX_HEADER_BYTES = 200_000, 2**20
_FIXED_BYTES = 149  # the stream's other tags follow, as a second dictionary
_COMPONENTS = {0: "i1", 1: "<i2", 2: "<i4", 3: "<i4", 5: "<f4", 6: "<f8"}
_EPOCH = datetime.fromtimestamp(0, UTC)


class _Header(BaseModel, validate_assignment=True):
    rx_rate: float = Field(gt=0)
    rx_time: tuple[Annotated[int, Field(ge=0, lt=2**36)], Annotated[float, Field(ge=0, lt=2**32)]]  # seconds
    rx_freq: Hertz | None = None
    type: int
    cplx: bool
    strt: int = Field(ge=_FIXED_BYTES, le=MAX_HEADER_BYTES)  # of this header
    data_bytes: Index = Field(alias="bytes")


def open_file_meta(path: Path, headers_path: Path, datatype: Datatype | None) -> Contents:
    """The samples are at `path`, which is `headers_path` too unless the headers are detached."""
    name, size = str(path), path.stat().st_size
    with headers_path.open("rb") as file:
        runs = list(_runs(name, file, size, is_inline=path == headers_path))
    headers, extents = [header for header, _ in runs], [extent for _, extent in runs]
    if not runs:
        raise UserError(f"{name}: the recording is empty: it holds no whole sample")
    if len({(header.rx_rate, header.type, header.cplx) for header in headers}) > 1:
        raise UserError(f"{name}: its sample rate or datatype changes part-way; record each part on its own")
    stated = _datatype(name, headers[0])
    source = FileSource(name, lambda: path.open("rb"), obeyed(name, stated, datatype), extents)

    # A tag's header repeats the time of the one before it, so only a step forward means anything.
    starts = (at // source.datatype.sample_bytes for at in accumulate((extent.size for extent in extents), initial=0))
    parts = [
        Segment(start, None, header.rx_freq, _EPOCH + timedelta(seconds=sum(header.rx_time)))
        for header, start in zip(headers, starts, strict=False)
    ]
    rate_hz = _rate_hz(name, headers, stated)
    joined, _ = join_parts(parts, source.sample_count or 0, rate_hz)
    segments = tuple(replace(s, start_utc=s.start_utc and from_unix(s.start_utc.timestamp())) for s in joined)
    return Contents(source, rate_hz, segments, files=(path, headers_path))


def _runs(name: str, file: BinaryIO, size: int, is_inline: bool) -> Iterator[tuple[_Header, Extent]]:
    """Each header that has samples, and where they lie."""
    if not (header := _header(file)):
        raise UserError(f"{name}: the GNU Radio header is truncated or damaged")
    position = 0
    for _ in range(MAX_HEADERS):
        position += header.strt * is_inline
        present = max(0, size - position)
        run_bytes = min(header.data_bytes, present)
        if is_inline:
            file.seek(position + run_bytes)
        following = _header(file)
        if header.data_bytes > present:
            warn(name, f"truncated: a header declares {header.data_bytes:,} bytes, and {present:,} are there")
            following = None
        elif not following and present > run_bytes and (not run_bytes or not is_inline):
            warn(name, f"its last header was never completed; the {present:,} bytes that follow are read")
            run_bytes = present
        elif not following and present > run_bytes:
            warn(name, f"truncated or damaged: the last {present - run_bytes:,} bytes are unread")
        if run_bytes:
            yield header, Extent(position, run_bytes)
        if not following:
            return
        header, position = following, position + run_bytes
    raise UserError(f"{name}: a GNU Radio file may have at most {MAX_HEADERS:,} headers")


def _header(file: BinaryIO) -> _Header | None:
    try:
        header = _Header.model_validate(read_dict(io.BytesIO(file.read(_FIXED_BYTES))))
    except ValueError:
        return None
    with suppress(ValueError):  # tags of the user's own making are no reason to refuse the samples
        header.rx_freq = read_dict(io.BytesIO(file.read(header.strt - _FIXED_BYTES))).get("rx_freq")
    return header


def _rate_hz(name: str, headers: list[_Header], datatype: Datatype) -> float:
    """Without tags from a receiver, the sink's "relative rate" is not in `rx_rate`, and shows only in the times."""
    stated_hz, times_s = headers[0].rx_rate, [sum(header.rx_time) for header in headers[:3]]
    if len(times_s) < 3 or times_s[0] or not times_s[1] or not math.isclose(times_s[2], 2 * times_s[1]):
        return stated_hz
    timed_hz = float(f"{headers[0].data_bytes / datatype.sample_bytes / times_s[1]:.12g}")
    if not math.isclose(timed_hz, stated_hz):
        warn(name, f"its headers say {stated_hz:g} samples a second, and their times {timed_hz:g}, which is used")
    return timed_hz


def _datatype(name: str, header: _Header) -> Datatype:
    if header.type in _COMPONENTS:
        return Datatype(np.dtype(_COMPONENTS[header.type]), header.cplx)
    raise UserError(f"{name}: GNU Radio's type {header.type} is not read; record bytes, shorts, ints or floats")
