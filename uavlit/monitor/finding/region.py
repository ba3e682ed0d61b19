"""A box of the spectrogram that holds a signal, with the signal's own samples and what they tell."""

from functools import cached_property

import numpy as np

from uavlit.monitor.finding.bands import Band, measure_band
from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.profiles import flutter, pool, typical
from uavlit.monitor.finding.spectrogram import ROW, Box, Zoom

LONG_ROWS = 2048
BARE_CYCLES = 12  # of time × bandwidth: the most in a pulse that carries no data of its own
PACKET_CYCLES = 100  # and more than a pulse or a preamble's line has


class Region:
    """A grown `box`, whose ends are good to `blur` rows. `extent` takes in its skirts, and `zoom` their samples.

    Its `band` has to be read before the canvas changes. One that `is_unbroken` is long, and looked at only in part.
    """

    def __init__(self, canvas: Canvas, box: Box, extent: Box, blur: int, is_unbroken: bool = False) -> None:
        self._canvas, self.box, self.extent, self.blur = canvas, box, extent, blur
        self.hidden = canvas.hidden(extent)
        self.is_unbroken = box.length > LONG_ROWS and (is_unbroken or _has_no_dips(canvas.envelope(box)[2:-2]))

    @cached_property
    def zoom(self) -> Zoom:
        return self._canvas.zoom(self.extent.padded(0, 1), in_part=self.is_unbroken)

    @cached_property
    def band(self) -> Band:
        pedestal = self._canvas.pedestal(self.box.with_bins(self.extent.low, self.extent.high))
        return measure_band(self.zoom, self._canvas.floor, pedestal)

    @cached_property
    def noise(self) -> float:
        """Its power in the zoom."""
        return self.zoom.share_of(self._canvas.floor.steady)

    @property
    def energy(self) -> float:
        return self.band.power * self.box.length

    @property
    def cycles(self) -> float:
        """Time × bandwidth."""
        return self.band.core * self.box.length * ROW

    @cached_property
    def flutter(self) -> float:
        """As `profiles.flutter`, away from the ends; infinite if it is too short to be sure of."""
        return self._flutter if self.box.length > 6 + 2 * self.blur else np.inf

    @cached_property
    def _flutter(self) -> float:
        end = int((self.blur + 1) * ROW / self.zoom.step)
        return flutter(self.zoom.power[end:-end], self.noise).value if self.box.length > 2 + 2 * self.blur else np.inf

    @cached_property
    def pause_rows(self) -> float:
        """The longest silence that its packet may hold. One that carries data in a constant envelope needs none."""
        if self.cycles < 2 * BARE_CYCLES or self._flutter > 0.15:
            return self.band.pause / ROW
        return self.band.pause / ROW / (4 if self.cycles > PACKET_CYCLES else 2)

    @cached_property
    def level(self) -> float:
        """The power while it is on."""
        return typical(self._envelope) + 1e-30

    def envelope_over(self, start: int, stop: int) -> np.ndarray:
        """The power in each of these rows."""
        rows = np.arange(start, stop) - self.extent.start
        return self._envelope.take(rows, mode="clip") * ((rows >= 0) & (rows < len(self._envelope)))

    @cached_property
    def _envelope(self) -> np.ndarray:
        if self.is_unbroken:
            return np.full(self.extent.length, self.band.power)
        each = round(ROW / self.zoom.step)
        power = self.zoom.power  # which lacks a quarter of a row at each end
        power = np.concatenate([power[: each // 4], power, power[-(each // 4) - 2 :]])
        return pool(power[:, None], each)[:, 0] - self.noise


def _has_no_dips(envelope: np.ndarray) -> bool:
    return bool(envelope.min() > 0.15 * envelope.mean())
