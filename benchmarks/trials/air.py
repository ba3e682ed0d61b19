"""Captures of links among Wi-Fi and Bluetooth, written from the links' published figures.

Nothing here comes from uavlit's simulator or link table, so a mistake in those does not cancel out.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

Random = np.random.Generator
Waveform = Callable[[Random, int, float], np.ndarray]  # (random, sample count, sample rate) -> unit power


def _modulated(frequency: np.ndarray) -> np.ndarray:
    phase = (2 * np.pi * (frequency.cumsum() % 1)).astype(np.float32)
    return np.stack([np.cos(phase), np.sin(phase)], 1).view(np.complex64)[:, 0]


def lora(random: Random, count: int, rate_hz: float, width_hz: float, factor: int, way: int) -> np.ndarray:
    symbols = np.arange(count) * width_hz / 2**factor / rate_hz
    values = np.r_[np.zeros(12), random.random(int(symbols[-1]) + 1)]  # the preamble, then data
    return _modulated(way * ((symbols + values[symbols.astype(int)]) % 1 - 0.5) * width_hz / rate_hz)


def gfsk(random: Random, count: int, rate_hz: float, baud: float, deviation_hz: float, bt: float = 0.5) -> np.ndarray:
    bits = np.r_[np.tile([1.0, -1.0], 8), random.choice([1.0, -1.0], int(count * baud / rate_hz) + 2)]
    shaped = ndimage.gaussian_filter1d(bits.repeat(8), 8 * 0.1325 / bt)
    steps = np.arange(count) * 8 * baud / rate_hz
    return _modulated(np.interp(steps, np.arange(len(shaped)), shaped) * deviation_hz / rate_hz)


def ofdm(random: Random, count: int, rate_hz: float, carriers: int, spacing_hz: float, prefix: float) -> np.ndarray:
    size = round(rate_hz / spacing_hz)
    grid = np.zeros((count // size + 1, size), np.complex64)
    used = np.r_[1 : carriers // 2 + 1, -(carriers // 2) : 0]
    grid[:, used] = np.array([1, 1j, -1, -1j])[random.integers(4, size=(len(grid), len(used)))]
    symbols = fft.ifft(grid) * np.float32(size / len(used) ** 0.5)
    return np.hstack([symbols[:, -round(prefix * size) :], symbols]).ravel()[:count]


class Hopper(NamedTuple):
    """`length_ms` is a range where none is published. `used` of the channels are drawn for one binding."""

    family: str
    waveform: Waveform
    width_hz: float
    length_ms: float | tuple[float, float]
    period_ms: float
    per_hop: int
    channels_mhz: np.ndarray
    used: int | None = None
    offsets_ms: tuple[float, ...] = (0,)

    @property
    def hop_period_s(self) -> float:
        return self.period_ms / 1e3 * self.per_hop / len(self.offsets_ms)


def _elrs(width_hz: float, factor: int, way: int, *timing: float, channels_mhz: np.ndarray) -> Hopper:
    return Hopper(
        "ExpressLRS", partial(lora, width_hz=width_hz, factor=factor, way=way), width_hz, *timing, channels_mhz
    )


def _keyed(family: str, baud: float, deviation_hz: float, bt: float, *rest: object) -> Hopper:
    return Hopper(family, partial(gfsk, baud=baud, deviation_hz=deviation_hz, bt=bt), baud + 2 * deviation_hz, *rest)


_ELRS, _FRSKY = np.linspace(2400.4, 2479.4, 80), 2404 + 1.5 * np.arange(47) + 0.3 * (np.arange(47) % 16 == 5)
_DSMX = 2403.0 + np.arange(75)
HOPPERS = (
    _elrs(812.5e3, 5, 1, 1.507, 2, 4, channels_mhz=_ELRS),
    _elrs(812.5e3, 6, -1, 3.3, 4, 4, channels_mhz=_ELRS),
    _elrs(812.5e3, 7, 1, 5.871, 6.666, 4, channels_mhz=_ELRS),
    _elrs(812.5e3, 8, -1, 10.798, 20, 2, channels_mhz=_ELRS),
    _keyed("ExpressLRS", 650e3, 162.5e3, 1, 0.389, 1, 2, _ELRS),
    _elrs(500e3, 6, 1, 4.38, 5, 4, channels_mhz=np.linspace(903.5, 926.9, 40)),
    _elrs(500e3, 8, -1, 18.56, 20, 4, channels_mhz=np.linspace(863.275, 869.575, 13)),
    _keyed("FrSky", 70e3, 57e3, 0.5, 4.3, 9, 1, _FRSKY),
    _keyed("FrSky", 100e3, 70e3, 1, (3, 4.3), 9, 1, _FRSKY),
    _keyed("FlySky", 500e3, 186e3, 0.5, (0.608, 1.3), 3.85, 1, 2400.5 + 0.5 * np.arange(164), 16),
    _keyed("Spektrum", 1e6, 250e3, 0.5, (0.5, 2), 11, 1, _DSMX, 23, (0, 4.01)),
    _keyed("Spektrum", 1e6, 250e3, 0.5, (0.5, 2), 22, 1, _DSMX, 23, (0, 4.01)),
    _keyed("Futaba", 128e3, 38e3, 4, (0.8, 1.4), 6.8, 2, 2403.25 + 1.5 * np.arange(30), None, (0, 1.625)),
    _keyed("TBS", 85e3, 42.3e3, 4, (2, 4), 6.667, 1, 902.165 + 0.26 * np.arange(50)),
)


class Air:
    """`samples` of unit noise around `center_hz`, to which each method adds a transmitter at `snr_db` in its band."""

    def __init__(self, random: Random, center_hz: float, rate_hz: float, seconds: float) -> None:
        self.random, self.center_hz, self.rate_hz, self.seconds = random, center_hz, rate_hz, seconds
        noise = random.standard_normal(2 * round(seconds * rate_hz), np.float32)
        noise *= 0.5**0.5
        self.samples = noise.view(np.complex64)

    def hopper(self, link: Hopper, snr_db: float) -> np.ndarray:
        """Returns the boxes `[packets, 4]` (start, end, low, high) of the packets that lie wholly in view."""
        random, period_s = self.random, link.period_ms / 1e3 * (1 + self.random.uniform(-5e-5, 5e-5))
        frames_s = (np.arange(-4 - random.integers(4), self.seconds / period_s) + random.random()) * period_s
        starts_s = np.add.outer(frames_s, np.array(link.offsets_ms) / 1e3).ravel()
        sequence_hz = random.permutation(link.channels_mhz)[: link.used] * 1e6 * (1 + random.uniform(-2e-5, 2e-5))
        centers_hz = np.resize(sequence_hz.repeat(link.per_hop), len(starts_s))
        length_s = random.uniform(*np.broadcast_to(link.length_ms, 2)) / 1e3
        return self.send(link.waveform, link.width_hz, snr_db, starts_s, length_s, centers_hz)

    def wifi(self, center_hz: float, snr_db: float) -> None:
        """Beacons, and frames of 60 µs to 2 ms with their acknowledgements, on the air 2% to 20% of the time."""
        random, send = self.random, partial(self.send, partial(ofdm, carriers=52, spacing_hz=312.5e3, prefix=0.25))
        lengths_s = np.exp(random.uniform(np.log(60e-6), np.log(2e-3), int(600 * self.seconds) + 2))
        gaps_s = random.exponential(lengths_s.mean() * (1 / random.uniform(0.02, 0.2) - 1), len(lengths_s))
        ends_s = np.cumsum(lengths_s + gaps_s + 1e-4)
        beacons_s = np.arange(random.uniform(0, 0.1024), self.seconds, 0.1024)
        send(16.6e6, snr_db, ends_s - lengths_s, lengths_s, center_hz)
        send(16.6e6, snr_db - random.uniform(0, 10), ends_s + 16e-6, 44e-6, center_hz)
        send(16.6e6, snr_db, beacons_s, random.uniform(2e-4, 8e-4), center_hz)

    def bluetooth(self, snr_db: float) -> None:
        """A classic piconet, and a Low Energy connection with its advertiser."""
        random, count = self.random, int(1600 * self.seconds) + 1
        slots = random.choice([1, 3, 5], count, p=random.dirichlet([3, 1, 1]))
        starts_s = (
            np.cumsum(slots + 2 * random.poisson(random.uniform(0, 5), count)) - slots + random.random()
        ) * 625e-6
        classic, low_energy = (partial(gfsk, baud=1e6, deviation_hz=deviation_hz) for deviation_hz in (160e3, 250e3))
        self.send(classic, 1e6, snr_db, starts_s, slots * 625e-6 - 259e-6, 1e6 * random.integers(2402, 2481, count))
        length_ms = random.uniform(0.08, 2.1)
        timing = length_ms, 1.25 * random.integers(6, 40), 2, 2404.0 + 2 * np.arange(37), None, (0, length_ms + 0.15)
        self.hopper(Hopper("Bluetooth", low_energy, 1.1e6, *timing), snr_db)
        events_s = np.cumsum(random.uniform(0.02, 0.03, int(50 * self.seconds) + 1))
        for turn, channel_hz in enumerate((2402e6, 2426e6, 2480e6)):
            self.send(low_energy, 1.1e6, snr_db, events_s + 7e-4 * turn, 376e-6, channel_hz)

    def zigbee(self, center_hz: float, snr_db: float) -> None:
        starts_s = np.cumsum(5e-3 + self.random.exponential(0.03, int(50 * self.seconds) + 1))
        lengths_s = 32e-6 * self.random.integers(11, 134, len(starts_s))
        self.send(partial(gfsk, baud=2e6, deviation_hz=5e5, bt=4), 2.4e6, snr_db, starts_s, lengths_s, center_hz)

    def recorded(self) -> np.ndarray:
        """The samples with a DC offset, as the I and Q of an 8-bit receiver."""
        values = (self.samples + np.complex64(0.2)).view(np.float32)
        values *= 127 / max(values.max(), -values.min(), 8)
        return np.rint(values, out=values).astype(np.int8)

    def send(self, waveform: Waveform, width_hz: float, snr_db: float, *schedule: np.ndarray | float) -> np.ndarray:
        """`schedule` is starts, lengths and centres. What lies outside the receiver's band is filtered off."""
        rate_hz, boxes = self.rate_hz, []
        for start_s, length_s, center_hz in np.broadcast(*schedule):
            offset, half = (center_hz - self.center_hz) / rate_hz, width_hz / rate_hz / 2
            first, count = round(start_s * rate_hz), round(length_s * rate_hz)
            if abs(offset) - half >= 0.5 or first < 0 or first + count > len(self.samples):
                continue
            wave = waveform(self.random, count, rate_hz)
            if abs(offset) + 2 * half > 0.5:
                spectrum = fft.fft(wave, fft.next_fast_len(count))
                wave = fft.ifft(spectrum * (abs(fft.fftfreq(len(spectrum)) + offset) < 0.5))[:count]
            level = np.float32((2 * half * 10 ** ((snr_db + self.random.uniform(0, 3)) / 10)) ** 0.5)
            self.samples[first : first + count] += level * wave * _modulated(np.full(count, offset))
            if abs(offset) + half < 0.5:
                boxes.append((start_s, start_s + length_s, center_hz - width_hz / 2, center_hz + width_hz / 2))
        return np.reshape(boxes, (-1, 4))
