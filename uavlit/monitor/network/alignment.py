"""Measuring how far each receiver's clock and tuning are off, from the emissions that it shares with the others."""

from dataclasses import dataclass

import numpy as np

from uavlit.boxes import iou

MAX_PAIRS = 2**17
MIN_VOTES = 3  # shared emissions that it takes to move an offset that is already known
LOYALTY = 1.15  # a periodic signal also matches a period early or late, so a known offset wins a near tie
DEFAULT_PPM, LEAST_DEFAULT_HZ = 50, 20e3


@dataclass(frozen=True)
class Tolerances:
    """How far two receivers may disagree. `frequency_hz=None` is 50 ppm, and at least 20 kHz."""

    clock_s: float = 0.02
    frequency_hz: float | None = None

    def at(self, frequency_hz: np.ndarray) -> np.ndarray:
        if self.frequency_hz is None:
            return np.maximum(abs(frequency_hz) * DEFAULT_PPM / 1e6, LEAST_DEFAULT_HZ)
        return np.full_like(frequency_hz, self.frequency_hz)


Offsets = dict[str, tuple[float, float]]  # seconds and hertz, to subtract from what a node reports


def align(boxes: dict[str, np.ndarray], known: Offsets, tolerances: Tolerances) -> Offsets:
    """Each node's offsets for its `boxes[n, 4]` (start, end, low, high). Those well founded are put into `known`.

    The search is centred on the known offsets, so a slow drift is followed beyond the tolerance.
    """
    reference = np.empty((0, 4))
    changes, founded = {}, set()
    for node in sorted(boxes, key=lambda node: (node not in known, -len(boxes[node]), boxes[node].sum(), node)):
        own = boxes[node] - np.repeat(known.get(node, (0, 0)), 2)
        changes[node], shared = _offset(own, reference, tolerances, node in known)
        if shared.sum() >= MIN_VOTES:
            founded |= {next(iter(changes)), node}
        reference = np.concatenate([reference, own[~shared] - np.repeat(changes[node], 2)])
        reference = reference[np.argsort(reference[:, 0], kind="stable")]
    # Fused times follow the middle clock, and do not jump when a node joins.
    steady = [changes[node] for node in changes if node in known] or list(changes.values())
    common = np.median(steady, axis=0)
    offsets = {node: tuple((known.get(node, (0, 0)) + change - common).tolist()) for node, change in changes.items()}
    known.update({node: offsets[node] for node in founded})
    return offsets


def _offset(
    own: np.ndarray, reference: np.ndarray, tolerances: Tolerances, is_known: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The shift (s, Hz) that most pairs of like boxes agree on, and a mask of the `own` boxes in such a pair."""
    shared = np.zeros(len(own), bool)
    mine, theirs = _pairs(own, reference, tolerances)
    if not len(mine):
        return np.zeros(2), shared
    sizes = own[mine, 1::2] - own[mine, ::2]
    apart = (own[mine] - reference[theirs]).reshape(-1, 2, 2).mean(-1)
    order = np.argsort(apart[:, 0], kind="stable")
    mine, theirs, sizes, apart = mine[order], theirs[order], sizes[order], apart[order]
    # Each pair votes for the shifts that would leave its two boxes overlapping well.
    reach_s = np.minimum(sizes[:, 0] / 4, tolerances.clock_s)
    opens, closes = np.sort(apart[:, 0] - reach_s), np.sort(apart[:, 0] + reach_s)
    shifts_s = np.r_[0, apart[:, 0]]
    votes = opens.searchsorted(shifts_s, "right") - closes.searchsorted(shifts_s)
    merit = votes - abs(shifts_s) / (8 * tolerances.clock_s + 1e-9)
    if is_known:
        merit[0] = merit[0] * LOYALTY + MIN_VOTES - 0.5
    agreeing = np.flatnonzero(abs(apart[:, 0] - shifts_s[merit.argmax()]) <= reach_s)
    # Signals side by side start together too. The commonest frequency shift, and of those the least, is the true one.
    shifts_hz, reach_hz = apart[agreeing, 1], sizes[agreeing, 1] / 4
    votes = np.sort(shifts_hz - reach_hz).searchsorted(shifts_hz, "right")
    votes -= np.sort(shifts_hz + reach_hz).searchsorted(shifts_hz)
    if len(agreeing):
        agreeing = agreeing[abs(shifts_hz - shifts_hz[np.lexsort((abs(shifts_hz), -votes))[0]]) <= reach_hz]
    shared[mine[agreeing]] = True
    if len(agreeing) < (MIN_VOTES if is_known else 1):
        return np.zeros(2), shared
    return np.median(apart[agreeing], axis=0), shared


def _pairs(own: np.ndarray, reference: np.ndarray, tolerances: Tolerances) -> tuple[np.ndarray, np.ndarray]:
    """The rows of `own` and of `reference` (sorted by start) that have a like size and lie within the tolerances."""
    reach_s = tolerances.clock_s + np.minimum((own[:, 1] - own[:, 0]) / 4, tolerances.clock_s)
    first = reference[:, 0].searchsorted(own[:, 0] - reach_s)
    counts = reference[:, 0].searchsorted(own[:, 0] + reach_s, "right") - first
    counts[counts.cumsum() > MAX_PAIRS] = 0
    mine = np.repeat(np.arange(len(own)), counts)
    theirs = np.arange(len(mine)) + np.repeat(first - counts.cumsum() + counts, counts)
    center_hz, width_hz = own[:, 2:].mean(1), own[:, 3] - own[:, 2]
    reach_hz = tolerances.at(center_hz) + np.minimum(width_hz / 8, tolerances.at(center_hz))
    near = abs(center_hz[mine] - reference[:, 2:].mean(1)[theirs]) <= reach_hz[mine]
    mine, theirs = mine[near], theirs[near]
    alike = iou(_at_origin(own[mine]), _at_origin(reference[theirs])) > 0.5
    return mine[alike], theirs[alike]


def _at_origin(boxes: np.ndarray) -> np.ndarray:
    return boxes - boxes[:, [0, 0, 2, 2]]
