"""Signals of every shape in time and frequency, from which the blind SNR estimator learns."""

import math

import torch
from torch import Tensor

from uavlit.signals.channel import amplitude, rayleigh, unit_power
from uavlit.signals.draws import Draws
from uavlit.signals.filters import filtered, frequencies, root_raised_cosine
from uavlit.signals.messages import levels, qam_symbols, symbol_durations
from uavlit.signals.modulators.ask import ask
from uavlit.signals.modulators.fsk import fsk
from uavlit.signals.modulators.ofdm import ofdm
from uavlit.signals.modulators.qam import shaped_qam
from uavlit.signals.modulators.switched_fsk import switched_fsk
from uavlit.signals.waveforms import frequency_modulate, phasor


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
            signals[rows] = kind(width[rows, None], samples, draws).to(signals.dtype)
    if len(rows := (_chance(0.55, len(width), draws) & ~plain_fsk).nonzero()[:, 0]):
        signals[rows] = _band_limit(signals[rows], width[rows, None] * draws.uniform(0.8, 1.3, len(rows), 1), draws)
    return signals


def _fsk(width: Tensor, samples: int, draws: Draws) -> Tensor:
    """Like the other kinds, for a column `width[batch, 1]`."""
    index = torch.where(_chance(0.5, len(width), draws), 0.5, draws.log_uniform(0.3, 5, len(width)))[:, None]
    tones = draws.choice((2, 2, 2, 4), *width.shape)
    rate = width / (1 + index * (tones - 1))
    durations = symbol_durations(1 / rate, samples, draws)
    shifts = levels(tones, *durations.shape, draws=draws) - (tones - 1) / 2
    # A Gaussian filter of time-bandwidth product 0.3 to 1 makes GFSK of some.
    cutoff = torch.where(_chance(0.25, len(width), draws)[:, None], draws.uniform(0.3, 1, *width.shape) * rate, 1e3)
    return fsk(shifts, durations, index * rate, samples, cutoff)


def _switched_tones(width: Tensor, samples: int, draws: Draws) -> Tensor:
    index = draws.log_uniform(0.5, 5, *width.shape)
    rate = width / (1 + index)
    durations = symbol_durations(1 / rate, samples, draws)
    signs = draws.choice((-1.0, 1.0), *durations.shape)
    return switched_fsk(signs, durations, index * rate / 2, draws.uniform(0, 1, *width.shape), samples)


def _rectangular_qam(width: Tensor, samples: int, draws: Draws) -> Tensor:
    durations = symbol_durations(2 / width, samples, draws)
    return ask(qam_symbols(2 + 2 * int(draws.integers(2)), *durations.shape, draws=draws), durations, samples)


def _shaped_qam(width: Tensor, samples: int, draws: Draws) -> Tensor:
    """Always filtered, or the modulator's faint images would set the floor at a high SNR."""
    rolloff = draws.log_uniform(0.02, 0.8, *width.shape)
    rate = width / (1 + rolloff / 2)
    symbols = qam_symbols(4, len(width), 64 * math.ceil(samples * rate.max() / 64), draws=draws)
    return _band_limit(shaped_qam(symbols, rate, rolloff, samples), width, draws)


def _ofdm(width: Tensor, samples: int, draws: Draws) -> Tensor:
    """Plain OFDM, whose symbols meet with a jump. All rows share one symbol length and prefix.

    Both are whole samples, and the grid spans the whole band, so that the modulator leaves no images.
    """
    size = 16 * int(draws.log_uniform(4, 512))
    prefix = int(size * draws.uniform(0, 0.25))
    carriers = torch.arange(size, device=draws.device) - size // 2
    is_used = (carriers + 0.5).abs() < (width[..., None] * size / 2).clamp(min=1)
    start = int(draws.integers(size + prefix))
    grid = qam_symbols(2, len(width), (start + samples) // (size + prefix) + 1, size, draws=draws) * is_used
    spacing = torch.full_like(width, 1 / size, dtype=torch.float64)
    return ofdm(grid, spacing, torch.full_like(spacing, prefix / size), start + samples)[:, start:]


def _noise_like(width: Tensor, samples: int, draws: Draws) -> Tensor:
    return _band_limit(draws.normal(len(width), samples, dtype=torch.complex64), width, draws)


def _keyed_carrier(width: Tensor, samples: int, draws: Draws) -> Tensor:
    durations = symbol_durations(2 / width, samples, draws)
    keyed = ask(levels(2, *durations.shape, draws=draws), durations, samples) + 0.01
    return torch.where(_chance(0.6, len(width), draws)[:, None], keyed, 1.0)


def _band_limit(signals: Tensor, width: Tensor, draws: Draws) -> Tensor:
    """Filter to `width`: root-raised-cosine edges from sheer to gentle, or a Butterworth's of order 4 to 16."""
    count, samples = signals.shape
    offset = frequencies(signals).abs() / (width.clamp(min=4 / samples) / 2)
    edge = draws.uniform(0, 0.9, count, 1).square() + 1e-3
    cosine = root_raised_cosine(offset + (edge - 1) / 2, edge)  # moved so that it ends at an offset of 1
    butterworth = (1 + offset.clamp(max=10) ** (2 * draws.log_uniform(4, 16, count, 1))).rsqrt() * (offset < 10)
    response = torch.where(_chance(0.75, count, draws)[:, None], cosine, butterworth)
    stop_band = amplitude(draws.uniform(-160, -45, count, 1)) / offset.clamp(min=1)
    return filtered(signals, response.maximum(stop_band))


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
