"""Finding a plateau around 0 Hz in a steady spectrum: a filter's passband, or a signal that was tuned in.

Levels are natural logs of power, with 0 Hz in the middle bin. A receiver's filters are symmetric about it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from uavlit.estimators.floor_shape import DB

_NARROWEST = 1 / 12  # of the band
_SHOULDER, _SHOULDER_RISE = 1 / 40, 0.8 * DB  # inside its knee, a plateau is this level over this share of the band
_EDGE, _EDGE_FALL = 1 / 10, 5 * DB  # and outside, it falls this far
_ROUNDING = 2 * DB  # a corner's, which still belongs to the edge
_STOPBAND = 15 * DB
_FILTER_DEPTH, _FILTER_WIDTH = 30 * DB, 0.75
_LEAKAGE = 100  # a signal's power in a channel, over what spills out of it
_DEEPEST_NOISE = 50 * DB  # under a wide signal; what lies deeper is a stopband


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
    def is_roll_off(self) -> bool:
        """Whether it is shallow and falls to the very ends of the band, which leaves no floor beside it."""
        is_bottom = self.response < self.response[:3].mean() + _SHOULDER_RISE
        return bool(self.passband.all() and is_bottom.mean() < _NARROWEST)

    def is_likely_filter(self, excess: np.ndarray, floor: np.ndarray) -> bool:
        """A signal is seldom very strong or wide, and has a level floor beside it. A channel holds all the signals.

        `excess[bins]` is the mean power above `floor[bins]`, which is the floor if this is a filter.
        """
        depth = -self.response.min()
        is_beside = self.response < -0.75 * depth
        is_channel = excess.sum() > max(floor.sum(), _LEAKAGE * excess[is_beside].sum())
        return bool(depth > _FILTER_DEPTH or is_beside.mean() < 1 - _FILTER_WIDTH or is_channel)

    @property
    def has_stopband(self) -> bool:
        return bool(self.response.min() < -_DEEPEST_NOISE)


def find_plateau(level: np.ndarray, deviation: float) -> Plateau | None:
    """The outermost plateau in `level[bins]`, whose bins stray by `deviation`."""
    bins, half = len(level), len(level) // 2
    shoulder, edge = round(_SHOULDER * bins), round(_EDGE * bins)
    upper, lower = np.append(level[half:], level[0]), level[half::-1]
    # Both sides together, unless one holds a signal.
    folded = np.minimum((upper + lower) / 2, np.minimum(upper, lower) + 2 * deviation)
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
    corner = at[is_knee][-1] - shoulder
    inner = np.arange(max(corner - edge, 0), corner + 1)
    knee = inner[np.argmax(calm[inner] < calm[corner] + _ROUNDING)]
    response = np.minimum(np.minimum(folded, calm + 3 * deviation) - calm[knee], -1e-9)
    response[: knee + 1] = 0
    fall = -np.diff(calm[knee:])
    cliff = knee + np.argmax(fall >= fall.max() / 2)
    return Plateau(response[abs(np.arange(bins) - half)], float(calm[cliff]))
