"""Field scenes of 262,144 samples on one core, beside TorchSig's wideband scenes.

TorchSig's have 1 to 4 signals from a long list of modulations. Ours are those that the wideband
detector learns from: about nine emissions, each made near its own bandwidth, with multipath and a receiver's faults.
"""

from collections.abc import Iterator

from benchmarks.peers import torchsig
from benchmarks.timing import Row, one_core, seconds
from uavlit.signals.draws import Draws
from uavlit.signals.field.scenes import SCENE_SAMPLES, varied_scene

SCENES = 60


def measure() -> Iterator[Row]:
    with one_core():
        (taken_s,) = seconds(lambda: [varied_scene(Draws("benchmark", index)) for index in range(SCENES)])
    yield Row("Field scenes of 262,144 samples", SCENES / taken_s, "scenes/s", *torchsig(SCENE_SAMPLES))
