"""TorchSig's rate of scenes: measured where it is installed, and otherwise quoted. It is no dependency."""

import time
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec

_QUOTED_SCENES_A_SECOND = {2048: 32.5, 262_144: 2.35}  # version 2.2, on one core of a like machine
_BUDGET_S = 8


@cache
def torchsig(samples: int) -> tuple[str, float]:
    """A name and a rate for scenes of 1 to 4 signals, with TorchSig's defaults and none of its impairments."""
    if not find_spec("torchsig"):
        return "TorchSig 2.2, quoted", _QUOTED_SCENES_A_SECOND[samples]
    from torchsig.datasets.datasets import TorchSigIterableDataset
    from torchsig.utils.defaults import TorchSigDefaults

    metadata = TorchSigDefaults().default_dataset_metadata | {
        "num_iq_samples_dataset": samples,
        "num_signals_max": 4,
        "signal_duration_in_samples_min": int(0.8 * samples),
        "signal_duration_in_samples_max": samples,
    }
    scenes = TorchSigIterableDataset(metadata=metadata, seed=0)
    for _ in range(10):  # it compiles its kernels on first use
        next(scenes)
    made, start = 0, time.perf_counter()
    while (taken_s := time.perf_counter() - start) < _BUDGET_S:
        next(scenes)
        made += 1
    return f"TorchSig {version('torchsig')}", made / taken_s
