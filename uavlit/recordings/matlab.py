"""MATLAB files: one array of samples, with the rate and centre in scalars such as `fs` and `fc`."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from uavlit.errors import UserError
from uavlit.recordings.arrays import ArraySource, PairedSource
from uavlit.recordings.hertz import checked_frequency
from uavlit.recordings.recording import Contents, Segment, Source

MAX_MAT_VALUES = 2**28  # SciPy loads a variable whole
_RATE_NAMES = ("fs", "samplerate", "samprate", "samplingrate", "samplingfrequency")
_CENTER_NAMES = ("fc", "centerfrequency", "centrefrequency", "centerfreq")
_SAMPLE_NAMES = ("iq", "iqdata", "samples")


class Array(NamedTuple):
    """A variable of more than one number. Its `source` is made only if it is the one to read."""

    shape: tuple[int, ...]
    is_complex: bool
    source: Callable[[], Source]


def open_mat(path: Path) -> Contents:
    """Up to `-v7`."""
    variables: dict[str, float | Array] = {
        key: Array(value.shape, value.dtype.kind == "c", partial(ArraySource, str(path), value))
        if value.size > 1
        else value.item().real
        for key, value in _load(path).items()
        if isinstance(value, np.ndarray) and value.size
    }
    return contents_of(str(path), variables)


def contents_of(name: str, variables: dict[str, float | Array]) -> Contents:
    """Names count whatever their case and underscores."""
    variables = {key.lower().replace("_", ""): value for key, value in variables.items()}
    scalars = {key: float(value) for key, value in variables.items() if not isinstance(value, Array)}
    rate_hz = next((scalars[key] for key in _RATE_NAMES if key in scalars), None)
    try:
        center_hz = next((checked_frequency(scalars[key]) for key in _CENTER_NAMES if key in scalars), None)
    except UserError as error:
        raise UserError(f"{name}: {error}") from None
    source = _samples(name, {key: value for key, value in variables.items() if isinstance(value, Array)})
    return Contents(source, rate_hz, (Segment(0, source.sample_count, center_hz),))


def _samples(name: str, arrays: dict[str, Array]) -> Source:
    if "i" in arrays and "q" in arrays and arrays["i"].shape == arrays["q"].shape:
        parts = arrays["i"].source(), arrays["q"].source()
        if any(part.datatype.is_complex for part in parts):
            raise UserError(f"{name}: I and Q must be real vectors")
        return PairedSource(*parts)
    named = [key for key in arrays if key in _SAMPLE_NAMES]
    choices = named or [key for key, array in arrays.items() if array.is_complex] or list(arrays)
    if len(choices) != 1:
        found = f"{len(choices)} arrays ({', '.join(map(ascii, choices[:5]))})" if choices else "no numeric array"
        raise UserError(f"{name}: it holds {found}; save the samples as a variable called iq")
    return arrays[choices[0]].source()


def _load(path: Path) -> dict[str, np.ndarray]:
    command = [sys.executable, "-P", str(Path(__file__).with_name("loadmat.py")), str(path), str(MAX_MAT_VALUES)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as loader:
        assert loader.stdout
        try:
            loaded = pickle.load(loader.stdout)  # what our own script wrote, not what the file holds
        except (EOFError, pickle.UnpicklingError):
            loaded = "the MATLAB file is truncated or damaged, or too large for this machine's memory"
    if isinstance(loaded, str):
        raise UserError(f"{path}: {loaded}")
    return loaded
