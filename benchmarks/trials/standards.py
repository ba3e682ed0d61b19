"""Recordings of common radio standards, made with NumPy from their public parameters.

They share no code with the simulator that the field model is trained on.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import ndimage, signal


class Standard(NamedTuple):
    """`make(numbers, rate_hz)` gives one packet. A `steady` one lasts through the recording."""

    label: str
    make: Callable[[Generator, float], np.ndarray]
    bandwidth_hz: float
    rates_hz: tuple[float, ...]
    steady: bool = False


class Capture(NamedTuple):
    """`spans` are the packets' first and last samples."""

    samples: np.ndarray
    rate_hz: float
    center_hz: float
    spans: list[tuple[int, int]]


def noise(numbers: Generator, count: int) -> np.ndarray:
    return numbers.standard_normal(2 * count, np.float32).view(np.complex64) * np.float32(0.5**0.5)


def _held(levels: np.ndarray, samples_each: float) -> np.ndarray:
    return levels[(np.arange(int(len(levels) * samples_each)) / samples_each).astype(int)].astype(float)


def _fm(frequency_hz: np.ndarray, rate_hz: float) -> np.ndarray:
    return np.exp(2j * np.pi * np.cumsum(frequency_hz) / rate_hz)


def _fsk(levels: np.ndarray, baud: float, deviation_hz: float, rate_hz: float, blur: float = 0.27) -> np.ndarray:
    shift = ndimage.gaussian_filter1d(_held(levels, rate_hz / baud), blur * rate_hz / baud)
    return _fm(shift * deviation_hz, rate_hz)


def _signs(numbers: Generator, count: int) -> np.ndarray:
    return numbers.choice([-1, 1], count)


def remote(numbers: Generator, rate_hz: float) -> np.ndarray:
    """OOK by pulse width, as from an EV1527 or PT2262."""
    units = np.concatenate([[1, bit, bit, 0] for bit in numbers.integers(0, 2, numbers.integers(24, 64))])
    return _held(np.trim_zeros(units), numbers.uniform(250e-6, 1e-3) * rate_hz)


def weather_sensor(numbers: Generator, rate_hz: float) -> np.ndarray:
    """OOK by pulse position: pulses of 0.5 ms, 2 or 4 ms apart, and 9 ms between repeats."""
    row = np.concatenate([[1] + [0] * gap for gap in [*numbers.choice([4, 8], 36), 18]])
    return _held(np.trim_zeros(np.tile(row, numbers.integers(1, 4))), 500e-6 * rate_hz)


def meter(numbers: Generator, rate_hz: float) -> np.ndarray:
    """FSK with its tones 40 to 90 kHz apart, in half the packets after a bare carrier."""
    levels = [[1] * numbers.integers(20, 150) * numbers.integers(2), [1, -1] * 8, _signs(numbers, 100)]
    baud, deviation_hz = numbers.choice([1200, 2400, 4800, 9600, 17241]), numbers.uniform(20e3, 45e3)
    return _fsk(np.concatenate(levels), baud, deviation_hz, rate_hz, blur=0.02)


def ble(numbers: Generator, rate_hz: float) -> np.ndarray:
    return _fsk(np.r_[[1, -1] * 4, _signs(numbers, numbers.integers(120, 1000))], 1e6, 250e3, rate_hz)


def ieee_802_15_4(numbers: Generator, rate_hz: float) -> np.ndarray:
    """Half-sine O-QPSK, which is MSK, of 32-chip sequences."""
    chips = np.array([0x6077AE6C >> place & 1 for place in range(32)]) * 2 - 1
    symbols = np.r_[[0] * 8, numbers.integers(0, 16, numbers.integers(20, 120))]
    levels = np.concatenate([np.roll(chips, 4 * symbol) * (1 if symbol < 8 else -1) for symbol in symbols])
    return _fsk(levels, 2e6, 500e3, rate_hz, blur=0.05)


def _ofdm(grid: np.ndarray, size: int, prefix: int, own_rate_hz: float, rate_hz: float) -> np.ndarray:
    half = grid.shape[1] // 2
    spectrum = np.zeros((len(grid), size), complex)
    spectrum[:, np.r_[-half:0, 1 : half + 1]] = grid
    symbols = np.fft.ifft(spectrum)
    wave = np.hstack([symbols[:, -prefix:], symbols]).ravel()
    return signal.resample(wave, round(len(wave) * rate_hz / own_rate_hz))


def _qpsk(numbers: Generator, *shape: int) -> np.ndarray:
    return 1j ** numbers.integers(0, 4, shape)


def wifi(numbers: Generator, rate_hz: float) -> np.ndarray:
    grid = _qpsk(numbers, numbers.integers(10, 150), 52)
    grid[:2], grid[3] = grid[0] * 2 * (np.arange(52) % 4 == 2), grid[2]
    return _ofdm(grid, 64, 16, 20e6, rate_hz)


def lte_downlink(numbers: Generator, rate_hz: float) -> np.ndarray:
    """A 5 MHz cell for 30 ms. Pilots, control and synchronisation are always there; the load is anything."""
    used = np.zeros((30, 14, 300), bool)
    used[:, [0, 7], ::6] = used[:, [4, 11], 3::6] = used[::5, 5:7, 119:181] = used[::10, 7:11, 114:186] = True
    used[:, 0] |= numbers.random(300) < 0.3
    used |= (numbers.random((30, 1, 5)) < numbers.choice([0, 0.1, 0.5, 1])).repeat(60, 2)
    return _ofdm(_qpsk(numbers, 420, 300) * used.reshape(420, 300), 512, 36, 7.68e6, rate_hz)


def analog_video(numbers: Generator, rate_hz: float) -> np.ndarray:
    """PAL by FM, from a few lines to a hundred."""
    time_s = np.arange(int(numbers.choice([3, 20, 100]) * 64e-6 * rate_hz)) / rate_hz
    across = time_s / 64e-6 % 1
    picture = np.interp(across, np.linspace(0, 1, 24), numbers.random(24)) * 0.7
    colour = np.sin(2 * np.pi * 4.43e6 * time_s) * np.where(across < 0.125, 0.15 * (across > 0.088), 0.05)
    video = np.select([across < 0.073, across < 0.165], [-0.3, 0], picture) + colour
    return _fm(ndimage.gaussian_filter1d(video - 0.2, rate_hz / 25e6) * 4e6, rate_hz)


def voice_fm(numbers: Generator, rate_hz: float) -> np.ndarray:
    """A second of syllables and pauses, over a squelch tone."""
    voice = signal.sosfilt(signal.butter(2, (300, 2500), "band", fs=8000, output="sos"), numbers.normal(size=8000))
    voice *= ndimage.gaussian_filter1d(_held(numbers.random(8) < 0.7, 1000), 100)
    audio = np.tanh(voice) * 2200 + 350 * np.sin(2 * np.pi * 100 * np.arange(8000) / 8000)
    return _fm(signal.resample(audio, int(rate_hz)), rate_hz)


def dmr_slot(numbers: Generator, rate_hz: float) -> np.ndarray:
    return _fsk(numbers.choice([-3, -1, 1, 3], 132), 4800, 648, rate_hz)


def p25(numbers: Generator, rate_hz: float) -> np.ndarray:
    return _fsk(numbers.choice([-3, -1, 1, 3], 3000), 4800, 600, rate_hz)


def mode_s(numbers: Generator, rate_hz: float) -> np.ndarray:
    bits = numbers.integers(0, 2, 112)
    chips = np.r_[np.isin(np.arange(16), (0, 2, 7, 9)), np.stack([bits, 1 - bits], 1).ravel()]
    return signal.resample_poly(_held(chips, 10), int(rate_hz / 1e5), 200)


def lora(numbers: Generator, rate_hz: float) -> np.ndarray:
    chips = 2 ** numbers.integers(7, 11)
    shifts = _held(np.r_[np.zeros(8), numbers.random(20)], chips / 125e3 * rate_hz)
    return _fm(((np.arange(len(shifts)) / rate_hz * 125e3 / chips + shifts) % 1 - 0.5) * 125e3, rate_hz)


STANDARDS = {
    "remote": Standard("ASK", remote, 6e3, (250e3, 1e6)),
    "weather sensor": Standard("ASK", weather_sensor, 4e3, (250e3, 1e6)),
    "meter": Standard("FSK", meter, 90e3, (250e3, 1e6)),
    "BLE": Standard("FSK", ble, 1.1e6, (2e6, 4e6, 10e6, 20e6)),
    "802.15.4": Standard("FSK", ieee_802_15_4, 2.4e6, (4e6, 10e6, 20e6)),
    "Wi-Fi": Standard("OFDM", wifi, 16.6e6, (20e6, 40e6)),
    "LTE downlink": Standard("OFDM", lte_downlink, 4.5e6, (1.92e6, 5.76e6, 7.68e6, 15.36e6), steady=True),
    "analog video": Standard("FM", analog_video, 7e6, (10e6, 20e6, 50e6), steady=True),
    "voice FM": Standard("FM", voice_fm, 8e3, (12e3, 48e3, 250e3), steady=True),
    "DMR": Standard("FSK", dmr_slot, 8e3, (48e3, 250e3, 1e6)),
    "P25": Standard("FSK", p25, 8e3, (12e3, 48e3, 250e3), steady=True),
    "Mode S": Standard("ASK", mode_s, 2e6, (2e6, 2.4e6, 8e6)),
    "LoRa": Standard("CHIRP", lora, 125e3, (250e3, 1e6)),
}


def capture(standard: Standard, numbers: Generator) -> Capture:
    """One to three packets at 12 to 45 dB, over a DC spike and a floor that rolls off. A quarter clip, in 8 bits."""
    rate_hz = float(numbers.choice(standard.rates_hz))
    share = min(standard.bandwidth_hz / rate_hz, 1)
    packets = [standard.make(numbers, rate_hz) for _ in range(1 if standard.steady else numbers.integers(1, 4))]
    rest = 0 if standard.steady else int(len(packets[0]) * numbers.uniform(0.3, 1.5)) + int(2000 + 150 / share)
    stops = np.cumsum([rest + len(packet) for packet in packets])
    wave = np.zeros(stops[-1] + rest // 2, complex)
    for packet, stop in zip(packets, stops, strict=True):
        wave[stop - len(packet) : stop] = packet / np.sqrt(np.mean(abs(packet) ** 2))
    center = numbers.uniform(-1, 1) * max(0.4 - share / 2, 0)
    wave *= np.exp(2j * np.pi * center * np.arange(len(wave))) * share**0.5 * 10 ** (numbers.uniform(12, 45) / 20)
    samples = signal.lfilter([0.12, 0.76, 0.12], 1, wave + noise(numbers, len(wave))) + numbers.uniform(0, 1)
    values = samples.astype(np.complex64).view(np.float32)
    values /= abs(values).max()
    if numbers.random() < 0.25:
        values = (values * 127 * numbers.uniform(1.5, 5)).round().clip(-127, 127) / 127
    spans = [(stop - len(packet), stop) for packet, stop in zip(packets, stops.tolist(), strict=True)]
    return Capture(values.view(np.complex64), rate_hz, center * rate_hz, spans)
