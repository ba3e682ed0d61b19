import numpy as np
import pytest

import uavlit
from benchmarks.trials.standards import noise
from uavlit.monitor.finding.scanner import scan_samples


class Air:
    """Noise of unit power, to which packets are added. Times are in samples and frequencies in cycles a sample."""

    def __init__(self, count, seed=0):
        self.numbers = np.random.default_rng(seed)
        self.samples = noise(self.numbers, count)

    def add(self, wave, start, center, power_db):
        turning = np.exp(2j * np.pi * center * np.arange(len(wave)))
        wave = wave * turning * (10 ** (power_db / 10) / np.mean(abs(wave) ** 2)) ** 0.5
        self.samples[start : start + len(wave)] += wave.astype(np.complex64)
        return self

    def band_noise(self, count, width):
        """A flat spectrum, whose band and power are known exactly."""
        return np.fft.ifft(np.fft.fft(noise(self.numbers, count)) * (abs(np.fft.fftfreq(count)) < width / 2))

    def fsk(self, count, symbol, deviation):
        levels = self.numbers.choice([-1, 1], count // symbol + 1).repeat(symbol)[:count]
        return np.exp(2j * np.pi * deviation * levels.cumsum())


@pytest.fixture(scope="session")
def air():
    return Air


@pytest.fixture(scope="session")
def model():
    return uavlit.load("field")


@pytest.fixture(scope="session")
def find(model):
    """Scan samples. At the default rate a window is 524,288 samples, and the next begins at 458,752."""
    return lambda samples, rate_hz=250e3: scan_samples(samples.astype(np.complex64), rate_hz, model)


@pytest.fixture(scope="session")
def boxes():
    """`[emissions, 4]`: start and stop in samples, and the band in cycles a sample."""

    def of(found, rate_hz=250e3):
        edges = [(one.start_s, one.end_s, one.low_hz, one.high_hz) for one in found]
        return np.reshape(edges, (-1, 4)) * [rate_hz, rate_hz, 1 / rate_hz, 1 / rate_hz]

    return of
