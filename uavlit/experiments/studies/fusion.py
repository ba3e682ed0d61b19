"""What fusion gains over one node, and what shadowing, faulty nodes and a thin link cost."""

import json
import struct
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Annotated, Any

from pydantic import Field, NonNegativeFloat, PositiveInt, validate_call

from uavlit.experiments.studies import quoted
from uavlit.experiments.studies.network import FAULTS, Network, listen
from uavlit.experiments.studies.trials import follows_paper
from uavlit.fusion.consensus import Consensus
from uavlit.fusion.rule import LEAST_SENT, Rule
from uavlit.fusion.vote import Vote
from uavlit.models.detector import Detector
from uavlit.reports import fusion as figures
from uavlit.reports.report import Report

PACKED_BYTES = struct.calcsize("<Bfff")  # a label's number, two edges and a confidence

Rows = list[dict[str, Any]]


class FusionStudies:
    """Score a rule beside the other rules and the single nodes, on test scenes that do not depend on the training seed.

    The studies by node count and by shadowing take `side_share` of `scenes`. Unless `thorough`, only the plain
    comparison runs.
    """

    @validate_call
    def __init__(
        self,
        scenes: PositiveInt,
        thorough: bool,
        snrs_db: Annotated[Sequence[float], Field(min_length=1)],
        side_share: Annotated[float, Field(gt=0)],
        node_counts: Annotated[Sequence[PositiveInt], Field(min_length=1)],
        shadowing_db: Annotated[Sequence[NonNegativeFloat], Field(min_length=1)],
        least_sent: Annotated[Sequence[Annotated[float, Field(ge=LEAST_SENT, le=1)]], Field(min_length=1)],
    ) -> None:
        self.scenes, self.side_scenes, self.thorough = scenes, max(1, round(scenes * side_share)), thorough
        self.snrs_db, self.node_counts = list(snrs_db), sorted(node_counts)
        self.shadowing_db, self.least_sent = sorted(shadowing_db), sorted(least_sent)

    def __call__(self, rule: Rule, models: Sequence[Detector], data: Any, report: Report) -> None:
        """`models` holds one model for each node, or one for all."""
        hear = partial(listen, models, data.scenes, snrs_db=self.snrs_db)
        network = hear(rule.nodes, self.scenes)
        scores = _compare(rule, network)
        report.metrics["fusion"] = {"rule": rule.name, "nodes": rule.nodes, **scores[rule.name], **scores}
        paper_f1 = quoted.BEST_F1["fused"] if follows_paper(data.scenes, self.snrs_db) else None
        report.metrics["fusion"]["paper_f1"] = paper_f1
        report.headline = {
            "f1_fused": scores[rule.name]["f1"],
            "f1_one_node": scores["average_node"]["f1"],
            **report.headline,
        }
        rows = _rows(scores, nodes=rule.nodes)
        report.table("fusion", rows)
        report.figure("fusion", figures.comparison(rows, paper_f1))
        if not self.thorough:
            return
        crowd = hear(self.node_counts[-1], self.side_scenes)
        shadowed = {level: hear(rule.nodes, self.side_scenes, shadowing_db=level) for level in self.shadowing_db}
        tables = {
            "by_nodes": [row for n in self.node_counts for row in _rows(_compare(rule, crowd.first(n)), nodes=n)],
            "shadowing": [
                row for db, heard in shadowed.items() for row in _rows(_compare(rule, heard), shadowing_db=db)
            ],
            "faults": _faults(rule, network),
            "traffic": [_traffic(rule, network, least, data.scenes.labels) for least in self.least_sent],
        }
        for name, rows in tables.items():
            report.metrics["fusion"][name] = rows
            report.table(f"fusion_{name}", rows)
            report.figure(f"fusion_{name}", getattr(figures, name)(rows))


def _rules(rule: Rule, nodes: int) -> dict[str, Rule]:
    """`rule` where it fits the network, and the others with their defaults: a vote needs half of the nodes."""
    rules: dict[str, Rule] = {"consensus": Consensus(nodes), "vote": Vote(nodes, threshold=(nodes + 1) // 2)}
    return rules | {rule.name: rule} if nodes == rule.nodes else rules


def _compare(rule: Rule, network: Network) -> dict[str, dict[str, float]]:
    rules = _rules(rule, len(network.per_node))
    return {name: network.fused(each) for name, each in rules.items()} | network.baselines()


def _rows(scores: dict[str, dict[str, float]], **conditions: Any) -> Rows:
    return [{**conditions, "method": method, **values} for method, values in scores.items()]


def _faults(rule: Rule, network: Network) -> Rows:
    return [
        {"fault": fault, "faulty_nodes": count, "method": name, **network.with_fault(fault, count).fused(each)}
        for fault in FAULTS
        for count in range(0, rule.nodes, max(1, rule.nodes // 6))
        for name, each in _rules(rule, rule.nodes).items()
    ]


def _traffic(rule: Rule, network: Network, least_sent: float, labels: Sequence[str]) -> dict[str, float]:
    """What the first node sends if it holds back the decisions under `least_sent`, and the F1 if all nodes do."""
    network = network.sending(least_sent)
    scenes = network.per_node[0].to_detections(names=labels)
    texts = [json.dumps(asdict(detection)) for detections in scenes for detection in detections]
    return {
        "least_sent": least_sent,
        "decisions_per_scene": round(len(texts) / len(scenes), 3),
        "packed_bytes_per_decision": PACKED_BYTES,
        "json_bytes_per_decision": round(sum(map(len, texts)) / max(1, len(texts)), 1),
        "packed_bytes_per_scene": round(PACKED_BYTES * len(texts) / len(scenes), 1),
        **network.fused(rule),
    }
