"""The noise in one block of samples: its floor is made white and steady, and the network reads the level of that."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import fft

from uavlit.estimators.blocks import SHORTEST_BLOCK, as_complex, framed
from uavlit.estimators.candidate_floors import candidate_floors, sharp_cells
from uavlit.estimators.cells import complex_length, mean_power, merge_bins
from uavlit.estimators.clutter import LEAST_CLUTTER, clutter_share
from uavlit.estimators.noise_floor import NoiseFloor, estimate_floor
from uavlit.estimators.passband import lone_band
from uavlit.estimators.splatter import under_skirts, under_splatter
from uavlit.estimators.structure import has_structure
from uavlit.estimators.weighing import Weights, noise_share

_MARGIN = 1.2  # on the network's deviation, which is too small for signals unlike those that it learned from
_ROWS, _MOST_FRAMES = 32, 4  # at least so many rows, of at most so many frames
_FRAME_LOOKS = 0.95  # frames overlap
_CLIPPED = 0.005  # of the values, on one rail
_WHITENING_ERROR = 0.004
_FLOOR_ERROR, _CLUTTER_ERROR = 0.012, 0.08  # of a cluttered floor, and of the clutter's share
_STEADY_SHARE = 0.7  # of the power; with less, there are bursts


class BlockNoise(NamedTuple):
    power: float  # its mean, in the unit of the samples; NaN where no noise shows
    deviation: float  # of the level that was read, relative to it
    doubt: float  # likewise, of the floor's shape and gain; more blocks do not lessen it
    read: int  # the complex samples that it was read from


def block_noise(samples: np.ndarray, weights: Weights) -> tuple[BlockNoise, NoiseFloor]:
    """`samples` are in single precision, and at least `SHORTEST_BLOCK`."""
    block = framed(samples)
    sharp, power, read = sharp_cells(block), mean_power(block), complex_length(block)
    is_clipped = _is_clipped(block)
    floor = _floor_of(block, sharp)
    if not floor.is_filtered and _is_lone_band_of_noise(block, floor):
        return BlockNoise(power, _FLOOR_ERROR, 0, read), replace(floor, gain=np.ones_like(floor.gain), is_filtered=True)
    if not floor.seen.all():
        return BlockNoise(math.nan, 1, 0, read), floor
    if is_clipped:  # its distortion has shoulders, as a channel has
        floor = replace(floor, is_filtered=False)
    elif np.ptp(floor.psd):
        floor = under_splatter(floor, block)
    is_shaped, share = np.ptp(floor.psd) > 0, float(floor.psd.mean() * floor.gain.mean())
    if not (is_shaped or np.ptp(floor.gain) or is_clipped):
        log_share, deviation = noise_share(candidate_floors(block, sharp), weights)
        return BlockNoise(power * math.exp(log_share), _MARGIN * deviation, 0, read), floor

    step_error = float(abs(np.diff(floor.gain, prepend=floor.gain[0])).max() / floor.gain.sum())  # one row's worth
    # The network would take clutter for signal, and a notch or the noise that clipping has squeezed for the floor.
    clutter, middle = clutter_share(floor) if is_shaped else 0.0, len(floor.psd) // 2
    is_notched = floor.psd[middle] < floor.psd[middle : middle + len(floor.psd) // 16].max() / 2
    if clutter > LEAST_CLUTTER or is_notched or is_clipped:
        doubt = math.hypot(_FLOOR_ERROR + _CLUTTER_ERROR * abs(clutter) / (1 + clutter), step_error)
        return BlockNoise(power * share * (1 + clutter), floor.error, doubt, read), floor
    white = _whitened(block, floor)
    log_share, deviation = noise_share(candidate_floors(white), weights)
    noise, deviation = share * mean_power(white) * math.exp(log_share), math.hypot(_MARGIN * deviation, floor.error)
    return BlockNoise(noise, deviation, math.hypot(_WHITENING_ERROR, step_error), complex_length(white)), floor


def _is_clipped(block: np.ndarray) -> bool:
    first = block.real[::8]
    return bool(np.count_nonzero(first == first.max()) > max(_CLIPPED * len(first), 8))


def _is_lone_band_of_noise(block: np.ndarray, floor: NoiseFloor) -> bool:
    """A passband that is narrow or off 0 Hz escapes `estimate_floor`, which takes its stopband for the floor."""
    band = lone_band(np.log(floor.steady if np.iscomplexobj(block) else floor.steady[len(floor.steady) // 2 :]))
    if band is None or floor.steady.mean() * floor.gain.mean() < _STEADY_SHARE:
        return False
    return not has_structure(as_complex(block), band)


def _floor_of(block: np.ndarray, sharp: np.ndarray) -> NoiseFloor:
    """The last frame wraps round, so it is left out. A real block's spectrum is mirrored to put 0 Hz in the middle."""
    frames, hop = min(max(len(sharp) // _ROWS, 1), _MOST_FRAMES), len(block) // len(sharp)
    count = max((len(sharp) - 1) // frames, 1)
    rows = sharp[: count * frames].reshape(count, frames, -1).mean(1)
    at = np.arange(rows.shape[1]) - rows.shape[1] // 2
    centred = rows[:, at] if np.iscomplexobj(block) else merge_bins(rows, 2)[:, abs(at).clip(max=at[-1])]
    is_signal = partial(has_structure, block[hop // 2 :][: count * frames * hop])
    floor = estimate_floor(centred, _FRAME_LOOKS * frames, is_signal=is_signal)
    if not (np.ptp(floor.psd) and floor.seen.all()):
        return floor
    return under_skirts(floor, centred.mean(0))


def _whitened(block: np.ndarray, floor: NoiseFloor) -> np.ndarray:
    """The passband alone, at a lower rate, and divided by the floor."""
    if np.ptp(floor.gain):
        times = np.linspace(-0.5, len(floor.gain) - 0.5, len(block))
        block = block * np.interp(times, np.arange(len(floor.gain)), floor.gain**-0.5).astype(np.float32)
    if not np.ptp(floor.psd):
        return block / np.sqrt(floor.psd[0])
    bins, is_real = len(floor.psd), np.isrealobj(block)
    size = max(int(len(block) * floor.passband.mean()) // SHORTEST_BLOCK, 1) * SHORTEST_BLOCK
    kept = np.arange(size // 2 + 1) if is_real else fft.ifftshift(np.arange(size) - size // 2)
    at = kept * (bins / len(block)) + bins // 2 - 0.25 * is_real
    spectrum = (fft.rfft if is_real else fft.fft)(block, norm="ortho")[kept]
    spectrum *= np.exp(-0.5 * np.interp(at, np.arange(bins), np.log(floor.psd)).astype(np.float32))
    return (fft.irfft if is_real else fft.ifft)(spectrum, norm="ortho")
