"""Signals of every shape in time and frequency, from which the blind SNR estimator learns."""

import torch
from torch import Tensor

from uavlit.signals.channel import amplitude, rayleigh, unit_power
from uavlit.signals.draws import Draws
from uavlit.signals.waveforms import ask, frequency_modulate, phasor, qam, symbol_clock


def assorted_signals(count: int, samples: int, draws: Draws, real: bool) -> Tensor:
    """`[count, samples]` noiseless records of power 1: steady, bursty or hopping, on 0.2 to 70% of the band."""
    hops = _chance(0.55, count, draws)
    wide = ~hops & _chance(0.45, count, draws)
    share = torch.where(wide, draws.uniform(0.05, 0.7, count), draws.log_uniform(0.002, 0.2, count))
    band = 0.5 if real else 1.0
    signals = _baseband(share * band, samples, draws) * _carrier(share * band, band, hops, samples, draws)
    signals = unit_power(signals.real if real else signals)
    neighbour = _chance(0.15, count, draws) * amplitude(draws.uniform(-20, 0, count))
    return unit_power(signals + neighbour[:, None] * signals.roll(1, 0))


def _chance(probability: float, count: int, draws: Draws) -> Tensor:
    return draws.uniform(0, 1, count) < probability


def _baseband(width: Tensor, samples: int, draws: Draws) -> Tensor:
    """One of several modulations for each `width`, in cycles a sample. Half are left with their skirts."""
    kinds = (_fsk, _rectangular_qam, _shaped_qam, _multicarrier, _keyed_carrier)
    chosen = draws.choice((0, 0, 0, 0, 1, 2, 2, 3, 3, 4), len(width))
    signals = torch.empty(len(width), samples, dtype=torch.complex64, device=draws.device)
    for number, kind in enumerate(kinds):
        if len(rows := (chosen == number).nonzero()[:, 0]):
            signals[rows] = kind(width[rows], samples, draws).to(signals.dtype)
    filtered = _band_limit(signals, width * draws.uniform(0.8, 1.3, len(width)), draws)
    return torch.where(_chance(0.5, len(width), draws)[:, None], filtered, signals)


def _fsk(width: Tensor, samples: int, draws: Draws) -> Tensor:
    index = torch.where(_chance(0.5, len(width), draws), 0.5, draws.log_uniform(0.3, 5, len(width)))
    tones = draws.choice((2, 2, 2, 4), len(width))
    symbol_samples = (1 + index * (tones - 1)) / width
    level = ask(tones, symbol_samples, samples, draws) - (tones[:, None] - 1) / 2
    return frequency_modulate(level * (index / symbol_samples)[:, None])


def _rectangular_qam(width: Tensor, samples: int, draws: Draws) -> Tensor:
    return qam(2 + 2 * int(draws.integers(2)), 2 / width, samples, draws)


def _shaped_qam(width: Tensor, samples: int, draws: Draws) -> Tensor:
    clock, _ = symbol_clock((1.25 / width).round(), samples, draws)
    impulses = qam(4, torch.ones_like(width), samples, draws) * (clock != clock.roll(1, -1))
    return _band_limit(impulses, width, draws)


def _multicarrier(width: Tensor, samples: int, draws: Draws) -> Tensor:
    """Flat Gaussian noise. Half of it jumps in phase between symbols, which gives it the skirts of plain OFDM."""
    flat = _band_limit(draws.normal(len(width), samples, dtype=torch.complex64), width, draws)
    jumps = qam(2, draws.log_uniform(12, 1200, len(width)) / width, samples, draws)
    return torch.where(_chance(0.5, len(width), draws)[:, None], flat * jumps, flat)


def _keyed_carrier(width: Tensor, samples: int, draws: Draws) -> Tensor:
    keyed = ask(torch.full_like(width, 2), 2 / width, samples, draws) + 0.01
    return torch.where(_chance(0.6, len(width), draws)[:, None], keyed, 1.0)


def _band_limit(signals: Tensor, width: Tensor, draws: Draws) -> Tensor:
    """Filter to `width`, with root-raised-cosine edges from sheer to gentle and a stop band at -40 dB or lower."""
    count, samples = signals.shape
    half_width = width.clamp(min=4 / samples)[:, None] / 2
    edge = half_width * (draws.uniform(0, 0.9, count, 1).square() + 1e-3)
    inside = (half_width - torch.fft.fftfreq(samples, device=draws.device).abs()) / edge
    response = torch.sin(torch.pi / 2 * inside.clamp(0, 1)).maximum(amplitude(draws.uniform(-160, -40, count, 1)))
    return torch.fft.ifft(torch.fft.fft(signals) * response)


def _carrier(width: Tensor, band: float, hops: Tensor, samples: int, draws: Draws) -> Tensor:
    """A carrier that keeps `width` within 0..`band`. It may fade, pause, and change channel where `hops` is set."""
    count = len(width)
    dwell = draws.log_uniform(100, 12_000, count)
    position = torch.arange(samples, device=draws.device) / dwell[:, None] + draws.uniform(0, 1, count, 1)
    hop, most_hops = position.long(), samples // 100 + 2

    channels = torch.where(hops, draws.log_uniform(2, 120, count).round(), 1)[:, None]
    span = (band - width)[:, None] * draws.uniform(0.3, 1, count, 1)
    lowest = width[:, None] / 2 + draws.uniform(0, band - width[:, None] - span, count, 1)
    frequency = lowest + span * (draws.uniform(0, channels, count, most_hops).floor() + 0.5) / channels
    at_zero = ~hops & _chance(0.3 * (band == 1), count, draws)
    frequency *= ~at_zero[:, None]

    gains = torch.ones_like(frequency)
    gains = torch.where((hops & _chance(0.6, count, draws))[:, None], phasor(draws.uniform(0, 1, *gains.shape)), gains)
    fades = draws.uniform(0, 1, count) < torch.where(hops, 0.5, 0.08)
    gains = torch.where(fades[:, None], rayleigh(*gains.shape, draws=draws), gains)
    duty = torch.where(_chance(0.2, count, draws), draws.uniform(0.05, 1, count), 1)
    is_on = position - hop <= duty[:, None]
    is_on |= is_on.sum(-1, keepdim=True) < 16
    return frequency_modulate(frequency.gather(1, hop)) * gains.gather(1, hop) * is_on
