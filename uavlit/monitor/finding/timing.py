"""When each emission starts and stops, from the envelope of its band around the detector's estimates."""

import numpy as np
from scipy import fft

from uavlit.boxes import overlap, room
from uavlit.models.wideband.grids import GRIDS, Grid

REACH = 2  # steps of its grid by which an end may move
LEAST_FLANK = 1 / 400  # cycles a sample, of the filter beside the band


def with_exact_times(samples: np.ndarray, boxes: np.ndarray, which: np.ndarray) -> np.ndarray:
    """`boxes[n, 4]` with the ends of those in the mask `which` measured."""
    boxes, width = boxes.copy(), boxes[:, 3] - boxes[:, 2]
    limits = room(boxes[:, :2], overlap(boxes[:, None, 2:], boxes[:, 2:]) > 0.3 * width[:, None], (0, len(samples)))
    for grid in GRIDS:
        if (own := which & (grid.widths[0] <= width) & (width < grid.widths[1])).any():
            boxes[own, :2] = _ends(samples, boxes[own], limits[own], grid)
    return boxes


def _ends(samples: np.ndarray, boxes: np.ndarray, limits: np.ndarray, grid: Grid) -> np.ndarray:
    """A CUSUM for each end, `[n, 2]`, with the detector's estimate as its prior."""
    guess, reach = boxes[:, :2].round(), REACH * grid.step_samples
    power, cycles = _envelopes(samples, guess.astype(int) - reach, 2 * reach, boxes[:, 2:], grid)
    # A stop is a start in reversed time, so both are found as starts: `inward` samples from the guess.
    power[:, 1] = np.roll(power[:, 1, ::-1], 1, -1)
    step = 2 * reach / power.shape[2]
    inward = np.arange(power.shape[2], dtype=np.float32) * step - reach
    slack, length = ((guess - limits) * [1, -1]).clip(0), (guess[:, 1] - guess[:, 0])[:, None, None]
    allowed = (inward >= -slack[..., None]) & (inward <= 0.7 * length) & (abs(inward) < 0.94 * reach)
    inside, outside = allowed & (inward >= 0), allowed & (inward < 0)

    def mean(values: np.ndarray, where: np.ndarray) -> np.ndarray:
        return (values * where).sum(2, keepdims=True) / where.sum(2, np.float32, keepdims=True).clip(1)

    power /= mean(power, allowed) + 1e-37
    noise = (1.78 * np.exp(mean(np.log(power + 1e-9), outside))).clip(None, 0.7)  # a geometric mean, for robustness
    # Limiting at under half the amplitude of a pulse puts a filtered edge where it was, and tames strong neighbours.
    # An envelope that fluctuates is limited further down, so that a last fade does not pass for its end.
    first, second = mean(power, inside) + 1e-9, mean(power * power, inside) + 1e-18
    limit = np.maximum(0.3 * second / first * (first**2 / second).clip(0.45) ** 2, 2.5 * noise)
    on = np.minimum(power / limit, 1)
    quiet, loud = noise / limit * -np.expm1(-limit / noise), mean(on, inside)
    contrast = (loud - quiet).clip(0)
    evidence = (on - quiet - 0.4 * contrast) * allowed * (contrast * cycles[:, None, None] / (0.02 + quiet / 4))
    score = -evidence.cumsum(2) + evidence - abs(inward) * (5 / grid.step_samples)
    ends = guess + inward[np.where(allowed, score, -np.inf).argmax(2)] * [1, -1]
    is_cut = np.stack([ends[:, 0], len(samples) - ends[:, 1]], 1) < (3 * step / cycles[:, None]).clip(32, reach)
    ends = np.where(is_cut, [0, len(samples)], ends)
    return np.where(ends[:, 1:] > ends[:, :1], ends, boxes[:, :2])


def _envelopes(
    samples: np.ndarray, firsts: np.ndarray, size: int, bands: np.ndarray, grid: Grid
) -> tuple[np.ndarray, np.ndarray]:
    """The power `[n, 2, values]` in each band over `size` samples from `firsts[n, 2]`, and the cycles in a value."""
    stretches = np.zeros((firsts.size, size), np.complex64)
    for stretch, first in zip(stretches, firsts.ravel().tolist(), strict=True):
        part = samples[max(first, 0) : first + size]
        stretch[max(-first, 0) :][: len(part)] = part
    spectra = fft.fft(stretches, overwrite_x=True).reshape(len(bands), 2, size)
    kept = min(1 << int(1.7 * grid.widths[1] * size).bit_length(), size)
    centre, half = bands.mean(1, keepdims=True), np.diff(bands) / 2
    offsets, flank = np.arange(kept, dtype=np.int32) - kept // 2, np.maximum(0.2 * half, LEAST_FLANK)
    response = ((half + flank - abs(offsets) / size) / flank).astype(np.float32).clip(0, 1)
    bins = ((centre * size).round().astype(np.int32) + offsets) % size
    band = np.take_along_axis(spectra, bins[:, None], 2) * response[:, None]
    return abs(fft.ifft(band, overwrite_x=True)) ** 2, response.mean(1)
