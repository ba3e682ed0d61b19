"""Write TorchSig 2.2's wideband scenes, clean and impaired, for `benchmarks.trials.wideband`.

Run it in an environment that has `torchsig==2.2.0`; it does not need uavlit. A box's `snr_db` is TorchSig's own:
the peak of the component's mean spectrum over the noise floor.

TorchSig needs only torchaudio's Python code: beside a CPU torch, delete `torchaudio/lib/*.so`, which link to CUDA.
"""

import argparse
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from torchsig.datasets.datasets import TorchSigIterableDataset
from torchsig.signals.signal_types import Signal
from torchsig.transforms.base_transforms import RandAugment, Transform
from torchsig.transforms.impairments import Impairments
from torchsig.transforms.transforms import SpectralInversion
from torchsig.utils.defaults import TorchSigDefaults

from benchmarks.trials.scenes import Box, Scene, occupied_band, write

RATE_HZ = 10_000_000
METADATA = TorchSigDefaults().default_dataset_metadata | {
    "sample_rate": RATE_HZ,
    "num_iq_samples_dataset": 262_144,
    "num_signals_min": 3,
    "num_signals_max": 5,
    "signal_duration_in_samples_min": 16_384,
    "signal_duration_in_samples_max": 32_768,
    "bandwidth_min": 62_500,
    "bandwidth_max": 1_000_000,
    "signal_center_freq_min": -4_000_000,
    "signal_center_freq_max": 4_000_000,
    "frequency_min": -RATE_HZ // 2,
    "frequency_max": RATE_HZ // 2 - 1,
    "cochannel_overlap_probability": 0.1,
}


def _in_place(transforms: list[Transform]) -> list[Transform]:
    """Those that leave each signal where its component says it is."""
    return [
        one for one in transforms if not isinstance(getattr(one, "transform", one), SpectralInversion | RandAugment)
    ]


def _box(component: Signal) -> Box:
    start_s = component.start_in_samples / RATE_HZ
    end_s = start_s + len(component.data) / RATE_HZ
    return Box(start_s, end_s, *occupied_band(component.data, RATE_HZ), component.class_name, float(component.snr_db))


def scenes(level: int | None, seed: int) -> Iterator[Scene]:
    """Endless scenes with TorchSig's impairments of `level`, or with no transforms."""
    transmitter, receiver = [], []
    if level is not None:
        impairments = Impairments(level)
        transmitter = _in_place(impairments.get_signal_transforms())
        receiver = _in_place(impairments.get_dataset_transforms())
    dataset = TorchSigIterableDataset(metadata=METADATA, transforms=receiver, component_transforms=transmitter)
    dataset.seed(seed)
    for scene in dataset:
        yield Scene(scene.data, RATE_HZ, [_box(component) for component in scene.component_signals])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets the folders torchsig_clean and torchsig_impaired")
    parser.add_argument("--count", type=int, default=150, help="scenes of each kind")
    parser.add_argument("--seed", type=int, default=0, help="0 is the test set: develop on others")
    arguments = parser.parse_args()
    for index, (name, level) in enumerate({"torchsig_clean": None, "torchsig_impaired": 2}.items()):
        write(arguments.folder / name, islice(scenes(level, 2 * arguments.seed + index), arguments.count))
