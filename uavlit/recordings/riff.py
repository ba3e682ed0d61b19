"""The chunks of a WAV or RF64 file.

libsndfile reads one `data` chunk and trusts its size. SDR programs write several, or sizes that are wrong.
"""

import re
import struct
from dataclasses import dataclass, field
from typing import BinaryIO

from uavlit.errors import UserError
from uavlit.recordings.recording import warn
from uavlit.recordings.sources import Extent

MAX_CHUNKS = 1_000_000  # a KiwiSDR writes that many in six hours
_HEADER = struct.Struct("<4sI")
_CHUNK_NAME = re.compile(rb"[A-Za-z_][\w ]{3}")
_SIZE_IS_ELSEWHERE = 0xFFFFFFFF
_KEPT_BYTES = 2**14


@dataclass
class Riff:
    """Where the samples lie, and the start of the first chunk of each other name."""

    data: list[Extent] = field(default_factory=list)
    chunks: dict[bytes, bytes] = field(default_factory=dict)


def walk_riff(name: str, file: BinaryIO, file_size: int) -> Riff:
    """Find every sample. A warning says where that took a correction of the header."""
    riff, position = Riff(), 12
    for _ in range(MAX_CHUNKS):
        file.seek(position)
        if len(header := file.read(_HEADER.size)) < _HEADER.size:
            if header:
                warn(name, f"truncated: it ends {len(header)} bytes into the header of a chunk")
            return riff
        kind, size = _HEADER.unpack(header)
        position += _HEADER.size
        if kind == b"data":
            if size == _SIZE_IS_ELSEWHERE and len(ds64 := riff.chunks.get(b"ds64", b"")) >= 16:
                size = int.from_bytes(ds64[8:16], "little")
            size = _true_data_size(name, file, Extent(position, size), file_size, is_first=not riff.data)
            riff.data.append(Extent(position, size))
        elif position + size > file_size or not _CHUNK_NAME.fullmatch(kind):
            if riff.data:
                warn(name, f"truncated or damaged: the last {file_size - position + _HEADER.size:,} bytes are unread")
            return riff
        elif kind not in riff.chunks:
            riff.chunks[kind] = file.read(min(size, _KEPT_BYTES))
        position += size + size % 2
    raise UserError(f"{name}: a WAV file may have at most {MAX_CHUNKS:,} chunks")


def _true_data_size(name: str, file: BinaryIO, declared: Extent, file_size: int, is_first: bool) -> int:
    present = file_size - declared.offset
    if declared.size > present:
        if declared.size != _SIZE_IS_ELSEWHERE:  # as written by a program that could not know
            warn(name, f"truncated: the header declares {declared.size:,} bytes of samples, and {present:,} are there")
        return present
    end = declared.offset + declared.size + declared.size % 2
    if not is_first or end >= file_size:
        return declared.size
    file.seek(end)
    kind, size = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size, b"\0"))
    if kind in (b"data", b"LIST") or (_CHUNK_NAME.fullmatch(kind) and end + _HEADER.size + size <= file_size):
        return declared.size
    warn(name, f"the header declares {declared.size:,} bytes of samples, but {present:,} follow; all of them are read")
    return present
