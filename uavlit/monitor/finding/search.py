"""All the packets in one window of samples: take the strongest, explain away its by-products, and look again."""

import numpy as np

from uavlit.monitor.finding.artefacts import is_copy
from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.floor import Floor, estimate_floor
from uavlit.monitor.finding.growing import grow
from uavlit.monitor.finding.measuring import Find, measure_packets
from uavlit.monitor.finding.profiles import runs
from uavlit.monitor.finding.seeds import seeds
from uavlit.monitor.finding.spectrogram import ROW, Box, Spectrogram


def search(spectrogram: Spectrogram, longest_pause: int) -> list[Find]:
    """The packets in a spectrogram, which is used up. Pulses over `longest_pause` samples apart are never joined."""
    floor = estimate_floor(spectrogram.power)
    canvas = Canvas(spectrogram, _without_signals(floor), floor)
    explained: list[Box] = []
    finds: list[Find] = []
    for seed in seeds(canvas, explained):
        region = grow(canvas, seed, longest_pause // ROW)
        finds += measure_packets(canvas, region.box, region.zoom, region.band, region.blur)
        explained.append(region.box.padded(0, 1))
        canvas.take(region.box.padded(0, 1))
    kept: list[Find] = []
    for find in sorted(finds, key=lambda find: -find.band.power):
        if not any(is_copy(find, source, spectrogram.samples) for source in kept):
            kept.append(find)
    return kept


def _without_signals(floor: Floor) -> np.ndarray:
    level = floor.steady.copy()
    excess = floor.steady / floor.noise - 1
    for low, high in zip(*runs(excess > 0.5), strict=True):
        bump = excess[low:high]
        is_line = bump.sum() < 2.3 * bump.max()
        if bump.max() > (300 if is_line else 4):
            level[low:high] = floor.noise[low:high]
    return level
