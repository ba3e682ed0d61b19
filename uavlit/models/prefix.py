"""Telling OFDM from noise, by the part of each symbol that it repeats."""

import numpy as np
from scipy import fft

from uavlit.models.excerpts import unbroken
from uavlit.results import Excerpt
from uavlit.signals.field.layout import BOX_WIDTH

SAMPLES = 2**17  # at most, at the rate of a record
FEWEST_SAMPLES = 2**12
SURE_CYCLES = 20_000  # of time × bandwidth; LTE's prefix of 7% then gives about five times `PEAK`
SECTIONS = 64  # of the band
NEIGHBOURS = 64  # lags
LONGEST_LAG = 2**14  # a symbol of 8192 carriers
PEAK = 17  # times the mean square; noise reaches it at one of these lags about once in 2,000 emissions


def prefix_would_show(excerpt: Excerpt) -> bool:
    """Whether the emission is long and strong enough for a prefix not to be missed. An unknown SNR counts as high."""
    cycles = min(len(excerpt.samples) * (excerpt.high - excerpt.low), SAMPLES * BOX_WIDTH)
    noise = np.nan_to_num(10 ** (-excerpt.snr_db / 10))
    return bool(cycles >= SURE_CYCLES * (1 + noise) ** 2)


def has_cyclic_prefix(excerpt: Excerpt) -> bool:
    """Whether the autocorrelation has a peak away from lag 0."""
    if len(excerpt.samples) * (excerpt.high - excerpt.low) < FEWEST_SAMPLES * BOX_WIDTH:
        return False
    samples = unbroken(excerpt, SAMPLES)
    size = fft.next_fast_len(len(samples) // (4 * SECTIONS), real=True) * 4 * SECTIONS
    # Clicks, spurs and a sloping spectrum would correlate too, so levels are evened out in time and in frequency.
    envelope = abs(samples)
    spectrum = fft.fft(samples * (1 / envelope.clip(2 * envelope.mean() + 1e-30)), size, overwrite_x=True)
    half = int(size * BOX_WIDTH / 2)
    power = abs(np.concatenate([spectrum[-half:], spectrum[:half]]).reshape(SECTIONS, -1)) ** 2
    level = power.mean(1, keepdims=True)
    even = np.minimum(power / level.clip(np.median(level) / 10 + 1e-30), 6)
    lags = slice(NEIGHBOURS, min(size // 4, LONGEST_LAG))
    correlation = abs(fft.rfft((even - even.mean(1, keepdims=True)).ravel(), size)[lags]).reshape(-1, NEIGHBOURS) ** 2
    # A peak has to stand out from the lags around it, and from the short lags, where a short emission overlaps most.
    around = np.sort(correlation)[:, NEIGHBOURS // 2]
    return bool((correlation.max(1) > PEAK * np.maximum(around, around[:32].mean()) / np.log(2)).any())
