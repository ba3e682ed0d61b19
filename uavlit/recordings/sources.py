"""Samples that lie as bytes in a file, or arrive through a pipe."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from uavlit.errors import UserError
from uavlit.recordings.datatypes import Datatype
from uavlit.recordings.recording import warn
from uavlit.recordings.sniffing import SNIFF_BYTES, container_of, refuse_foreign

Opener = Callable[[], AbstractContextManager[Any]]  # of a binary file


class Extent(NamedTuple):
    """A run of bytes in a file."""

    offset: int
    size: int


class FileSource:
    """The samples in some extents of a file. Plain reads keep memory flat, where a memory map would not."""

    def __init__(self, name: str, opener: Opener, datatype: Datatype, extents: Sequence[Extent]) -> None:
        self.name, self.opener, self.datatype, self.extents = name, opener, datatype, extents
        self._starts = [0, *accumulate(extent.size for extent in extents)]
        self._count, spare_bytes = divmod(self._starts[-1], datatype.sample_bytes)
        self.sample_count: int | None = self._count
        if spare_bytes and self._count:
            _warn_of_part_sample(name, datatype, spare_bytes)

    def chunks(self, start: int, stop: int | None, size: int) -> Iterator[np.ndarray]:
        stop = self._count if stop is None else stop
        with self.opener() as file:
            for first in range(start, stop, size):
                stored = np.empty(min(size, stop - first) * self.datatype.sample_bytes, np.uint8)
                self._fill(file, stored.data, first * self.datatype.sample_bytes)
                yield self.datatype.decode(stored)

    def _fill(self, file: Any, buffer: memoryview, position: int) -> None:
        while buffer:
            index = bisect_right(self._starts, position) - 1
            file.seek(self.extents[index].offset + position - self._starts[index])
            if not (count := file.readinto(buffer[: self._starts[index + 1] - position])):
                raise UserError(f"{self.name}: the file was truncated while it was being read")
            buffer, position = buffer[count:], position + count


class StreamSource:
    """Raw samples from stdin or a named pipe, until it closes."""

    sample_count: int | None = None

    def __init__(self, name: str, opener: Opener, datatype: Datatype) -> None:
        self.name, self.opener, self.datatype = name, opener, datatype

    def chunks(self, start: int, stop: int | None, size: int) -> Iterator[np.ndarray]:
        received = 0
        with self.opener() as stream:
            while stop is None or received < stop:
                stored = np.empty(size * self.datatype.sample_bytes, np.uint8)
                stored = stored[: stream.readinto(stored.data)]  # buffered, so it is short only at the end
                count, spare_bytes = divmod(len(stored), self.datatype.sample_bytes)
                if not received:
                    self._check_start(stored[:SNIFF_BYTES].tobytes(), count)
                if spare_bytes:
                    _warn_of_part_sample(self.name, self.datatype, spare_bytes)
                if count:
                    yield self.datatype.decode(stored[: len(stored) - spare_bytes])
                if count < size:
                    return
                received += count

    def _check_start(self, head: bytes, count: int) -> None:
        if not count:
            raise UserError(f"{self.name}: the stream is empty: it ended before its first sample")
        if container := container_of(head):
            raise UserError(f"{self.name}: a stream must be raw samples, and this is a {container} file; give its path")
        refuse_foreign(self.name, head)


def _warn_of_part_sample(name: str, datatype: Datatype, spare_bytes: int) -> None:
    warn(
        name,
        f"truncated, or not {datatype.name}: the last sample has only {spare_bytes} of its {datatype.sample_bytes} "
        "bytes, and is left out",
    )
