"""Telling OFDM from noise, by the part of each symbol that it repeats."""

import numpy as np

from uavlit.estimators import structure
from uavlit.models.excerpts import unbroken
from uavlit.results import Excerpt
from uavlit.signals.field.layout import BOX_WIDTH

FEWEST_CYCLES = 2**11  # of time × bandwidth
GLANCE = 2**13  # samples, in which most prefixes already show
SURE_CYCLES = 20_000  # LTE's prefix of 7% then gives about five times the peak that counts


def prefix_would_show(excerpt: Excerpt) -> bool:
    """Whether the emission is long and strong enough for a prefix not to be missed. An unknown SNR counts as high."""
    cycles = min(len(excerpt.samples) * (excerpt.high - excerpt.low), structure.MOST_SAMPLES * BOX_WIDTH)
    noise = np.nan_to_num(10 ** (-excerpt.snr_db / 10))
    return bool(cycles >= SURE_CYCLES * (1 + noise) ** 2)


def has_cyclic_prefix(excerpt: Excerpt) -> bool:
    """Whether the autocorrelation has a peak away from lag 0."""
    if len(excerpt.samples) * (excerpt.high - excerpt.low) < FEWEST_CYCLES:
        return False
    return any(structure.has_cyclic_prefix(unbroken(excerpt, most)) for most in (GLANCE, structure.MOST_SAMPLES))
