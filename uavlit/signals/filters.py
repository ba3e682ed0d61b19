"""Filters as frequency responses, applied circularly along the last axis. Frequencies are in cycles a sample."""

import math

import torch
from torch import Tensor


def frequencies(signal: Tensor) -> Tensor:
    """The frequency of each bin of the signal's FFT, one-sided for a real one."""
    return (torch.fft.fftfreq if signal.is_complex() else torch.fft.rfftfreq)(signal.shape[-1], device=signal.device)


def filtered(signal: Tensor, response: Tensor) -> Tensor:
    """Filter by a `response` at `frequencies(signal)`."""
    if signal.is_complex():
        return torch.fft.ifft(torch.fft.fft(signal).mul_(response))
    return torch.fft.irfft(torch.fft.rfft(signal).mul_(response), signal.shape[-1])


def gaussian(frequency: Tensor) -> Tensor:
    """A Gaussian response that is 3 dB down at a `frequency` of 1."""
    return frequency.square().clamp_(max=100).mul_(-math.log(2) / 2).exp_()


def root_raised_cosine(frequency: Tensor, rolloff: Tensor) -> Tensor:
    """The response at a `frequency` of 0 or more, in symbol rates."""
    return (0.5 - (frequency - 0.5) / rolloff).clamp_(0, 1).mul_(math.pi / 2).sin_()


def band_edge(beyond: Tensor, softness: Tensor | float) -> Tensor:
    """The response at `beyond` past a filter's 6 dB edge. Outside, it falls by 8.7 dB for every `softness`."""
    return (beyond / -softness).clamp_(-30, 30).sigmoid_()


def smooth(signal: Tensor, cutoff: Tensor) -> Tensor:
    """A Gaussian low-pass that is 3 dB down at `cutoff`."""
    return filtered(signal, gaussian(frequencies(signal) / cutoff))
