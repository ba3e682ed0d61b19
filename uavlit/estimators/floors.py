"""Candidate noise floors: the mean power of the time-frequency cells that look free of signal.

Each cell is scored for suspicion in several ways, one for each way in which signal hides among noise. Each score gives
a ladder of soft masks, from one that shuts out only what is certain (suspicion 1) to one that shuts out any doubt.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from uavlit.estimators.cells import TINY, blur, cell_powers, complex_length, merge_frames, smooth, spill
from uavlit.signals.channel import mean_power

LONG_WINDOW, SHORT_WINDOW = 256, 64
LADDERS, RUNGS = 15, 6
RUNG_RATIO = 4
_FEW_CELLS = 8192

Scored = tuple[Tensor, list[Tensor]]  # cells, and scores of their suspicion


class Floors(NamedTuple):
    """The noise floor under each mask as a share of the block's power, and the share of the cells that it keeps."""

    level: Tensor  # [batch, LADDERS, RUNGS]
    kept: Tensor  # [batch, LADDERS, RUNGS]
    samples: Tensor  # [batch], the block's length in complex samples


def candidate_floors(block: Tensor) -> Floors:
    """`block[batch, samples]` is real or complex, and a whole number of half long windows."""
    gain, length = mean_power(block).rsqrt(), complex_length(block)
    sharp = cell_powers(block, min(LONG_WINDOW, length), gain, run=2)
    brief = cell_powers(block, SHORT_WINDOW, gain, run=4)
    scored = (_narrow_signals(sharp), _transients(brief), *_steady_signals(sharp), _bursts(brief))
    power, kept = torch.cat([_ladders(*each) for each in scored], 2).unbind(1)
    return Floors((power + TINY**2) / (kept + TINY**2), kept, torch.full_like(gain, length))


def _narrow_signals(cells: Tensor) -> Scored:
    """Power around a cell; the chance that it is on the one ridge of its frame; and the skirts of strong cells."""
    narrow = blur(cells, 0.65)
    level = smooth(narrow, 4)
    floor = _quiet_level(level, 0.28)
    narrow *= 1 / floor
    ridge = smooth(narrow.clamp(max=6), 4).mul_(2).softmax(2)
    skirts = spill(narrow.sub_(4).relu_(), 3)
    return cells, [_surplus(level, 0.28, floor), blur(ridge, 0.6).mul_(2), skirts.mul_(0.03)]


def _transients(cells: Tensor) -> Scored:
    """Power beside a cell in one short frame; and skirts, with the splatter where strong cells start or stop."""
    level = blur(cells, 1)
    floor = _quiet_level(level, 0.33)
    strong = (cells / floor).sub_(3.4).relu_()
    before, after = strong.roll(1, 1), strong.roll(-1, 1)
    change = (before - after).square_().div_(before.add_(after).add_(1))
    return cells, [_surplus(level, 0.33, floor), spill(change, 2).add_(spill(strong, 4), alpha=0.5).mul_(0.005)]


def _steady_signals(cells: Tensor) -> Iterator[Scored]:
    """Signals too weak to show in a frame, but that last: for a few dozen frames, or throughout."""
    slow = merge_frames(cells, 8)
    yield slow, [_surplus(smooth(blur(slow, 0.65), 2), 0.13), _surplus(blur(slow, 3), 0.085)]

    spectrum, scores = cells.mean(1, keepdim=True), []
    for bins in (0.8, 3, 7):
        level, deviation = blur(spectrum, bins), 1 / math.sqrt(3.6 * bins * cells.shape[1])
        scores.append(_surplus(level, deviation))
        reach = math.ceil(bins)
        scores.append(scores[-1].roll(reach, 2).maximum(scores[-1].roll(-reach, 2)))  # with a guard band
    yield spectrum, scores


def _bursts(cells: Tensor) -> Scored:
    """Signals that fill the band for a while. A frame's geometric mean takes little note of narrow peaks."""
    envelope = cells.mean(2, keepdim=True)
    return envelope, [_surplus(smooth(envelope, 8), 0.062), _surplus(cells.log().mean(2, keepdim=True).exp(), 0.18)]


def _ladders(cells: Tensor, scores: list[Tensor]) -> Tensor:
    """The mean power and weight that each mask keeps, `[batch, 2, scores, RUNGS]`.

    A mask's weight falls in a line from 1 to 0, which it reaches at a suspicion of 1, 1/4, 1/16, ...
    """
    summed = torch.stack([cells, torch.ones_like(cells)], 1).flatten(2)
    suspicion = torch.stack(scores, 1).flatten(2)
    limits = torch.logspace(0, 1 - RUNGS, RUNGS, RUNG_RATIO, device=cells.device)
    if summed.shape[2] <= _FEW_CELLS:
        weights = (limits[:, None] - suspicion[:, :, None]).relu_()
        totals = summed.bmm(weights.flatten(1, 2).mT).unflatten(2, (-1, RUNGS))
    else:  # rung by rung and in place, to stay within the processor's cache
        weights = suspicion.neg_().mT
        steps = limits.diff(prepend=limits.new_zeros(1))
        totals = torch.stack([summed.bmm(weights.add_(step).relu_()) for step in steps], 3)
    return totals.div_(limits * summed.shape[2])


def _quiet_level(level: Tensor, deviation: float) -> Tensor:
    """The mean that `level` has where there is only noise, given its relative spread there."""
    values = level.view(len(level), 1, -1)
    values = values[..., :: values.shape[2] // 2048 | 1]
    one_deviation_down = values.kthvalue(values.shape[2] // 6 + 1, keepdim=True).values
    return one_deviation_down.mul_(math.exp(deviation + deviation**2 / 2))


def _surplus(level: Tensor, deviation: float, floor: Tensor | None = None) -> Tensor:
    """The square of the rise of `level` above the floor, which is 1 at 48 deviations."""
    floor = _quiet_level(level, deviation) if floor is None else floor
    rise = (level - floor).relu_().div_(floor * (48 * deviation))
    return rise.mul_(rise)
