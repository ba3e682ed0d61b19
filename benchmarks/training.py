"""A training step of each task's default model with data made on the fly, beside the same step on cached tensors."""

from collections.abc import Iterator
from itertools import chain, count, cycle

import torch

from benchmarks.timing import Row, configured, seconds

STEPS = 4  # timed together, since a data module may make several batches at once


def measure() -> Iterator[Row]:
    for name in ("detection", "snr", "field"):
        yield _stepping(name)


def _stepping(name: str) -> Row:
    task, data = configured("task", f"task={name}"), configured("dataset", f"task={name}")
    task.log = lambda *_, **__: None  # there is no trainer, whose own work would only flatter the ratio
    optimizer = task.make_optimizer(task.parameters())
    fresh = chain.from_iterable(map(data.train_dataloader, count()))
    cached = cycle([next(fresh) for _ in range(8)])

    def step(batches: Iterator) -> None:
        for _ in range(STEPS):
            optimizer.zero_grad()
            task.training_step(next(batches)).backward()
            torch.nn.utils.clip_grad_norm_(task.parameters(), 1.0)
            optimizer.step()

    on_the_fly, stored = seconds(lambda: step(fresh), lambda: step(cached), budget_s=9)
    return Row(f"A training step of `task={name}`", STEPS / on_the_fly, "steps/s", "on cached tensors", STEPS / stored)
