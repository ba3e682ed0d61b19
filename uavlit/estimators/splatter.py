"""Taking off a floor the shape that a signal gave it. Power is in the unit of the block's mean power."""

import math
from dataclasses import replace

import numpy as np

from uavlit.estimators.candidate_floors import SHORT_WINDOW
from uavlit.estimators.cells import cell_powers, merge_bins, spill
from uavlit.estimators.noise_floor import NoiseFloor

_CLEAR = 10  # times the 30th percentile of the distance from the floor: four deviations
_SIGNAL = 1.3  # times the floor
_MOST_SPILL = 3  # of a signal's density, one bin away
_UNEXPLAINED, _DOUBTFUL = 0.15, 0.6  # of the floor's variance: it is white under the first, and may be under the second
_STRONG_SIGNAL = 0.5  # the floor's share of the power, under which it may be splatter
_FEWEST_SAMPLES = 4096
_LOWEST_SIXTH = 0.453  # of the mean of four bins of noise
_SPLATTER, _SKIRTS = 0.88, 1.7  # the floor in short frames over that in rows; the shape that skirts alone can give it


def under_skirts(floor: NoiseFloor, mean: np.ndarray) -> NoiseFloor:
    """A white floor, if that and the skirts of the signal in the spectrum `mean[bins]` fit as well as the shape."""
    rise = abs(np.log(floor.steady / floor.psd))
    is_clear = rise < _CLEAR * np.quantile(rise, 0.3)
    if floor.is_filtered or is_clear.sum() < 8:
        return floor
    steady, psd = floor.steady[is_clear], floor.psd[is_clear]
    excess = (mean / floor.gain.mean() - _SIGNAL * floor.psd).clip(0)[None]
    scatter, doubt = np.log(steady / psd).var() * (1 + 12 / len(psd)), 0.0
    for order in (2, 3):
        skirts = spill(excess, order)[0, is_clear]
        terms = np.stack([np.ones_like(skirts), skirts], 1)
        white, spilt = fit = np.linalg.lstsq(terms / psd[:, None], steady / psd)[0]
        if white > 0 and 0 < spilt < _MOST_SPILL ** (order - 1):
            unexplained = (np.log(steady / (terms @ fit)).var() - scatter) / (np.log(psd).var() + 1e-9)
            if unexplained < _UNEXPLAINED:
                return replace(floor, psd=np.full_like(floor.psd, white))
            if unexplained < _DOUBTFUL:
                doubt = max(doubt, abs(math.log(floor.psd.mean() / white)) / 2)
    return replace(floor, error=math.hypot(floor.error, doubt))


def under_splatter(floor: NoiseFloor, block: np.ndarray) -> NoiseFloor:
    """Strong, fast hops splash into every row. If short frames show a lower floor between them, that is the floor."""
    if floor.psd.mean() > _STRONG_SIGNAL or len(block) < _FEWEST_SAMPLES:
        return floor
    brief, bins = merge_bins(cell_powers(block, SHORT_WINDOW), 4), len(floor.psd)
    quiet = np.sort(brief, 0)[len(brief) // 6] / (_LOWEST_SIXTH * floor.gain.min())
    at, centres = np.arange(bins) / bins - 0.5, (np.arange(len(quiet)) * 4 + 1.5) / SHORT_WINDOW
    shown = (
        np.interp(at, centres, quiet, period=1) if np.iscomplexobj(block) else np.interp(2 * abs(at), centres, quiet)
    )
    if np.log(shown / floor.steady)[floor.passband].mean() > math.log(_SPLATTER):
        return floor
    psd = np.minimum(floor.psd, shown, dtype=np.float32)
    if psd.max() < _SKIRTS * psd.min():
        psd[:] = psd.mean()
    return replace(floor, psd=psd, steady=psd)
