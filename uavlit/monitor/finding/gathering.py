"""Transmissions with silences of their own: speech on a sideband, and OFDM that leaves symbols empty."""

from collections.abc import Callable

import numpy as np

from uavlit.monitor.finding.bands import Band
from uavlit.monitor.finding.naming import CONVINCING, Named
from uavlit.monitor.finding.packets import FEWEST_CYCLES, Find
from uavlit.monitor.finding.region import PACKET_CYCLES

WIDEST_HZ = 2.5e6  # what is wider and leaves gaps is packet traffic, such as Wi-Fi, or a cell, which is found apart
WIDEST_SHATTERED_HZ = 0.8e6  # below Bluetooth and Mode S, many short pieces of all lengths are syllables or pulses
SYMBOL_CYCLES = 750  # of time × bandwidth: the longest symbol, with 600 carriers
EMPTY_SYMBOLS = 3.5


def gathered(finds: list[Find], sample_rate_hz: float, name: Callable[[Find], Named]) -> list[Find]:
    """Put each train of pieces together, if the whole earns the label of such a transmission."""
    rest: list[Find] = []
    wholes = []
    for train in _trains(finds):
        if len(train) > 1 and not _are_packets(train) and _is_one(train, whole := _sum(train), sample_rate_hz, name):
            wholes.append(whole)
        else:
            rest += train
    return wholes + [find for find in rest if not any(_is_within(find, whole) for whole in wholes)]


def _is_within(find: Find, whole: Find) -> bool:
    during = whole.start <= find.start and find.stop <= whole.stop
    return (
        during
        and whole.band.low < (find.band.low + find.band.high) / 2 < whole.band.high
        and find.energy < whole.energy / 10
    )


def _are_alike(lengths: np.ndarray) -> bool:
    return bool((abs(lengths / np.median(lengths) - 1) < 0.12).mean() > 0.7)


def _are_packets(train: list[Find]) -> bool:
    """Pieces of one length are packets, unless they can be single symbols at uneven gaps."""
    lengths, periods = np.array([find.length for find in train]), np.diff([find.start for find in train])
    is_even = len(periods) > 1 and _are_alike(periods)
    cycles = lengths[0] * train[0].band.width
    return _are_alike(lengths) and (cycles > SYMBOL_CYCLES or (is_even and cycles > FEWEST_CYCLES))


def _is_one(train: list[Find], whole: Find, sample_rate_hz: float, name: Callable[[Find], Named]) -> bool:
    width_hz = whole.band.width * sample_rate_hz
    if width_hz > WIDEST_HZ:
        return False
    cycles = np.array([find.length * find.band.width for find in train])
    is_uneven = not _are_alike(np.array([find.length for find in train]))
    is_shattered = len(train) > 3 and width_hz < WIDEST_SHATTERED_HZ
    named = name(whole)
    if is_uneven and is_shattered and np.median(cycles) < 2 * PACKET_CYCLES:
        return named.label not in ("FSK", "QAM")  # which have no silences, so these are short packets
    if named.label == "ASK":
        are_pulses = np.quantile(cycles, 1 / 3) < PACKET_CYCLES / 1.5 or (is_uneven and len(train) > 12)
        return is_shattered and are_pulses and named.confidence > CONVINCING
    labels = ("OFDM", "SSB", "DSB") if is_uneven else ("OFDM",)
    return named.label in labels and named.confidence > (0.4 if is_uneven or len(train) > 3 else CONVINCING)


def _trains(finds: list[Find]) -> list[list[Find]]:
    trains: list[list[Find]] = []
    running: list[list[Find]] = []
    for find in sorted(finds, key=lambda find: find.start):
        running = [train for train in running if any(find.start < _patience(one) for one in train[-8:])]
        train = next((train for train in running if any(_follows(find, one) for one in train[-8:])), None)
        if train is None:
            trains.append(train := [])
            running.append(train)
        train.append(find)
    return trains


def _patience(find: Find) -> float:
    """The sample by which the next piece has to begin."""
    if find.length * find.band.width < FEWEST_CYCLES:  # a mere pulse
        return find.stop + max(20 * find.length, 1.3 * find.band.pause)
    return find.stop + max(EMPTY_SYMBOLS * min(find.length, SYMBOL_CYCLES / find.band.width), 1.3 * find.band.pause)


def _follows(find: Find, before: Find) -> bool:
    band, other = find.band, before.band
    shared = min(band.high, other.high) - max(band.low, other.low)
    alike = abs(band.snr_db - other.snr_db) < 16 and shared > max(
        max(band.width, other.width) / 6, 0.6 * min(band.width, other.width)
    )
    return alike and find.start < _patience(before)


def _sum(train: list[Find]) -> Find:
    """With the band that holds 99% of the energy, if each piece's is spread evenly."""
    lows, highs, _, _, noises = np.array([find.band for find in train]).T
    energies, edges = np.array([find.energy for find in train]), np.sort([*lows, *highs])
    below = ((edges[:, None] - lows) / (highs - lows)).clip(0, 1) @ energies
    low, high = np.interp([0.005, 0.995], below / energies.sum(), edges).tolist()
    start, stop = train[0].start, max(find.stop for find in train)
    noise = float(np.average(noises / (highs - lows), weights=energies)) * (high - low)
    return Find(start, stop, Band(low, high, high - low, float(energies.sum()) / (stop - start), noise))
