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
Check = Callable[[np.ndarray], None]  # of bytes

_FEWEST_CHECKED_BYTES = 2**14


class Extent(NamedTuple):
    """A run of bytes in a file."""

    offset: int
    size: int


class FileSource:
    """The samples in some extents of a file. Plain reads keep memory flat, where a memory map would not.

    Where several `channels` are interleaved sample by sample, it gives those of `channel`.
    """

    def __init__(
        self,
        name: str,
        opener: Opener,
        datatype: Datatype,
        extents: Sequence[Extent],
        channels: int = 1,
        channel: int = 0,
    ) -> None:
        self.name, self.opener, self.datatype, self.extents = name, opener, datatype, extents
        self.channels, self.channel, self._frame_bytes = channels, channel, channels * datatype.sample_bytes
        self._starts = [0, *accumulate(extent.size for extent in extents)]
        self._count, spare_bytes = divmod(self._starts[-1], self._frame_bytes)
        self.sample_count: int | None = self._count
        if spare_bytes and self._count:
            _warn_of_part_sample(name, datatype, spare_bytes, self._frame_bytes)

    def chunks(self, start: int, stop: int | None, size: int) -> Iterator[np.ndarray]:
        stop = self._count if stop is None else stop
        with self.opener() as file:
            for first in range(start, stop, size):
                yield self.datatype.decode(self._stored(file, first, min(size, stop - first)))

    def head(self, most_bytes: int) -> np.ndarray:
        """The bytes of the first samples."""
        with self.opener() as file:
            return self._stored(file, 0, min(self._count, -(-most_bytes // self._frame_bytes)))

    def _stored(self, file: Any, first: int, count: int) -> np.ndarray:
        """The bytes of `count` samples. Other channels pass through memory a part at a time."""
        parts, step = [], -(-count // self.channels)
        for at in range(first, first + count, step):
            frames = np.empty(min(step, first + count - at) * self._frame_bytes, np.uint8)
            self._fill(file, frames.data, at * self._frame_bytes)
            samples = frames.view(f"V{self.datatype.sample_bytes}")[self.channel :: self.channels]
            parts.append(np.ascontiguousarray(samples).view(np.uint8))
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _fill(self, file: Any, buffer: memoryview, position: int) -> None:
        while buffer:
            index = bisect_right(self._starts, position) - 1
            file.seek(self.extents[index].offset + position - self._starts[index])
            if not (count := file.readinto(buffer[: self._starts[index + 1] - position])):
                raise UserError(f"{self.name}: the file was truncated while it was being read")
            buffer, position = buffer[count:], position + count


class StreamSource:
    """Raw samples from stdin or a named pipe, until it closes. `check` is shown its first bytes."""

    sample_count: int | None = None

    def __init__(self, name: str, opener: Opener, datatype: Datatype, check: Check) -> None:
        self.name, self.opener, self.datatype, self._check = name, opener, datatype, check

    def chunks(self, start: int, stop: int | None, size: int) -> Iterator[np.ndarray]:
        position, head, is_checked = 0, b"", False
        with self.opener() as stream:
            while stop is None or position < stop:
                stored = np.empty(size * self.datatype.sample_bytes, np.uint8)
                stored = stored[: stream.readinto(stored.data)]  # buffered, so it is short only at the end
                count, spare_bytes = divmod(len(stored), self.datatype.sample_bytes)
                if not position:
                    self._check_start(stored[:SNIFF_BYTES].tobytes(), count)
                if not is_checked and (count < size or stored.min() < stored.max()):  # silence tells nothing
                    head += stored.tobytes()
                    if count < size or len(head) >= _FEWEST_CHECKED_BYTES:
                        self._check(np.frombuffer(head, np.uint8))
                        head, is_checked = b"", True
                if spare_bytes:
                    _warn_of_part_sample(self.name, self.datatype, spare_bytes, self.datatype.sample_bytes)
                if count:
                    yield self.datatype.decode(stored[: len(stored) - spare_bytes])
                if count < size:
                    return
                position += count

    def _check_start(self, head: bytes, count: int) -> None:
        if not count:
            raise UserError(f"{self.name}: the stream is empty: it ended before its first sample")
        if container := container_of(head):
            raise UserError(f"{self.name}: a stream must be raw samples, and this is a {container} file; give its path")
        refuse_foreign(self.name, head)


def _warn_of_part_sample(name: str, datatype: Datatype, spare_bytes: int, whole_bytes: int) -> None:
    warn(
        name,
        f"truncated, or not {datatype.name}: the last sample has only {spare_bytes} of its {whole_bytes} "
        "bytes, and is left out",
    )
