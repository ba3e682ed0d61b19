"""NumPy files, and arrays in general: a complex vector, a real one, or I and Q as two columns or two rows."""

import tokenize
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from uavlit.errors import UserError
from uavlit.recordings.datatypes import CF32, RF32, Datatype
from uavlit.recordings.recording import Contents, Source
from uavlit.recordings.sources import Extent, FileSource


def open_npy(path: Path) -> Contents:
    name = str(path)
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)  # for its header: no sample is touched
    except (ValueError, EOFError, MemoryError, OverflowError, SyntaxError, TypeError, tokenize.TokenError):
        raise UserError(f"{name}: the NumPy file is truncated, damaged or not of numbers") from None
    datatype, offset, size = datatype_of(name, array.dtype), array.offset, array.nbytes
    samples = _by_sample(name, array)

    def part(datatype: Datatype, offset: int, size: int) -> Source:
        return FileSource(name, lambda: path.open("rb"), datatype, [Extent(offset, size)])

    if samples.flags.c_contiguous:
        return Contents(part(Datatype(datatype.component, datatype.is_complex or samples.ndim == 2), offset, size))
    return Contents(PairedSource(part(datatype, offset, size // 2), part(datatype, offset + size // 2, size // 2)))


class ArraySource:
    """Samples in memory."""

    def __init__(self, name: str, array: np.ndarray) -> None:
        stored, self._array = datatype_of(name, array.dtype), _by_sample(name, array)
        self.datatype = Datatype(stored.component, stored.is_complex or self._array.ndim == 2)
        self.sample_count: int | None = len(self._array)

    def chunks(self, start: int, stop: int | None, size: int) -> Iterator[np.ndarray]:
        span = self._array[start:stop]
        for first in range(0, len(span), size):
            yield self.datatype.decode(span[first : first + size].flatten())


class PairedSource:
    """I from one real source and Q from another."""

    def __init__(self, in_phase: Source, quadrature: Source) -> None:
        self._parts = in_phase, quadrature
        self.datatype, self.sample_count = Datatype(in_phase.datatype.component, True), in_phase.sample_count

    def chunks(self, start: int, stop: int | None, size: int) -> Iterator[np.ndarray]:
        for pair in zip(*(part.chunks(start, stop, size) for part in self._parts), strict=True):
            yield CF32.decode(np.stack(pair, axis=1, dtype=RF32.component).reshape(-1))


def datatype_of(name: str, dtype: np.dtype) -> Datatype:
    if dtype.kind not in "cfiu":
        raise UserError(f"{name}: the array is of {dtype}, and samples are numbers")
    return Datatype(np.empty(0, dtype).real.dtype, dtype.kind == "c")


def sample_axis(name: str, shape: tuple[int, ...], is_complex: bool) -> int:
    """The axis of time. Any other is of length 1, or holds I and Q."""
    axes = [axis for axis, length in enumerate(shape) if length != 1] or [0]
    if len(axes) == 2 and 2 in shape and not is_complex:
        return axes[0] if shape[axes[1]] == 2 else axes[1]
    if len(axes) != 1:
        raise UserError(f"{name}: an array of shape {shape} is not one recording; save a vector or two columns")
    return axes[0]


def _by_sample(name: str, array: np.ndarray) -> np.ndarray:
    """A view of shape `[samples]` or `[samples, 2]`."""
    array = np.atleast_1d(array)
    return np.atleast_1d(np.moveaxis(array, sample_axis(name, array.shape, array.dtype.kind == "c"), 0).squeeze())
