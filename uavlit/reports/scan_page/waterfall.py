"""A spectrogram of bounded size, for a recording of any length."""

import io
from dataclasses import dataclass

import numpy as np
import scipy.fft
from PIL import Image

MAX_COLUMNS = 4096
_MOST_BINS, _FEWEST_BINS = 512, 64
_LEVELS = 48  # few enough for noise to compress
_SPAN_DB = (25, 70)


@dataclass(frozen=True)
class Picture:
    """A grey PNG, time across and the highest frequency on top. Black is `floor_db` and white `peak_db`, dBFS a bin."""

    png: bytes
    column_samples: int
    floor_db: float
    peak_db: float


class Waterfall:
    """Each column holds the peaks of its frames, so that a short burst still shows in an hour's picture.

    When the columns run out, neighbours merge and later ones take twice as many frames.
    """

    def __init__(self, sample_count: int | None, is_complex: bool, columns: int = MAX_COLUMNS) -> None:
        balanced = 2 ** round(np.log2(sample_count) / 2 - 1) if sample_count else _MOST_BINS
        self._bins, self._is_complex = min(_MOST_BINS, max(_FEWEST_BINS, balanced)), is_complex
        window = np.hanning(self._bins * (1 if is_complex else 2) + 1)[:-1].astype(np.float32)
        self._window = window * (1 if is_complex else 2) / window.sum()
        self._peaks = np.zeros((columns // 2 * 2, self._bins), np.float32)
        self._frames, self._frames_a_column = 0, 1
        self._rest = np.empty(0, np.complex64 if is_complex else np.float32)

    def add(self, chunk: np.ndarray) -> None:
        samples = np.concatenate([self._rest, chunk]) if len(self._rest) else chunk
        whole = len(samples) - len(samples) % len(self._window)
        self._rest = samples[whole:].copy()
        if not whole:
            return
        frames = samples[:whole].reshape(-1, len(self._window)) * self._window
        magnitudes = np.abs(scipy.fft.fft(frames, overwrite_x=True)[:, : self._bins])
        while self._frames + len(magnitudes) > len(self._peaks) * self._frames_a_column:
            merged = np.maximum(self._peaks[::2], self._peaks[1::2])
            self._peaks = np.concatenate([merged, np.zeros_like(merged)])
            self._frames_a_column *= 2
        while len(magnitudes):
            column, filled = divmod(self._frames, self._frames_a_column)
            taken, magnitudes = (
                magnitudes[: self._frames_a_column - filled],
                magnitudes[self._frames_a_column - filled :],
            )
            np.maximum(self._peaks[column], taken.max(axis=0), out=self._peaks[column])
            self._frames += len(taken)

    def picture(self) -> Picture:
        peaks = self._peaks[: max(1, -(-self._frames // self._frames_a_column))]
        levels_db = 20 * np.log10(np.maximum(np.fft.fftshift(peaks, axes=1) if self._is_complex else peaks, 1e-30))
        heard = levels_db[levels_db > -590]  # stretches of constant samples say nothing of the floor
        floor_db, peak_db = np.percentile(heard, [25, 99.98]).tolist() if heard.size else (-120.0, 0.0)
        floor_db = max(floor_db, peak_db - _SPAN_DB[1])
        peak_db = max(peak_db, floor_db + _SPAN_DB[0])
        steps = (((levels_db - floor_db) / (peak_db - floor_db)).clip(0, 1) * _LEVELS).round().astype(np.uint8)
        image = Image.fromarray(np.ascontiguousarray(steps.T[::-1]))
        image.putpalette(np.linspace(0, 255, _LEVELS + 1).astype(np.uint8).repeat(3).tobytes())
        image.save(png := io.BytesIO(), "PNG", compress_level=3)
        return Picture(png.getvalue(), self._frames_a_column * len(self._window), floor_db, peak_db)
