"""Finding a plateau in a steady spectrum: a filter's passband, or a signal that was tuned in.

Levels are natural logs of power, with 0 Hz in the middle bin. A receiver's filters are symmetric about it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from uavlit.estimators.floor_shape import DB

_NARROWEST = 1 / 12  # of the band
_SHOULDER, _SHOULDER_RISE = 1 / 40, 0.8 * DB  # inside its knee, a plateau is this level over this share of the band
_EDGE, _EDGE_FALL = 1 / 10, 5 * DB  # and outside, it falls this far
_LOPSIDED = 2 * DB  # between the two sides
_STOPBAND = 15 * DB
_FILTER_DEPTH, _FILTER_WIDTH = 30 * DB, 0.75  # few steady signals are as strong, or as wide
_WIDE = 0.55  # of the band
_ROLL_OFFS = (10 * DB, 0.2), (25 * DB, 1 / 12)  # depths, and the share of the band over which aliasing levels them
_LEAKAGE = 30  # a signal's power in a channel, over what spills out of it
_DEEPEST_NOISE = 50 * DB  # under a wide signal; what lies deeper is a stopband
_WIDEST_LINE = 5  # bins
_CARRIER = 4 * DB  # over the median of its band; a passband is flatter


@dataclass(frozen=True)
class Plateau:
    response: np.ndarray  # [bins], the filter's, if it is one: 0 on the top, and falling outside it
    skirt_level: float  # where the edge turns into a cliff; noise behind a filter cannot lie higher

    @property
    def top(self) -> np.ndarray:
        return self.response == 0

    @property
    def passband(self) -> np.ndarray:
        return self.response > -_STOPBAND

    @property
    def is_deep(self) -> bool:
        return bool(self.response.min() < -_FILTER_DEPTH)

    @property
    def is_wide(self) -> bool:
        return bool((self.response > -3 * DB).mean() > _WIDE)

    @property
    def is_roll_off(self) -> bool:
        """Whether it is wide and falls to the very ends of the band, which leaves no floor beside it."""
        bottom = (self.response < self.response[:3].mean() + _SHOULDER_RISE).mean()
        return self.is_wide and any(-self.response.min() < depth and bottom < share for depth, share in _ROLL_OFFS)

    def is_likely_filter(self, excess: np.ndarray, floor: np.ndarray) -> bool:
        """A signal is seldom very strong or wide, and has a level floor beside it. A channel holds all the signals.

        `excess[bins]` is the mean power above `floor[bins]`, which is the floor if this is a filter.
        """
        is_beside = self.response < 0.75 * self.response.min()
        is_channel = excess.sum() > max(floor.sum() / 4, _LEAKAGE * excess[is_beside].sum())
        return bool(self.is_deep or is_beside.mean() < 1 - _FILTER_WIDTH or is_channel)

    @property
    def has_stopband(self) -> bool:
        return bool(self.response.min() < -_DEEPEST_NOISE)


def lone_band(level: np.ndarray) -> np.ndarray | None:
    """A mask of the one flat band in `level[bins]`, at any frequency, that has only a stopband beside it."""
    band = level > level.max() - _STOPBAND
    is_lone = np.count_nonzero(band & ~np.roll(band, 1)) == 1 and band.sum() > _WIDEST_LINE
    is_flat = level.max() - np.median(level[band]) < _CARRIER
    return band if is_lone and is_flat and level.max() - np.median(level[~band]) > _DEEPEST_NOISE else None


def find_plateau(level: np.ndarray, deviation: float) -> Plateau | None:
    """The outermost plateau around 0 Hz in `level[bins]`, whose bins stray by `deviation`."""
    bins, half = len(level), len(level) // 2
    shoulder, edge = round(_SHOULDER * bins), round(_EDGE * bins)
    upper, lower = np.append(level[half:], level[0]), level[half::-1]
    # Both sides together, unless one holds a signal.
    folded = np.where(abs(upper - lower) < 3.5 * deviation, (upper + lower) / 2, np.minimum(upper, lower))
    calm = ndimage.median_filter(folded, 2 * shoulder + 1, mode="nearest")
    outside = np.maximum.accumulate(calm[::-1])[::-1]
    inside = np.minimum.accumulate(folded[shoulder:])
    at = np.arange(max(round(_NARROWEST * half), shoulder + 1), half)
    is_knee = (
        (calm[at - shoulder] - calm[at] < _SHOULDER_RISE + deviation)
        & (calm[at] - outside[np.minimum(at + edge, half)] > _EDGE_FALL + 2 * deviation)
        & (calm[at] - inside[at - shoulder] < _EDGE_FALL + deviation)  # or it is a sidelobe, behind a null
    )
    if not is_knee.any():
        return None
    # The corner is round, so the top begins further in, where the level first stops rising.
    inner = np.arange(at[is_knee][-1], shoulder - 1, -1)[: edge + shoulder]
    knee = inner[np.argmin((calm[inner - shoulder] - calm[inner]).clip(_SHOULDER_RISE / 8))] - shoulder // 2
    response = np.minimum(calm - calm[knee], -1e-9)
    response[: knee + 1] = 0
    notch = folded[: min(shoulder + 2, knee)] - calm[knee]  # receivers block 0 Hz
    response[: len(notch)] = np.where(notch < -_EDGE_FALL / 2 - 3 * deviation, notch, 0)
    fall = -np.diff(calm[knee:])
    cliff = knee + np.argmax(fall >= fall.max() / 2)
    plateau = Plateau(response[abs(np.arange(bins) - half)], float(calm[cliff]))
    # A signal that lies off centre goes on at its level on one side, or falls later there.
    is_edge, above = plateau.response < -_EDGE_FALL / 2, level - calm[knee] - plateau.response
    goes_on = (plateau.response < -_EDGE_FALL) & (abs(level - calm[knee]) < _LOPSIDED)
    is_late = (is_edge & (above > _LOPSIDED + 3 * deviation)).sum() > 2 * shoulder and not plateau.is_wide
    is_lopsided = (goes_on.sum() >= shoulder / 2 and not plateau.has_stopband) or (is_late and not plateau.is_deep)
    return None if is_lopsided else plateau
