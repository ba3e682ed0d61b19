"""The spurs and humps that a real receiver adds to its floor. They look like weak signals, but are its noise."""

import numpy as np
from scipy import ndimage

from uavlit.estimators.noise_floor import NoiseFloor

LEAST_CLUTTER = 0.015

_RISE, _SKIRT_RISE = 1.5, 1.12  # over the floor: of a feature, and of the skirts that still belong to it
_WIDEST_SPUR = 8  # bins
_WEAK, _STRONG = 0.04, 0.27  # shares of the noise: a feature under the first is the receiver's, none over the second
_STANDING_OUT = 3


def clutter_share(floor: NoiseFloor) -> float:
    """The steady power that is the receiver's, as a share of that in `floor.psd`, whose unit is the mean power.

    Between weak and strong, a feature is the receiver's if it peaks at 0 Hz, does not stand out from the weak ones, is
    a hump among them, or is dwarfed by the signal. So is any line at the very edge of the band.
    """
    excess, rise = (floor.steady - floor.psd) / floor.psd.sum(), floor.steady / floor.psd
    feature = ndimage.label(ndimage.uniform_filter1d(rise, 3) > _RISE)[0]
    shares, widths = np.bincount(feature, excess * (feature > 0)), np.bincount(feature)
    hill = ndimage.label(ndimage.uniform_filter1d(rise, 7) > _SKIRT_RISE)[0]

    def beside(is_signal: np.ndarray) -> float:
        core = is_signal[feature]
        is_skirt = np.isin(hill, hill[core]) & (hill > 0) & ndimage.maximum_filter1d(core, core.sum() // 2 + 5 | 1)
        return float(excess @ ~(ndimage.maximum_filter1d(core, 5) | is_skirt))

    weak, snr = max(beside(shares > _WEAK), 0), 1 / (floor.psd.mean() * floor.gain.mean()) - 1
    is_line = widths <= _WIDEST_SPUR
    least = np.where(is_line | (weak < LEAST_CLUTTER), (snr - weak) / (1 + _STANDING_OUT), np.inf)
    middle = len(rise) // 2
    if excess[middle - 1 : middle + 2].max() >= max(
        0.7 * excess[feature == feature[middle]].max(), shares[feature[middle]] / 16
    ):
        least[feature[middle]] = np.inf
    least = least.clip(max(_WEAK, _STANDING_OUT * weak)).clip(max=_STRONG * (1 + weak))
    least[feature[[0, -1]]] = np.where(is_line[feature[[0, -1]]], 1, least[feature[[0, -1]]])
    return beside(shares > least)
