"""Merging the decisions of several nodes into one for each signal, in frequency or in time and frequency."""

from typing import NamedTuple

import numpy as np

from uavlit.fusion.grouping import find_leaders, first_of_each, mean_boxes

ACCEPTED = 0.45  # the least fused confidence at which a group counts as a signal
SAME_SIGNAL_IOU = 0.35
SUREST = 0.995  # no node is believed beyond this
MOST_AGREEMENT = 4  # among many nodes, faint decisions overlap by chance


class Groups(NamedTuple):
    """The G signals that D decisions speak of."""

    boxes: np.ndarray  # [G, 2 * axes]
    labels: np.ndarray  # [G]
    evidence: np.ndarray  # [G], the supporters' summed odds, raised by their agreement
    support: np.ndarray  # [G], how many nodes reported it
    leader: np.ndarray  # [G], the row of its most confident decision
    group: np.ndarray  # [D], each decision's group

    def confidence(self, listening: float | np.ndarray, opposition: float | np.ndarray = 0) -> np.ndarray:
        """The fused confidence `[G]`, given how many nodes could have reported each group.

        Its odds are the evidence for each listener. A lone decision so needs odds in proportion to the number of
        listeners, which keeps false alarms level as nodes are added, and a node alone keeps its own confidence.
        `opposition` is the evidence for other readings of the same signal.
        """
        return self.evidence / (self.evidence + opposition + np.maximum(listening, self.support))


def merge(
    boxes: np.ndarray, labels: np.ndarray, confidence: np.ndarray, nodes: np.ndarray, group: np.ndarray | None = None
) -> Groups:
    """Group D decisions by overlap, whatever their labels, and give each group one label and one box.

    `boxes[D, 2 * axes]` are finite, with time first if there are two axes. `labels[D]` and `nodes[D]` are numbers from
    0, and `confidence[D]` is a probability. A node counts once in a group. The order of the rows does not matter.
    A caller that knows better which decisions belong together gives them equal numbers in `group[D]`.
    """
    rank = np.lexsort((labels, *boxes.T, -confidence))
    boxes, labels, nodes, confidence = boxes[rank], labels[rank], nodes[rank], confidence[rank].clip(1e-6, SUREST)
    group = find_leaders(boxes, SAME_SIGNAL_IOU) if group is None else group[rank]
    _, leaders, group = np.unique(group, return_index=True, return_inverse=True)
    counted = first_of_each(group, nodes)

    odds = counted * confidence / (1 - confidence)
    weight = odds * confidence**4  # one sure node knows label and edges better than several unsure ones
    votes = np.zeros((len(leaders), labels.max(initial=0) + 1))
    np.add.at(votes, (group, labels), weight)
    label = votes.argmax(axis=1)
    merged = mean_boxes(boxes, group, weight * (labels == label[group]))

    agreement = (np.bincount(group, counted * confidence) / confidence[leaders]).clip(max=MOST_AGREEMENT)
    evidence = np.bincount(group, odds) * agreement
    support = np.bincount(group[counted])
    return Groups(merged, label, evidence, support, rank[leaders], group[np.argsort(rank)])
