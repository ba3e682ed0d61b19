"""Training examples: single emissions as they look after an imperfect finder has cut them out.

They are made directly at the rate of their box, which fills the middle half of the band. That is far cheaper than
cutting them from scenes.
"""

import itertools
import math
from typing import NamedTuple

import torch
from torch import Tensor

from uavlit.results import FIELD_LABELS
from uavlit.signals.channel import add_noise, amplitude, mean_power
from uavlit.signals.draws import Draws
from uavlit.signals.field.families import FAMILIES, Family
from uavlit.signals.field.layout import BOX_WIDTH, RECORD_SAMPLES, WINDOW_SAMPLES, WINDOWS
from uavlit.signals.field.propagation import echoes, unsteady
from uavlit.signals.field.rows import Rows
from uavlit.signals.filters import band_edge, filtered, frequencies
from uavlit.signals.impairments.compression import limited
from uavlit.signals.impairments.converter import clipped
from uavlit.signals.impairments.iq_imbalance import with_image
from uavlit.signals.sampling import steps
from uavlit.signals.waveforms import phasor, ramp

WIDEST = max(family.fill[1] for family in FAMILIES) * BOX_WIDTH
CLICKS = 24  # of impulsive interference, at most
SURVIVE_CLIPPING = ("ASK", "FSK", "CHIRP", "FM", "TONE")


class Examples(NamedTuple):
    """Zero-padded complex `records[batch, 4096]`, their `lengths`, and `labels` as indices into `FIELD_LABELS`."""

    records: Tensor
    lengths: Tensor
    labels: Tensor


def examples(count: int, draws: Draws) -> Examples:
    """`count` examples in random order, with each family in proportion to its share."""
    made = [
        _transmitted(family, rows, draws) for family, rows in zip(FAMILIES, _counts(count, draws), strict=True) if rows
    ]
    wave, traits = (torch.cat(parts) for parts in zip(*made, strict=True))
    bandwidth, length, least, overdrive_db, label = traits.split(1, dim=1)
    rows = Rows(bandwidth, WIDEST, length, RECORD_SAMPLES, draws)
    inside = rows.time < length

    room = (BOX_WIDTH - bandwidth).clamp(min=0) / 2
    offset = rows.uniform(-1, 1) * (room * rows.uniform(0, 2).clamp(max=1) + 0.04)
    drift = rows.log_uniform(0.002, 0.1) * (bandwidth + room)
    windowed = (length == RECORD_SAMPLES) & rows.chance(0.75)
    gate = _gate(rows, least, windowed, repeats=label != FIELD_LABELS.index("TONE"))
    wave = _out_of_step(rows, wave, windowed).mul_(unsteady(rows, drift, offset)).mul_(gate)
    spectrum = torch.fft.fft(wave, norm="ortho").mul_(echoes(rows, deepest=1.0))
    spectrum *= (mean_power(spectrum)[:, None] * RECORD_SAMPLES / length + 1e-12).rsqrt()

    snr_db = torch.where(rows.chance(0.1), rows.uniform(-5, 6), rows.uniform(3, 14) * rows.uniform(1, 3.5))
    spectrum += _neighbours(rows, spectrum, label)
    spectrum.addcmul_(rows.noise(), amplitude(-snr_db) / math.sqrt(BOX_WIDTH))
    heard = _converted(rows, torch.fft.ifft(spectrum, norm="ortho"), offset, overdrive_db.minimum(snr_db - 6))
    heard = filtered(heard, _passband(rows, heard)).mul_(inside)
    heard.view(count, WINDOWS, -1).mul_(phasor(windowed * rows.uniform(0, 1, WINDOWS))[..., None])
    order = draws.permutation(count)
    return Examples(heard[order], length[order, 0].long(), label[order, 0].long())


def varied(recorded: Examples, draws: Draws) -> Examples:
    """Examples as they might also have been recorded: a little off tune, half of them mirrored, and noisier."""
    records, length = recorded.records, recorded.lengths[:, None].float()
    rows = Rows(torch.full_like(length, BOX_WIDTH), BOX_WIDTH, length, RECORD_SAMPLES, draws)
    records = torch.complex(records.real, records.imag * rows.sign()) * phasor(rows.time * rows.uniform(-0.03, 0.03))
    power = mean_power(records) * RECORD_SAMPLES / recorded.lengths
    noisy = add_noise(records, rows.uniform(5, 50)[:, 0], draws, power)
    return recorded._replace(records=noisy * (rows.time < length))


def _counts(count: int, draws: Draws) -> list[int]:
    """Rows for each family, by systematic sampling. The seed is its random start, since a GPU is slow to answer."""
    start, total = draws.generator.initial_seed() % 1000 / 1000, sum(family.share for family in FAMILIES)
    shares = itertools.accumulate((family.share for family in FAMILIES), initial=0.0)
    return [b - a for a, b in itertools.pairwise(int(share / total * count + start) for share in shares)]


def _transmitted(family: Family, count: int, draws: Draws) -> tuple[Tensor, Tensor]:
    """Clean waveforms, and for each its bandwidth, length, least length, greatest overdrive and label."""
    kind, place = draws.uniform(0, 1, 2, count, 1)
    emptiest, fullest = family.fill
    fill = torch.where(kind < 0.15, fullest**place, 0.72 + 0.4 * place)
    fill = torch.where(kind > (0.5 if emptiest < 0.1 else 0.72), 0.8 * (emptiest / 0.8) ** place, fill)
    bandwidth = fill.clamp(max=fullest) * BOX_WIDTH
    least = (family.least_cycles / bandwidth).clamp(32, RECORD_SAMPLES)
    length = (least * (RECORD_SAMPLES / least) ** draws.uniform(0, 1.8, count, 1)).clamp(max=RECORD_SAMPLES).round()
    wave = family.make(Rows(bandwidth, fullest * BOX_WIDTH, length, RECORD_SAMPLES, draws))
    constants = (25.0 if family.label in SURVIVE_CLIPPING else 3.0, FIELD_LABELS.index(family.label))
    return wave, torch.cat([bandwidth, length, least, *(torch.full_like(least, value) for value in constants)], 1)


def _gate(rows: Rows, least: Tensor, windowed: Tensor, repeats: Tensor) -> Tensor:
    """When the transmitter is on, and how loud. A box may have slack at each end, or span several packets."""
    slack = rows.chance(0.55, 2) * rows.log_uniform(0.004, 0.3, 2) * rows.length
    several = rows.chance(0.25) & repeats
    packet = (least / 2).maximum(rows.length * rows.log_uniform(0.05, 0.5)).minimum(rows.length / 2)
    on = torch.where(several, packet * (1 + rows.chance(0.4) * rows.uniform(-0.3, 1, 20)), rows.samples)
    off = packet * rows.log_uniform(0.03, 1.5) * rows.uniform(0.7, 1.3, 20)
    durations = torch.stack([torch.cat([slack[:, :1], off[:, 1:]], 1), on], 2).flatten(1)
    loudness = amplitude(rows.chance(0.4) * rows.uniform(-12, 0, 20))
    gate = steps(torch.stack([torch.zeros_like(on), loudness], 2).flatten(1), durations, rows.samples)
    rise = (rows.length * rows.log_uniform(1e-4, 0.05)).clamp(min=1)
    ends = (rows.time - slack[:, :1]).minimum(rows.length - slack[:, 1:] - rows.time)
    blocked = (rows.time / rows.length - rows.uniform(0, 1)).abs_() < rows.chance(0.15) * rows.uniform(0, 0.07)
    gate = torch.where(blocked, gate * rows.uniform(0, 0.5), gate)  # by a strong burst elsewhere in the band
    # Windows fall between the packets of a sparse train, and on peaks and nulls of slow fading.
    missed = rows.chance(rows.chance(0.2) * rows.uniform(0, 0.8), WINDOWS) & repeats
    missed &= ramp(WINDOWS, least) != rows.uniform(2, WINDOWS - 2).floor()
    faded = amplitude(rows.chance(0.2) * rows.uniform(0, 12) * rows.uniform(-1, 0, WINDOWS))
    gate.view(len(rows), WINDOWS, -1).mul_(torch.where(windowed, faded * ~missed, 1)[..., None])
    return gate.mul_(ends.div_(rise).clamp_(0, 1))


def _neighbours(rows: Rows, spectrum: Tensor, label: Tensor) -> Tensor:
    """Another row's signal: in the next channel, or weak in this one, or one of the same label that collides."""
    twin = rows.chance(0.08) & (label == label.roll(1, 0))
    before = torch.arange(len(rows), device=spectrum.device).roll(1)
    other, beside = torch.where(twin[:, 0], before, rows.draws.permutation(len(rows))), rows.chance(0.7)
    center = beside * rows.sign() * (BOX_WIDTH / 2 + rows.bandwidth[other] / 2 + rows.uniform(0, 0.2))
    level_db = torch.where(beside, rows.uniform(-20, 8), rows.uniform(-30, -7))
    center = torch.where(twin, rows.sign() * rows.uniform(0, (BOX_WIDTH - rows.bandwidth).clamp(0.05, 0.35)), center)
    gain = torch.where(twin, amplitude(rows.uniform(-10, 0)), rows.chance(0.25) * amplitude(level_db))
    source = frequencies(spectrum) - center
    bins = (source * rows.samples).floor_().long().bitwise_and_(rows.samples - 1)
    return spectrum[other].gather(1, bins).mul_(gain * (source.abs() < 0.5))


def _converted(rows: Rows, signal: Tensor, offset: Tensor, overdrive_db: Tensor) -> Tensor:
    """Through a receiver that may clip. Where its own 0 Hz is in view, so are its spike and its image."""
    near = rows.chance(0.45)
    zero = torch.where(near, offset + rows.sign() * rows.log_uniform(0.001, 0.4), rows.uniform(-0.5, 0.5))
    oscillator = phasor(rows.time * zero)
    signal = with_image(signal * oscillator.conj_physical(), torch.where(near, rows.uniform(14, 50), 200))
    signal += (near | rows.chance(0.15)) * amplitude(rows.uniform(-40, 1))
    clicks = rows.noise(CLICKS) * rows.chance(rows.chance(0.12) * rows.length / rows.samples, CLICKS)
    when = ((ramp(CLICKS, zero) + rows.uniform(0, 0.99, CLICKS)) * (rows.length / CLICKS).floor()).long()
    signal.scatter_(1, when, signal.gather(1, when) + clicks * rows.log_uniform(0.5, 8))
    full_scale = torch.where(rows.chance(0.4), amplitude(-rows.uniform(-6, overdrive_db)), 1e3)
    square = near | rows.chance(0.3)  # otherwise the harmonics fall out of view, and the envelope alone is limited
    signal = clipped(signal, torch.where(square, full_scale, 1e3))
    return limited(signal, full_scale * (1 + square) ** 0.5).mul_(oscillator)


def _passband(rows: Rows, signal: Tensor) -> Tensor:
    """Some recordings end at the box's edges or just beyond: the signal fills the band, or it was filtered."""
    edges = torch.where(rows.chance(0.35, 2), rows.uniform(0.24, 0.26, 2), rows.uniform(0.24, 0.5, 2))
    edges = torch.where(rows.chance(0.6), edges[:, :1], edges) + rows.chance(0.65)
    frequency = frequencies(signal)
    beyond = (frequency - edges[:, 1:]).maximum(-frequency - edges[:, :1])
    softness, tilt = rows.log_uniform(0.001, 0.05), rows.uniform(-1, 1) * rows.log_uniform(0.2, 3)
    droop = rows.chance(0.3) * rows.uniform(0, 30)  # up to 16 dB at the box's edges
    return band_edge(beyond, softness).mul_((frequency * (tilt - droop * frequency)).exp_())


def _out_of_step(rows: Rows, wave: Tensor, windowed: Tensor) -> Tensor:
    """Shuffle the eighths of most `windowed` rows, so that they look like windows from a longer emission."""
    places = ramp(WINDOWS, rows.length) + windowed * rows.chance(0.7) * rows.uniform(0, WINDOWS, WINDOWS)
    windows = wave.view(len(rows), WINDOWS, WINDOW_SAMPLES)
    return windows[torch.arange(len(rows), device=wave.device)[:, None], places.argsort(1)].flatten(1)
