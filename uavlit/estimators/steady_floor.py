"""Which plateaus and domes of a steady spectrum are its floor, and which are signals. Levels are natural logs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from uavlit.estimators.floor_shape import DB, Shape, fit_shape
from uavlit.estimators.passband import Plateau, find_plateau

# The power of a floor, and a mask of bins -> whether it has a signal's structure there; None if that is not known.
Probe = Callable[[np.ndarray, np.ndarray], bool | None]

_TOP, _FEWEST_BINS = 3 * DB, 4  # under the highest level; and how many bins there give a floor
_FAINT = 1.2 * DB  # a signal that adds less shows no structure
_WIDEST_DOME = 0.5  # of the band, for its top; receivers are flatter
_HIGHEST_SIDE = 10 * DB  # of a receiver's floor, over its middle
_MOST_LINES = 5  # on one signal; more are other signals, on a floor
_LOWEST_DOME, _HIGHEST_DOME = 5 * DB, 15 * DB  # it is a floor under the first, and seldom over the second


class SteadyFloor(NamedTuple):
    """With the fields of `NoiseFloor`."""

    shape: Shape
    seen: np.ndarray
    passband: np.ndarray
    is_filtered: bool = False


def under_steady_signals(
    level: np.ndarray, deviation: np.ndarray, mean: np.ndarray, is_blocked: np.ndarray, has_structure: Probe
) -> SteadyFloor:
    """The floor under the steady `level[bins]`. `mean` counts the bursts too."""
    everywhere = np.ones(len(level), bool)
    if plateau := find_plateau(level, float(np.median(deviation))):
        if (plateau.response[~is_blocked] > -_TOP).sum() >= _FEWEST_BINS:
            shape = _behind_filter(level, deviation, is_blocked, plateau)
            if _is_filter(plateau, shape, level, mean, has_structure):
                return SteadyFloor(shape, everywhere, plateau.passband, not plateau.is_roll_off)
        if plateau.has_stopband:
            bound = np.minimum(ndimage.median_filter(level, 3), plateau.skirt_level)
            return SteadyFloor(Shape(bound, ~everywhere, 0.0), ~plateau.passband, plateau.passband)
        if plateau.is_wide:  # a slope beside it is more likely its skirt than the floor's
            return SteadyFloor(_lowest(level), everywhere, everywhere)
        is_blocked = is_blocked | plateau.top
    if (~is_blocked).sum() < _FEWEST_BINS:
        return SteadyFloor(_lowest(level), ~everywhere, everywhere)
    shape = fit_shape(level, deviation, is_blocked)
    return SteadyFloor(_lowest(level) if _is_dome_of_signal(shape, has_structure) else shape, everywhere, everywhere)


def _behind_filter(level: np.ndarray, deviation: np.ndarray, is_blocked: np.ndarray, plateau: Plateau) -> Shape:
    # Half a bin of asymmetry moves a steep edge a long way.
    unsure = np.hypot(deviation, 0.5 * np.gradient(plateau.response))
    shape = fit_shape(level - plateau.response, unsure, is_blocked | ~plateau.passband)
    stopband = ndimage.grey_opening(ndimage.median_filter(level, 3), 7) + deviation / 2
    return shape._replace(level=np.where(plateau.passband, shape.level + plateau.response, stopband))


def _is_filter(plateau: Plateau, shape: Shape, level: np.ndarray, mean: np.ndarray, has_structure: Probe) -> bool:
    if plateau.is_roll_off:
        return True
    floor, raised = np.exp(shape.level), plateau.passband & (plateau.response > 0.8 * plateau.response.min())
    rise = level - shape.level
    bare = raised & (shape.is_clear | (ndimage.median_filter(rise, 9) < _FAINT) & (rise < 2 * _FAINT))
    # Two shoulders beside a signal may be its sidelobes, but not if they stand far above the rest.
    may_be_sidelobes = ndimage.label(bare)[1] == 2 and not plateau.is_deep
    is_signal = has_structure(floor, bare) if bare.sum() > 0.6 * raised.sum() or may_be_sidelobes else None
    return plateau.is_likely_filter(mean - floor, floor) if is_signal is None else not is_signal


def _is_dome_of_signal(shape: Shape, has_structure: Probe) -> bool:
    """The main lobe of an unfiltered signal can be as smooth as a floor."""
    height = np.ptp(shape.level)
    if height < _LOWEST_DOME or (shape.level > shape.level.max() - _TOP).mean() > _WIDEST_DOME:
        return False
    if shape.level.max() - shape.level[len(shape.level) // 2] > _HIGHEST_SIDE:
        return True
    bare = shape.is_clear & (shape.level > shape.level.max() - 0.75 * height)
    if ndimage.label(bare)[1] > _MOST_LINES + 1:
        return False
    is_signal = has_structure(np.exp(shape.level), bare)
    return bool(height > _HIGHEST_DOME if is_signal is None else is_signal)


def _lowest(level: np.ndarray) -> Shape:
    """A white floor that touches the spectrum from below."""
    return Shape(np.full_like(level, np.quantile(level, 0.05)), np.zeros(len(level), bool), 0.0)
