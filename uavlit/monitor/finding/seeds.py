"""Where to look next: the strongest tile that noise cannot explain, and that no emission found so far does."""

from collections.abc import Iterator

import numpy as np

from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.profiles import looks, noise_peak, pool
from uavlit.monitor.finding.spectrogram import BINS, Box

TILES = ((4, 1), (1, 8), (32, 1), (8, 8), (256, 1), (32, 32))  # rows × bins; larger tiles reach weaker signals
SIGMAS = 6.0  # one tile of noise in a billion passes
FLOOR_WOBBLE = 1.15  # real floors are not quite still
SKIRT_MARGIN = 3.0


def seeds(canvas: Canvas) -> Iterator[Box]:
    """Tiles above the noise, strongest first within each shape. The caller takes boxes as it goes."""
    for rows, bins in TILES:
        if rows > canvas.rows:
            continue
        tiles = pool(canvas.level, rows, bins)
        threshold = max(noise_peak(looks(rows, bins), SIGMAS) * (FLOOR_WOBBLE + canvas.floor.error), _unrest(tiles))
        open_tiles = tiles * (tiles > threshold)
        peaks = open_tiles.max(1)
        cleared = 0
        while peaks.any():
            for box in canvas.explained[cleared:]:
                span = slice(max(box.start - 1, 0) // rows, box.stop // rows + 1)
                if peaks[span].any():
                    _clear(open_tiles[span], tiles[span], box.low // bins, -(-box.high // bins))
                    peaks[span] = open_tiles[span].max(1)
            cleared = len(canvas.explained)
            row = int(peaks.argmax())
            if peaks[row]:
                column = int(open_tiles[row].argmax())
                open_tiles[row, column] = 0
                peaks[row] = open_tiles[row].max()
                yield Box(row * rows, (row + 1) * rows, column * bins, (column + 1) * bins)


def _unrest(tiles: np.ndarray) -> float:
    """How high the background reaches, by its own spread. Signals widen only the upper side of that."""
    sample = np.sort(tiles.ravel()[:: tiles.size // 2048 | 1])
    low, middle, high = sample[[len(sample) // 6, len(sample) // 2, len(sample) * 5 // 6]]
    return float(min(middle + SIGMAS * min(high - middle, middle - low), 4))


def _clear(open_tiles: np.ndarray, tiles: np.ndarray, low: int, high: int) -> None:
    """Close an emission's tiles and its skirts. Skirts only fall away from it, while a neighbour rises again."""
    held = tiles.max(0)
    for _ in range(2 * len(held) // BINS):  # over the nulls between side lobes
        held[1:-1] = np.maximum(held[1:-1], np.maximum(held[:-2], held[2:]))
    skirt = np.full_like(held, np.inf)
    skirt[high:] = np.minimum.accumulate(held[high:])
    skirt[:low] = np.minimum.accumulate(held[:low][::-1])[::-1]
    places, width = np.arange(len(held)), high - low
    falling = (width / (width + np.maximum(np.maximum(low - places, places + 1 - high), 0))) ** 2
    skirt[skirt < np.inf] = np.minimum(skirt, 1 + held[low:high].max() * np.maximum(falling / 4, 1e-3))[skirt < np.inf]
    open_tiles *= open_tiles > 1 + SKIRT_MARGIN * (skirt - 1)
