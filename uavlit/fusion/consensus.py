"""The default fusion: overlapping decisions pool their odds, wherever they lie in the spectrum.

The constants were chosen on validation scenes. docs/fusion.md explains the rule and shows its studies.
"""

import heapq
from collections.abc import Iterable, Sequence

import numpy as np

from uavlit.candidates import Candidates
from uavlit.errors import UserError
from uavlit.fusion.grouping import first_of_each, overlapping_pairs
from uavlit.fusion.merging import ACCEPTED, Groups, merge
from uavlit.fusion.rule import LEAST_SENT, Decisions, Rule, by_scene
from uavlit.results import Detection

MOST_DECISIONS = 200  # from one node on one spectrum
BACKING_IOU = 0.75
LEAST_BACKING = 0.3  # fainter decisions agree by chance
FULL_TRUST = 0.5  # of the backing that the best-backed node has
RIVAL_COVER = 0.2  # of the narrower box
SILENT_WEIGHT = 0.5  # a node that sends nothing may have heard nothing, or may be dead


def fuse(per_node: Iterable[Iterable[Detection]]) -> list[Detection]:
    """The signals that several nodes' decisions on one spectrum add up to, from low to high frequency.

    Give each node's decisions down to a confidence of 0.05, as from `detect(spectra, min_confidence=0.05)`, and leave
    out nodes that are known to be down. So that one node cannot stop the fusion, decisions with an empty or infinite
    box or a confidence outside 0..1 are ignored, and so are those beyond a node's 200 most confident.
    """
    try:
        lists = [heapq.nlargest(MOST_DECISIONS, sent, key=lambda found: found.confidence) for sent in per_node]
    except (AttributeError, TypeError) as error:
        raise UserError("fuse takes one list of Detection for each node, all of the same spectrum") from error
    names = sorted({detection.label for detections in lists for detection in detections})
    if not names:
        return []
    rows = Candidates.from_detections(lists, names)
    candidates = [Candidates(*(part[None] for part in node)) for node in zip(*rows, strict=True)]
    return Consensus()(candidates).to_detections(names=names)[0]


class Consensus(Rule):
    """`fuse` on a batch of scenes, each of which is judged by itself."""

    def __call__(self, per_node: Sequence[Candidates], thresholds: Sequence[float] = ()) -> Candidates:
        sent = Decisions.sent(per_node, [LEAST_SENT] * len(per_node))
        stride = 2 * abs(sent.boxes).max(initial=0)  # scenes are laid side by side, so that one pass handles them all
        sent = sent._replace(boxes=sent.boxes + stride * sent.scenes[:, None])
        claimed = np.zeros((len(per_node[0].labels), len(per_node)))
        np.add.at(claimed, (sent.scenes, sent.nodes), sent.confidence)
        confidence = sent.confidence * _trust(sent, claimed)[sent.scenes, sent.nodes]

        groups = merge(sent.boxes, sent.labels, confidence, sent.nodes)
        scenes = sent.scenes[groups.leader]
        listening = np.where(claimed > 0, 1, SILENT_WEIGHT).sum(axis=1)[scenes]
        belief = np.zeros((len(scenes), len(per_node)))
        np.maximum.at(belief, (groups.group, sent.nodes), confidence)
        fused = groups.confidence(listening, opposition(groups, belief, groups.confidence(listening) >= ACCEPTED))

        kept = fused >= ACCEPTED
        boxes = groups.boxes - stride * scenes[:, None]
        return by_scene(boxes[kept], groups.labels[kept], fused[kept], scenes[kept], len(claimed))


def _trust(sent: Decisions, claimed: np.ndarray) -> np.ndarray:
    """`[scenes, nodes]`, 0 to 1, from how far other nodes back a node's decisions. `claimed` sums its confidences.

    Nonsense agrees with nobody, so it loses its say wherever others agree on something. Where none do, all keep theirs.
    """
    first, second, _ = overlapping_pairs(sent.boxes[sent.confidence >= LEAST_BACKING], BACKING_IOU)  # the first rows
    agreed = (sent.labels[first] == sent.labels[second]) & (sent.nodes[first] != sent.nodes[second])
    pairs = np.stack([first, second])[:, agreed]
    backed, backers = pairs.ravel(), pairs[::-1].ravel()
    once = first_of_each(backers, sent.nodes[backed])  # repeating a decision earns nothing
    backed, backers = backed[once], backers[once]
    backing = np.zeros_like(claimed)
    np.add.at(backing, (sent.scenes[backed], sent.nodes[backed]), sent.confidence[backed] * sent.confidence[backers])
    backing /= np.sqrt(claimed.clip(min=1))
    trust = (1 + backing) / (1 + FULL_TRUST * backing.max(axis=1, keepdims=True, initial=0))
    return trust.clip(max=1).round(9)  # so that the order of summing cannot break a tie


def opposition(groups: Groups, belief: np.ndarray, contending: np.ndarray) -> np.ndarray:
    """The evidence of stronger groups on the same spectrum, such as an FSK of which this group is one tone.

    Only nodes that doubt this group count, by `belief[groups, nodes]`, so two signals that truly overlap both stand.
    """
    rank = np.flatnonzero(contending)
    rank = rank[np.argsort(-groups.evidence[rank], kind="stable")]
    stronger, weaker = (rank[rows] for rows in overlapping_pairs(groups.boxes[rank], 0)[:2])
    rivals = groups.boxes[np.stack([stronger, weaker])]
    shared = (rivals[..., 1::2].min(axis=0) - rivals[..., ::2].max(axis=0)).prod(axis=-1)
    covered = shared > RIVAL_COVER * (rivals[..., 1::2] - rivals[..., ::2]).prod(axis=-1).min(axis=0)
    doubting = np.average(belief[weaker] < 0.5, weights=belief[stronger], axis=1)
    return np.bincount(weaker, covered * doubting * groups.evidence[stronger], minlength=len(belief))
