"""NumPy and MATLAB files: a complex vector, a real one, or I and Q as two columns or two rows."""

import pickle
import subprocess
import sys
import tokenize
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from uavlit.errors import UserError
from uavlit.recordings.datatypes import CF32, RF32, Datatype
from uavlit.recordings.hertz import checked_frequency
from uavlit.recordings.recording import Contents, Segment, Source
from uavlit.recordings.sources import Extent, FileSource

MAX_MAT_VALUES = 2**28  # SciPy loads a variable whole
_RATE_NAMES = ("fs", "samplerate", "samprate", "samplingrate", "samplingfrequency")
_CENTER_NAMES = ("fc", "centerfrequency", "centrefrequency", "centerfreq")
_SAMPLE_NAMES = ("iq", "iqdata", "samples")


def open_npy(path: Path) -> Contents:
    name = str(path)
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)  # for its header: no sample is touched
    except (ValueError, EOFError, MemoryError, OverflowError, SyntaxError, TypeError, tokenize.TokenError):
        raise UserError(f"{name}: the NumPy file is truncated, damaged or not of numbers") from None
    datatype, offset, size = _datatype(name, array), array.offset, array.nbytes
    samples = _by_sample(name, array)

    def part(datatype: Datatype, offset: int, size: int) -> Source:
        return FileSource(name, lambda: path.open("rb"), datatype, [Extent(offset, size)])

    if samples.flags.c_contiguous:
        return Contents(part(Datatype(datatype.component, datatype.is_complex or samples.ndim == 2), offset, size))
    return Contents(PairedSource(part(datatype, offset, size // 2), part(datatype, offset + size // 2, size // 2)))


def open_mat(path: Path) -> Contents:
    """The one array in the file, with the rate and centre from scalars such as `fs` and `fc`."""
    variables = _load_mat(path)
    scalars = {key: value.item().real for key, value in variables.items() if value.size == 1}
    rate_hz = next((float(scalars[key]) for key in _RATE_NAMES if key in scalars), None)
    try:
        center_hz = next((checked_frequency(scalars[key]) for key in _CENTER_NAMES if key in scalars), None)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    arrays = {key: value for key, value in variables.items() if value.size > 1}
    source = _mat_source(str(path), arrays)
    return Contents(source, rate_hz, (Segment(0, source.sample_count, center_hz),))


def _load_mat(path: Path) -> dict[str, np.ndarray]:
    """The numeric variables, by their names in lower case without underscores."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("loadmat.py")), str(path), str(MAX_MAT_VALUES)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as loader:
        assert loader.stdout
        try:
            loaded = pickle.load(loader.stdout)  # what our own script wrote, not what the file holds
        except (EOFError, pickle.UnpicklingError):
            loaded = "the MATLAB file is truncated or damaged, or too large for this machine's memory"
    if isinstance(loaded, str):
        raise UserError(f"{path}: {loaded}")
    return {key.lower().replace("_", ""): value for key, value in loaded.items() if isinstance(value, np.ndarray)}


def _mat_source(name: str, arrays: dict[str, np.ndarray]) -> Source:
    if "i" in arrays and "q" in arrays and arrays["i"].shape == arrays["q"].shape:
        return ArraySource(name, np.column_stack([arrays["i"].ravel(), arrays["q"].ravel()]))
    named = [key for key in arrays if key in _SAMPLE_NAMES]
    choices = named or [key for key, array in arrays.items() if array.dtype.kind == "c"] or list(arrays)
    if len(choices) != 1:
        found = f"{len(choices)} arrays ({', '.join(map(ascii, choices[:5]))})" if choices else "no numeric array"
        raise UserError(f"{name}: it holds {found}; save the samples as a variable called iq")
    return ArraySource(name, arrays[choices[0]])


class ArraySource:
    """Samples in memory."""

    def __init__(self, name: str, array: np.ndarray) -> None:
        stored, self._array = _datatype(name, array), _by_sample(name, array)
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


def _datatype(name: str, array: np.ndarray) -> Datatype:
    if array.dtype.kind not in "cfiu":
        raise UserError(f"{name}: the array is of {array.dtype}, and samples are numbers")
    return Datatype(array.real.dtype, array.dtype.kind == "c")


def _by_sample(name: str, array: np.ndarray) -> np.ndarray:
    """A view of shape `[samples]` or `[samples, 2]`."""
    samples = np.atleast_1d(array.squeeze())
    if samples.ndim == 2 and 2 in samples.shape and array.dtype.kind != "c":
        return samples if samples.shape[1] == 2 else samples.T
    if samples.ndim != 1:
        raise UserError(f"{name}: an array of shape {array.shape} is not one recording; save a vector or two columns")
    return samples
