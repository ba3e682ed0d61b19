"""A box of the spectrogram that holds a signal, with the signal's own samples and what they tell."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from uavlit.monitor.finding.bands import Band, measure_band
from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.profiles import flutter, pool, typical
from uavlit.monitor.finding.spectrogram import ROW, Box, Zoom

BARE_CYCLES = 12  # of time × bandwidth: the most in a pulse that carries no data of its own
PACKET_CYCLES = 100  # and more than a pulse or a preamble's line has


@dataclass(frozen=True)
class Region:
    """A grown `box`, whose ends are good to `blur` rows. `extent` takes in its skirts, and `zoom` their samples."""

    box: Box
    extent: Box
    blur: int
    zoom: Zoom
    band: Band
    noise: float  # its power in the zoom
    hidden: np.ndarray  # the rows of `extent` in which a stronger signal covers it

    @property
    def energy(self) -> float:
        return self.band.power * self.box.length

    @property
    def cycles(self) -> float:
        """Time × bandwidth."""
        return self.band.core * self.box.length * ROW

    @cached_property
    def flutter(self) -> float:
        """As `profiles.flutter`, away from the ends; infinite if it is too short for that."""
        end = int((self.blur + 1) * ROW / self.zoom.step)
        return flutter(self.zoom.power[end:-end], self.noise).value if self.box.length > 6 + 2 * self.blur else np.inf

    @cached_property
    def pause_rows(self) -> float:
        """The longest silence that its packet may hold. One with a constant envelope has no use for any."""
        return self.band.pause / ROW / (4 if self.cycles > PACKET_CYCLES and self.flutter < 0.15 else 1)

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
        each = round(ROW / self.zoom.step)
        power = self.zoom.power  # which lacks a quarter of a row at each end
        power = np.concatenate([power[: each // 4], power, power[-(each // 4) - 2 :]])
        return pool(power[:, None], each)[:, 0] - self.noise


def zoom_in(canvas: Canvas, box: Box, extent: Box, blur: int) -> Region:
    zoom = canvas.zoom(extent.padded(0, 1))
    band = measure_band(zoom, canvas.floor, canvas.pedestal(box.with_bins(extent.low, extent.high)))
    return Region(box, extent, blur, zoom, band, zoom.share_of(canvas.floor.steady), canvas.hidden(extent))
