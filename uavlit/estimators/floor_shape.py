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

_LEAST_ROUGHNESS = 0.015  # of a real floor from bin to bin, however long it is averaged
_NOISE_BEND = 1.9  # deviations; the median second difference of noise is 1.65, and seldom more than this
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
_SHAPE_PRICE, _SIGNAL_PRICE = 6.0, 5.0  # nats, for not being white and for each signal
_BAND_PRICE, _SIDEBAND_PRICE = 32.0, -40.0  # for the share of the band that signals hide, and that sidebands do
_SIGNIFICANCE = 3.5  # deviations
_SURVIVORS = (10, 6, 4, 3, 3)  # of the fits, into each round
_DEEPEST_BRIDGE = 2 * DB  # under the lowest floor that shows
_FAINT = 1.2 * DB  # sidebands rise less; stronger ones are plain to see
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
    bins = len(level)
    is_line = level - ndimage.grey_opening(level, _WIDEST_LINE) > 6 * np.hypot(deviation, _LEAST_ROUGHNESS)
    is_open = ~is_blocked & ~ndimage.maximum_filter1d(is_line, 3)
    is_open[[0, 1, bins // 2, -1]] = False  # the band's two ends mix, and 0 Hz is often notched
    is_open = is_open if is_open.sum() >= 4 else ~is_blocked
    if _is_flat(level[is_open], np.hypot(deviation[is_open], _LEAST_ROUGHNESS)):
        return Shape(np.full(bins, np.average(level[is_open], weights=deviation[is_open] ** -2)), is_open, 0.0)
    deviation = np.hypot(deviation, max(_roughness(level[is_open], deviation[is_open]), _LEAST_ROUGHNESS))
    weight, offset = is_open / (BINS_PER_LOOK * deviation**2), np.median(level[is_open])
    ceiling = ndimage.maximum_filter1d(level, _WIDEST_LINE) + deviation
    level = np.interp(np.arange(bins), np.flatnonzero(is_open), level[is_open]) - offset

    lines = np.flatnonzero(is_line & (abs(np.arange(bins) - bins // 2) > 2))  # the one at 0 Hz is the receiver's
    guesses = _first_guesses(level, weight, float(np.median(deviation[is_open])))
    kinds, is_signal = np.arange(len(_FLOORS)).repeat(len(guesses)), np.tile(guesses, (len(_FLOORS), 1))
    fits = _fit(level, weight, lines, kinds, is_signal)
    for survivors in _SURVIVORS:
        kept = fits.price.argsort()[:survivors]
        kinds, before, is_signal = kinds[kept], is_signal[kept], _standing_out(level - fits.floors[kept], weight)
        fits = _fit(level, weight, lines, kinds, is_signal)
        if (is_signal == before)[fits.price.argmin()].all():
            break

    best = fits.price.argmin()
    floor, is_clear = fits.floors[best], is_open & ~is_signal[best]
    floor = floor.clip(floor[is_clear].min() - _DEEPEST_BRIDGE, np.where(is_blocked, ceiling - offset, np.inf))
    if not kinds[best]:
        return Shape(np.full(bins, offset + floor[is_clear].mean()), is_clear, 0.0)
    share = np.exp(floor) / np.exp(floor).sum()
    lever = (share - share * is_clear / max(share @ is_clear, 1e-9)) @ _floors(bins)[0]
    return Shape(offset + floor, is_clear, math.sqrt(lever @ np.linalg.solve(fits.precision[best], lever)))


def _is_flat(level: np.ndarray, deviation: np.ndarray) -> bool:
    """Whether no run of bins strays from the rest by more than chance, so that there is nothing to fit."""
    totals = np.cumsum(np.append(0, (level - level.mean()) / deviation)) / math.sqrt(BINS_PER_LOOK)
    widths = [width for width in (4, 16, 48, len(level) // 2) if width < len(level)]
    return all(abs(totals[n:] - totals[:-n]).max() < 3.3 * math.sqrt(n - n**2 / len(level)) for n in widths)


def _roughness(level: np.ndarray, deviation: np.ndarray) -> float:
    """How far bins stray beyond `deviation`: faint spurs, or the ripple of OFDM's carriers."""
    if len(level) < 32:
        return 0.0
    bend = max(np.median(abs(level[: -2 * lag] + level[2 * lag :] - 2 * level[lag:-lag])) for lag in (2, 4))
    return math.sqrt(max((bend / _NOISE_BEND) ** 2 - np.median(deviation) ** 2, 0))


def _fit(level: np.ndarray, weight: np.ndarray, lines: np.ndarray, kinds: np.ndarray, is_signal: np.ndarray) -> _Fits:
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
    may_be_sidebands = (kinds == 0) & ((rise * is_signal).sum(1) < _FAINT * is_signal.sum(1))
    price = (misfit + bends) / 2 + _SHAPE_PRICE * (kinds > 0)
    price += _signal_prices(is_signal, weight > 0, lines, may_be_sidebands)
    return _Fits(floors, precision, price)


def _signal_prices(
    is_signal: np.ndarray, is_open: np.ndarray, lines: np.ndarray, may_be_sidebands: np.ndarray
) -> np.ndarray:
    """A signal costs more, the more of the band it hides. A faint one that is centred on lines is their sidebands."""
    hidden, at = is_signal[:, is_open], np.flatnonzero(is_open)
    fit, edge = np.nonzero(np.diff(hidden, prepend=False, append=False))
    fit, low, high = fit[::2], at[edge[::2]], at[edge[1::2] - 1]
    held = (low[:, None] < lines) & (lines < high[:, None])
    is_centred = abs(held @ lines - held.sum(1) * (low + high) / 2) < 0.15 * held.sum(1) * (high - low)
    prices = np.where(is_centred & may_be_sidebands[fit], _SIDEBAND_PRICE * (high - low) / len(is_open), _SIGNAL_PRICE)
    return np.bincount(fit, prices, len(hidden)) - _BAND_PRICE * np.log1p(1e-6 - hidden.mean(1))


def _first_guesses(level: np.ndarray, weight: np.ndarray, deviation: float) -> np.ndarray:
    """Masks `[3, bins]` of what has steep edges, of narrow humps, and of every hump."""
    smooth = ndimage.uniform_filter1d(level, 3, mode="nearest")
    slope = np.gradient(smooth)
    slope -= ndimage.median_filter(slope, len(level) // 8 | 1, mode="reflect")
    is_steep = ndimage.maximum_filter1d(abs(slope) > 1.5 * deviation, 3)
    height = np.cumsum(slope * is_steep)
    ground = np.maximum(np.minimum.accumulate(height), np.minimum.accumulate(height[::-1])[::-1])
    is_edged = is_steep | (height - ground > 3 * deviation + 0.1 * height.max() - 0.1 * height.min())
    narrow = ndimage.grey_opening(smooth, len(level) // 4 | 1, mode="nearest") + 3 * deviation
    wide = ndimage.grey_opening(smooth, len(level) * 5 // 8 | 1, mode="wrap") + 1.5 * deviation
    return np.vstack([is_edged, _standing_out(level - np.stack([narrow, wide]), weight)])


def _standing_out(rise: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The runs of bins in each of `rise[fits, bins]` that lie above the floor by more than chance."""
    scores = rise * np.sqrt(weight)
    is_above = ndimage.uniform_filter1d(scores.clip(-3, 3), 5, mode="nearest") > 0.3
    is_above |= ndimage.uniform_filter1d(scores.clip(-1, 1), 17, mode="nearest") > 0.3
    is_first = is_above.copy()
    is_first[:, 1:] &= ~is_above[:, :-1]
    run = (is_first.cumsum() * is_above.ravel()).reshape(rise.shape)
    total, width = np.bincount(run.ravel(), scores.ravel()), np.bincount(run.ravel())
    is_sure = total > _SIGNIFICANCE * np.sqrt(width)
    is_sure[0] = False
    is_signal = is_sure[run] | (scores > _SIGNIFICANCE)
    return is_signal & (~is_signal @ weight > 0)[:, None]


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
