"""Transmissions with silences of their own: speech on a sideband, and OFDM that leaves symbols empty."""

from collections.abc import Callable

import numpy as np

from uavlit.monitor.finding.bands import Band
from uavlit.monitor.finding.naming import CONVINCING, Named
from uavlit.monitor.finding.packets import Find

WIDEST_HZ = 2.5e6  # what is wider and leaves gaps is packet traffic, such as Wi-Fi, or a cell, which is found apart
SYMBOL_CYCLES = 750  # of time × bandwidth: the longest symbol, with 600 carriers
EMPTY_SYMBOLS = 3.5


def gathered(finds: list[Find], sample_rate_hz: float, name: Callable[[Find], Named]) -> list[Find]:
    """Put each train of pieces together, if the whole earns the label of such a transmission."""
    result = []
    for train in _trains(finds):
        if len(train) > 1 and (labels := _labels(train)):
            whole = _sum(train)
            named = name(whole) if whole.band.width * sample_rate_hz < WIDEST_HZ else None
            if named and named.label in labels and named.confidence > CONVINCING:
                train = [whole]
        result += train
    return result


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
    return find.stop + EMPTY_SYMBOLS * min(find.length, SYMBOL_CYCLES / find.band.width)


def _follows(find: Find, before: Find) -> bool:
    band, other = find.band, before.band
    shared = min(band.high, other.high) - max(band.low, other.low)
    alike = abs(band.snr_db - other.snr_db) < 12 and shared > max(band.width, other.width) / 6
    return alike and find.start < _patience(before)


def _labels(train: list[Find]) -> tuple[str, ...]:
    """What a train may be as a whole. Pieces of one length are packets, unless they are single symbols."""
    lengths = [find.length for find in train]
    if max(lengths) > 1.3 * min(lengths):
        return "OFDM", "SSB", "DSB"
    return ("OFDM",) if lengths[0] * train[0].band.width < SYMBOL_CYCLES else ()


def _sum(train: list[Find]) -> Find:
    """With the band that holds 99% of the energy, if each piece's is spread evenly."""
    lows, highs, _, _, noises = np.array([find.band for find in train]).T
    energies, edges = np.array([find.energy for find in train]), np.sort([*lows, *highs])
    below = ((edges[:, None] - lows) / (highs - lows)).clip(0, 1) @ energies
    low, high = np.interp([0.005, 0.995], below / energies.sum(), edges).tolist()
    start, stop = train[0].start, max(find.stop for find in train)
    noise = float(np.average(noises / (highs - lows), weights=energies)) * (high - low)
    return Find(start, stop, Band(low, high, high - low, float(energies.sum()) / (stop - start), noise))
