"""Description length: the bits a byte that it takes to code blocks of bytes as Gaussian I/Q of some datatype.

The true datatype takes the fewest, as a wrong one turns fine steps into large jumps. `blocks` are bytes of shape
`[blocks, bytes]`, and each has its own mean and level.
"""

import numpy as np

from uavlit.recordings.recording import MAX_AMPLITUDE

RANDOM_BITS = 7.5  # a reading that takes more explains nothing
_MOST_BITS = 9.0


def description_bits(blocks: np.ndarray, component: np.dtype) -> np.ndarray:
    """For each block, with I and Q taken to be equally strong."""
    values = centered(blocks, component)
    return _gaussian_bits(blocks, component, _innovation(values[:, :1] + 1j * values[:, 1:]) / 2)


def two_level_bits(blocks: np.ndarray, component: np.dtype) -> np.ndarray:
    """For each block, with I and Q coded apart, and each as noise about two levels where that is shorter."""
    values = centered(blocks, component)
    upper = (values > 0).mean(axis=2)
    between_levels = (np.abs(values).mean(axis=2) / 2) ** 2 / (upper * (1 - upper))
    within_levels = (values.var(axis=2) - between_levels).clip(0)
    return _gaussian_bits(blocks, component, np.fmin(_innovation(values), 4 * within_levels))  # a bit for the level


def centered(blocks: np.ndarray, component: np.dtype) -> np.ndarray:
    """I and Q less their means, of shape `[blocks, 2, samples]`."""
    values = blocks.view(component).reshape(len(blocks), -1, 2).swapaxes(1, 2).astype(np.float64, order="C")
    return values - values.mean(axis=2, keepdims=True)


def is_possible(values: np.ndarray) -> np.ndarray:
    """For each row of floats, whether a receiver could have given it."""
    peak = np.abs(values).max(axis=1)
    return (peak == 0) | ((peak > np.finfo(np.float32).tiny) & (peak < MAX_AMPLITUDE))


def _innovation(samples: np.ndarray) -> np.ndarray:
    """The power, along the last axis, that the sample before does not predict."""
    earlier, later = samples[..., :-1], samples[..., 1:]
    predicted = np.abs(np.vecdot(earlier, later)) ** 2 / np.vecdot(earlier, earlier).real.clip(1e-300)
    return (np.vecdot(later, later).real - predicted).clip(0) / later.shape[-1]


def _gaussian_bits(blocks: np.ndarray, component: np.dtype, variance: np.ndarray) -> np.ndarray:
    """log2(1 + 2πe variance / step²) / 2 a value, for a `variance` of shape `[blocks, 1 or 2]`."""
    values = blocks.view(component)
    step = _float_step(values) if component.kind == "f" else _integer_step(values)
    bits = np.log2(1 + 2 * np.pi * np.e * variance / step[:, None] ** 2).mean(axis=1) / 2 / component.itemsize
    return np.fmin(bits, _MOST_BITS)


def _integer_step(values: np.ndarray) -> np.ndarray:
    return np.gcd.reduce(values.astype(np.int64) - values[:, :1], axis=1).clip(1).astype(np.float64)


def _float_step(values: np.ndarray) -> np.ndarray:
    """Each row's typical precision, or the grid that it lies on if it was integers once. NaN where it is impossible."""
    magnitudes = np.abs(values).astype(np.float64)
    peak = magnitudes.max(axis=1, keepdims=True)
    unit = 2.0 ** (np.frexp(peak)[1] - 62)
    used_bits = np.bitwise_or.reduce((magnitudes / unit).astype(np.int64), axis=1, keepdims=True)
    precision = np.spacing(np.where(magnitudes, magnitudes, peak).astype(values.dtype))
    steps = np.maximum((used_bits & -used_bits) * unit, precision)
    return np.where(is_possible(magnitudes), np.exp2(np.log2(steps).mean(axis=1)), np.nan)
