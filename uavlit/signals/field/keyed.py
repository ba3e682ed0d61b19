"""Digital transmitters with one carrier: amplitude, frequency and phase keying."""

import torch
from torch import Tensor

from uavlit.signals.field.rows import Rows
from uavlit.signals.filters import filtered, frequencies, gaussian, root_raised_cosine
from uavlit.signals.modulators.analog import fm
from uavlit.signals.modulators.ask import ask
from uavlit.signals.modulators.fsk import fsk
from uavlit.signals.modulators.qam import psk_points, qam_points, shaped_qam
from uavlit.signals.modulators.spreading import barker_spread, zigbee_shifts
from uavlit.signals.waveforms import frequency_modulate, ramp


def pulse_code(rows: Rows, pulses: int, longest_gap: Tensor) -> tuple[Tensor, Tensor]:
    """Alternating levels 1, 0, ... and their lengths in units of the shortest, `[batch, 2 * pulses]`.

    The codes are those of remotes and sensors: pulse width, pulse position, Manchester and plain bits.
    """
    code, bit, other = rows.uniform(0, 1), rows.chance(rows.uniform(0.25, 0.75), pulses), rows.chance(0.5, pulses)
    long, gap = rows.uniform(0.8, 3), rows.log_uniform(1, 9)
    runs = rows.uniform(0.004, 1, 2 * pulses).log2_().neg_().ceil_()
    by_width, by_position, manchester = code < 0.33, code < 0.58, code < 0.82
    on = torch.where(by_width, 1 + long * bit, torch.where(manchester, 1 + bit * ~by_position, runs[:, :pulses]))
    width_off = torch.where(rows.chance(0.65), 1 + long * ~bit, gap.sqrt())
    plain_off = torch.where(manchester, 1 + other, runs[:, pulses:])
    off = torch.where(
        by_width, width_off, torch.where(by_position, gap * (1 + bit * rows.uniform(0.5, 1.5)), plain_off)
    )

    place = ramp(pulses, code) % rows.log_uniform(12, 120).floor()
    preamble = place < rows.log_uniform(1, 24) * rows.chance(0.5)
    training = rows.log_uniform(1, 3)
    on, off = torch.where(preamble, training, on), torch.where(preamble, training, off)
    on = on + (place == 0) * rows.chance(0.3) * rows.log_uniform(2, 24)
    off = off + (place.roll(-1, 1) == 0) * rows.chance(0.6) * rows.log_uniform(3, 40)
    lengths = torch.stack([on, off.minimum(longest_gap)], 2).flatten(1)
    return (1 - ramp(2 * pulses, code) % 2).expand_as(lengths), lengths


def on_off(rows: Rows, fewest_symbols: float = 16) -> Tensor:
    """OOK from a cheap oscillator, which overshoots and is pulled in frequency at the start of each pulse."""
    pull = torch.where(rows.chance(0.18), rows.uniform(0.5, 0.97), rows.chance(0.3) * rows.log_uniform(0.02, 0.5))
    pull = pull * rows.bandwidth
    rate = ((rows.bandwidth - pull) / 2).maximum((fewest_symbols / rows.length).minimum(rows.bandwidth / 2))
    levels, lengths = pulse_code(rows, rows.count(0.25), longest_gap=(rows.length * rate / 10).clamp(min=2))
    heights = 1 + rows.chance(0.3) * rows.uniform(0, 0.3) * rows.uniform(-1, 1, levels.shape[1])
    gate = ask(levels * heights, lengths / rate, rows.samples, rate * rows.log_uniform(0.5, 200))
    lag = 1j * frequencies(gate) / (rate * rows.log_uniform(0.03, 1.5))
    transient = filtered(gate, lag / (1 + lag))
    floor = rows.chance(0.2) * rows.log_uniform(0.02, 1)
    envelope = gate * (1 + transient * rows.chance(0.4) * rows.uniform(-0.6, 0.8)) + floor
    envelope *= 1 + rows.chance(0.25) * rows.uniform(0, 0.3) * rows.wander(rate * rows.log_uniform(0.01, 0.5))
    # Some oscillators stop between pulses, and start again at any phase.
    restart = rows.chance(0.5) * (floor == 0) * (gate < 0.03) * rate * rows.wander(rate)
    glide = transient / transient.amax(1, keepdim=True).clamp(min=0.1) - 0.5
    stray = rows.chance(0.5) * rows.uniform(0, 1)  # a hand near a free-running oscillator moves it too
    glide = glide.clamp_(min=-0.5).lerp_(rows.wander(rate * rows.log_uniform(0.003, 0.1)) / 3, stray)
    return envelope * frequency_modulate(glide * (pull * rows.sign()) + restart)


def amplitude_keyed(rows: Rows) -> Tensor:
    """Plain ASK with 2 to 16 levels."""
    rate, order = rows.bandwidth / 2, 2 ** rows.log_uniform(1, 5).floor()
    levels = rows.uniform(0, order, rows.count(0.5)).floor() + rows.chance(0.3) * rows.uniform(0, 1)
    return ask(levels, 1 / rate, rows.samples, rate * rows.log_uniform(0.5, 20)) + 0j


def frequency_keyed(rows: Rows, symbol_rate: Tensor) -> Tensor:
    """Plain GFSK at a given symbol rate, with the deviation that fills the bandwidth."""
    deviation = ((rows.bandwidth - symbol_rate) / 2).maximum(symbol_rate / 4)
    bits = rows.chance(0.5, rows.count(2)) * 2.0 - 1
    return fsk(bits, 1 / symbol_rate, deviation, rows.samples, symbol_rate / 2)


def _zigbee(rows: Rows, chips: int) -> Tensor:
    """Most packets have their preamble of eight zeros."""
    symbols = rows.symbols(16, chips // 32 + 1)
    return zigbee_shifts((symbols * (ramp(symbols.shape[1], symbols) >= 8 * rows.chance(0.7))).long(), chips)


def narrow_shift(rows: Rows) -> Tensor:
    """GFSK, MSK, half-sine O-QPSK and 4FSK with tones about a symbol rate apart or less: BLE, 802.15.4, DMR."""
    four = rows.chance(0.3)
    index = torch.where(rows.chance(0.45), 0.5, rows.log_uniform(0.28, 1.6))
    index = torch.where(four, 0.7 * rows.log_uniform(1, 2) * rows.log_uniform(1, 2), index)  # between the outer tones
    rate = rows.bandwidth / (index + 0.6)
    count = rows.count(1.15)
    order = 2 + 2 * four
    spread = rows.chance(0.35) & (index == 0.5)
    levels = rows.symbols(order, count) * 2 / (order - 1) - 1
    manchester = torch.stack([levels, -levels], 2).flatten(1)[:, :count]
    levels = torch.where(spread, _zigbee(rows, count), torch.where(rows.chance(0.2) & ~four, manchester, levels))
    return _shift_keyed(
        rows,
        levels,
        torch.ones_like(levels),
        rate,
        index,
        cutoff=rows.log_uniform(0.27, 1.5) * (1 + 2 * spread),
        ringing=0.08 + 0.6 * four,
    )


def wide_shift(rows: Rows, widest_index: float = 144) -> Tensor:
    """FSK whose tones lie up to `widest_index` symbol rates apart, in any line code: sensors, meters, pagers."""
    index = (
        rows.log_uniform(1, widest_index**0.5, 2).prod(1, True).minimum(rows.bandwidth * rows.length / 16).clamp(min=1)
    )
    rate = rows.bandwidth / (index + 1.5)
    levels, lengths = pulse_code(rows, rows.count(0.2), longest_gap=rows.uniform(2, 8))
    coded, order = rows.chance(0.55), 2 ** (1 + rows.chance(0.15) * rows.log_uniform(1, 4.5).floor())
    plain = rows.symbols(order, levels.shape[1]) / (order - 1)
    levels, lengths = torch.where(coded, levels, plain) * 2 - 1, torch.where(coded, lengths, 1)
    return _shift_keyed(rows, levels * rows.sign(), lengths, rate, index, cutoff=rows.log_uniform(0.4, 100))


def _shift_keyed(
    rows: Rows,
    levels: Tensor,
    lengths: Tensor,
    rate: Tensor,
    index: Tensor,
    cutoff: Tensor,
    ringing: Tensor | float = 0.0,
) -> Tensor:
    """Frame the symbols with a bare carrier and a preamble, and modulate them. `cutoff` is in symbol rates."""
    number, symbols = ramp(levels.shape[1], rate), rows.length * rate
    bare = rows.chance(0.3) * rows.log_uniform(0.03, 0.95) * (symbols - 10).clamp(min=0)
    preamble = number < rows.chance(0.6) * rows.log_uniform(0.02, 0.95) * (symbols - bare)
    levels, lengths = torch.where(preamble, number % 2 * 2 - 1, levels), torch.where(preamble, 1, lengths)
    idle = rows.chance(0.7) * rows.sign()
    levels, lengths = torch.where(number == 0, idle, levels), lengths + (number == 0) * bare
    sent = lengths.cumsum(1) / symbols
    pause = rows.uniform(0.3, 1)
    levels = torch.where(rows.chance(0.2) & (sent > pause) & (sent < pause + rows.uniform(0, 0.25)), idle, levels)
    shift = ask(levels, lengths / rate, rows.samples)
    # Land mobile radios shape their symbols by a (root) raised cosine, which overshoots.
    place = frequencies(shift) / rate
    cosine = root_raised_cosine(place, rows.uniform(0.15, 0.5)) ** rows.uniform(1, 2) / place.clamp(max=0.8).sinc()
    shift = filtered(shift, torch.where(rows.chance(ringing), cosine, gaussian(place / cutoff)))
    # Two free-running oscillators jump in phase; a filter's slope makes one tone louder.
    jumps = rows.chance(0.12) * (index > 2) * shift.diff(prepend=shift[:, :1]) * rows.wander(rate) / 4
    tilt = 1 + shift * rows.chance(0.4) * rows.sign() * rows.log_uniform(0.04, 0.6)
    return tilt * fm(shift + jumps / (index * rate / 2), index * rate / 2)


def constellation(rows: Rows, count: int) -> Tensor:
    """`[batch, count]` symbols of unit power: BPSK, QPSK, π/4-QPSK, 8PSK, 16QAM or 64QAM."""
    order = 2 ** rows.uniform(1, 3.5).floor()
    turn = rows.chance(0.2) * (order == 4) * (ramp(count, order) % 8) / 2
    side = 4 + 4 * rows.chance(0.4)
    square = qam_points(rows.uniform(0, side, count).floor(), rows.uniform(0, side, count).floor(), side)
    return torch.where(rows.chance(0.3), square, psk_points(rows.uniform(0, order, count).floor() + turn, order))


def _spread(rows: Rows, count: int) -> Tensor:
    """Symbols, in some rows spread as in 802.11b."""
    symbols = constellation(rows, count)
    return torch.where(rows.chance(0.12), barker_spread(symbols, count), symbols)


def shaped_phase(rows: Rows) -> Tensor:
    """PSK and QAM with raised-cosine or root-raised-cosine pulses, some with Q half a symbol late."""
    rolloff, symbols = rows.log_uniform(0.12, 1), _spread(rows, -(-rows.count(1) // 64) * 64)
    rate = rows.bandwidth / (1 + 0.6 * rolloff)
    return shaped_qam(symbols, rate, rolloff, rows.samples, root=rows.chance(0.8), staggered=rows.chance(0.12))


def keyed_phase(rows: Rows) -> Tensor:
    """PSK and QAM with rectangular pulses."""
    rate = rows.bandwidth / 2
    return ask(_spread(rows, rows.count(0.5)), 1 / rate, rows.samples, rate * rows.log_uniform(0.5, 20))
