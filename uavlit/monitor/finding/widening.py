"""Boxes whose band holds only a part of their transmitter, or more than one."""

import numpy as np
from scipy import ndimage

from uavlit.boxes import overlap
from uavlit.monitor.finding.power import Floor, Powers, band_power, cells
from uavlit.stft import MEDIUM, NARROW, Spectrograms

DOMINANT = 0.3  # of all the power at its time, for the rest of the band to say anything about a box
LEAST_REST, MUCH_REST = 0.04, 0.35  # of its power; clipping puts up to 0.23 into harmonics
WIDEST_CHANNELS, SHORTEST_CHANNELS = 1 / 40, 2**15  # cycles a sample, and samples
FEWEST_CARRIERS, CARRIER = 5, 4  # in a row of them; and how many times the spectrum around it one stands
VALLEY, WEAKER_CHANNEL = 0.1, 0.2  # of the lower peak, and of the power


def widened(spectrograms: Spectrograms, floor: Floor, boxes: np.ndarray, powers: Powers) -> np.ndarray:
    """A box takes in the rest of the band if that makes up for its own lulls, as in FSK, or holds as much power."""
    boxes, power = boxes.copy(), spectrograms.powers[1]
    times = boxes[:, :2]
    others = overlap(times[:, None], times) @ powers.signal / np.diff(times)[:, 0] - powers.signal
    is_alone = (
        (powers.signal > DOMINANT * powers.noise) & (others < powers.signal) & (np.diff(boxes[:, 2:])[:, 0] < 0.5)
    )
    for number in is_alone.nonzero()[0]:
        ((first, last, low, high),) = cells(boxes[number : number + 1], *MEDIUM)
        rows = power[first + 1 : last - 1] if last - first > 4 else power[first:last]
        total, own = rows @ np.ones(MEDIUM.bins, np.float32), rows[:, low:high].sum(1)
        spectrum = (
            rows.mean(0) - floor.noise.steady * floor.noise.gain[first * MEDIUM.row_samples // floor.row_samples]
        ).clip(0)
        rest = spectrum.sum() / max(spectrum[low:high].sum(), own.mean() / 2) - 1
        is_made_up_for = rest > LEAST_REST and len(rows) > 4 and total.std(dtype=float) < 0.4 * own.std(dtype=float)
        if is_made_up_for or (
            rest > MUCH_REST
            and others[number] < 0.01 * powers.signal[number]
            and powers.signal[number] > powers.noise[number]
        ):
            tail = min(rest / 8, 0.02)
            band = np.searchsorted(spectrum.cumsum(), spectrum.sum() * np.array([tail, 1 - tail])) + np.array([-1, 2])
            low, high = band.clip(0, MEDIUM.bins) / MEDIUM.bins - 0.5
            if (
                band[0] > 2
                or band[1] < MEDIUM.bins - 2
                or spectrum[MEDIUM.bins // 4 : -MEDIUM.bins // 4].sum() > spectrum.sum() / 8
            ):
                boxes[number, 2:] = (
                    min(low, boxes[number, 2]),
                    max(high, boxes[number, 3]),
                )  # else it wraps round the edge
    return boxes


def channels(spectrograms: Spectrograms, boxes: np.ndarray) -> np.ndarray:
    """Long boxes, parted at deep valleys in their spectrum: channels can lie closer than the detector's cells."""
    boxes = _carriers(spectrograms, boxes)
    parted, is_narrow = list(boxes), np.diff(boxes[:, 2:])[:, 0] < WIDEST_CHANNELS
    for number in (is_narrow & (np.diff(boxes[:, :2])[:, 0] > SHORTEST_CHANNELS)).nonzero()[0]:
        ((first, last, low, high),) = cells(boxes[number : number + 1], *NARROW)
        spectrum = spectrograms.powers[2][first:last, low:high].mean(0)
        lower_peak = np.minimum(np.maximum.accumulate(spectrum), np.maximum.accumulate(spectrum[::-1])[::-1])
        below = spectrum.cumsum() / (spectrum.sum() + 1e-37)
        depth = np.where(abs(below - 0.5) < 0.5 - WEAKER_CHANNEL, spectrum / (lower_peak + 1e-37), 1)
        if depth.min() < VALLEY:
            start, stop, lowest, highest = boxes[number]
            valley = (low + depth.argmin() + 0.5) / NARROW.bins - 0.5
            if lowest < valley < highest:
                parted[number] = (start, stop, lowest, valley)
                parted.append((start, stop, valley, highest))
    return np.reshape(parted, (-1, 4))


def _carriers(spectrograms: Spectrograms, boxes: np.ndarray) -> np.ndarray:
    """Each box, or the row of steady carriers that holds most of its power. One transmitter's lines come and go."""
    first, last = (sample // MEDIUM.row_samples for sample in spectrograms.span)
    rows, is_wide = spectrograms.powers[1][first:last], np.diff(boxes[:, 2:])[:, 0] > 4 * WIDEST_CHANNELS
    if len(rows) * MEDIUM.row_samples < SHORTEST_CHANNELS or not is_wide.any():
        return boxes
    spectrum = rows[:: len(rows) // 256 + 1].mean(0)
    peaks = ndimage.find_objects(ndimage.label(spectrum > CARRIER * ndimage.percentile_filter(spectrum, 25, 31))[0])
    steady = [bins for (bins,) in peaks if (level := rows[:, bins].sum(1, float)).std() < 0.6 * level.mean()]
    if len(steady) < FEWEST_CARRIERS:
        return boxes
    bands = np.array([(bins.start, bins.stop) for bins in steady]) / MEDIUM.bins - 0.5
    holds = overlap(boxes[:, None, 2:], bands) > 0
    in_carriers = holds @ [spectrum[bins].sum() / MEDIUM.bins for bins in steady]
    is_row = is_wide & (holds.sum(1) >= FEWEST_CARRIERS) & (in_carriers > 0.6 * band_power(spectrograms, boxes))
    return np.concatenate([boxes[~is_row], np.insert(bands[holds[is_row].any(0)], [0, 0], spectrograms.span, 1)])
