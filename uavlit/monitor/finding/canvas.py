"""A spectrogram in units of its floor, from which emissions are taken one by one."""

import numpy as np

from uavlit.monitor.finding.floor import Floor
from uavlit.monitor.finding.profiles import mean_weights
from uavlit.monitor.finding.spectrogram import Box, Spectrogram, Zoom


class Canvas:
    """`level[rows, BINS]` is power over the steady floor, so noise has a mean of 1. `taken` cells read as noise.

    It takes over the spectrogram's `power`.
    """

    def __init__(self, spectrogram: Spectrogram, floor: Floor) -> None:
        self.spectrogram, self.floor = spectrogram, floor
        self.spurs = floor.steady > 2 * floor.noise
        self.level = spectrogram.power
        self.level *= 1 / floor.steady
        self.taken = np.zeros(self.level.shape, bool)
        self.explained: list[Box] = []
        self.rows = len(self.level)
        self._spectra: dict[tuple[int, int], np.ndarray] = {}

    def take(self, box: Box) -> None:
        self.level[box.rows, box.bins] = 1
        self.taken[box.rows, box.bins] = True
        self.explained.append(box)
        self._spectra.clear()

    def give_back(self, box: Box) -> None:
        """Let `zoom` see a box again."""
        self.taken[box.rows, box.bins] = False

    def zoom(self, box: Box) -> Zoom:
        return self.spectrogram.zoom(box, self.taken)

    def spectrum(self, start: int, stop: int) -> np.ndarray:
        """The mean excess over the floor in each bin, `[BINS]`, which is not to be changed."""
        if (start, stop) not in self._spectra:
            cells = self.level[max(start, 0) : max(stop, 0)]
            self._spectra[start, stop] = mean_weights(len(cells)) @ cells - (len(cells) > 0)
        return self._spectra[start, stop]

    def envelope(self, box: Box) -> np.ndarray:
        """The mean excess over the floor in each row of a box."""
        return self.level[box.rows, box.bins] @ mean_weights(box.width) - 1
