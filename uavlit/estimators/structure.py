"""Telling a modulated signal from noise of the same spectrum: by its envelope, symbol rate or cyclic prefix."""

import numpy as np
from scipy import fft, ndimage

MOST_SAMPLES = 2**17

_FEWEST, _FEWEST_FOR_PREFIX = 64, 512  # of time × bandwidth
_SEGMENT = 256  # samples, over which the gain is taken to be steady
_LEAST_KURTOSIS, _DEVIATIONS = 0.08, 4.5  # a converter's few levels give noise a little
_CLICKS = 0.5  # a cumulant above this is impulsive noise, which the mains can make periodic
_LEAST_LINE = 0.01  # of the mean power; a root-raised cosine gives its roll-off over π
_SYMBOL_PEAK, _PREFIX_PEAK = 22, 17  # times the mean square; noise reaches the second about once in 2,000 emissions
_SECTIONS = 64  # of the band
_NEIGHBOURS = 64  # lags, or bins of the envelope's spectrum
_LONGEST_LAG = 2**14  # a symbol of 8192 carriers


def has_structure(samples: np.ndarray, bins: np.ndarray, rows: np.ndarray | None = None) -> bool:
    """Whether part of a spectrogram holds a modulated signal. False means noise, or too little to tell.

    Args:
        samples: Real or complex. `MOST_SAMPLES` are read, from the first of the `rows`.
        bins: A mask of the band to test, over any number of bins with 0 Hz in the middle one. Gaps are notched out.
        rows: A mask of the times to test, over rows that share the samples evenly; by default all.
    """
    rows = np.ones(1, bool) if rows is None else rows
    row_samples = len(samples) / len(rows)
    start = int(rows.argmax() * row_samples)
    part = samples[start : start + fft.prev_fast_len(min(len(samples) - start, MOST_SAMPLES))]
    if len(part) * bins.mean() * rows.mean() < _FEWEST:
        return False
    # Every edge is soft, or a strong signal beside the cells would ring into them.
    times = np.arange(len(part), dtype=np.float32)
    gate = _soft(rows, (start + times) / row_samples) * _soft(np.arange(32) % 31 > 0, times * (32 / len(part)))
    spectrum = fft.fftshift(fft.fft((part - part @ gate / max(gate.sum(), 1)) * gate))

    def tuned(bins: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """Those bins at twice their own rate, as an envelope needs; where the gate is open; and time × bandwidth."""
        band = np.trim_zeros(spectrum * _soft(bins, times * (len(bins) / len(part)) + 0.5))
        size = fft.next_fast_len(2 * len(band) + 1)
        wave = fft.ifft(np.roll(np.pad(band, (0, size - len(band))), -(len(band) // 2)), norm="forward")
        is_open = gate[np.arange(size) * len(part) // size] > 0.95
        return wave / (abs(wave).max() + 1e-30), is_open, np.count_nonzero(band) * is_open.mean()

    wave, is_open, cycles = tuned(bins)
    if cycles < _FEWEST:
        return False
    cumulant, deviation = _fourth_cumulant(wave[is_open], cycles)
    if cumulant > _CLICKS + _DEVIATIONS * deviation:  # beside a wide notch, they are the splatter of what is in it
        return bool(bins.sum() < np.ptp(np.flatnonzero(bins)) / 2)
    if -cumulant > max(_LEAST_KURTOSIS, _DEVIATIONS * deviation) or _has_symbol_rate(wave, is_open):
        return True
    # Any slice of OFDM shows its prefix. A notch would correlate by itself, and a mirror image adds nothing.
    with_spurs = bins | ndimage.binary_closing(bins, np.ones(len(bins) // 32 + 1))
    runs = ndimage.label(with_spurs & (np.iscomplexobj(samples) | (np.arange(len(bins)) >= len(bins) // 2)))[0]
    wave, _, cycles = tuned(runs == np.bincount(runs, minlength=2)[1:].argmax() + 1)
    return bool(cycles >= _FEWEST_FOR_PREFIX) and has_cyclic_prefix(wave)


def has_cyclic_prefix(samples: np.ndarray) -> bool:
    """Whether the autocorrelation of the middle half of the band has a peak away from lag 0."""
    size = fft.next_fast_len(len(samples) // (4 * _SECTIONS), real=True) * 4 * _SECTIONS
    # Clicks, spurs and a sloping spectrum would correlate too, so levels are evened out in time and in frequency.
    envelope = abs(samples)
    spectrum = fft.fft(samples * (1 / envelope.clip(2 * envelope.mean() + 1e-30)), size, overwrite_x=True)
    power = abs(np.concatenate([spectrum[-size // 4 :], spectrum[: size // 4]]).reshape(_SECTIONS, -1)) ** 2
    level = power.mean(1, keepdims=True)
    even = np.minimum(power / level.clip(np.median(level) / 10 + 1e-30), 6)
    lags = slice(_NEIGHBOURS, min(size // 4, _LONGEST_LAG))
    correlation = abs(fft.rfft((even - even.mean(1, keepdims=True)).ravel(), size)[lags]).reshape(-1, _NEIGHBOURS) ** 2
    # A peak has to stand out from the lags around it, and from the short lags, where a short emission overlaps most.
    around = _mean_squares(correlation)
    return bool((correlation.max(1) > _PREFIX_PEAK * np.maximum(around, around[:32].mean())).any())


def _soft(mask: np.ndarray, at: np.ndarray) -> np.ndarray:
    """`mask` at the positions `at`, where cell k spans k to k + 1. It rises within its first and last true cells."""
    edges = np.concatenate([mask[:1], mask[1:] & mask[:-1], mask[-1:]])
    return np.sin(np.interp(at, np.arange(len(edges)), edges * np.pi / 2).astype(np.float32)) ** 2


def _fourth_cumulant(wave: np.ndarray, cycles: float) -> tuple[float, float]:
    """It is 0 for Gaussian noise, -1 for a constant envelope and positive for clicks. With its deviation in noise."""
    count = max(len(wave) // _SEGMENT, 1)
    segments = wave[: len(wave) // count * count].reshape(count, -1)
    power = abs(segments) ** 2
    mean_square = power.mean(1) ** 2 + 1e-30
    impropriety = abs(np.square(segments).mean(1)) ** 2 / mean_square  # 1 for a real signal
    cumulant = np.mean(np.square(power).mean(1) / mean_square - 2 - impropriety) + 5 * count / cycles
    return cumulant, (2 + 3 * impropriety.mean()) / np.sqrt(cycles)


def _has_symbol_rate(wave: np.ndarray, is_open: np.ndarray) -> bool:
    """Whether the power has a spectral line. Hum and gain move more slowly than symbols."""
    power = abs(wave) ** 2
    swing = (power / power[is_open].mean() - 1) * is_open
    lines = abs(fft.rfft(swing, norm="forward"))[len(swing) // 16 : len(swing) // 2] ** 2
    lines = lines[: len(lines) // _NEIGHBOURS * _NEIGHBOURS].reshape(-1, _NEIGHBOURS)
    around = _mean_squares(lines)
    around[1:] = np.maximum(around[1:], around[:-1])  # the envelope's spectrum falls, at its end steeply
    return bool((lines.max(1) > np.maximum(_SYMBOL_PEAK * around, _LEAST_LINE**2)).any())


def _mean_squares(groups: np.ndarray) -> np.ndarray:
    """The mean of each row of exponential values, from its median, which a peak does not move."""
    return np.sort(groups)[:, _NEIGHBOURS // 2] / np.log(2)
