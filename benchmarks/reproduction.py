"""What `uavlit reproduce` spends its time on, and the paper's table 7 on this machine."""

from collections.abc import Iterator
from functools import partial

import torch

from benchmarks.timing import Row, configured, seconds
from uavlit.experiments.studies.quoted import BACKBONES, LATENCY_MS
from uavlit.experiments.studies.trials import predict
from uavlit.signals.draws import Draws
from uavlit.signals.scenes import SceneGenerator, Scenes


def measure() -> Iterator[Row]:
    scenes = SceneGenerator()(64, Draws("benchmark"), 0.0)
    for name in BACKBONES:
        yield from _reduced(name, scenes)
    for name in BACKBONES:
        model = configured("task", "experiment=paper_detection", f"backbone={name}").model.eval()
        (taken,) = seconds(partial(predict, model, scenes.spectra[:1]))
        yield Row(
            f"Paper-size `{name}`, 1 at a time", 1 / taken, "spectra/s", "the paper's, quoted", 1e3 / LATENCY_MS[name]
        )


def _reduced(name: str, scenes: Scenes) -> Iterator[Row]:
    model = configured("task", "experiment=paper_reduced", f"backbone={name}").model
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4, foreach=True)

    def step() -> None:
        optimizer.zero_grad()
        model.head.loss(model.outputs(scenes.spectra), scenes.boxes, scenes.labels).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()

    yield Row(f"A training step of the reduced `{name}`", 1 / seconds(step)[0], "steps/s")
    (taken,) = seconds(partial(predict, model.eval(), scenes.spectra), budget_s=1)
    yield Row(f"Testing the reduced `{name}`", len(scenes.spectra) / taken, "spectra/s")
