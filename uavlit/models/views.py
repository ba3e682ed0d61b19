"""What the field network sees of a record. No view depends on gain or carrier phase."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from uavlit.signals.channel import instant_power

SPECTRUM_BINS = 512
FINE_FRAME, COARSE_FRAME = 32, 128


class Views(NamedTuple):
    """Each is `[batch, steps, channels]`, for a record of 4096 samples."""

    track: Tensor  # [4096, 8]: envelope and phase steps, sample by sample
    fine: Tensor  # [256, 32]: a spectrogram
    coarse: Tensor  # [64, 128]: one with longer frames
    spectra: Tensor  # [512, 8]: lines and repetitions over the whole record


def views(records: Tensor, lengths: Tensor) -> Views:
    """Views of zero-padded complex `records[batch, samples]` whose box is the middle half of their band."""
    samples = records.shape[1]
    valid = torch.arange(samples, device=records.device) < lengths[:, None]
    records = records / torch.view_as_real(records).abs().amax((1, 2)).clamp(min=1e-30)[:, None]
    spectrum = torch.fft.fft(records)
    frequency = torch.fft.fftfreq(samples, device=records.device)
    boxed = torch.fft.ifft(spectrum * ((0.36 - frequency.abs()) / 0.1).clamp(0, 1)) * valid
    power = instant_power(boxed)
    scale = (lengths / power.sum(1).clamp(min=1e-12))[:, None]
    records, boxed, power = records * scale.sqrt(), boxed * scale.sqrt(), power * scale

    envelope = power.sqrt()
    soft = boxed * (envelope + 0.05).rsqrt()  # products of two of these grow like the envelope
    step, stride = (soft * soft.roll(lag, 1).conj() for lag in (1, 4))
    turn = torch.atan2(step.imag.contiguous(), step.real + 1e-9) * envelope.clamp(max=0.5) * 2
    wide = instant_power(records).sqrt_().clamp_(max=8)
    track = torch.stack([envelope, wide, turn, step.real, step.imag, stride.real, stride.imag, valid.float()], 2)

    def varying(values: Tensor) -> Tensor:
        return (values - values.sum(1, keepdim=True) / lengths[:, None]) * valid

    squared = soft * soft
    own = instant_power(spectrum).mul_(scale / lengths[:, None]).roll(samples // 2, 1)
    lines = instant_power(torch.fft.fft(torch.stack([squared, squared * squared], 1))).roll(samples // 2, 2)
    edges = (turn - turn.roll(1, 1)).abs_()
    rhythms = instant_power(
        torch.fft.rfft(torch.stack([varying(envelope), varying(turn), varying(edges)], 1))[..., :-1]
    )
    echoes = instant_power(torch.fft.ifft(instant_power(torch.fft.fft(boxed)))[:, : samples // 2])
    peaks = [_peaks(part) / lengths[:, None, None] for part in (own[:, None] * lengths[:, None, None], lines, rhythms)]
    mean = own.unflatten(1, (SPECTRUM_BINS, -1)).mean(2)[:, None]
    spectra = torch.cat([mean, *peaks, _peaks(echoes[:, None]) / lengths[:, None, None]], 1)
    fine, coarse = (_spectrogram(records, frame) for frame in (FINE_FRAME, COARSE_FRAME))
    return Views(track, fine, coarse, _level(spectra).transpose(1, 2))


def _peaks(values: Tensor) -> Tensor:
    return values.unflatten(2, (SPECTRUM_BINS, -1)).amax(3)


def _level(power: Tensor) -> Tensor:
    """A logarithm that levels off 30 dB below the mean, so that it hardly matters how clean a receiver is."""
    return power.add_(1e-3).log_().div_(math.log(30))


def _spectrogram(records: Tensor, frame: int) -> Tensor:
    frames = functional.pad(records, (frame // 4, frame // 4)).unfold(1, frame, frame // 2)
    window = torch.hann_window(frame, device=records.device) * (8 / 3 / frame) ** 0.5
    return _level(instant_power(torch.fft.fft(frames * window)))
