"""A transmitter's packets, and how they are put into a recording."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import torch
from scipy.fft import next_fast_len
from torch import Tensor

from uavlit.errors import UserError
from uavlit.results import Emission
from uavlit.signals.channel import instant_power, mean_power
from uavlit.signals.draws import Draws
from uavlit.signals.field import keyed, wideband
from uavlit.signals.field.families import FAMILIES, Family
from uavlit.signals.field.propagation import echoes, unsteady
from uavlit.signals.field.rows import Rows

NARROWEST_BOX = 1 / 512  # of the sample rate: the width of a tone's box
MARGIN = 32  # silent samples around a packet at its own rate, for echoes and the filter's ringing


@dataclass(frozen=True)
class Transmitter:
    """Sends one packet of `duration_s` at each of `starts_s`, on the matching one of `centers_hz` (offsets).

    `snr_db` is the packet's mean power over the noise within its box. `symbol_rate_hz` asks for a plain waveform:
    GFSK for `FSK`, LoRa for `CHIRP` (bandwidth / 2**SF), and for `OFDM` it is the carrier spacing. Otherwise the
    waveform is drawn from `family`, or from any family with this label. All packets carry the same data.
    """

    label: str
    bandwidth_hz: float
    duration_s: float
    snr_db: float
    starts_s: Sequence[float]
    centers_hz: Sequence[float]
    symbol_rate_hz: float | None = None
    family: Family | None = None


def pick_family(draws: Draws, label: str | None = None) -> Family:
    families = [family for family in FAMILIES if family.packet and label in (None, family.label)]
    if not families:
        raise UserError(f"no transmitter has the label {label!r}")
    shares = torch.tensor([float(family.share) for family in families])
    return families[int(torch.multinomial(shares, 1, generator=draws.generator))]


def transmit(
    transmitter: Transmitter,
    samples: Tensor,
    sample_rate_hz: float,
    noise_density: Callable[[float, float], float],
    draws: Draws,
) -> list[Emission]:
    """Add the packets to `samples` in place, and return the true boxes of what lies within its time and band.

    `noise_density(low, high)` is the noise power per unit of frequency there, all in cycles a sample.
    """
    family = transmitter.family or pick_family(draws, transmitter.label)
    bandwidth, duration = transmitter.bandwidth_hz / sample_rate_hz, transmitter.duration_s * sample_rate_hz
    # Keying splatters far beyond its box, so it is made at a higher rate than the rest.
    rate = max(min(bandwidth * (20 if family.rectangular else 3), 1), 2 * bandwidth, 64 / duration)
    size = next_fast_len(math.ceil(duration + 2 * MARGIN / rate), real=True)
    own_size = next_fast_len(math.ceil(size * rate), real=True)
    rate = own_size / size
    spectrum, first, last = _packet(transmitter, family, bandwidth / rate, round(duration * rate), own_size, draws)
    power = instant_power(spectrum).cumsum(0, dtype=torch.float64)
    spectrum *= size * math.sqrt((last - first) / own_size / float(power[-1]))  # unit power while it is on
    low, high = -bandwidth / 2, bandwidth / 2
    if not family.rectangular:
        edges = torch.searchsorted(power, power[-1] * torch.tensor([0.005, 0.995]))
        low, high = ((edges - own_size // 2) / size).tolist()
    widening = max(NARROWEST_BOX - (high - low), 0) / 2

    truth, tuned = [], lru_cache(1)(partial(_at_full_rate, spectrum, size))
    for start_s, center_hz in zip(transmitter.starts_s, transmitter.centers_hz, strict=True):
        shift, origin = round(center_hz / sample_rate_hz * size), round(start_s * sample_rate_hz - MARGIN / rate)
        band = max(low - widening + shift / size, -0.5), min(high + widening + shift / size, 0.5)
        begin, end = max(origin + first / rate, 0), min(origin + last / rate, len(samples))
        if band[0] >= band[1] or begin >= end:
            continue
        density = noise_density(*band)
        level = density * (high - low + 2 * widening) * 10 ** (transmitter.snr_db / 10)
        wave = tuned(shift)[max(-origin, 0) : len(samples) - origin]
        samples[max(origin, 0) : origin + size].add_(wave, alpha=math.sqrt(level))
        seen = level * float(mean_power(wave)) * len(wave) / (end - begin)
        power_db = 10 * math.log10(seen + 1e-30)
        snr_db = power_db - 10 * math.log10(density * (band[1] - band[0]))
        times = begin / sample_rate_hz, (end - begin) / sample_rate_hz
        low_hz, high_hz = (edge * sample_rate_hz for edge in band)
        truth.append(Emission(*times, low_hz, high_hz, transmitter.label, 1.0, power_db, snr_db))
    return truth


def _packet(
    transmitter: Transmitter, family: Family, bandwidth: float, length: int, size: int, draws: Draws
) -> tuple[Tensor, int, int]:
    """The centred spectrum of one packet in `size` samples after its path, and the samples where it starts and ends."""
    rows = Rows(torch.tensor([[bandwidth]]), bandwidth, torch.tensor([[float(length)]]), size, draws)
    wave = (_plain(transmitter, rows) if transmitter.symbol_rate_hz else family.make(rows))[0, :length]
    first, last = 0, len(wave)
    if transmitter.label in ("ASK", "OFDM"):  # it may begin or end with a gap or with empty symbols
        envelope = instant_power(wave)
        on = (envelope >= 0.01 * envelope.max()).nonzero()
        first, last = int(on[0]), int(on[-1]) + 1
    padded = wave.new_zeros(1, size)
    padded[0, MARGIN + first : MARGIN + last] = wave[first:last]
    padded *= unsteady(rows, rows.bandwidth * rows.log_uniform(0.001, 0.05))
    spectrum = torch.fft.fft(padded) * echoes(rows)
    return torch.fft.fftshift(spectrum[0]), MARGIN + first, MARGIN + last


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


def _at_full_rate(spectrum: Tensor, size: int, shift: int) -> Tensor:
    """The `size` samples of a centred spectrum moved by `shift` bins. What leaves the receiver's band is lost."""
    wide = spectrum.new_zeros(size)
    lowest = shift - len(spectrum) // 2
    for begin, end, wrap in ((-(size // 2), 0, size), (0, (size + 1) // 2, 0)):
        begin, end = max(begin, lowest), min(end, lowest + len(spectrum))
        if begin < end:
            wide[begin + wrap : end + wrap] = spectrum[begin - lowest : end - lowest]
    return torch.fft.ifft(wide)
