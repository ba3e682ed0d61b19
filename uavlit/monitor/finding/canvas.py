"""A spectrogram in units of its floor, from which emissions are taken one by one."""

import numpy as np

from uavlit.monitor.finding.floor import Floor
from uavlit.monitor.finding.profiles import mean_weights
from uavlit.monitor.finding.spectrogram import BINS, ROW, Box, Spectrogram, Zoom, is_clipped

WRAP = 3  # bins


class Canvas:
    """`level[rows, BINS]` is power over the steady floor, so noise has a mean of 1. Cells that are `taken`, by so many
    boxes, read as noise.

    It takes over the spectrogram's `power`.
    """

    def __init__(self, spectrogram: Spectrogram, floor: Floor) -> None:
        self.spectrogram, self.floor = spectrogram, floor
        self.spurs = floor.steady > 2 * floor.noise
        self.level = spectrogram.power
        self.level *= 1 / floor.steady
        self.taken = np.zeros(self.level.shape, np.int8)
        self.blinded = np.zeros(len(self.level), bool)
        self.explained: list[Box] = []
        self.rows = len(self.level)
        self._spectra: dict[tuple[int, int], np.ndarray] = {}

    def take(self, box: Box) -> None:
        self.level[box.rows, box.bins] = 1
        self.taken[box.rows, box.bins] += 1
        self.explained.append(box)
        self._spectra.clear()
        if box.low == 0 or box.high == BINS:  # the band's two edges are one frequency
            self.level[box.rows, slice(-WRAP, None) if box.low == 0 else slice(WRAP)] = 1

    def clips(self, box: Box) -> bool:
        return is_clipped(self.spectrogram.samples[box.start * ROW : box.stop * ROW + ROW // 2])

    def blind(self, box: Box) -> None:
        """Note that the signal in a box clips the receiver, if it does: weaker ones may vanish meanwhile."""
        if self.clips(box):
            self.blinded[box.padded(1, 0).rows] = True

    def hidden(self, box: Box) -> np.ndarray:
        """The rows of a box in which a stronger signal leaves no way to tell what it holds."""
        lower, upper = (self.taken[box.rows, box.low + box.width * third // 3] for third in (1, 2))
        return np.logical_and(lower, upper) | self.blinded[box.rows]

    def give_back(self, box: Box) -> None:
        """Let `zoom` see a box again."""
        self.taken[box.rows, box.bins] -= 1

    def zoom(self, box: Box, in_part: bool = False) -> Zoom:
        return self.spectrogram.zoom(box, self.taken, in_part)

    def spectrum(self, start: int, stop: int) -> np.ndarray:
        """The mean excess over the floor in each bin, `[BINS]`, which is not to be changed."""
        if (start, stop) not in self._spectra:
            cells = self.level[max(start, 0) : max(stop, 0)]
            self._spectra[start, stop] = mean_weights(len(cells)) @ cells - (len(cells) > 0)
        return self._spectra[start, stop]

    def pedestal(self, box: Box) -> float:
        """The excess that a wider signal underneath a box adds, going by the bins on both sides of it."""
        spectrum = self.spectrum(box.start, box.stop)
        below, above = spectrum[max(box.low - 12, 0) : max(box.low - 3, 0)], spectrum[box.high + 3 : box.high + 12]
        return max(float(min(below.sum(), above.sum())) / 9, 0)

    def envelope(self, box: Box) -> np.ndarray:
        """The mean excess over the floor in each row of a box."""
        return self.level[box.rows, box.bins] @ mean_weights(box.width) - 1
