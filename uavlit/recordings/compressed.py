"""A raw file under gzip or xz. It is unpacked in memory, once for its length and once for its samples."""

import gzip
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_SUFFIXES = (".gz", ".xz")
_HEAD_BYTES, _STEP_BYTES = 2**18, 2**16


def unpacked_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _SUFFIXES else path


@contextmanager
def open_unpacked(path: Path, packing: str) -> Iterator[Any]:
    """`packing` is gzip or xz. Damage raises `OSError`, as it does in a plain file."""
    try:
        with gzip.open(path) if packing == "gzip" else lzma.open(path) as file:
            yield file
    except (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError, MemoryError) as error:
        raise OSError(f"the {packing} data is truncated or damaged ({error})") from None


def unpacked_head(path: Path, packing: str) -> bytes:
    """The first bytes. Damage after some of them is left for the scan to reach."""
    head = b""
    try:
        with open_unpacked(path, packing) as file:
            while len(head) < _HEAD_BYTES and (more := file.read1(_STEP_BYTES)):
                head += more
    except OSError:
        if not head:
            raise
    return head


def unpacked_size(path: Path, packing: str) -> tuple[int, OSError | None]:
    """The bytes that can be unpacked, and the damage that ends them, if any."""
    size = 0
    try:
        with open_unpacked(path, packing) as file:
            while more := file.read1(_STEP_BYTES):
                size += len(more)
    except OSError as damage:
        return size, damage
    return size, None
