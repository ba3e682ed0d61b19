"""Cutting a user's record into blocks with no DC and no dropouts."""

import math
import sys
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import fft

from uavlit.errors import UserError
from uavlit.estimators.candidate_floors import LONG_WINDOW

SHORTEST_BLOCK, LONGEST_BLOCK = LONG_WINDOW, 65_536
_HANN = np.hanning(SHORTEST_BLOCK + 1)[:-1] * 2 / SHORTEST_BLOCK
_DROPOUT = 32  # this many equal samples in a row hold no noise, so they were never received


class Block(NamedTuple):
    """`samples` have lost their mean, and were divided by `peak`, so that any gain fits single precision."""

    samples: np.ndarray
    peak: float


def chunks_of(samples: Any) -> Iterator[np.ndarray]:
    """One record, `LONGEST_BLOCK` samples at a time. An array is not copied, so a memory map stays on disk."""
    if (torch := sys.modules.get("torch")) and isinstance(samples, torch.Tensor):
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
    """A block for each chunk, unless it is all but constant. A record that is constant throughout is refused."""
    start, value, is_constant = 0, None, True
    for chunk in _evened(iter(chunks)):
        value = chunk[0] if value is None else value
        is_constant = is_constant and bool((chunk == value).all())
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
            yield Block(single, float(peak))
    if is_constant:
        raise UserError("the samples are constant")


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


def framed(samples: np.ndarray) -> np.ndarray:
    """The whole frames of `samples`, less their median level. A hop onto 0 Hz moves the mean, and taking that off
    leaves a false tone throughout the record."""
    frames = samples[: len(samples) - len(samples) % SHORTEST_BLOCK].reshape(-1, SHORTEST_BLOCK)
    levels = frames @ _HANN.astype(frames.dtype)
    parts = np.sort(levels.view(np.float32).reshape(len(levels), -1), 0)
    return (frames - parts[(len(parts) - 1) // 2].view(frames.dtype)).ravel()


def as_complex(samples: np.ndarray) -> np.ndarray:
    """Real samples as their analytic signal, centred, at half the rate and with the same power. Noise stays white."""
    if np.iscomplexobj(samples):
        return samples
    return fft.ifft(fft.ifftshift(fft.rfft(samples)[..., 1:], -1)) / math.sqrt(2)


def central_band(samples: np.ndarray, share: float) -> np.ndarray:
    """The middle `share` of the band, at a lower rate and with the power that it had."""
    if share == 1:
        return samples
    spectrum = fft.fft(as_complex(samples), norm="forward")
    half = math.ceil(share * len(spectrum) / 2)
    return fft.ifft(np.concatenate([spectrum[:half], spectrum[-half:]]), norm="forward")
