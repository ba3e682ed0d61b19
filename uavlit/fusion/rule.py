"""What every fusion rule takes and gives."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uavlit.candidates import Candidates
from uavlit.errors import UserError

LEAST_SENT = 0.05  # nodes send their decisions down to this confidence
FARTHEST_EDGE = 1e15


class Decisions(NamedTuple):
    """One row for each decision of every node, over a batch of scenes, most confident first."""

    boxes: np.ndarray
    labels: np.ndarray
    confidence: np.ndarray
    nodes: np.ndarray
    scenes: np.ndarray

    @classmethod
    def sent(cls, per_node: Sequence[Candidates], min_confidence: Sequence[float]) -> "Decisions":
        """Each node's candidates of at least its `min_confidence`, less those that cannot be a decision."""
        parts = []
        for node, (candidates, least) in enumerate(zip(per_node, min_confidence, strict=True)):
            boxes, labels, confidence = candidates.numpy()
            sound = (abs(boxes) < FARTHEST_EDGE).all(axis=-1) & (boxes[..., 0] < boxes[..., 1]) & (confidence <= 1)
            scenes, rows = np.nonzero(sound & (confidence >= least) & (confidence > 0))
            kept = (scenes, rows)
            parts.append((boxes[kept], labels[kept], confidence[kept], np.full(len(rows), node), scenes))
        boxes, labels, confidence, nodes, scenes = map(np.concatenate, zip(*parts, strict=True))
        rank = np.lexsort((labels, *boxes.T, -confidence))
        return cls(boxes[rank].astype(float), labels[rank], confidence[rank].astype(float), nodes[rank], scenes[rank])


def by_scene(
    boxes: np.ndarray, labels: np.ndarray, confidence: np.ndarray, scenes: np.ndarray, count: int
) -> Candidates:
    """Rows that belong to `scenes`, as the padded candidates of `count` scenes, from low to high frequency."""
    order = np.lexsort((labels, boxes[:, 0], scenes))
    rows = np.bincount(scenes, minlength=count)
    filled = np.arange(rows.max(initial=1)) < rows[:, None]
    padded = [np.zeros((*filled.shape, 2)), np.zeros(filled.shape, dtype=np.int64), np.zeros(filled.shape)]
    for target, values in zip(padded, (boxes, labels, confidence), strict=True):
        target[filled] = values[order]
    return Candidates(*padded)


class Rule:
    """A fusion rule, and the network that experiments try it on.

    `bagging` is the share of the training set that each of the `nodes` trains its own model on. With None, all nodes
    share one model.
    """

    def __init__(self, nodes: int = 6, bagging: float | None = None) -> None:
        require_count("fusion.nodes", nodes)
        if bagging is not None and (type(bagging) not in (int, float) or not 0 < bagging <= 1):
            raise UserError(f"fusion.bagging must be a share above 0 and at most 1, or null, not {bagging!r}")
        self.nodes, self.bagging = nodes, bagging

    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    def __call__(self, per_node: Sequence[Candidates], thresholds: Sequence[float]) -> Candidates:
        """The accepted decisions on a batch of scenes, from each node's candidates and its model's threshold."""
        raise NotImplementedError


def require_count(name: str, value: object) -> None:
    if type(value) is not int or value < 1:
        raise UserError(f"{name} must be a whole number of at least 1, not {value!r}")
