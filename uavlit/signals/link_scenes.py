"""Simulated recordings of the link table's rows, among Wi-Fi and Bluetooth."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np

from uavlit.errors import UserError
from uavlit.signals.draws import Draws
from uavlit.signals.field import analog
from uavlit.signals.field.families import FAMILIES
from uavlit.signals.field.receiver import Receiver
from uavlit.signals.field.scenes import Scene, render
from uavlit.signals.field.transmitters import Transmitter
from uavlit.signals.link_table import KnownLink, known_links

CLOCK_ERROR = 5e-5
UNTIMED_PERIOD_S = 0.6  # for a row that gives none, such as DroneID's
WIFI_CHANNELS_HZ, WIFI_CARRIERS_HZ = (2412e6, 2437e6, 2462e6, 5180e6, 5745e6, 5785e6, 5825e6), 312.5e3
SLOT_REST = 0.4144  # of a packet's last slot: 259 of Bluetooth's 625 µs


def row_named(name: str, rows: Sequence[KnownLink] | None = None) -> KnownLink:
    """The row of this title, or else the first whose title holds all these words, in any case."""
    rows, words = rows or known_links(), name.casefold().split()
    fitting = [row for row in rows if words and all(word in row.title.casefold() for word in words)]
    if not fitting:
        titles = "; ".join(dict.fromkeys(row.title for row in rows))
        raise UserError(f"no link is called {name!r}; choose from {titles}")
    return next((row for row in fitting if row.title.casefold().split() == words), fitting[0])


def link_transmitters(
    row: KnownLink, center_hz: float, duration_s: float, snr_db: float, numbers: np.random.Generator
) -> list[Transmitter]:
    """What a row sends over `duration_s`, at offsets from `center_hz`. The row's ranges are drawn from.

    Wi-Fi and Bluetooth have traffic of their own. A link that does not hop takes the channel nearest the centre.
    """
    if row.title == "Wi-Fi":
        channel_hz = min(WIFI_CHANNELS_HZ, key=lambda channel_hz: abs(channel_hz - center_hz))
        return _wifi(channel_hz - center_hz, duration_s, snr_db, numbers)
    offsets_hz = _channels_hz(row, numbers) - center_hz
    if row.slot_ms:
        return _slotted(row, offsets_hz, duration_s, snr_db, numbers)
    if not row.channel_count:  # it begins within view
        offsets_hz = np.roll(offsets_hz, -abs(offsets_hz).argmin())[: None if row.packets_per_hop else 1]
    return [_periodic(row, offsets_hz, duration_s, snr_db, numbers)]


def link_scene(
    rows: Sequence[KnownLink],
    draws: Draws,
    sample_count: int,
    sample_rate_hz: float,
    center_hz: float,
    snr_db: tuple[float, float],
) -> Scene:
    """These links, each at a level drawn from `snr_db`, as a random receiver tuned to `center_hz` hears them."""
    numbers, duration_s = np.random.default_rng(int(draws.integers(2**62, 1))), sample_count / sample_rate_hz
    senders = [link_transmitters(row, center_hz, duration_s, numbers.uniform(*snr_db), numbers) for row in rows]
    return render(list(chain(*senders)), sample_count, sample_rate_hz, draws, Receiver.random(draws))


def middle_hz(row: KnownLink) -> float:
    """A centre frequency at which to look for the row: the channel in the middle of its first band."""
    return float((grid_hz := _grid_hz(row))[len(grid_hz) // 2])


def _grid_hz(row: KnownLink) -> np.ndarray:
    if not row.bands_mhz:
        raise UserError(f"{row.title} cannot be simulated, as its row has no bands_mhz")
    (low_mhz, high_mhz), grid_mhz = row.bands_mhz[0], row.grid_mhz or 1.5 * row.bandwidth_mhz[1]
    return 1e6 * (low_mhz + grid_mhz * np.arange(min(round((high_mhz - low_mhz) / grid_mhz) + 1, 10_000)))


def _channels_hz(row: KnownLink, numbers: np.random.Generator) -> np.ndarray:
    """A hop sequence, spread over the band as a binding does."""
    grid_hz = _grid_hz(row)
    parts = np.array_split(grid_hz, min(row.channel_count or len(grid_hz), len(grid_hz)))
    return numbers.permutation([numbers.choice(part) for part in parts])


def _periodic(
    row: KnownLink, sequence_hz: np.ndarray, duration_s: float, snr_db: float, numbers: np.random.Generator
) -> Transmitter:
    bandwidth_hz, symbol_rate_hz = _modulation(row)
    if row.continuous:
        video = next(family for family in FAMILIES if family.make is analog.fm_video) if "FM" in row.labels else None
        return Transmitter(
            row.labels[0], bandwidth_hz, duration_s, snr_db, [0.0], sequence_hz[:1].tolist(), None, video
        )
    length_s = numbers.uniform(row.duration_ms[0], min(row.duration_ms[1], 4 * row.duration_ms[0])) / 1e3
    if row.period_ms:
        least_ms = min(max(row.period_ms[0], 1.5e3 * length_s), row.period_ms[1])
        period_s = numbers.uniform(least_ms, min(row.period_ms[1], 5 * least_ms)) / 1e3
    else:
        period_s = UNTIMED_PERIOD_S if row.is_uav else math.ceil(length_s / 5e-3 + 1) * 5e-3
    period_s *= 1 + numbers.uniform(-CLOCK_ERROR, CLOCK_ERROR)
    first_s = numbers.uniform(0, min(period_s, max(duration_s - length_s, 0)))
    offsets_s = [0, row.second_packet_ms / 1e3] if row.second_packet_ms else [0]
    starts_s = np.add.outer(np.arange(first_s, duration_s, period_s), offsets_s).ravel()
    centers_hz = np.resize(sequence_hz.repeat(row.packets_per_hop or 1), len(starts_s))
    schedule = starts_s.tolist(), centers_hz.tolist()
    return Transmitter(row.labels[0], bandwidth_hz, length_s, snr_db, *schedule, symbol_rate_hz)


def _modulation(row: KnownLink) -> tuple[float, float | None]:
    """The bandwidth and symbol rate that give the row's waveform."""
    bandwidth_hz = 1e6 * (math.sqrt(math.prod(row.bandwidth_mhz)) if row.continuous else row.bandwidth_mhz[0])
    if row.labels[0] == "CHIRP" and row.spreading_factor:
        return bandwidth_hz, bandwidth_hz / 2**row.spreading_factor
    if row.labels[0] == "FSK" and row.symbol_rate_khz and row.deviation_khz:
        return 1e3 * (row.symbol_rate_khz + 2 * row.deviation_khz), 1e3 * row.symbol_rate_khz
    if row.labels[0] == "OFDM" and row.symbol_rate_khz:
        return bandwidth_hz, 1e3 * row.symbol_rate_khz
    return bandwidth_hz, None


def _wifi(center_hz: float, duration_s: float, snr_db: float, numbers: np.random.Generator) -> list[Transmitter]:
    """Frames of eight lengths from 40 µs to 2 ms, at random times, on the air 3% to 15% of the time."""
    lengths_s = np.exp(numbers.uniform(math.log(40e-6), math.log(2e-3), 8))
    mean_gap_s = lengths_s.mean() * (1 / numbers.uniform(0.03, 0.15) - 1)
    kinds = numbers.integers(len(lengths_s), size=int(2 * duration_s / mean_gap_s) + 4)
    ends_s = np.cumsum(lengths_s[kinds] + 3e-5 + numbers.exponential(mean_gap_s, len(kinds)))
    trains = [(length_s, ends_s[kinds == kind] - length_s) for kind, length_s in enumerate(lengths_s.tolist())]
    return [
        Transmitter("OFDM", 16.6e6, length_s, snr_db, starts_s.tolist(), [center_hz] * len(starts_s), WIFI_CARRIERS_HZ)
        for length_s, starts_s in trains
    ]


def _slotted(
    row: KnownLink, channels_hz: np.ndarray, duration_s: float, snr_db: float, numbers: np.random.Generator
) -> list[Transmitter]:
    """A Bluetooth piconet: packets of 1, 3 and 5 slots, each on any channel."""
    assert row.slot_ms
    slot_s, (bandwidth_hz, symbol_rate_hz) = row.slot_ms / 1e3, _modulation(row)
    count = int(duration_s / slot_s) + 1
    slots = numbers.choice([1, 3, 5], count, p=numbers.dirichlet([3, 1, 1]))
    idle = 2 * numbers.poisson(numbers.uniform(0, 4), count)
    starts_s, centers_hz = (
        (np.cumsum(slots + idle) - slots + numbers.random()) * slot_s,
        numbers.choice(channels_hz, count),
    )
    schedules = {size: (starts_s[slots == size].tolist(), centers_hz[slots == size].tolist()) for size in (1, 3, 5)}
    return [
        Transmitter(row.labels[0], bandwidth_hz, (size - SLOT_REST) * slot_s, snr_db, *schedule, symbol_rate_hz)
        for size, schedule in schedules.items()
    ]
