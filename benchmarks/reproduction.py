"""The paper's table 7, at the paper's sizes, on this machine."""

from collections.abc import Iterator
from functools import partial

from benchmarks.timing import Row, configured, seconds
from uavlit.experiments.studies.quoted import BACKBONES, LATENCY_MS
from uavlit.experiments.studies.trials import predict
from uavlit.signals.draws import Draws
from uavlit.signals.scenes import SceneGenerator


def measure() -> Iterator[Row]:
    spectrum = SceneGenerator()(1, Draws("benchmark"), 0.0).spectra
    for name in BACKBONES:
        model = configured("task", "experiment=paper_detection", f"backbone={name}").model.eval()
        (taken,) = seconds(partial(predict, model, spectrum))
        yield Row(
            f"Paper-size `{name}`, 1 at a time", 1 / taken, "spectra/s", "the paper's, quoted", 1e3 / LATENCY_MS[name]
        )
