"""What the field network sees of a record. No view depends on gain or carrier phase.

The same code runs on tensors for training, and on NumPy arrays for scanning, which then needs no torch.
"""

import math
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from scipy import fft as scipy_fft

Array = Any  # a NumPy array or a tensor

SPECTRUM_BINS = 512
FINE_FRAME, COARSE_FRAME = 32, 128


class Views(NamedTuple):
    """Each is `[batch, channels, steps]`, for a record of 4096 samples."""

    track: Array  # [8, 4096]: envelope and phase steps, sample by sample, and 1 where the record is filled
    fine: Array  # [32, 256]: a spectrogram
    coarse: Array  # [128, 64]: one with longer frames
    spectra: Array  # [8, 512]: lines and repetitions over the whole record


def views(records: Array, lengths: Array, xp: ModuleType = np) -> Views:
    """Views of zero-padded complex `records[batch, samples]` whose box is the middle half of their band.

    `xp` is the library that they belong to: numpy or torch.
    """
    fft = scipy_fft if xp is np else xp.fft  # NumPy's own is slower in single precision
    samples, lengths = records.shape[1], xp.asarray(lengths, dtype=xp.float32)[:, None]
    time = xp.arange(samples, dtype=xp.float32, device=records.device)
    filled = (lengths - time).clip(0, 1)
    records = records * (1 / xp.amax(abs(records.view(xp.float32)), 1).clip(1e-30, None))[:, None]
    spectrum = fft.fft(records)
    box = ((abs(time / samples - 0.5) - 0.14) / 0.1).clip(0, 1)
    boxed = fft.ifft(spectrum * box) * filled
    envelope = abs(boxed)
    gain = (lengths / (envelope * envelope).sum(1)[:, None].clip(1e-12, None)) ** 0.5
    records, envelope = records * gain, envelope * gain

    soft = boxed * (gain / (envelope + 0.05) ** 0.5)  # products of two of these grow like the envelope
    step, stride = (soft * xp.roll(soft, lag, 1).conj() for lag in (1, 4))
    turn = xp.arctan2(step.imag * 1, step.real + 1e-9) * (2 * envelope).clip(None, 1)
    wide = abs(records).clip(None, 8)
    track = xp.stack([envelope, wide, turn, step.real, step.imag, stride.real, stride.imag, filled], 1)

    squared = soft * soft
    own = _power(spectrum) * gain**2
    changing = xp.stack([envelope, turn, abs(turn - xp.roll(turn, 1, 1))], 1)
    changing = (changing - (changing.sum(2) / lengths)[..., None]) * filled[:, None]
    lines = [_pooled(own, xp.add) * (SPECTRUM_BINS / samples), _pooled(own, xp.maximum)]
    lines += [_pooled(_power(fft.fft(raised)), xp.maximum) for raised in (squared, squared * squared)]
    rhythms = _pooled(_power(fft.rfft(changing))[..., :-1], xp.maximum)
    echoes = _pooled(_power(fft.rfft(own * (box * box / samples)))[:, :-1], xp.maximum)
    spectra = xp.concatenate([xp.roll(xp.stack(lines, 1), SPECTRUM_BINS // 2, 2), rhythms, echoes[:, None]], 1)

    def spectrogram(frame: int) -> Array:
        halves = xp.roll(records, frame // 4, 1).reshape(len(records), -1, frame // 2)
        window = xp.sin(time[:frame] * (math.pi / frame)) ** 2 * (8 / 3 / frame) ** 0.5
        return _power(fft.fft(xp.concatenate([halves, xp.roll(halves, -1, 1)], 2) * window)).mT

    # The logarithm levels off 30 dB below the mean, so that it hardly matters how clean a receiver is.
    powers = spectrogram(FINE_FRAME), spectrogram(COARSE_FRAME), spectra / lengths[..., None]
    return Views(track, *(xp.log(power + 1e-3) * (1 / math.log(30)) for power in powers))


def _power(values: Array) -> Array:
    return abs(values) ** 2


def _pooled(values: Array, combine: Any) -> Array:
    while values.shape[-1] > SPECTRUM_BINS:
        values = combine(values[..., ::2], values[..., 1::2])
    return values
