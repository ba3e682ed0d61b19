"""SDRangel's `.sdriq`: a header of 32 bytes, and then I/Q of 16 bits, or of 24 bits in 32."""

import struct
import zlib
from pathlib import Path

import numpy as np

from uavlit.errors import UserError
from uavlit.recordings.datatypes import Datatype
from uavlit.recordings.hertz import MAX_HZ
from uavlit.recordings.recording import Contents, Segment, obeyed
from uavlit.recordings.sources import Extent, FileSource
from uavlit.recordings.times import from_unix

_HEADER = struct.Struct("<IQQI4xI")  # rate, centre, time, bits, CRC-32
_DATATYPES = {16: Datatype(np.dtype("<i2"), True), 24: Datatype(np.dtype("<i4"), True, unused_bits=8)}
_FIRST_TIME_IN_MS = 1e11  # before version 6.16.2 the time was in seconds


def open_sdriq(path: Path, datatype: Datatype | None) -> Contents:
    name = str(path)
    with path.open("rb") as file:
        header = file.read(_HEADER.size).ljust(_HEADER.size)
    rate_hz, center_hz, time, bits, checksum = _HEADER.unpack(header)
    if checksum != zlib.crc32(header[:-4]) or bits not in _DATATYPES or center_hz > MAX_HZ:
        raise UserError(f"{name}: the SDRangel header is damaged or from before 4.2.1; its rescuesdriq repairs that")
    extent = Extent(_HEADER.size, path.stat().st_size - _HEADER.size)
    source = FileSource(name, lambda: path.open("rb"), obeyed(name, _DATATYPES[bits], datatype), [extent])
    start_utc = from_unix(time / 1e3 if time >= _FIRST_TIME_IN_MS else time)
    return Contents(source, rate_hz, (Segment(0, source.sample_count, float(center_hz) or None, start_utc),))
