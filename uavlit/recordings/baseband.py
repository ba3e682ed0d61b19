"""Real samples, as from a direct-sampling converter, turned into I/Q."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

_REACH = 64  # samples on each side
_LAGS = np.arange(1 - _REACH, _REACH, 2)
_HILBERT = (2 / (np.pi * _LAGS) * np.kaiser(len(_LAGS), 7)).astype(np.float32)


def to_baseband(chunks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """The band from 0 to half the rate, as complex samples at half the rate centred on a quarter of it.

    Sample m is the analytic signal at sample 2m, times (-1)^m. A full-scale sine comes out at 0 dBFS.
    """
    pending = np.zeros(_REACH, np.float32)
    for chunk in chain(chunks, [np.zeros(_REACH, np.float32)]):
        pending = np.concatenate([pending, chunk])
        if (count := (len(pending) - 2 * _REACH) // 4 * 2) > 0:  # even, so that the signs carry on
            baseband = np.empty(count, np.complex64)
            baseband.real = pending[_REACH::2][:count]
            baseband.imag = np.convolve(pending[1::2], _HILBERT, "valid")[:count]
            baseband[1::2] *= -1
            pending = pending[2 * count :]
            yield baseband
