"""A training step of each task's default model with data made on the fly, beside the same step on cached tensors."""

from collections.abc import Iterator
from itertools import count, cycle

import torch

from benchmarks.timing import Row, configured, seconds
from uavlit.signals.draws import Draws


def measure() -> Iterator[Row]:
    for name in ("detection", "snr", "field"):
        yield _stepping(name)


def _stepping(name: str) -> Row:
    task, data = configured("task", f"task={name}"), configured("dataset", f"task={name}")
    task.log = lambda *_, **__: None  # there is no trainer, whose own work would only flatter the ratio
    optimizer = torch.optim.AdamW(task.parameters(), 1e-4, foreach=True)
    fresh = (data.generate(data.batch_size, Draws("benchmark", index), "train") for index in count())
    cached = cycle([next(fresh) for _ in range(8)])

    def step(batches: Iterator) -> None:
        optimizer.zero_grad()
        task.training_step(next(batches)).backward()
        torch.nn.utils.clip_grad_norm_(task.parameters(), 1.0)
        optimizer.step()

    on_the_fly, stored = seconds(lambda: step(fresh), lambda: step(cached), budget_s=9)
    return Row(f"A training step of `task={name}`", 1 / on_the_fly, "steps/s", "on cached tensors", 1 / stored)
