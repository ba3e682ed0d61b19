"""Where to look next: the strongest tile that noise cannot explain, and that no emission found so far does."""

from collections.abc import Iterator

import numpy as np

from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.profiles import looks, noise_peak, pool
from uavlit.monitor.finding.spectrogram import BINS, Box

# Rows × bins. The first suits strong signals of any shape, and larger tiles reach weaker ones.
FINE_TILES = ((8, 4), (4, 1), (1, 8))
COARSE_ROWS = 8
COARSE_TILES = ((32, 1), (8, 8), (256, 1), (32, 32))
SIGMAS = 6.0  # one tile of noise in a billion passes
FLOOR_WOBBLE = 1.15  # real floors are not quite still
SKIRT_MARGIN = 3.0


def seeds(canvas: Canvas) -> Iterator[Box]:
    """Tiles above the noise, strongest first within each shape. The caller takes boxes as it goes."""
    for rows, bins in FINE_TILES:
        yield from _seeds(canvas, pool(canvas.level, rows, bins), rows, bins)
    coarse = pool(canvas.level, COARSE_ROWS)
    for rows, bins in COARSE_TILES:
        yield from _seeds(canvas, pool(coarse, rows // COARSE_ROWS, bins), rows, bins)


def _seeds(canvas: Canvas, tiles: np.ndarray, rows: int, bins: int) -> Iterator[Box]:
    if not len(tiles):
        return
    threshold = max(noise_peak(looks(rows, bins), SIGMAS) * (FLOOR_WOBBLE + canvas.floor.error), _unrest(tiles))
    busy = np.flatnonzero((tiles > threshold).any(1))
    tiles = tiles[busy]
    open_tiles = tiles * (tiles > threshold)
    peaks, cleared = open_tiles.max(1), 0
    while peaks.any():
        for box in canvas.explained[cleared:]:
            span = slice(*busy.searchsorted((max(box.start - 1, 0) // rows, box.stop // rows + 1)))
            if peaks[span].any():
                _clear(open_tiles[span], tiles[span], box.low // bins, -(-box.high // bins))
                peaks[span] = open_tiles[span].max(1)
        cleared = len(canvas.explained)
        best = int(peaks.argmax())
        if peaks[best]:
            row, column = int(busy[best]), int(open_tiles[best].argmax())
            open_tiles[best, column] = 0
            peaks[best] = open_tiles[best].max()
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
    outward = np.concatenate([np.minimum.accumulate(held[:low][::-1])[::-1], np.minimum.accumulate(held[high:])])
    distance = np.concatenate([np.arange(low, 0, -1), np.arange(1, len(held) - high + 1)])
    most = 1 + held[low:high].max() * np.maximum(np.square(0.5 / (1 + distance / (high - low))), 1e-3)
    outward = np.minimum(outward, most)
    skirt = np.concatenate([outward[:low], np.full(high - low, np.inf), outward[low:]]).astype(np.float32)
    open_tiles *= open_tiles > 1 + SKIRT_MARGIN * (skirt - 1)
