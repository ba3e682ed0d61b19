"""Each emission's occupied bandwidth, from its spectrum."""

import math

import numpy as np
from scipy import fft

from uavlit.boxes import iou, overlap, room
from uavlit.models.excerpts import records
from uavlit.monitor.finding.power import Powers
from uavlit.results import Excerpt
from uavlit.signals.field.layout import RECORD_SAMPLES, WINDOW_SAMPLES, WINDOWS
from uavlit.stft import RESOLUTIONS, Spectrograms

CELLS = 512  # over twice a box's width
TAIL, SLOW_TAIL = 0.005, 0.03  # of the power lies beyond each edge; the second at most, for rectangular keying
REACH = 0.35  # of a box's width, by which an edge may move outward in one round
STRONG = 6  # signal to noise; a weaker one's band moves half as far, and once
ROUNDS, SETTLED_IOU = 4, 0.8
FEWEST_BINS = 13  # of a spectrogram, for it to show a band's edges
DETECTORS_DEVIATIONS = 22  # an emission that stands out by this many is measured as well as the detector guesses it

_TAPER = np.tile((2 * np.hanning(WINDOW_SAMPLES)).clip(0, 1), WINDOWS).astype(np.float32)
_TAPER /= np.sqrt(np.mean(_TAPER**2))


def occupied_bands(
    spectrograms: Spectrograms, boxes: np.ndarray, powers: Powers, which: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`boxes[n, 4]` with the bands of those in the mask `which` measured, and the widths `[n]` of their cores.

    A band holds 99% of the power, but not the slow tails of rectangular keying. A core is the band that the middle of
    the spectrum suggests. A band that has moved much is measured again from where it is.
    """
    boxes, cores, own = boxes.copy(), boxes[:, 3] - boxes[:, 2], which.nonzero()[0]
    together = overlap(boxes[:, None, :2], boxes[:, :2]) > 0.1 * np.diff(boxes[:, :2])
    limits = room(boxes[:, 2:], together, (-0.5, 0.5))
    is_strong = powers.signal > STRONG * powers.noise * cores
    reach = np.where(is_strong, REACH, REACH / 2)
    for _ in range(ROUNDS):
        if not len(own):
            break
        bands = boxes[own, 2:]
        gates = (bands + np.diff(bands) * reach[own, None] * [-1, 1]).clip(limits[own, :1], limits[own, 1:])
        reach /= 2
        density, edges = _spectra(spectrograms, boxes[own])
        measured, cores[own], snr = _edges(density, _background(boxes, powers, own, edges), edges, gates)
        significance = (snr.clip(0, 1e6) ** 2 * overlap(boxes[own], boxes[own]) / DETECTORS_DEVIATIONS**2) ** 2
        boxes[own, 2:] += (measured - bands) * (significance / (1 + significance))[:, None]
        own = own[(iou(boxes[own, 2:], bands) < SETTLED_IOU) & is_strong[own] & (np.diff(measured)[:, 0] > 1e-5)]
    return boxes, cores.clip((boxes[:, 3] - boxes[:, 2]) / 6)


def _edges(
    density: np.ndarray, background: np.ndarray, edges: np.ndarray, gates: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The bands `[n, 2]` within the `gates`, their cores and their SNRs, from densities `[n, CELLS]`."""
    inside, cell = (edges[:, 1:] > gates[:, :1]) & (edges[:, :-1] < gates[:, 1:]), edges[:, 1] - edges[:, 0]
    level, middle = density / background - 1, slice(CELLS // 4, CELLS * 3 // 4)
    snr = (density - background)[:, middle].sum(1) / background[:, middle].sum(1)
    # First the likeliest stretch that holds signal, since the noise beyond it would outweigh the tails.
    gain = ((level.clip(None, 1e3) - (0.4 * snr).clip(0.02, 0.6)[:, None]) * inside).cumsum(1)
    last = (gain - np.minimum.accumulate(gain, 1)).argmax(1)[:, None]
    first = np.where(np.arange(CELLS) <= last, gain, np.inf).argmin(1)[:, None]
    inside &= (first <= np.arange(CELLS)) & (np.arange(CELLS) <= last)
    total = ((density - background).clip(0) * inside).cumsum(1)

    shares = np.array([TAIL, SLOW_TAIL, 0.05, 0.2])
    shares = np.stack([shares, 1 - shares], 1)[..., None, None] * total[:, -1:]
    outer, inner, foot, shoulder = (total < shares).sum(3) + np.array([[0.0], [1.0]])  # [2, n] each, in cells
    flanks = (3 * foot - 2 * shoulder).clip(np.minimum(outer, inner), np.maximum(outer, inner))
    low, high = np.where(foot[1] - foot[0] > 6, flanks, outer)  # a bare carrier has no flanks
    bands = edges[:, :1] + cell[:, None] * np.column_stack([low, high])
    return bands.clip(gates[:, :1], gates[:, 1:]), 2.5 * cell * (shoulder[1] - shoulder[0]), snr


def _spectra(spectrograms: Spectrograms, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The power for a unit of frequency, `[n, CELLS]`, during each box, and the cells' edges `[n, CELLS + 1]`."""
    places, density = np.linspace(-0.5, 0.5, CELLS + 1), np.zeros((len(boxes), CELLS))
    edges, narrow = boxes[:, 2:].mean(1, keepdims=True) + 2 * np.diff(boxes[:, 2:]) * places, []
    for number, (start, stop, low, high) in enumerate(boxes.tolist()):
        view = 1 if (high - low) * RESOLUTIONS[1].bins > FEWEST_BINS else 2
        row_samples, bins = RESOLUTIONS[view]
        if view == 1 or ((high - low) * bins > FEWEST_BINS and stop - start > 8 * row_samples):
            first = int(start / row_samples + 0.5)
            rows = spectrograms.powers[view][
                min(first, math.ceil(stop / row_samples) - 1) : max(round(stop / row_samples), first + 1)
            ]
            total = np.r_[0, (np.ones(len(rows), np.float32) @ rows).cumsum(dtype=float)] / (len(rows) * bins)
            density[number] = np.diff(np.interp(edges[number], np.linspace(-0.5, 0.5, bins + 1), total))
        else:
            narrow.append(number)
    if narrow:
        cut = records(
            [Excerpt(spectrograms.samples[int(a) : int(b)], low, high, math.nan) for a, b, low, high in boxes[narrow]]
        )
        tapered = cut.samples * np.where(cut.lengths[:, None] == RECORD_SAMPLES, _TAPER, 1)
        spectra = fft.fftshift(abs(fft.fft(tapered, norm="ortho", overwrite_x=True)) ** 2, 1)
        density[narrow] = spectra.reshape(len(narrow), CELLS, -1).sum(2) / cut.lengths[:, None]
        edges[narrow] = cut.centers[:, None] + cut.rates[:, None] * places
    return density / np.diff(edges), edges


def _background(boxes: np.ndarray, powers: Powers, own: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The noise and the other emissions during the boxes numbered `own`, for a unit of frequency, between `edges`."""
    times, bands = boxes[:, :2], boxes[:, 2:]
    background = np.repeat(powers.noise[own, None], CELLS, 1)
    is_other = (overlap(boxes[own, None], boxes) > 0) & (iou(bands[own, None], bands) < 0.5)
    row, other = is_other.nonzero()
    share = overlap(times[own[row]], times[other]) / np.diff(times[own[row]])[:, 0]
    covered = np.diff(edges[row].clip(bands[other, :1], bands[other, 1:])) / np.diff(edges[row])
    np.add.at(background, row, (powers.signal[other] * share)[:, None] / np.diff(bands[other]) * covered)
    return background
