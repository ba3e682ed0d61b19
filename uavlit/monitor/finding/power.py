"""Each emission's power, and the noise under it."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from uavlit.boxes import overlap
from uavlit.estimators.noise_floor import NoiseFloor, StructureTest, estimate_floor
from uavlit.models.wideband.grids import GRIDS
from uavlit.stft import HOP, MEDIUM, NARROW, RESOLUTIONS, Spectrograms

FLOOR_ROWS = 64  # at most
LEAKAGE = 1.2  # bins on each side of a band into which the window spreads it
WEAKEST = 0.01  # signal to noise
LULL, MOST_LULLS, LULL_DEPTH = 32, 1024, 1 / 6  # samples; how many are read; and how far under the floor they lie
STOPBAND = 1e-3  # of the passband's noise; what lies lower behind a filter has leaked there
IMAGE_BINS = 9  # `to_baseband` leaves an image of so many of the lowest bins in the highest

_MIRRORED = np.r_[MEDIUM.bins - 1 : -1 : -1, : MEDIUM.bins]  # puts 0 Hz in the middle, where a passband is looked for


class Floor(NamedTuple):
    """A `NoiseFloor`, and the spectrogram that it lies under, whose rows are `row_samples` long."""

    noise: NoiseFloor
    power: np.ndarray
    row_samples: int

    def cells_of(self, boxes: np.ndarray) -> np.ndarray:
        return _occupied(boxes, self.row_samples, len(self.power))

    def density(self, boxes: np.ndarray) -> np.ndarray:
        """The mean noise power in each of `boxes[n, 4]`, for a unit of frequency."""
        psd, gain = self.noise.psd, self.noise.gain
        return _means(psd, (boxes[:, 2:] + 0.5) * len(psd)) * _means(gain, boxes[:, :2] / self.row_samples)

    def spurs(self, boxes: np.ndarray) -> np.ndarray:
        """The power `[n]` of the steady lines in each box's band."""
        lines = (self.noise.steady - self.noise.psd).clip(0)
        return _means(lines, (boxes[:, 2:] + 0.5) * len(lines)) * (boxes[:, 3] - boxes[:, 2])

    def profile(self, first: int, last: int, row_samples: int, low: float, high: float) -> np.ndarray:
        """The noise's density in a band, for each of the rows from `first` to before `last` of a spectrogram."""
        psd, gain = self.noise.psd, self.noise.gain
        rows = np.arange(first, last) * row_samples // self.row_samples
        return psd[int((low + 0.5) * len(psd)) : int((high + 0.5) * len(psd)) + 1].mean() * gain.take(rows, mode="clip")


class Powers(NamedTuple):
    """`[n]` each: the mean power, and the noise's power for a unit of frequency."""

    signal: np.ndarray
    noise: np.ndarray


def floor_between(spectrograms: Spectrograms, boxes: np.ndarray, is_signal: StructureTest, is_real: bool) -> Floor:
    """`is_real` says that the samples were made from real ones, whose 0 Hz is the bottom of the band."""
    rows = math.ceil(len(spectrograms.samples) / MEDIUM.row_samples)
    merged = 1 << ((rows - 1) // FLOOR_ROWS).bit_length()
    row_samples, fine = merged * MEDIUM.row_samples, spectrograms.powers[1][: -(-rows // merged) * merged]
    # The estimator passes under long, wide bursts by itself, and the detector may have boxed a hump of the floor.
    is_wide = boxes[:, 3] - boxes[:, 2] > GRIDS[0].widths[0]
    is_brief = (boxes[:, 1] - boxes[:, 0] < 2 * row_samples) & (boxes[:, 3] - boxes[:, 2] < 0.7)
    occupied = _occupied(boxes[~is_wide], row_samples, len(fine) // merged)
    # Brief ones can be in every row, so they are left out of its mean.
    is_kept = fine > 0
    for first, last, low, high in cells(
        boxes[is_wide & is_brief] + np.array([-HOP, HOP, -0.02, 0.02]), *MEDIUM
    ).tolist():
        is_kept[max(first, 0) : last, low:high] = False
    shape = -1, merged, MEDIUM.bins
    counts = is_kept.reshape(shape).sum(1, np.float32)
    is_kept.reshape(shape).transpose(0, 2, 1)[counts == 0] = True
    sums = np.einsum("ijk,ijk->ik", fine.reshape(shape), is_kept.reshape(shape).astype(np.float32))
    power = sums / np.where(counts > 0, counts, merged)
    looks = 0.95 * MEDIUM.row_samples / HOP * (float(np.quantile(counts[counts > 0], 0.1)) if counts.any() else merged)
    bins = _MIRRORED if is_real else slice(None)
    noise = estimate_floor(power[:, bins], looks, occupied[:, bins], is_signal)
    psd, steady, seen, passband = (
        part[-MEDIUM.bins :] for part in (noise.psd, noise.steady, noise.seen, noise.passband)
    )
    psd = psd.clip(STOPBAND * np.median(psd[passband]))
    if is_real:
        psd[-IMAGE_BINS:] = np.maximum(psd[-IMAGE_BINS:], power.mean(0)[-IMAGE_BINS:])
    noise = replace(noise, psd=psd, steady=np.maximum(steady, psd), seen=seen, passband=passband)
    return Floor(
        _in_lulls(spectrograms, noise)
        if overlap(boxes, boxes)[is_wide].sum() > len(spectrograms.samples) / 3
        else noise,
        power,
        row_samples,
    )


def _occupied(boxes: np.ndarray, row_samples: int, rows: int) -> np.ndarray:
    occupied = np.zeros((rows, MEDIUM.bins), bool)
    for first, last, low, high in cells(boxes, row_samples, MEDIUM.bins).tolist():
        occupied[first:last, low:high] = True
    return occupied


def _in_lulls(spectrograms: Spectrograms, noise: NoiseFloor) -> NoiseFloor:
    """Frames that fill the band and nearly all the time leave the true floor only in gaps shorter than a row."""
    blocks = spectrograms.samples[: len(spectrograms.samples) // LULL * LULL].reshape(-1, LULL)
    power = np.einsum("ij,ij->i", *[blocks.view(np.float32)] * 2) / LULL
    share = noise.psd.mean() ** 2 / np.mean(np.square(noise.psd, dtype=float))  # a narrow passband dips by itself
    is_lull = (power > 0) & (power < LULL_DEPTH * noise.psd.mean() * noise.gain.min())
    is_lull[1:-1] &= is_lull[2:] & is_lull[:-2]  # clear of the frames' ends
    if share < 0.3 or np.count_nonzero(np.diff(is_lull)) < 4:  # one alone may be a receiver's start
        return noise
    window = np.hanning(LULL + 2)[1:-1]
    spectra = abs(np.fft.fft(blocks[is_lull][:MOST_LULLS] * window, MEDIUM.bins)) ** 2 / (window @ window)
    return replace(noise, psd=np.fft.fftshift(spectra.mean(0)), gain=np.ones_like(noise.gain))


def powers(spectrograms: Spectrograms, floor: Floor, boxes: np.ndarray) -> Powers:
    """Boxes that overlap share out what lies in both."""
    hulls, energy = _summed(spectrograms, boxes)
    areas, noise = overlap(boxes, boxes), floor.density(boxes)
    excess = energy - floor.density(hulls) * overlap(hulls, hulls)
    energy = np.linalg.solve(overlap(hulls[:, None], boxes) / areas + 1e-3 * np.eye(len(boxes)), excess)
    return Powers(np.maximum(energy, WEAKEST * np.maximum(noise * areas, excess)) / (boxes[:, 1] - boxes[:, 0]), noise)


def band_power(spectrograms: Spectrograms, boxes: np.ndarray) -> np.ndarray:
    """The mean power `[n]` of all that is in each box, from rows that lie wholly within it where there are any."""
    inner = boxes + np.outer(np.minimum(0.3 * np.diff(boxes[:, :2]), NARROW.row_samples), [1, -1, 0, 0])
    hulls, energy = _summed(spectrograms, inner)
    return energy / (hulls[:, 1] - hulls[:, 0])


def _summed(spectrograms: Spectrograms, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells around each box, as a box, in the spectrogram that fits it most tightly; and their energy."""
    units = np.array([(rows, rows, 1 / bins, 1 / bins) for rows, bins in RESOLUTIONS])
    spans = np.stack([cells(boxes, *resolution) for resolution in RESOLUTIONS])
    hulls = spans * units[:, None] - [0, 0, 0.5, 0.5]
    best, numbers = overlap(hulls, hulls).argmin(0), np.arange(len(boxes))
    sums = [
        spectrograms.powers[view][first:last, low:high].sum()
        for view, (first, last, low, high) in zip(best.tolist(), spans[best, numbers].tolist(), strict=True)
    ]
    return hulls[best, numbers], sums * units[best, 0] * units[best, 2]


def cells(boxes: np.ndarray, row_samples: int, bins: int) -> np.ndarray:
    """The rows and bins, `[n, 4]` from first to past the last, that hold each box's power."""
    rows, band = boxes[:, :2] / row_samples, ((boxes[:, 2:] + 0.5) * bins + [-LEAKAGE, LEAKAGE]).clip(0, bins)
    return np.stack([np.floor(rows[:, 0]), np.ceil(rows[:, 1]), *band.round().T], 1).astype(int)


def _means(values: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Over `spans[n, 2]` of fractional places, where value k holds from k to k + 1."""
    spans = spans.clip([0, 1e-3], [len(values) - 1e-3, len(values)])
    totals = np.interp(spans, np.arange(len(values) + 1), np.concatenate([[0], values]).cumsum())
    return (totals[:, 1] - totals[:, 0]) / (spans[:, 1] - spans[:, 0])
