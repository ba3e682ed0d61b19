"""What a receiver makes of strong signals: images, sidebands, clipping products, and a floor that moves."""

from dataclasses import replace
from itertools import compress

import numpy as np

from uavlit.monitor.finding.bands import Band
from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.floor import Floor
from uavlit.monitor.finding.packets import RECEIVERS_OWN, Find
from uavlit.monitor.finding.spectrogram import BINS, ROW, Spectrogram, bin_at, is_clipped
from uavlit.monitor.finding.steady import MOST_LONE_LINES, STRONGEST_SPUR

HARMONICS = (-3, 5, -7, 9)  # clipping I and Q apart makes these
IMAGE_RATIO = 10**1.4  # how much weaker than its source each kind of copy is, at least
TWIN_RATIO = 10**1.2
FAR_RATIO = 10**2.3
CLIPPING_RATIO = 10**0.6


def doubts(find: Find, floor: Floor, spectrogram: Spectrogram) -> frozenset[str]:
    """The labels under which a find is a step in the receiver's gain, a wandering spur or offset, or a click."""
    band = find.band
    bins = slice(bin_at(band.low), bin_at(band.high) + 1)
    steady = float((floor.steady[bins] - floor.noise[bins]).sum()) / BINS
    faint = band.power < STRONGEST_SPUR * float(floor.noise[bins].mean()) / BINS or band.power < 10 * band.noise
    is_stuck = not spectrogram.live[find.start // ROW : find.stop // ROW + 1].all()
    is_offset = _is_on_centre(band) and (is_stuck or band.power < 4 * abs(spectrogram.dc_offset) ** 2)
    is_gain = band.noise > 0.8 * floor.noise.mean()
    if is_offset or (faint and (is_gain or find.length < 4 * ROW or band.power < 4 * steady)):
        return RECEIVERS_OWN
    return frozenset()


def with_spurs_doubted(finds: list[Find], canvas: Canvas) -> list[Find]:
    """Weak lines that never stop are spurs if they come in a comb, which hum may modulate, or if clipping keys them."""
    noise, sample_count = canvas.floor.noise.mean(), len(canvas.spectrogram.samples)
    lines = [find for find in finds if find.length > 0.7 * sample_count and find.band.width < 1 / BINS]
    spurs = {line for line in lines if line.band.power < STRONGEST_SPUR * noise / BINS}
    if len(spurs) <= MOST_LONE_LINES and not canvas.blinded.any():
        return finds
    doubts = RECEIVERS_OWN | {"ASK", "AM", "DSB", "SSB", "CHIRP"}
    return [replace(find, doubts=doubts) if find in spurs else find for find in finds]


def without_copies(finds: list[Find], spectrogram: Spectrogram) -> list[Find]:
    """Leave out what the receiver made of other signals."""
    finds = sorted(finds, key=lambda find: -find.band.power)
    starts, stops = np.array([(find.start, find.stop) for find in finds]).reshape(-1, 2).T
    kept = np.zeros(len(finds), bool)
    for index, find in enumerate(finds):
        reach = 4 * ROW * _is_on_centre(find.band)
        near = kept & (starts < find.stop + reach) & (find.start - reach < stops)
        sources = [finds[source] for source in near.nonzero()[0]]
        kept[index] = not sources or not (
            _is_offset(find, sources[0], spectrogram) or _is_made_of(find, sources, spectrogram.samples)
        )
    return list(compress(finds, kept))


def _is_on_centre(band: Band) -> bool:
    return max(-band.low, band.high) < 2 / BINS


def _is_offset(find: Find, source: Find, spectrogram: Spectrogram) -> bool:
    """A strong signal moves the DC offset, during and after it, which then looks like a signal of its own."""
    most = max(abs(spectrogram.dc_offset) ** 2, source.band.power / FAR_RATIO)
    return _is_on_centre(find.band) and find.band.power < most


def _is_made_of(find: Find, sources: list[Find], samples: np.ndarray) -> bool:
    """Whether `find` is a copy of one source, or runs from a copy of the first to a copy of the last."""
    if any(_is_copy(find, source, samples) for source in sources):
        return True
    first, last = min(sources, key=lambda source: source.start), max(sources, key=lambda source: source.stop)
    head, tail = replace(find, stop=first.stop), replace(find, start=last.start)
    return first.stop < last.start and _is_copy(head, first, samples) and _is_copy(tail, last, samples)


def _is_copy(find: Find, source: Find, samples: np.ndarray) -> bool:
    """Whether `find` is an image, a sideband or a clipping product of `source`. These last no longer than it does."""
    slack = 2 * ROW + min(find.length, source.length) // (16 if find.band.power < 100 * find.band.noise else 64)
    ratio = source.band.power / find.band.power
    if ratio > TWIN_RATIO and find.band.snr_db < max(6, source.band.snr_db - 15) and _is_mostly_under(find, source):
        return True
    if (
        ratio > FAR_RATIO
        and find.band.snr_db < 6
        and 2 * _shared_samples(find, source) > max(find.length, source.length)
    ):
        return True  # a sidelobe so faint that its ends are a guess
    if find.length < 4 * ROW and 16 * find.length < source.length and _distance(find.band, source.band) < 0:
        return source.start - slack < find.start and find.stop < source.stop + slack
    if ratio < CLIPPING_RATIO or find.start < source.start - slack or find.stop > source.stop + slack:
        return False
    is_faint = find.band.power < 10 * find.band.noise
    is_twin = find.length > source.length - 2 * slack
    if ratio > IMAGE_RATIO and _is_harmonic(find.band, source.band, -1) and (is_faint or is_twin or ratio > FAR_RATIO):
        return True
    starts_with = source.start > 0 and find.start < source.start + slack
    stops_with = source.stop < len(samples) and find.stop > source.stop - slack
    distance = _distance(find.band, source.band)
    is_click = find.length < 4 * ROW and (find.band.width * find.length < 100 or distance < 0.02)
    is_splatter = find.band.low < source.band.low and source.band.high < find.band.high
    is_near = distance < source.band.width / 2
    is_tied = starts_with or stops_with or is_click or (is_twin and is_near)
    if ratio > TWIN_RATIO and (is_click or is_splatter or (starts_with and stops_with) or (is_tied and is_near)):
        return True
    if is_splatter and is_twin:
        return True
    if ratio > FAR_RATIO and (is_tied or (is_faint and (source.length < 4 * find.length or distance < 0.15))):
        return True
    suspect = is_tied or is_faint or any(_is_harmonic(find.band, source.band, order) for order in HARMONICS)
    return suspect and is_clipped(samples[find.start : find.stop])


def _is_mostly_under(find: Find, source: Find) -> bool:
    return 2 * _shared_samples(find, source) > find.length and _distance(find.band, source.band) < 0


def _shared_samples(find: Find, other: Find) -> int:
    return min(find.stop, other.stop) - max(find.start, other.start)


def _distance(band: Band, other: Band) -> float:
    """The gap between two bands, directly or around the edge; negative where they overlap."""
    around = 1 - max(band.high, other.high) + min(band.low, other.low)
    return min(max(band.low, other.low) - min(band.high, other.high), around)


def _is_harmonic(band: Band, source: Band, order: int) -> bool:
    """Whether `band` lies where `order` times the source's frequencies alias to."""
    apart = ((band.low + band.high) / 2 - order * (source.low + source.high) / 2 + 0.5) % 1 - 0.5
    return abs(apart) < abs(order) * source.width / 2 + 1 / BINS and (order == -1 or band.width > source.width / 4)
