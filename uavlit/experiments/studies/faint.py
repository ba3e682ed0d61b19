"""What a score at a very low SNR owes to the threshold, to the protocol and to luck."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from uavlit.experiments.studies.trials import Bench, Trial, join

NOISE_ONLY_DB = -100


def readings(bench: Bench, scenes: int, snr_db: float) -> list[dict[str, Any]]:
    """The protocol's scores at `snr_db`, then those of looser readings, which serve diagnosis only.

    Each looser reading has its own threshold, chosen on its own validation scenes.
    """
    plain = {split: bench.trial(scenes, split, snr_db) for split in ("val", "test")}
    looser: dict[str, Callable[[str], Trial]] = {
        "own threshold": plain.__getitem__,
        "own threshold, labels ignored": lambda split: _unlabelled(plain[split]),
        "own threshold, SNR of each signal": partial(_each_signal_at, snr_db, bench, scenes),
        "own threshold, noise only": lambda split: bench.trial(scenes, split, NOISE_ONLY_DB),
    }
    tried = {name: (trial("test"), float(trial("val").score()["best_threshold"])) for name, trial in looser.items()}
    return [
        {"snr_db": snr_db, "reading": name, "threshold": round(threshold, 5), **trial.summary(threshold)}
        for name, (trial, threshold) in {"protocol": (plain["test"], bench.threshold), **tried}.items()
    ]


def _unlabelled(trial: Trial) -> Trial:
    candidates = trial.candidates._replace(labels=torch.zeros_like(trial.candidates.labels))
    return Trial(candidates, trial.boxes, trial.labels.clamp(max=0))


def _each_signal_at(snr_db: float, bench: Bench, scenes: int, split: str) -> Trial:
    """Scenes of every count, in which each signal, and not their sum, has `snr_db`."""
    counts = range(1, bench.generator.max_signals + 1)
    size = math.ceil(scenes / len(counts))
    return join([bench.trial(size, split, snr_db + 10 * math.log10(count), signals=count) for count in counts])
