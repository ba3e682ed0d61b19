"""Cellular base stations. An idle LTE cell sends only pilots, which would pass for 4,000 packets a second."""

import numpy as np

from uavlit.monitor.finding.profiles import pool, runs, smooth
from uavlit.monitor.finding.spectrogram import BINS, HOP, Box, Spectrogram

SLOT_S = 0.5e-3  # each holds two symbols with pilots
SYMBOLS = 7
NARROWEST_HZ = 1e6
FEWEST_SLOTS, MOST_SLOTS = 8, 24
LONGEST_LOOK_S = 0.1  # over which a receiver's clock stays within a part of a symbol
BINS_A_BAND = 8


def cells(spectrogram: Spectrogram, sample_rate_hz: float) -> list[Box]:
    """The bands whose power, at its least over many slots, swings twice a slot."""
    frames_a_slot = SLOT_S * sample_rate_hz / HOP
    count = int(min((len(spectrogram.frames) - 1) / frames_a_slot, LONGEST_LOOK_S / SLOT_S))
    if sample_rate_hz < NARROWEST_HZ or count < FEWEST_SLOTS:
        return []
    slots = np.linspace(0, count - 1, min(count, MOST_SLOTS)).round()
    phases = np.arange(2 * SYMBOLS) / (2 * SYMBOLS)
    frames = spectrogram.frames[((slots[:, None] + phases) * frames_a_slot).round().astype(int).ravel()]
    power = pool(np.square(np.abs(frames)), 1, BINS_A_BAND).reshape(len(slots), len(phases), -1)
    least = np.partition(power, 1, axis=0)[1]
    once, twice = np.fft.rfft(least, axis=0)[1:3] / (least.sum(0) + 1e-30)
    swing = np.hypot(smooth(twice.real, 3), smooth(twice.imag, 3))
    boxes = []
    for low, high in zip(*runs((swing > 0.25) & (abs(twice) > 0.15), 3), strict=True):
        box = Box(0, len(spectrogram.power), low * BINS_A_BAND, high * BINS_A_BAND)
        wide = high - low >= 2 and box.width / BINS * sample_rate_hz > NARROWEST_HZ
        if wide and abs(twice[low:high].mean()) > max(0.3, 1.5 * abs(once[low:high].mean())):
            boxes.append(box)
    return boxes
