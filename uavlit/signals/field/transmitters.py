"""A transmitter's packets, and how they are put into a recording."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from scipy.fft import next_fast_len
from torch import Tensor

from uavlit.errors import UserError
from uavlit.results import Emission
from uavlit.signals.channel import instant_power
from uavlit.signals.draws import Draws
from uavlit.signals.field import keyed, wideband
from uavlit.signals.field.families import FAMILIES, Family
from uavlit.signals.field.propagation import echoes, unsteady
from uavlit.signals.field.receiver import Receiver
from uavlit.signals.field.rows import Rows

NARROWEST_BOX = 1 / 512  # of the sample rate: the width of a tone's box
MARGIN = 32  # silent samples around a packet at its own rate, for echoes and the filter's ringing


@dataclass(frozen=True)
class Transmitter:
    """Sends one packet of `duration_s` at each of `starts_s`, on the matching one of `centers_hz` (offsets).

    `snr_db` is the packet's mean power over the noise within its box. `symbol_rate_hz` asks for a plain waveform:
    GFSK for `FSK`, LoRa for `CHIRP` (bandwidth / 2**SF), and for `OFDM` it is the carrier spacing. Otherwise the
    waveform is drawn from `family`, or from any family with this label. The packets take turns among so many
    `waveforms`. Each may have its own of `gains_db`, and stop after its own of the `shares` of the duration.
    A waveform is made over `skirts` times its bandwidth, and at least 20 times if its pulses are rectangular.
    """

    label: str
    bandwidth_hz: float
    duration_s: float
    snr_db: float
    starts_s: Sequence[float]
    centers_hz: Sequence[float]
    symbol_rate_hz: float | None = None
    family: Family | None = None
    waveforms: int = 1
    gains_db: Sequence[float] = (0.0,)
    shares: Sequence[float] = (1.0,)
    skirts: float = 3.0


class _Waveform(NamedTuple):
    """A centred spectrum, for a power of 1 from sample `first` to `last`, and its box's band about the carrier."""

    spectrum: Tensor
    first: float
    last: float
    low: float
    high: float


def pick_family(draws: Draws, label: str | None = None) -> Family:
    families = [family for family in FAMILIES if family.packet and label in (None, family.label)]
    if not families:
        raise UserError(f"no transmitter has the label {label!r}")
    shares = torch.tensor([float(family.share) for family in families])
    return families[int(torch.multinomial(shares, 1, generator=draws.generator))]


def transmit(
    transmitter: Transmitter, samples: Tensor, sample_rate_hz: float, receiver: Receiver, draws: Draws
) -> list[Emission]:
    """Add the packets to `samples` in place, and return the true boxes of what lies within their time and band.

    Powers are in units of the receiver's `noise_dbfs`.
    """
    waveforms, size, lead = _waveforms(transmitter, sample_rate_hz, draws)
    own = map(itertools.cycle, (waveforms, transmitter.gains_db, transmitter.shares))
    packets = zip(transmitter.starts_s, transmitter.centers_hz, *own, strict=False)
    truth, (lowest, highest) = [], receiver.passband
    made: list[tuple[int, int, float]] = []
    for start_s, together in itertools.groupby(packets, key=lambda packet: packet[0]):
        origin, parts, spectra, stop = round(start_s * sample_rate_hz - lead), [], [], size
        for _, center_hz, waveform, gain_db, share in together:
            shift, last = round(center_hz / sample_rate_hz * size), lead + share * (waveform.last - lead)
            low, high = max(waveform.low + shift / size, lowest), min(waveform.high + shift / size, highest)
            begin, end = max(origin + waveform.first, 0), min(origin + last, len(samples))
            if low >= high or begin >= end:
                continue
            density = receiver.noise_density(low, high)
            level = density * (waveform.high - waveform.low) * 10 ** ((transmitter.snr_db + gain_db) / 10)
            first, spectrum = _in_view(waveform.spectrum, shift, size, receiver)
            seen = level * float(torch.vdot(spectrum, spectrum).real) / size / (waveform.last - waveform.first)
            power_db, snr_db = (10 * math.log10(seen / unit + 1e-30) for unit in (1, density * (high - low)))
            times = begin / sample_rate_hz, (end - begin) / sample_rate_hz
            edges_hz = low * sample_rate_hz, high * sample_rate_hz
            truth.append(Emission(*times, *edges_hz, transmitter.label, 1.0, power_db, snr_db))
            parts.append((id(waveform), first, level))
            spectra.append(spectrum)
            stop = size if share == 1 else round(last)
        if parts:
            gain = parts[0][2]
            if (shape := [(number, first, level / gain) for number, first, level in parts]) != made:
                wave, made = _at_full_rate(spectra, shape, size), shape  # else the last one serves again
            cut = wave[max(-origin, 0) : min(stop, len(samples) - origin)]
            samples[max(origin, 0) :][: len(cut)].add_(cut, alpha=math.sqrt(gain))
    return truth


def _waveforms(transmitter: Transmitter, sample_rate_hz: float, draws: Draws) -> tuple[list[_Waveform], int, float]:
    """They are made at a low rate of their own. Also the samples that each spans, and those before its start."""
    family, count = transmitter.family or pick_family(draws, transmitter.label), transmitter.waveforms
    bandwidth, duration = transmitter.bandwidth_hz / sample_rate_hz, transmitter.duration_s * sample_rate_hz
    rate = max(min(bandwidth * max(20 * family.rectangular, transmitter.skirts), 1), 2 * bandwidth, 64 / duration)
    size = next_fast_len(math.ceil(duration + 2 * MARGIN / rate), real=True)
    own_size = next_fast_len(math.ceil(size * rate), real=True)
    rate = own_size / size
    length, column = round(duration * rate), torch.ones(count, 1)
    rows = Rows(column * (bandwidth / rate), bandwidth / rate, column * length, own_size, draws)
    waves = (_plain(transmitter, rows) if transmitter.symbol_rate_hz else family.make(rows))[:, :length]
    padded, spans = waves.new_zeros(count, own_size), []
    for wave, row in zip(waves, padded, strict=True):
        first, last = 0, len(wave)
        if transmitter.label in ("ASK", "OFDM"):  # it may begin or end with a gap or with empty symbols
            on = ((envelope := instant_power(wave)) >= 0.01 * envelope.max()).nonzero()
            first, last = int(on[0]), int(on[-1]) + 1
        row[MARGIN + first : MARGIN + last] = wave[first:last]
        spans.append(((MARGIN + first) / rate, (MARGIN + last) / rate))
    padded *= unsteady(rows, rows.bandwidth * rows.log_uniform(0.001, 0.05))
    spectra, waveforms = torch.fft.fftshift(torch.fft.fft(padded).mul_(echoes(rows)), 1), []
    for spectrum, (begin, end) in zip(spectra, spans, strict=True):
        power = instant_power(spectrum).cumsum(0, dtype=torch.float64)
        spectrum *= math.sqrt(size * (end - begin) / max(float(power[-1]), 1e-30))
        low, high = -bandwidth / 2, bandwidth / 2
        if not family.rectangular:
            edges = torch.searchsorted(power, power[-1] * torch.tensor([0.005, 0.995]))
            low, high = ((edges - own_size // 2) / size).tolist()
        widening = max(NARROWEST_BOX - (high - low), 0) / 2
        waveforms.append(_Waveform(spectrum, begin, end, low - widening, high + widening))
    return waveforms, size, MARGIN / rate


def _plain(transmitter: Transmitter, rows: Rows) -> Tensor:
    assert transmitter.symbol_rate_hz
    cycles_a_symbol = transmitter.bandwidth_hz / transmitter.symbol_rate_hz
    if transmitter.label == "OFDM":
        return wideband.multicarrier(rows, max(round(cycles_a_symbol), 2), varied=False)
    if transmitter.label not in ("FSK", "CHIRP"):
        raise UserError(f"a symbol rate can be given for FSK, CHIRP and OFDM, but not for {transmitter.label}")
    return (keyed.frequency_keyed if transmitter.label == "FSK" else wideband.chirps)(
        rows, rows.bandwidth / cycles_a_symbol
    )


def _in_view(spectrum: Tensor, shift: int, size: int, receiver: Receiver) -> tuple[int, Tensor]:
    """What the receiver passes of a centred spectrum that is moved by `shift` of its `size` bins, and from which."""
    lowest = shift - len(spectrum) // 2
    first = max(lowest, -(size // 2))
    spectrum = spectrum[first - lowest : max((size + 1) // 2 - lowest, 0)]
    if receiver.channel_filter:
        spectrum = spectrum * receiver.channel_filter.response((first + torch.arange(len(spectrum))) / size)
    return first, spectrum


def _at_full_rate(spectra: list[Tensor], shape: list[tuple[int, int, float]], size: int) -> Tensor:
    wide = spectra[0].new_zeros(size)
    for spectrum, (_, first, level) in zip(spectra, shape, strict=True):
        negative = min(max(-first, 0), len(spectrum))
        wide[first % size :][:negative].add_(spectrum[:negative], alpha=math.sqrt(level))
        wide[max(first, 0) :][: len(spectrum) - negative].add_(spectrum[negative:], alpha=math.sqrt(level))
    return torch.fft.ifft(wide)
