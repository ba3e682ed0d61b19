"""Cutting a user's record into blocks with no DC, no dropouts and a flat floor."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from uavlit.errors import UserError
from uavlit.estimators.cells import cell_powers
from uavlit.estimators.floors import LONG_WINDOW
from uavlit.signals.channel import mean_power

SHORTEST_BLOCK, LONGEST_BLOCK = LONG_WINDOW, 65_536
_DROPOUT = 32  # this many equal samples in a row hold no noise, so they were never received


class Block(NamedTuple):
    """`samples` have lost their mean, and were divided by `peak`, so that any gain fits single precision."""

    samples: Tensor
    peak: float


def chunks_of(samples: Any) -> Iterator[np.ndarray]:
    """One record, `LONGEST_BLOCK` samples at a time. An array is not copied, so a memory map stays on disk."""
    if isinstance(samples, Tensor):
        samples = samples.to(torch.promote_types(samples.dtype, torch.float32)).numpy(force=True)
    try:
        record = np.atleast_1d(np.asarray(samples).squeeze())
    except ValueError:
        raise UserError("the samples must be one row of numbers") from None
    if record.dtype.kind not in "iufc":
        raise UserError(f"the samples must be real or complex numbers, not {record.dtype}")
    if record.size and record.ndim > 1:
        raise UserError(f"give one record at a time, with I and Q as complex numbers; this has shape {record.shape}")
    return (record[start : start + LONGEST_BLOCK] for start in range(0, record.size, LONGEST_BLOCK))


def blocks_of(chunks: Iterable[np.ndarray]) -> Iterator[Block]:
    """A block for each chunk, unless it is all but constant."""
    start = 0
    for chunk in _evened(iter(chunks)):
        block = np.ascontiguousarray(chunk, np.result_type(chunk.dtype, np.float32))
        parts = block.view(block.real.dtype)
        peak = max(parts.max(), -parts.min())
        if not np.isfinite(peak):
            first = np.isfinite(block).argmin()
            raise UserError(f"the samples must be finite, but sample {start + first} is {chunk[first]}")
        start += len(chunk)
        block = _without_dropouts(block)
        if len(block) >= SHORTEST_BLOCK:
            block = (block.view(parts.dtype) / peak).view(block.dtype)
            block -= block.mean()
            single = block.astype(np.complex64, copy=False) if block.imag.any() else block.real.astype(np.float32)
            yield Block(torch.from_numpy(single), float(peak))


def _evened(chunks: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
    """A short last chunk takes its share of the one before."""
    if (held := next(chunks, None)) is None:
        raise UserError("the record is empty")
    if len(held) < SHORTEST_BLOCK:
        raise UserError(f"the record is too short: {len(held)} samples, and at least {SHORTEST_BLOCK} are needed")
    for chunk in chunks:
        if len(chunk) < len(held) // 2:
            middle = (len(held) + len(chunk)) // (2 * SHORTEST_BLOCK) * SHORTEST_BLOCK
            held, chunk = held[:middle], np.concatenate([held[middle:], chunk])
        yield held
        held = chunk
    yield held


def _without_dropouts(block: np.ndarray) -> np.ndarray:
    rows = block[: len(block) // _DROPOUT * _DROPOUT].reshape(-1, _DROPOUT)
    if not (rows[:, 0] == rows[:, -1]).any() or not (still := (rows == rows[:, :1]).all(1)).any():
        return block
    return rows[np.convolve(still, [1, 1, 1], "same") == 0].ravel()  # a dropout reaches into the rows beside it


def framed(samples: Tensor) -> Tensor:
    """The whole frames of `samples`, less their median level. A hop onto 0 Hz moves the mean, and taking that off
    leaves a false tone throughout the record."""
    frames = samples[: len(samples) - len(samples) % SHORTEST_BLOCK].view(-1, SHORTEST_BLOCK)
    levels = frames @ (torch.hann_window(SHORTEST_BLOCK) * 2 / SHORTEST_BLOCK).to(frames)
    median = torch.complex(levels.real.median(), levels.imag.median()) if levels.is_complex() else levels.median()
    return (frames - median).flatten()


def as_complex(samples: Tensor) -> Tensor:
    """Real samples as their analytic signal, centred, at half the rate and with the same power. Noise stays white."""
    if samples.is_complex():
        return samples
    return torch.fft.ifft(torch.fft.ifftshift(torch.fft.rfft(samples)[..., 1:], -1)) / math.sqrt(2)


def central_band(samples: Tensor, share: float) -> Tensor:
    """The middle `share` of the band, at a lower rate and with the power that it had."""
    if share == 1:
        return samples
    spectrum = torch.fft.fft(as_complex(samples), norm="forward")
    half = math.ceil(share * len(spectrum) / 2)
    return torch.fft.ifft(torch.cat([spectrum[:half], spectrum[-half:]]), norm="forward")


def seems_rolled_off(samples: Tensor) -> bool:
    """Whether the floor is level across the middle of the band, and is falling well below that level at an edge.

    A wide signal over white noise leaves level edges, and the skirts of a strong one leave no level middle.
    """
    used = samples[: min(len(samples) // SHORTEST_BLOCK * SHORTEST_BLOCK, 16_384)]
    cells = cell_powers(used[None], 128, mean_power(used[None]).rsqrt())[0]
    level_db = np.roll(10 * np.log10(cells.numpy()).mean(0), 32 if used.is_complex() else 0)
    low, typical = np.sort(level_db[10:-10])[[4, 14]]
    spread_db = 4 / math.sqrt(len(cells))
    return bool(typical - low < 0.8 + spread_db) and any(
        edge[:2].mean() < min(low, edge[3:6].mean()) - 0.4 - 2 * spread_db for edge in (level_db, level_db[::-1])
    )
