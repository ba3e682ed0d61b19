"""MATLAB's `-v7.3` files, which are HDF5 and are read a part at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from uavlit.errors import UserError
from uavlit.recordings.arrays import datatype_of, sample_axis
from uavlit.recordings.datatypes import Datatype
from uavlit.recordings.matlab import Array, contents_of
from uavlit.recordings.recording import Contents

_NUMERIC_CLASSES = ("double", "single", "int", "uint")


def open_mat73(path: Path) -> Contents:
    variables: dict[str, float | Array] = {}
    with _opened(path) as file:
        for key in file:
            if not _is_numeric(file, key):
                continue
            dataset = file[key]
            if dataset.size > 1:
                source = partial(Hdf5Source, path, key, dataset.shape, dataset.dtype)
                variables[key] = Array(dataset.shape, bool(dataset.dtype.names), source)
            else:
                variables[key] = float((dataset["real"] if dataset.dtype.names else dataset[()]).item())
    return contents_of(str(path), variables)


class Hdf5Source:
    """Samples in a dataset. MATLAB stores its axes in reverse, and complex numbers as the fields `real` and `imag`."""

    def __init__(self, path: Path, key: str, shape: tuple[int, ...], dtype: np.dtype) -> None:
        self._path, self._key = path, key
        component = datatype_of(str(path), dtype["real"] if dtype.names else dtype).component
        self._stored = np.dtype([("real", component), ("imag", component)]) if dtype.names else component
        self._axis = len(shape) - 1 - sample_axis(str(path), shape[::-1], bool(dtype.names))
        self.sample_count: int | None = shape[self._axis]
        self.datatype = Datatype(component, bool(dtype.names) or np.prod(shape).item() > shape[self._axis])

    def chunks(self, start: int, stop: int | None, size: int) -> Iterator[np.ndarray]:
        stop = self.sample_count or 0 if stop is None else stop
        with _opened(self._path) as file:
            dataset = file[self._key].astype(self._stored)
            for first in range(start, stop, size):
                part = dataset[(slice(None),) * self._axis + (slice(first, min(first + size, stop)),)]
                yield self.datatype.decode(np.moveaxis(part, self._axis, 0).flatten())


def _is_numeric(file: h5py.File, key: str) -> bool:
    """Only what MATLAB writes counts: HDF5 could also point into other files."""
    if not isinstance(file.get(key, getlink=True), h5py.HardLink) or not isinstance(dataset := file[key], h5py.Dataset):
        return False
    kind = np.asarray(dataset.attrs.get("MATLAB_class", ""), str).item()
    has_values = dataset.size and "MATLAB_empty" not in dataset.attrs and not (dataset.external or dataset.is_virtual)
    return bool(has_values) and kind.startswith(_NUMERIC_CLASSES) and dataset.dtype.names in (None, ("real", "imag"))


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    try:
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except (OSError, KeyError, RuntimeError, TypeError, ValueError, MemoryError):  # h5py's, by where the damage is
        raise UserError(f"{path}: the MATLAB file is truncated or damaged") from None
