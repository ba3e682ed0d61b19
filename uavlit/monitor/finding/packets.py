"""Where a packet begins, pauses and ends, from the power in its band. The detector's steps of time are too coarse."""

import math

import numpy as np

from uavlit.boxes import iou, overlap, room
from uavlit.models.wideband.grids import GRIDS
from uavlit.monitor.finding.power import LEAKAGE, Floor, Powers
from uavlit.stft import RESOLUTIONS, Spectrograms

# In cycles of 1 / bandwidth. A pulse of on-off keying has a few, and may be followed by 40 times its length in silence.
PULSE_CYCLES, KEYED_PAUSE_CYCLES, PAUSE_CYCLES = 20, 110, 50
LONGEST_PAUSE_S = 0.1
NEARBY = 4096  # samples
FADED = 0.03  # of a box's level
SPREAD, PULSES_SPREAD = 2, 5  # what lies beside a box and within this factor of its level is a part of its packet
CLEAR = 2  # signal to noise, from which a box may grow
MOST_PACKETS = 8  # in one box; more, if short, are the symbols or pulses of one
UNEVEN = 0.3  # the relative spread of a level that is more than chance; speech has more, and its pauses do not part it


def packets(
    spectrograms: Spectrograms,
    floor: Floor,
    boxes: np.ndarray,
    powers: Powers,
    cores: np.ndarray,
    sample_rate_hz: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The packets `[m, 4]` that `boxes[n, 4]` touch, to the nearest row, and the longest pause `[m]` of each.

    `cores[n]` are their bandwidths without tails. A pause is 0 unless the packet consists of pulses.
    """
    bands = boxes[:, 2:]
    is_alike = iou(bands[:, None], bands) > 0.5
    limits = room(boxes[:, :2], is_alike, (0, len(spectrograms.samples)))
    crossing = overlap(bands[:, None], bands) / np.diff(bands).T * powers.signal * ~is_alike
    found = []
    for box, limit, others, core in zip(boxes, limits, crossing, cores.tolist(), strict=True):
        start, stop, low, high = box.tolist()
        keyed_pause = min(KEYED_PAUSE_CYCLES / (high - low), LONGEST_PAUSE_S * sample_rate_hz)
        whole = min(limit[0], start), max(limit[1], stop)
        reach = stop - start + 2 * keyed_pause + NEARBY
        for first, last in (max(whole[0], start - reach), min(whole[1], stop + reach)), whole:  # most end nearby
            snr, interference, own, row_samples, looks = _profile(
                spectrograms, floor, box, (first, last), boxes, others
            )
            spans, is_keyed = _spans(snr, interference, own, looks, core * row_samples, keyed_pause / row_samples)
            spans = ((spans + first // row_samples) * row_samples).clip(first, last) if len(spans) else box[None, :2]
            if max(start - spans[0, 0], spans[-1, 1] - stop) < reach - 1.5 * keyed_pause:
                break
        found += [(*span, low, high, keyed_pause * is_keyed) for span in spans.tolist()]
    return np.array(found)[:, :4], np.array(found)[:, 4]


def _profile(
    spectrograms: Spectrograms,
    floor: Floor,
    box: np.ndarray,
    span: tuple[float, float],
    boxes: np.ndarray,
    others: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, slice, int, float]:
    """Row by row over a `span` of samples: the SNR in a box's band, and what `boxes` add with the powers `others`.

    Also the box's own rows, the samples in a row, and its independent values.
    """
    start, stop, low, high = box.tolist()
    view = int(high - low < GRIDS[0].widths[0])
    row_samples, bins = RESOLUTIONS[view]
    first, last = int(span[0] // row_samples), math.ceil(span[1] / row_samples)
    lowest, highest = max(round((low + 0.5) * bins - LEAKAGE), 0), min(round((high + 0.5) * bins + LEAKAGE), bins)
    noise = floor.profile(first, last, row_samples, low, high) * ((highest - lowest) / bins)
    power = spectrograms.powers[view][first:last, lowest:highest] @ np.full(highest - lowest, 1 / bins, np.float32)
    if view:  # a spark lifts every bin
        noise = np.maximum(noise, np.sort(spectrograms.powers[1][first:last, ::16])[:, 3] * ((highest - lowest) / bins))
    rows = (boxes[:, :2] / row_samples + [-1 - first, 2 - first]).clip(0, last - first).astype(int)
    changes = np.bincount(rows.ravel(), (others[:, None] * [1, -1]).ravel(), last - first + 1)
    own = slice(int(start / row_samples) - first, math.ceil(stop / row_samples) - first)
    return power / noise - 1, changes.cumsum()[:-1] / noise, own, row_samples, row_samples * (highest - lowest) / bins


def _spans(
    snr: np.ndarray, others: np.ndarray, own: slice, looks: float, row_cycles: float, keyed_pause: float
) -> tuple[np.ndarray, bool]:
    """The packets `[m, 2]` that touch the rows `own`, none if they are too faint; and whether they are of pulses.

    `snr[rows]` is the band's power over the noise, of which other emissions give `others[rows]`.
    """
    mean = float((snr - others)[own].mean())
    merged = math.ceil(64 / (looks * mean**2)) | 1 if mean > 0 else len(snr)
    if merged > (own.stop - own.start) / 3 and merged > 1:
        return np.empty((0, 2)), False
    excess = np.convolve(snr - others, np.full(merged, 1 / merged), "same")
    inside = np.sort(excess[own])
    level = float(inside[(inside.searchsorted(inside.mean()) + len(inside) - 1) // 2])
    chance = min(4 / math.sqrt(looks * merged), level / 2)
    is_hidden = others > level / 2
    is_own = ((excess > max(FADED * level, chance) + others / 2) | is_hidden)[own]
    lengths = np.diff(_runs(is_own))[:, 0]
    if not len(lengths):
        return np.empty((0, 2)), False
    is_keyed = (lengths @ lengths / lengths.sum() - merged - 1) * row_cycles < PULSE_CYCLES
    spread = PULSES_SPREAD if is_keyed else SPREAD
    is_on = (excess > max(level / spread, chance)) & (excess < spread * level) & (others < level / 4) & (level > CLEAR)
    is_on[own] = is_own
    if is_keyed:
        return _bridged(_runs(is_on), keyed_pause, own), True
    packet = _bridged(_runs(is_on), min(PAUSE_CYCLES / row_cycles, keyed_pause), own)
    if len(packet) == 1:
        return packet, False
    is_train = len(packet) > MOST_PACKETS and np.median(np.diff(packet)) * row_cycles < 5 * PULSE_CYCLES
    is_inner = is_on & np.roll(is_on, 1) & np.roll(is_on, -1) & ~is_hidden
    steady = excess[own][is_inner[own]]
    is_even = (
        level > CLEAR
        and not is_train
        and (
            not len(steady) or steady.std() / steady.mean() < UNEVEN + (1 + 1 / level) / math.sqrt(row_cycles * merged)
        )
    )
    return packet if is_even else np.array([[packet[0, 0], packet[-1, 1]]]), False


def _runs(is_on: np.ndarray) -> np.ndarray:
    padded = np.concatenate([[False], is_on, [False]])
    return (padded[1:] != padded[:-1]).nonzero()[0].reshape(-1, 2)


def _bridged(runs: np.ndarray, pause: float, own: slice) -> np.ndarray:
    edges = runs.ravel()
    is_kept = np.ones(len(edges), bool)
    is_kept[1:-1] = (edges[2::2] - edges[1:-1:2] > pause).repeat(2)
    spans = edges[is_kept].reshape(-1, 2)
    return spans[(spans[:, 1] > own.start) & (spans[:, 0] < own.stop)]
