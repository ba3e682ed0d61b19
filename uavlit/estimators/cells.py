"""Spectrograms as grids of cells, `[frames, bins]`, that close into a ring along both axes."""

import math
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

TINY = 1e-12


def complex_length(block: np.ndarray) -> int:
    """Two real samples hold as much as one complex one. Windows and lengths are counted in complex samples."""
    return len(block) // (1 if np.iscomplexobj(block) else 2)


def mean_power(block: np.ndarray) -> float:
    return float(np.vdot(block, block).real) / len(block)


def cell_powers(block: np.ndarray, window: int) -> np.ndarray:
    """The spectrogram of a block in single precision, at half overlap, as shares of the block's mean power.

    The frames are tight: every sample weighs the same, and the mean cell is 1. Bins start at 0 Hz.
    """
    length = window if np.iscomplexobj(block) else 2 * window
    frames = sliding_window_view(np.concatenate([block, block[: length // 2]]), length)[:: length // 2]
    tapered = frames * (_taper(length) / math.sqrt(mean_power(block))).astype(block.dtype)
    if np.iscomplexobj(block):
        spectra = fft.fft(tapered, overwrite_x=True)
    else:  # its first and last bins are real, and make one complex bin together
        spectra = fft.rfft(tapered)
        spectra[:, 0] = (spectra[:, 0] + 1j * spectra[:, -1]) * math.sqrt(0.5)
    cells = abs(spectra[:, :window])
    cells *= cells
    cells += TINY
    return cells


def merge_bins(cells: np.ndarray, run: int) -> np.ndarray:
    """Average each `run` bins."""
    return (cells.reshape(-1, 32) @ _averaging(run)).reshape(len(cells), -1)


def merge_frames(cells: np.ndarray, run: int) -> np.ndarray:
    """Average each `run` frames. The last few wrap round to the first."""
    return _wrapped(cells, 0, -len(cells) % run).reshape(-1, run, cells.shape[1]).mean(1)


def smooth(cells: np.ndarray, run: int) -> np.ndarray:
    """Average over `run` frames, a power of two, about each frame. The two at the ends count half."""
    total = _wrapped(cells, run // 2, run // 2)
    for step in (1, *(2**doubling for doubling in range(run.bit_length() - 1))):
        total = total[step:] + total[:-step]
    return total * (0.5 / run)


def blur(cells: np.ndarray, bins: float) -> np.ndarray:
    """Average along frequency under a Gaussian of `bins`."""
    return cells @ _gaussian(cells.shape[1], bins)


def spill(cells: np.ndarray, order: int) -> np.ndarray:
    """What each cell gets from the others in its frame, if their power falls off as distance to the -`order`."""
    return cells @ _power_law(cells.shape[1], order)


def _wrapped(cells: np.ndarray, before: int, after: int) -> np.ndarray:
    return cells.take(np.arange(-before, len(cells) + after), 0, mode="wrap")


@cache
def _taper(window: int) -> np.ndarray:
    """Vorbis's window: its squares add up to a constant at half overlap, and its leakage falls 18 dB an octave."""
    angle = np.pi * (np.arange(window) + 0.5) / window
    return np.sin(np.pi / 2 * np.sin(angle) ** 2) * math.sqrt(2 / window)


@cache
def _averaging(run: int) -> np.ndarray:
    """From 32 bins to the means of each `run`: a product is much faster than many short sums."""
    return np.eye(32 // run, dtype=np.float32).repeat(run, 0) / run


@cache
def _gaussian(size: int, bins: float) -> np.ndarray:
    distance = _distances(size) / bins
    weights = np.exp(-0.5 * distance**2) * (distance < 3.5)
    return (weights / weights.sum(0)).astype(np.float32)


@cache
def _power_law(size: int, order: int) -> np.ndarray:
    return (_distances(size).clip(1) ** -order).astype(np.float32)


def _distances(size: int) -> np.ndarray:
    """The chord between any two bins of the ring, in bins."""
    angle = np.arange(size) * np.pi / size
    return abs(np.sin(angle[:, None] - angle)) * size / np.pi
