"""The scene generator, and `detect()` beside the paper's network."""

from collections.abc import Iterator

import torch

import uavlit
from benchmarks.peers import torchsig
from benchmarks.timing import Row, configured, one_core, seconds
from uavlit.signals.draws import Draws
from uavlit.signals.scenes import SceneGenerator


def measure() -> Iterator[Row]:
    generate, draws = SceneGenerator(), Draws("benchmark")
    with one_core():
        for batch in (64, 256):
            (taken,) = seconds(lambda batch=batch: generate(batch, draws, 0.0))
            work = f"Scenes of 2,048 samples, {batch} at a time, one core"
            yield Row(work, batch / taken, "scenes/s", *torchsig(2048))

    detector = uavlit.load("detector")
    paper = configured("task", "experiment=paper_detection").model.eval()
    for batch in (1, 64, 640):
        spectra = generate(batch, draws, 0.0).spectra
        array = spectra.numpy()
        with torch.inference_mode():
            ours, theirs = seconds(lambda x=array: detector.detect(x), lambda x=spectra: paper.outputs(x), budget_s=4)
        work = f"`detect()`, {batch} at a time"
        yield Row(work, batch / ours, "spectra/s", "paper-size `cnn`, forward pass", batch / theirs)
