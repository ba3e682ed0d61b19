"""What every benchmark shares. A benchmark is a module here with `measure() -> Iterator[Row]`."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Row:
    """A rate in `unit`, beside that of a baseline in the same unit. Higher is better."""

    work: str
    rate: float
    unit: str
    baseline: str = ""
    baseline_rate: float | None = None


def seconds(*works: Callable[[], object], budget_s: float = 2.0) -> list[float]:
    """The median time of each piece of work, after a warm-up. They take turns, so a busy spell hits all alike."""
    for work in works:
        work()
    times: list[list[float]] = [[] for _ in works]
    for _ in range(3):
        for work, taken in zip(works, times, strict=True):
            deadline = time.perf_counter() + budget_s / 3 / len(works)
            while True:
                start = time.perf_counter()
                work()
                taken.append(time.perf_counter() - start)
                if time.perf_counter() > deadline:
                    break
    return [statistics.median(taken) for taken in times]


@contextmanager
def one_core() -> Iterator[None]:
    """Keep torch to one thread."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def configured(key: str, *overrides: str) -> Any:
    """The part that `train.py OVERRIDES...` would make for `key`."""
    import hydra

    from uavlit.experiments.mistakes import build
    from uavlit.experiments.overrides import CONF

    with hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        return build(hydra.compose("train", list(overrides)), key)
