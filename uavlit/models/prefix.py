"""Telling OFDM from noise, by the part of each symbol that it repeats."""

import numpy as np
from scipy import fft

from uavlit.models.excerpts import unbroken
from uavlit.results import Excerpt
from uavlit.signals.field.layout import BOX_WIDTH

LEAST_CYCLES = 12_000  # of time × bandwidth: enough for LTE's prefix of 7% to show from 5 dB
SAMPLES = 2**16
LAGS = slice(64, 2**14)  # symbols of 32 to 8192 carriers
SECTIONS = 64  # of the band
NEIGHBOURS = 64  # lags
PEAK = 17  # times the mean square; noise reaches it at one of these lags about once in 2,000 emissions


def has_cyclic_prefix(excerpt: Excerpt) -> bool | None:
    """Whether the autocorrelation has a peak away from lag 0, or None if the emission is too short to tell."""
    if len(excerpt.samples) * (excerpt.high - excerpt.low) < LEAST_CYCLES:
        return None
    samples = unbroken(excerpt, SAMPLES)
    half = int(SAMPLES * BOX_WIDTH / 2)
    # Clicks, spurs and a sloping spectrum would correlate too, so levels are evened out in time and in frequency.
    spectrum = fft.fft(samples / (abs(samples) + 1e-30), SAMPLES)
    power = abs(np.concatenate([spectrum[-half:], spectrum[:half]]).reshape(SECTIONS, -1)) ** 2
    even = np.minimum(power / (np.median(power, axis=1, keepdims=True) + 1e-30), 8).ravel()
    correlation = abs(fft.rfft(even - even.mean(), SAMPLES)[LAGS]).reshape(-1, NEIGHBOURS) ** 2
    # A peak has to stand out from the lags around it, and from the short lags, where a short emission overlaps most.
    around = np.median(correlation, axis=1)
    return bool((correlation.max(1) > PEAK * np.maximum(around, around[:32].mean()) / np.log(2)).any())
