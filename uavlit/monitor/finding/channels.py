"""Neighbouring channels that are too narrow for the spectrogram's bins to part, as in land mobile radio."""

from dataclasses import replace

import numpy as np
from scipy.fft import fft, ifft, next_fast_len

from uavlit.monitor.finding.bands import measure_band
from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.packets import Find, sharpened
from uavlit.monitor.finding.profiles import flutter, pool, runs
from uavlit.monitor.finding.region import PACKET_CYCLES, Region
from uavlit.monitor.finding.spectrogram import ROW

WIDEST = 48  # bins
CELLS_A_BIN = 12
SHORTEST = 96  # rows, which give each cell eight lines to average


def channels(canvas: Canvas, region: Region) -> list[Find]:
    """A packet for each lobe of a region's fine spectrum, if there are several and each has a constant envelope.

    The tones of FSK and the sidebands of AM have none.
    """
    zoom = region.zoom
    if region.extent.width > WIDEST or region.box.length < SHORTEST or region.flutter < 0.15:
        return []
    spectrum = fft(zoom.samples, next_fast_len(len(zoom.samples)))
    lines = max(int(len(spectrum) * zoom.step / ROW / CELLS_A_BIN), 1)
    cells = pool(np.square(np.abs(spectrum))[:, None], lines)[:, 0] / len(zoom.samples) / region.noise
    lobes = [lobe for lobe in zip(*runs(cells > max(3, cells.max() / 300), 1), strict=True) if lobe[1] - lobe[0] > 3]
    finds = []
    for low, high in lobes if 1 < len(lobes) < 12 else []:
        own, kept = np.zeros_like(spectrum), slice(max(low - 1, 0) * lines, (high + 1) * lines)
        own[kept] = spectrum[kept]
        part = replace(zoom, samples=ifft(own)[: len(zoom.samples)])
        band = measure_band(part, canvas.floor)
        find = sharpened(canvas, part, band, np.inf)
        first = max(int((find.start - zoom.first) / zoom.step), 0)
        power = part.power[first : first + int((find.length - zoom.skipped) / zoom.step)]
        if band.width * find.length < PACKET_CYCLES or flutter(power, band.noise).value > 0.15:
            return []
        finds.append(find)
    return finds
