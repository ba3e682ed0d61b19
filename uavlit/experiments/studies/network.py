"""A simulated network of nodes that watch the same scenes, each through its own noise and shadowing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

import torch
from torch import Tensor

from uavlit.candidates import Candidates
from uavlit.experiments.studies.quoted import SCORES
from uavlit.experiments.studies.trials import Trial, batch_sizes, join, predict
from uavlit.fusion.rule import Rule
from uavlit.models.detector import Detector
from uavlit.signals.channel import amplitude
from uavlit.signals.draws import Draws
from uavlit.signals.scenes import SceneGenerator, observe

FAULTS = ("silent", "stale", "confident nonsense")


@dataclass(frozen=True)
class Network:
    """What each node says of B scenes, beside the true `boxes[B, S, 2]` and `labels[B, S]`."""

    per_node: list[Candidates]
    thresholds: list[float]
    snr_db: Tensor  # [nodes, B]
    boxes: Tensor
    labels: Tensor

    def first(self, nodes: int) -> "Network":
        return Network(self.per_node[:nodes], self.thresholds[:nodes], self.snr_db[:nodes], self.boxes, self.labels)

    def with_fault(self, fault: str, nodes: int) -> "Network":
        """The first `nodes` send nothing, or their decisions on another scene, or another scene's truth as certain."""
        per_node = list(self.per_node)
        for node, own in enumerate(per_node[:nodes]):
            sent = {
                "silent": own._replace(confidence=own.confidence * 0),
                "stale": own,
                "confident nonsense": Candidates(self.boxes, self.labels.clamp(min=0), (self.labels >= 0).float()),
            }[fault]
            per_node[node] = Candidates(*(part.roll(node + 1, 0) for part in sent))
        return replace(self, per_node=per_node)

    def sending(self, least_confidence: float) -> "Network":
        per_node = [_at_least(candidates, least_confidence) for candidates in self.per_node]
        return replace(self, per_node=per_node)

    def fused(self, rule: Rule) -> dict[str, float]:
        return Trial(rule(self.per_node, self.thresholds), self.boxes, self.labels).summary()

    def baselines(self) -> dict[str, dict[str, float]]:
        """Scores without fusion.

        The best node has the highest F1 over all scenes. The strongest is chosen anew for each scene by its true SNR,
        which no centre knows.
        """
        accepted = [_at_least(*node) for node in zip(self.per_node, self.thresholds, strict=True)]
        alone = [Trial(candidates, self.boxes, self.labels).summary() for candidates in accepted]
        chosen = self.snr_db.argmax(0), torch.arange(len(self.labels))
        strongest = Candidates(*(torch.stack(parts)[chosen] for parts in zip(*accepted, strict=True)))
        return {
            "average_node": {name: round(sum(node[name] for node in alone) / len(alone), 5) for name in SCORES},
            "best_node": max(alone, key=lambda node: node["f1"]),
            "strongest_node": Trial(strongest, self.boxes, self.labels).summary(),
        }


def listen(
    models: Sequence[Detector],
    generator: SceneGenerator,
    nodes: int,
    scenes: int,
    snrs_db: Sequence[float],
    shadowing_db: float = 0.0,
    split: str = "test",
) -> Network:
    """`nodes` take the `models` in turn. Each draws an SNR for every scene, and a log-normal gain for every signal.

    A node's noise does not depend on how many others there are, so networks of different sizes can be compared.
    """
    models = list(islice(cycle(models), nodes))
    trials: list[list[Trial]] = [[] for _ in models]
    levels: list[list[Tensor]] = [[] for _ in models]
    for index, size in enumerate(batch_sizes(scenes)):
        clean = generator.clean(size, Draws(split, "network", index))
        for node, model in enumerate(models):
            draws = Draws(split, "network", index, node)
            gains = amplitude(shadowing_db * draws.normal(*clean.labels.shape))
            seen = observe(clean, draws.choice(snrs_db, size), draws, gains if shadowing_db else None)
            trials[node].append(Trial(predict(model, seen.spectra), seen.boxes, seen.labels))
            levels[node].append(seen.snr_db)
    joined = [join(batches) for batches in trials]
    return Network(
        per_node=[trial.candidates for trial in joined],
        thresholds=[float(model.threshold) for model in models],
        snr_db=torch.stack([torch.cat(batches) for batches in levels]),
        boxes=joined[0].boxes,
        labels=joined[0].labels,
    )


def _at_least(candidates: Candidates, confidence: float) -> Candidates:
    return candidates._replace(confidence=candidates.confidence * (candidates.confidence >= confidence))
