"""Fusing six nodes' decisions, a scene at a time and in a batch, and scoring them."""

from collections.abc import Iterator

import torch

import uavlit
from benchmarks.timing import Row, one_core, seconds
from uavlit.experiments.studies.network import listen
from uavlit.experiments.studies.trials import Trial
from uavlit.fusion.consensus import Consensus
from uavlit.fusion.rule import LEAST_SENT
from uavlit.loading import locate
from uavlit.signals.scenes import SceneGenerator

SCENES = 500


def measure() -> Iterator[Row]:
    with one_core(), torch.no_grad():
        network = listen([uavlit.load(locate("detector"))], SceneGenerator(), 6, SCENES, range(-8, 7, 2), split="val")
        scenes = list(zip(*(node.to_detections(LEAST_SENT) for node in network.per_node), strict=True))
        singly, batched, scoring = seconds(
            lambda: [uavlit.fuse(scene) for scene in scenes],
            lambda: Consensus()(network.per_node),
            Trial(network.per_node[0], network.boxes, network.labels).score,
        )
    yield Row("fuse(), six nodes", SCENES / singly, "scenes/s")
    yield Row("Consensus, six nodes in a batch", SCENES / batched, "scenes/s", "fuse()", SCENES / singly)
    yield Row("DetectionScore", SCENES / scoring, "scenes/s")
