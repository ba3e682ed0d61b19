"""Signals of every shape in time and frequency, from which the blind SNR estimator learns."""

import torch
from torch import Tensor

from uavlit.signals.channel import amplitude, rayleigh, unit_power
from uavlit.signals.draws import Draws
from uavlit.signals.waveforms import ask, frequency_modulate, keyed_tones, phasor, qam, qam_symbols, symbol_clock


def assorted_signals(count: int, samples: int, draws: Draws, real: bool) -> Tensor:
    """`[count, samples]` noiseless records of power 1: steady, bursty or hopping, on 0.2 to 70% of the band."""
    hops = _chance(0.45, count, draws)
    wide = ~hops & _chance(0.45, count, draws)
    share = torch.where(wide, draws.uniform(0.05, 0.7, count), draws.log_uniform(0.002, 0.2, count))
    band = 0.5 if real else 1.0
    plain_fsk = hops & _chance(0.4, count, draws)  # as most hopping links are
    signals = _baseband(share * band, plain_fsk, samples, draws) * _carrier(share * band, band, hops, samples, draws)
    signals = unit_power(signals.real if real else signals)
    neighbour = _chance(0.15, count, draws) * amplitude(draws.uniform(-20, 0, count))
    return unit_power(signals + neighbour[:, None] * signals.roll(1, 0))


def _chance(probability: float, count: int, draws: Draws) -> Tensor:
    return draws.uniform(0, 1, count) < probability


def _baseband(width: Tensor, plain_fsk: Tensor, samples: int, draws: Draws) -> Tensor:
    """One of several modulations for each `width`, in cycles a sample. About half are left with their skirts."""
    kinds = (_fsk, _switched_tones, _rectangular_qam, _shaped_qam, _ofdm, _noise_like, _keyed_carrier)
    chosen = draws.choice((0, 0, 0, 0, 0, 0, 1, 2, 3, 3, 3, 4, 4, 4, 5, 6), len(width)) * ~plain_fsk
    signals = torch.empty(len(width), samples, dtype=torch.complex64, device=draws.device)
    for number, kind in enumerate(kinds):
        if len(rows := (chosen == number).nonzero()[:, 0]):
            signals[rows] = kind(width[rows], samples, draws).to(signals.dtype)
    filtered = _band_limit(signals, width * draws.uniform(0.8, 1.3, len(width)), draws)
    return torch.where((_chance(0.55, len(width), draws) & ~plain_fsk)[:, None], filtered, signals)


def _fsk(width: Tensor, samples: int, draws: Draws) -> Tensor:
    index = torch.where(_chance(0.5, len(width), draws), 0.5, draws.log_uniform(0.3, 5, len(width)))
    tones = draws.choice((2, 2, 2, 4), len(width))
    symbol_samples = (1 + index * (tones - 1)) / width
    level = ask(tones, symbol_samples, samples, draws) - (tones[:, None] - 1) / 2
    # A Gaussian filter of time-bandwidth product 0.3 to 1 makes GFSK of some.
    cutoff = torch.where(_chance(0.25, len(width), draws), draws.uniform(0.3, 1, len(width)) / symbol_samples, 1e3)
    response = 2 ** (-0.5 * (torch.fft.rfftfreq(samples, device=draws.device) / cutoff[:, None]).square())
    level = torch.fft.irfft(torch.fft.rfft(level) * response, samples)
    return frequency_modulate(level * (index / symbol_samples)[:, None])


def _switched_tones(width: Tensor, samples: int, draws: Draws) -> Tensor:
    index = draws.log_uniform(0.5, 5, len(width))
    return keyed_tones(width * index / (1 + index), (1 + index) / width, samples, draws)


def _rectangular_qam(width: Tensor, samples: int, draws: Draws) -> Tensor:
    return qam(2 + 2 * int(draws.integers(2)), 2 / width, samples, draws)


def _shaped_qam(width: Tensor, samples: int, draws: Draws) -> Tensor:
    clock, _ = symbol_clock((1.25 / width).round(), samples, draws)
    impulses = qam(4, torch.ones_like(width), samples, draws) * clock.diff(prepend=clock[:, :1] - 1)
    return _band_limit(impulses, width, draws)


def _ofdm(width: Tensor, samples: int, draws: Draws) -> Tensor:
    """Plain OFDM, whose symbols meet with a jump. All rows share one symbol length and prefix."""
    size = int(draws.log_uniform(64, 8192))
    period = size + int(size * draws.uniform(0, 0.25))
    is_used = torch.fft.fftfreq(size, device=draws.device).abs() <= (width / 2).clamp(min=1.1 / size)[:, None, None]
    symbols = torch.fft.ifft(qam_symbols(2, len(width), samples // period + 2, size, draws=draws) * is_used)
    start = int(draws.integers(period))
    return torch.cat([symbols, symbols[..., : period - size]], 2).flatten(1)[:, start : start + samples]


def _noise_like(width: Tensor, samples: int, draws: Draws) -> Tensor:
    return _band_limit(draws.normal(len(width), samples, dtype=torch.complex64), width, draws)


def _keyed_carrier(width: Tensor, samples: int, draws: Draws) -> Tensor:
    keyed = ask(torch.full_like(width, 2), 2 / width, samples, draws) + 0.01
    return torch.where(_chance(0.6, len(width), draws)[:, None], keyed, 1.0)


def _band_limit(signals: Tensor, width: Tensor, draws: Draws) -> Tensor:
    """Filter to `width`: root-raised-cosine edges from sheer to gentle, or a Butterworth's of order 4 to 16."""
    count, samples = signals.shape
    offset = torch.fft.fftfreq(samples, device=draws.device).abs() / (width.clamp(min=4 / samples)[:, None] / 2)
    edge = draws.uniform(0, 0.9, count, 1).square() + 1e-3
    cosine = torch.sin(torch.pi / 2 * ((1 - offset) / edge).clamp(0, 1))
    butterworth = (1 + offset.clamp(max=10) ** (2 * draws.log_uniform(4, 16, count, 1))).rsqrt() * (offset < 10)
    response = torch.where(_chance(0.75, count, draws)[:, None], cosine, butterworth)
    stop_band = amplitude(draws.uniform(-160, -45, count, 1)) / offset.clamp(min=1)
    return torch.fft.ifft(torch.fft.fft(signals) * response.maximum(stop_band))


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
