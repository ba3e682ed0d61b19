"""The paper's fusion: a vote in each section of the spectrum."""

from collections.abc import Sequence

import numpy as np

from uavlit.candidates import Candidates
from uavlit.errors import UserError
from uavlit.fusion.grouping import first_of_each, mean_boxes
from uavlit.fusion.rule import Decisions, Rule, by_scene, require_count


class Vote(Rule):
    """Accept a class in a section where at least `threshold` nodes put the centre of a confident detection.

    A node votes once for each section and class, with its most confident detection. The edges are the voters' mean,
    and the confidence is their share of the nodes.
    """

    def __init__(
        self, nodes: int = 6, threshold: int = 3, bagging: float | None = 0.6, sections: int = 16, bins: int = 1024
    ) -> None:
        super().__init__(nodes, bagging)
        for name, value in (("threshold", threshold), ("sections", sections), ("bins", bins)):
            require_count(f"fusion.{name}", value)
        if threshold > nodes:
            raise UserError(f"fusion.threshold={threshold} needs more votes than fusion.nodes={nodes} can give")
        self.threshold, self.sections, self.bins = threshold, sections, bins

    def __call__(self, per_node: Sequence[Candidates], thresholds: Sequence[float]) -> Candidates:
        boxes, labels, _, nodes, scenes = Decisions.sent(per_node, thresholds)
        sections = (boxes.mean(axis=1) * self.sections / self.bins).clip(0, self.sections - 1).astype(int)
        ballots = (scenes * self.sections + sections) * (labels.max(initial=0) + 1) + labels
        _, first, ballot = np.unique(ballots, return_index=True, return_inverse=True)
        counted = first_of_each(ballot, nodes)
        votes = np.bincount(ballot[counted])
        won = votes >= self.threshold
        edges, rows = mean_boxes(boxes, ballot, counted)[won], first[won]
        return by_scene(edges, labels[rows], votes[won] / len(per_node), scenes[rows], len(per_node[0].labels))
