"""Field scenes of 262,144 samples on one core, beside TorchSig's wideband scenes.

TorchSig's rate is quoted, for version 2.2 with 1 to 4 signals a scene on a like core. Its signals come from a list of
many modulations, each made at the full rate. Ours are 1 to 4 transmitters (about 3.6 packets), each made near its own
bandwidth, with multipath, drift, a shaped noise floor, DC, an I/Q image, clipping and 8 bits.
"""

from collections.abc import Iterator

from benchmarks.timing import Row, one_core, seconds
from uavlit.signals.draws import Draws
from uavlit.signals.field.scenes import random_scene

TORCHSIG_SCENES_PER_S = 2.35
SCENES = 60


def measure() -> Iterator[Row]:
    with one_core():
        (taken_s,) = seconds(lambda: [random_scene(Draws("benchmark", index)) for index in range(SCENES)])
    yield Row(
        "field scenes of 262,144 samples", SCENES / taken_s, "scenes/s", "TorchSig 2.2, quoted", TORCHSIG_SCENES_PER_S
    )
