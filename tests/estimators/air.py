"""Noise, floors and signals made in NumPy and SciPy, apart from those that any model learned from."""

import math

import numpy as np
from scipy import signal

SAMPLES = 50_176


def noise(rng, samples=SAMPLES, real=False):
    return rng.normal(size=samples) if real else rng.normal(size=2 * samples).view(complex) / math.sqrt(2)


def tone(samples, frequency=0.1234):
    return np.exp(2j * np.pi * frequency * np.arange(samples))


def modulated(rng, modulation, share, frequency, samples=SAMPLES):
    """Of power 1: the modulation at 2 samples a symbol, or on 48 of 64 carriers, resampled to `share` of the band."""
    count = round(samples * share)
    points = (2 * rng.integers(4, size=(count + 64, 2)) - 3) @ [1, 1j]
    if modulation == "FSK":
        baseband = np.exp(0.5j * np.pi * np.cumsum(np.sign(points.real).repeat(2)))
    elif modulation == "QAM":
        baseband = signal.upfirdn(signal.firwin(33, 0.7), points, 2)
    else:
        symbols = np.fft.ifft(points[: len(points) // 64 * 64].reshape(-1, 64) * (abs(np.arange(64) - 32) > 7))
        baseband = np.hstack([symbols[:, -16:], symbols]).ravel()
    wave = signal.resample(baseband[:count], samples) * tone(samples, frequency)
    return wave / wave.std()


def _channel_filter_db(x):
    return 10 * np.log10(abs(signal.freqz(signal.firwin(63, 0.5), worN=np.pi * x)[1]) ** 2 + 1e-5)


# In dB, against frequency from -1 to 1.
FLOORS = {
    "white": lambda x: 0 * x,
    "droop": lambda x: -6 * x**2,
    "tilt": lambda x: 4 * x,
    "ripple": lambda x: 1.5 * np.cos(8 * x + 1),
    "roll-off": lambda x: -10 * x**10,
    "filter": _channel_filter_db,
}


def density(floor, frequencies):
    """With a mean of 1."""
    power = 10 ** (FLOORS[floor](2 * frequencies) / 10)
    return power / power.mean()


def shaped_noise(rng, floor, samples=SAMPLES, real=False):
    """Of power 1."""
    frequencies = np.fft.fftfreq(samples)
    response = np.sqrt(density(floor, abs(frequencies) if real else frequencies))
    shaped = np.fft.ifft(np.fft.fft(noise(rng, samples, real)) * response)
    return shaped.real if real else shaped
