"""A spectrogram in units of its floor, from which emissions are taken one by one."""

import numpy as np

from uavlit.monitor.finding.floor import Floor
from uavlit.monitor.finding.spectrogram import BINS, Box, Spectrogram, Zoom


class Canvas:
    """`level[rows, BINS]` is power over the steady floor, so noise has a mean of 1. `taken` cells read as noise.

    It takes over the spectrogram's `power`.
    """

    def __init__(self, spectrogram: Spectrogram, floor: Floor) -> None:
        self.spectrogram, self.floor = spectrogram, floor
        self.spurs = floor.steady > 2 * floor.noise
        self.level = spectrogram.power
        self.level *= 1 / floor.steady
        constant = self.level[:, :: BINS // 15].max(1) < 1e-4  # what such rows show at 0 Hz is no signal
        self.level[constant, BINS // 2 - 1 : BINS // 2 + 2] = 0
        self.taken = np.zeros(self.level.shape, bool)
        self.rows = len(self.level)

    def take(self, box: Box) -> None:
        self.level[box.rows, box.bins] = 1
        self.taken[box.rows, box.bins] = True

    def give_back(self, box: Box) -> None:
        """Let `zoom` see a box again."""
        self.taken[box.rows, box.bins] = False

    def zoom(self, box: Box) -> Zoom:
        return self.spectrogram.zoom(box, self.taken)

    def spectrum(self, start: int, stop: int) -> np.ndarray:
        """The mean excess over the floor in each bin, `[BINS]`."""
        cells = self.level[max(start, 0) : max(stop, 0)]
        return np.full(len(cells), 1 / max(len(cells), 1), np.float32) @ cells - (len(cells) > 0)

    def envelope(self, box: Box) -> np.ndarray:
        """The mean excess over the floor in each row of a box."""
        return self.level[box.rows, box.bins] @ np.full(box.width, 1 / box.width, np.float32) - 1
