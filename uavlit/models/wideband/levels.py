"""What the detector sees: log spectrograms that depend on no gain. Torch is not needed here."""

from typing import Any, NamedTuple

import numpy as np

from uavlit.stft import WIDE, Spectrograms

Array = Any  # a NumPy array or a tensor

DYNAMIC_RANGE = 1e-9  # under the strongest bin's mean power
LOWEST, NOT_RECEIVED = -3.5, -6.0  # nepers
STRETCHES, QUIET_SHARE = 32, 0.2  # a bin's background is this quantile of so many stretches of time
GAIN_RANK = 3  # the receiver's gain at any time is read in the fourth lowest of the wide spectrogram's bins


class Levels(NamedTuple):
    """For each of `stft.RESOLUTIONS`, `[batch, 1 + rows, bins]` as the asinh of nepers.

    The first row is the background, what each bin holds at quiet times, over its median bin. The rest are the
    spectrogram over that background. What lifts the whole band, such as a step in gain, is left in `wide` alone.
    """

    wide: Array
    medium: Array
    narrow: Array


def levels(spectrograms: Spectrograms) -> Levels:
    """A batch of one."""
    least = max(DYNAMIC_RANGE * float(spectrograms.powers[1][::3].mean(0).max()), 1e-37)
    nepers = [_over_background(power, least) for power in spectrograms.powers]
    gain = np.sort(nepers[0][1:].reshape(len(nepers[1]) - 1, -1, WIDE.bins).mean(1))[:, GAIN_RANK].clip(LOWEST)
    for level in nepers[1:]:
        level[1:] -= gain.reshape(len(level) - 1, -1).mean(1, keepdims=True)
    for level, power in zip(nepers, spectrograms.powers, strict=True):
        np.maximum(level[1:], LOWEST, out=level[1:])
        level[1:][power[:, 0] == 0] = NOT_RECEIVED
    return Levels(*(np.arcsinh(level, out=level)[None] for level in nepers))


def _over_background(power: np.ndarray, least: float) -> np.ndarray:
    whole = np.empty((1 + len(power), power.shape[1]), np.float32)
    level, received = whole[1:], power[:, 0] > 0
    np.log(np.add(power, least, out=level), out=level)
    rows = level if received.all() or not received.any() else level[received]
    count = min(STRETCHES, len(rows))
    stretches = rows[: len(rows) // count * count].reshape(count, -1, rows.shape[1]).mean(1)
    background = np.sort(stretches.T)[:, int(QUIET_SHARE * count)]
    level -= background
    level[~received] = 0
    whole[0] = background - np.sort(background)[len(background) // 2]
    whole *= 0.5
    return whole
