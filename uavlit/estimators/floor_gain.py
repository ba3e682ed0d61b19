"""How a receiver's gain moves through a spectrogram. Levels are natural logs of power."""

import numpy as np
from scipy import ndimage

from uavlit.estimators.floor_shape import BINS_PER_LOOK, DB

_SECTIONS = 32  # of the band
_FEWEST_ROWS = 16  # in which a gain can be told from a burst
_STOPBAND = 0.05  # of the usual power; what lies under it is rounding, and does not follow the gain
_LOUD = 3 * DB  # a burst that doubles the power may clip, or work an AGC
_BRIEFEST = 1 / 4  # of the rows; the whole band rises for less than this only in a burst
_LARGEST_SWELL, _LARGEST_STEP = 6.5 * DB, 16 * DB  # of a gain that comes back, and of one that stays
_CONSTANT = 1e-10  # constant samples leave less than this outside 0 Hz
_STEADY = 0.1 * DB


def estimate_gain(power: np.ndarray, looks: float, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gain of each row of `power[rows, bins]`, and the mask of the rows whose floor can be trusted."""
    rows, width = len(power), power.shape[1] // _SECTIONS
    adding = np.eye(_SECTIONS, dtype=np.float32).repeat(width, 0)
    sections, is_free = power @ adding, (~free).astype(np.float32) @ adding == 0
    at = _live_rows(sections)
    gain, trusted = np.ones(rows, np.float32), np.zeros(rows, bool)
    if len(at) < _FEWEST_ROWS:
        trusted[at] = True
        return gain, trusted

    spread = (looks * (width + 1) / BINS_PER_LOOK) ** -0.5
    level, is_even, loudness = _row_levels(sections[at], is_free[at], spread)
    tolerance = spread + 0.5 * DB
    is_calm = is_even & (loudness < np.sort(loudness[is_even])[is_even.sum() // 32] + _LOUD)
    is_used = is_calm | is_even & _undisturbed(is_calm, level, tolerance)
    is_used[is_used] = ~band_filling_bursts(at[is_used], level[is_used], tolerance)

    size = min(max(5, len(at) // 16) | 1, is_used.sum())
    moving = ndimage.median_filter(level[is_used], size, mode="reflect")
    scatter = np.sqrt(np.sum(np.diff(level[is_used]) ** 2) / (2 * len(moving)))
    if moving.std() > _STEADY + 1.6 * scatter / np.sqrt(size):
        gain = np.exp(np.interp(np.arange(rows), at[is_used], moving - np.median(moving))).astype(np.float32)
    trusted[at] = is_used | (abs(level - np.interp(at, at[is_used], moving)) < tolerance)
    return gain, trusted


def _live_rows(sections: np.ndarray) -> np.ndarray:
    """The rows that are no dropout, nor beside one, nor a start that is quieter than all that follows."""
    total = sections.sum(1)
    has_noise = np.sort(sections)[:, -3] > _CONSTANT * total
    at = next(np.flatnonzero(rows) for rows in (ndimage.minimum_filter1d(has_noise, 3), has_noise, total) if rows.any())
    head = len(at) // 16
    is_settling = total[at[:head]] < total[at[head:]].min() / 2
    return at[is_settling.sum() + is_settling.any() :]


def _undisturbed(is_calm: np.ndarray, level: np.ndarray, tolerance: float) -> np.ndarray:
    """The long runs of loud rows whose signal starts and stops without moving the floor, so that it shows the gain."""
    found = np.zeros_like(is_calm)
    edges = np.flatnonzero(np.diff(is_calm, prepend=True, append=True)).reshape(-1, 2)
    for start, stop in edges[edges[:, 1] - edges[:, 0] > _BRIEFEST * len(level) / 2]:
        ends = [level[max(edge - 4, 0) : edge + 4] for edge in (start, stop) if 0 < edge < len(level)]
        found[start:stop] = all(abs(np.median(end[:3]) - np.median(end[-3:])) < tolerance for end in ends)
    return found


def _row_levels(sections: np.ndarray, is_free: np.ndarray, spread: float) -> tuple[np.ndarray, ...]:
    """Each row's floor over that of the quietest rows; whether it has their shape; and its power over that floor."""
    total = sections.sum(1)
    quietest = np.sort(sections[total.argsort()[: max(6, len(total) // 16)]], 0)
    usual = quietest[(len(quietest) - 1) // 2] + np.float32(1e-30)
    is_passed = usual >= _STOPBAND * np.sort(usual)[-_SECTIONS // 4]
    is_free = is_free[:, is_passed]
    ratios = np.log(sections[:, is_passed] / usual[is_passed] + np.float32(1e-30))
    count = np.where(is_free.sum(1) >= 3, is_free.sum(1), 0)
    ranked = np.sort(np.where(is_free | (count == 0)[:, None], ratios, np.inf))
    low, middle = (ranked[np.arange(len(ranked)), count * tenths // 10] for tenths in (1, 5))
    is_noise = ranked < (low + 4.5 * spread)[:, None]
    level = np.where(is_noise, ranked, 0).sum(1) / is_noise.sum(1)
    is_even = (count > 0) & (middle - low < 2.5 * spread + 0.3 * DB)
    return level, is_even if is_even.any() else ~is_even, np.log(total) - level


def band_filling_bursts(at: np.ndarray, level: np.ndarray, tolerance: float) -> np.ndarray:
    """Which rows, numbered `at`, owe their `level` to a signal that fills the band."""
    span = np.arange(at[0], at[-1] + 1)
    lasting = ndimage.grey_opening(np.interp(span, at, level), int(len(span) * _BRIEFEST) | 1)[at - at[0]]
    is_brief = level > lasting + 2 * tolerance
    is_busy = (level > lasting + _LARGEST_SWELL / 2).mean() > 0.05  # then a long rise is one more burst
    stepping = np.maximum(np.minimum.accumulate(lasting), np.minimum.accumulate(lasting[::-1])[::-1])
    is_long = lasting > lasting.min() + (_LARGEST_SWELL / 2 if is_busy else _LARGEST_STEP)
    return is_brief | is_long | (lasting > stepping + _LARGEST_SWELL)
