"""The smooth floor under a steady spectrum.

A hump may be the floor's or a signal's. So floors from white to rippled are each fitted beside whatever stands out of
them, and the shortest description of the spectrum wins: a bend in the floor has its price, and so has each signal.
Levels are natural logs of power.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import ndimage

DB = math.log(10) / 10
BINS_PER_LOOK = 2  # under a taper, it takes two bins to make one independent value

_ROUGHNESS = 0.015  # of a real floor from bin to bin, however long it is averaged
_EDGE_POWERS = (4, 8, 20)
_COSINES = 22
# The usual size of tilt and droop, of roll-off and of ripple, and the half-cycles in the band at which ripple fades.
_FLOORS = (
    (0, 0, 0, 1),
    (0.5, 0, 0.02, 2),
    (0.5, 0.5, 0.04, 4),
    (0.5, 0.3, 0.2, 5),
    (0.5, 0.5, 0.03, 12),
    (0.5, 0.3, 0.12, 10),
)
_SHAPE_PRICE, _SIGNAL_PRICE, _BAND_PRICE = 3.0, 5.0, 30.0  # nats: for not being white, a signal, and hiding the band
_SIGNIFICANCE = 3.5  # deviations
_SURVIVORS = (12, 6, 4, 3, 3)  # of the fits, into each round
_WIDEST_LINE = 7  # bins; spurs are left out of every fit


class Shape(NamedTuple):
    level: np.ndarray  # [bins]
    is_clear: np.ndarray  # [bins], where only noise shows
    error: float  # the relative standard deviation of the floor's power, beyond that of the power in the clear bins


class _Fits(NamedTuple):
    floors: np.ndarray  # [fits, bins]
    precision: np.ndarray  # [fits, terms, terms]
    price: np.ndarray  # [fits], in nats


def fit_shape(level: np.ndarray, deviation: np.ndarray, is_blocked: np.ndarray) -> Shape:
    """The floor under `level[bins]`, whose bins stray by `deviation[bins]`. Blocked bins are bridged."""
    bins, deviation = len(level), np.hypot(deviation, _ROUGHNESS)
    is_line = level - ndimage.grey_opening(level, _WIDEST_LINE) > 6 * deviation
    is_open = ~is_blocked & ~ndimage.maximum_filter1d(is_line, 3)
    is_open = is_open if is_open.sum() >= 4 else ~is_blocked
    weight, offset = is_open / (BINS_PER_LOOK * deviation**2), np.median(level[is_open])
    level = np.interp(np.arange(bins), np.flatnonzero(is_open), level[is_open]) - offset

    guesses = _first_guesses(level, weight, float(np.median(deviation[is_open])))
    kinds, is_signal = np.arange(len(_FLOORS)).repeat(len(guesses)), np.tile(guesses, (len(_FLOORS), 1))
    fits = _fit(level, weight, kinds, is_signal)
    for survivors in _SURVIVORS:
        best = fits.price.argsort()[:survivors]
        kinds, before, is_signal = kinds[best], is_signal[best], _standing_out(level - fits.floors[best], weight)
        fits = _fit(level, weight, kinds, is_signal)
        if (is_signal == before)[fits.price.argmin()].all():
            break

    best = fits.price.argmin()
    floor, is_clear = fits.floors[best], is_open & ~is_signal[best]
    if not kinds[best]:
        return Shape(np.full(bins, offset + floor.mean()), is_clear, 0.0)
    share = np.exp(floor) / np.exp(floor).sum()
    lever = (share - share * is_clear / max(share @ is_clear, 1e-9)) @ _floors(bins)[0]
    return Shape(offset + floor, is_clear, math.sqrt(lever @ np.linalg.solve(fits.precision[best], lever)))


def _fit(level: np.ndarray, weight: np.ndarray, kinds: np.ndarray, is_signal: np.ndarray) -> _Fits:
    """Bayesian least squares for each kind of floor, beside `is_signal[fits, bins]`."""
    basis, products, priors = _floors(len(level))
    weights, priors = weight * ~is_signal, priors[kinds]
    precision = (weights.astype(np.float32) @ products).reshape(len(kinds), basis.shape[1], -1).astype(float)
    np.einsum("fii->fi", precision)[:] += priors
    terms = np.linalg.solve(precision, ((weights * level) @ basis)[..., None])[..., 0]
    floors = terms @ basis.T
    rise = level - floors
    # A signal explains any rise, but takes no power away.
    misfit = np.where(is_signal & (rise > 0), 1 / BINS_PER_LOOK, weight * rise**2) @ (weight > 0)
    bends = (priors * terms**2 - np.log(priors)).sum(1) + np.linalg.slogdet(precision)[1]
    hidden = is_signal[:, weight > 0]
    signals = (hidden[:, 1:] & ~hidden[:, :-1]).sum(1) + hidden[:, 0]
    price = _SHAPE_PRICE * (kinds > 0) + _SIGNAL_PRICE * signals - _BAND_PRICE * np.log1p(1e-6 - hidden.mean(1))
    return _Fits(floors, precision, price + (misfit + bends) / 2)


def _first_guesses(level: np.ndarray, weight: np.ndarray, deviation: float) -> np.ndarray:
    """Masks `[2, bins]` of what has steep edges, and of every hump."""
    smooth = ndimage.uniform_filter1d(level, 3, mode="nearest")
    slope = np.gradient(smooth)
    slope -= ndimage.median_filter(slope, len(level) // 8 | 1, mode="reflect")
    is_steep = ndimage.maximum_filter1d(abs(slope) > 1.5 * deviation, 3)
    height = np.cumsum(slope * is_steep)
    ground = np.maximum(np.minimum.accumulate(height), np.minimum.accumulate(height[::-1])[::-1])
    is_edged = is_steep | (height - ground > 3 * deviation + 0.1 * height.max() - 0.1 * height.min())
    under = ndimage.grey_opening(smooth, len(level) * 5 // 8 | 1, mode="wrap") + 1.5 * deviation
    return np.vstack([is_edged, _standing_out((level - under)[None], weight)])


def _standing_out(rise: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The runs of bins in each of `rise[fits, bins]` that lie above the floor by more than chance."""
    scores = rise * np.sqrt(weight)
    is_above = ndimage.uniform_filter1d(scores.clip(-3, 3), 5, mode="nearest") > 0.3
    is_first = is_above.copy()
    is_first[:, 1:] &= ~is_above[:, :-1]
    run = (is_first.cumsum() * is_above.ravel()).reshape(rise.shape)
    total, width = np.bincount(run.ravel(), scores.ravel()), np.bincount(run.ravel())
    is_sure = total > _SIGNIFICANCE * np.sqrt(width)
    is_sure[0] = False
    is_signal = is_sure[run] | (scores > _SIGNIFICANCE)
    return is_signal & (is_signal.mean(1, keepdims=True) < 1)


@cache
def _floors(bins: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The terms of a floor `[bins, terms]`, their outer products, and each kind's prior precisions `[kinds, terms]`."""
    x, orders = np.linspace(-1, 1, bins, endpoint=False)[:, None], np.arange(1, _COSINES + 1)
    basis = np.hstack([x ** np.array([0, 1, 2, *_EDGE_POWERS]), np.cos(np.pi / 2 * orders * (x + 1))])
    sizes = np.array(
        [
            [10, slope, 2 * slope, *[edge] * len(_EDGE_POWERS), *ripple * np.exp(-0.5 * (orders / fading) ** 2)]
            for slope, edge, ripple, fading in _FLOORS
        ]
    )
    sizes[:, -_COSINES + 1] += sizes[:, 1]  # a dome is as usual as a tilt
    return basis, (basis[:, :, None] * basis[:, None]).reshape(bins, -1).astype(np.float32), 1 / (sizes**2 + 1e-12)
