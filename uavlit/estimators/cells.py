"""Spectrograms as grids of cells, `[batch, frames, bins]`, that close into a ring along both axes."""

import math
from functools import cache

import torch
from torch import Tensor

TINY = 1e-12


def complex_length(block: Tensor) -> int:
    """Two real samples hold as much as one complex one. Windows and lengths are counted in complex samples."""
    return block.shape[-1] // (1 if block.is_complex() else 2)


def cell_powers(block: Tensor, window: int, gain: Tensor, run: int = 2) -> Tensor:
    """The spectrogram of `gain[batch]` times `block[batch, samples]`, at half overlap, with each `run` bins averaged.

    The frames are tight: every sample weighs the same, and the mean cell is the mean power. Bins start at 0 Hz.
    """
    length = window if block.is_complex() else 2 * window
    frames = torch.cat([block, block[:, : length // 2]], -1).unfold(-1, length, length // 2)
    tapered = frames * (_taper(length, block.device) * gain[:, None, None]).to(block.dtype)
    spectra = torch.fft.fft(tapered) if block.is_complex() else torch.fft.rfft(tapered)
    if not block.is_complex():  # its first and last bins are real, and make one complex bin together
        spectra[..., 0].add_(spectra[..., -1], alpha=1j).mul_(math.sqrt(0.5))
    squares = torch.view_as_real(spectra[..., :window].contiguous()).square_()
    return (squares.view(-1, 64) @ _averaging(run, block.device)).view(len(block), -1, window // run).add_(TINY)


def merge_frames(cells: Tensor, run: int) -> Tensor:
    """Average each `run` frames. The last few wrap round to the first."""
    return _wrapped(cells, 0, -cells.shape[1] % run).unflatten(1, (-1, run)).mean(2)


def smooth(cells: Tensor, run: int) -> Tensor:
    """Average over `run` frames, a power of two, about each frame. The two at the ends count half."""
    total = _wrapped(cells, run // 2, run // 2)
    for step in (1, *(2**doubling for doubling in range(run.bit_length() - 1))):
        total = total[:, step:] + total[:, :-step]
    return total.mul_(0.5 / run)


def blur(cells: Tensor, bins: float) -> Tensor:
    """Average along frequency under a Gaussian of `bins`."""
    return cells @ _gaussian(cells.shape[2], bins, cells.device)


def spill(cells: Tensor, order: int) -> Tensor:
    """What each cell gets from the others in its frame, if their power falls off as distance to the -`order`."""
    return cells @ _power_law(cells.shape[2], order, cells.device)


def _wrapped(cells: Tensor, before: int, after: int) -> Tensor:
    frames = cells.shape[1]
    return cells.index_select(1, torch.arange(-before, frames + after, device=cells.device) % frames)


@cache
def _taper(window: int, device: torch.device) -> Tensor:
    """Vorbis's window: its squares add up to a constant at half overlap, and its leakage falls 18 dB an octave."""
    angle = torch.pi * (torch.arange(window, device=device) + 0.5) / window
    return torch.sin(torch.pi / 2 * angle.sin().square()) * math.sqrt(2 / window)


@cache
def _averaging(run: int, device: torch.device) -> Tensor:
    """From the squared parts of 32 bins to the means of each `run`: a product is much faster than many short sums."""
    return torch.eye(32 // run, device=device).repeat_interleave(2 * run, 0) / run


@cache
def _gaussian(size: int, bins: float, device: torch.device) -> Tensor:
    distance = _distances(size, device) / bins
    weights = torch.exp(-0.5 * distance.square()) * (distance < 3.5)
    return weights / weights.sum(0)


@cache
def _power_law(size: int, order: int, device: torch.device) -> Tensor:
    return _distances(size, device).clamp(min=1).pow(-order)


def _distances(size: int, device: torch.device) -> Tensor:
    """The chord between any two bins of the ring, in bins."""
    angle = torch.arange(size, device=device) * torch.pi / size
    return (angle[:, None] - angle).sin().abs() * size / torch.pi
