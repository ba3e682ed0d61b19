"""The default fusion: overlapping decisions pool their odds, wherever they lie in the spectrum."""

from collections.abc import Iterable, Sequence

import numpy as np

from uavlit.candidates import Candidates
from uavlit.fusion.merging import ACCEPTED, merge
from uavlit.fusion.rule import LEAST_SENT, Decisions, Rule, by_scene
from uavlit.results import Detection


def fuse(per_node: Iterable[Iterable[Detection]]) -> list[Detection]:
    """The signals that the nodes' decisions on one spectrum add up to, from low to high frequency."""
    lists = [list(detections) for detections in per_node]
    names = sorted({detection.label for detections in lists for detection in detections})
    if not names:
        return []
    candidates = [Candidates.from_detections([detections], names) for detections in lists]
    return Consensus()(candidates).to_detections(names=names)[0]


class Consensus(Rule):
    """`fuse` on a batch of scenes, each of which is judged by itself."""

    def __call__(self, per_node: Sequence[Candidates], thresholds: Sequence[float] = ()) -> Candidates:
        boxes, labels, confidence, nodes, scenes = Decisions.sent(per_node, [LEAST_SENT] * len(per_node))
        groups = merge(np.column_stack([scenes, scenes + 1, boxes]), labels, confidence, nodes)
        fused = groups.confidence(len(per_node))
        kept = fused >= ACCEPTED
        count = len(per_node[0].labels)
        return by_scene(groups.boxes[kept, 2:], groups.labels[kept], fused[kept], scenes[groups.leader[kept]], count)
