"""Transmitters that spread over their band: OFDM, chirps, and interference that fits no class."""

import torch
from torch import Tensor

from uavlit.signals.field.keyed import constellation
from uavlit.signals.field.rows import Rows
from uavlit.signals.filters import band_edge, filtered, frequencies, smooth
from uavlit.signals.modulators.lora import lora
from uavlit.signals.modulators.ofdm import ofdm, zadoff_chu
from uavlit.signals.waveforms import ramp


def multicarrier(rows: Rows, carriers: int, varied: bool = True) -> Tensor:
    """OFDM with a cyclic prefix and an empty centre carrier. `varied` adds pilots, training, loads and filters."""
    symbols = rows.count(1 / carriers)
    grid = constellation(rows, symbols * carriers).view(-1, symbols, carriers)
    if varied:
        single_carrier = rows.chance(0.1 if carriers % 12 == 0 else 0)[..., None]  # as LTE's uplink is
        grid = torch.where(single_carrier, torch.fft.fft(grid, norm="ortho"), grid)
        steady = rows.chance(rows.chance(0.3) * 0.06, carriers)[:, None]
        grid = torch.where(steady, grid[:, :1], grid)
        grid = _with_training(rows, grid) * _load(rows, symbols, carriers)
    prefix = torch.where(rows.chance(0.6), 0.25 if carriers < 64 else 0.07, rows.log_uniform(0.04, 0.25))
    wave = ofdm(grid, rows.bandwidth / (carriers + 1), prefix, rows.samples)
    return _cut_to(rows, wave, rows.bandwidth * torch.where(rows.chance(0.4), 1.04, 100)) if varied else wave


def _cut_to(rows: Rows, wave: Tensor, width: Tensor) -> Tensor:
    """Through a transmitter's steep filter."""
    return filtered(wave, band_edge(frequencies(wave).abs() / width - 0.5, 1 / rows.log_uniform(25, 400)))


def _with_training(rows: Rows, grid: Tensor) -> Tensor:
    """Put in Wi-Fi's sparse and repeated preamble, or Zadoff-Chu symbols as in LTE and DroneID."""
    _, symbols, carriers = grid.shape
    symbol, carrier = ramp(symbols, grid.real)[:, None], ramp(carriers, grid.real)
    kind = rows.uniform(0, 1)[..., None]
    preamble = grid[:, :1] * torch.where(symbol < 2, 2.0 * (carrier % 4 == 2), 1.0)
    grid = torch.where((kind < (0.6 if carriers < 128 else 0.1)) & (symbol < 4), preamble, grid)
    root = torch.where(rows.chance(0.5, symbols), rows.sign(), rows.uniform(1, carriers, symbols).floor())[..., None]
    due = (symbol + 1) % rows.uniform(2, 6).floor()[..., None] == 0
    return torch.where((kind > (0.8 if carriers < 128 else 0.6)) & due, zadoff_chu(root, carriers + 1)[..., 1:], grid)


def _load(rows: Rows, symbols: int, carriers: int) -> Tensor:
    """The gain of each cell. A lightly loaded base station sends only some blocks of 12 carriers, and its pilots."""
    symbol, carrier = (torch.arange(count, device=rows.draws.device) for count in (symbols, carriers))
    share = torch.where(rows.chance(0.5 if carriers > 64 else 0), rows.uniform(-0.3, 1), 1)
    shape = (len(rows), symbols, carriers // 12 + 1)
    blocks = rows.chance(share, shape[1] * shape[2]) * (1 + (share < 1) * rows.uniform(-0.4, 0.4, shape[1] * shape[2]))
    span, width = rows.log_uniform(1, 14).long(), rows.log_uniform(1, 25).long() * 12
    used = blocks.view(shape).gather(1, (symbol // span)[..., None].expand(shape))
    used = used.gather(2, (carrier // width)[:, None].expand(-1, symbols, -1))
    in_frame = ((symbol + rows.uniform(0, 14).long()) % 14)[..., None]
    antennas = 1 + rows.chance(0.6)[..., None]
    pilots = (in_frame % 7 % 4 == 0) & ((carrier + 3 * (in_frame % 7 // 4)) % (6 // antennas) == 0)
    control = (in_frame == 0) & rows.chance(rows.uniform(0.1, 1), carriers // 4 + 1)[:, None, carrier // 4]
    return torch.where(pilots | control, 1, used)


def chirps(rows: Rows, symbol_rate: Tensor, coded: Tensor | bool = True) -> Tensor:
    """Chirps that run up or down: a preamble, two reversed chirps, then (if `coded`) cyclically shifted ones."""
    number = ramp(rows.count(1 / 16), symbol_rate)
    preamble = rows.uniform(2, 13).floor() * rows.chance(0.7)
    shifts = rows.uniform(0, 1, len(number)) * (number >= preamble + 2) * coded
    slopes = torch.where((number >= preamble) & (number < preamble + 2) & coded, -1, 1) * rows.sign()
    return lora(shifts, slopes, symbol_rate, rows.bandwidth, rows.samples)


def chirp(rows: Rows, least_spreading: int = 5) -> Tensor:
    """LoRa with spreading factors 5 to 12, or the plain sweeps of a radar or jammer."""
    chips = (2 ** rows.uniform(least_spreading, 13).floor()).minimum(
        rows.bandwidth * rows.length / rows.log_uniform(1, 6)
    )
    return chirps(rows, rows.bandwidth / chips.clamp(min=16), coded=rows.chance(0.75))


def noise_hump(rows: Rows) -> Tensor:
    """Noise with a rounded, lumpy spectrum, as from a switching supply."""
    noise = rows.noise()
    lumps = (rows.wander(rows.log_uniform(1, 6) / rows.bandwidth / rows.samples) * rows.uniform(0, 0.5)).exp()
    return smooth(filtered(noise, lumps), rows.bandwidth * rows.uniform(0.12, 0.25))


def noise_band(rows: Rows) -> Tensor:
    """A jammer's flat noise. Within one record, it is hard to tell from OFDM of many carriers."""
    return _cut_to(rows, rows.noise(), rows.bandwidth)


def impulses(rows: Rows) -> Tensor:
    """Sparks: clicks of any height at random times."""
    sparks = rows.chance(rows.log_uniform(1, 12) / rows.length, rows.samples) | (rows.time == (rows.length / 2).floor())
    clicks = rows.noise() * sparks
    return filtered(clicks, band_edge(frequencies(clicks).abs() / rows.bandwidth - 0.5, 0.05))
