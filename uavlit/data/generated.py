"""The base of every data module whose examples are generated."""

import math
from abc import abstractmethod
from typing import Annotated, Any, ClassVar, Literal

import torch
from lightning import LightningDataModule
from pydantic import Field, NonNegativeInt, PositiveInt, validate_call
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from uavlit.errors import UserError
from uavlit.signals.draws import Draws

Split = Literal["train", "val", "test"]
Batch = Any  # a NamedTuple of tensors with the examples along axis 0

_STORED_AT_ONCE = 250


class GeneratedData(LightningDataModule):
    """Batches that depend only on (seed, split, epoch, index), whatever the number of workers or processes.

    Args:
        train_size: Examples an epoch.
        batch_size: Examples a step, over all processes together.
        fixed: Keep one training set and shuffle it, in place of fresh examples every epoch.
        share: The part of the training set that is used; `bag` chooses which part.
        batches_at_once: Fresh batches that one call of `generate` makes, which spreads the cost of its many steps.
        num_workers: With 0, batches are made on the device that trains. Workers make them on the CPU.
    """

    task: ClassVar[str]

    @validate_call
    def __init__(
        self,
        train_size: PositiveInt,
        val_size: PositiveInt,
        batch_size: PositiveInt,
        fixed: bool = False,
        share: Annotated[float, Field(gt=0, le=1)] = 1.0,
        bag: NonNegativeInt = 0,
        batches_at_once: PositiveInt = 1,
        num_workers: NonNegativeInt = 0,
        seed: int = 0,
    ) -> None:
        super().__init__()
        self.train_size, self.val_size, self.batch_size = train_size, val_size, batch_size
        self.fixed, self.share, self.bag = fixed, share, bag
        self.batches_at_once, self.num_workers, self.seed = batches_at_once, num_workers, seed
        self._stored: Batch | None = None

    @abstractmethod
    def generate(self, count: int, draws: Draws, split: Split) -> Batch:
        """`count` examples on `draws.device`, with no other source of randomness."""

    def train_dataloader(self, epoch: int | None = None) -> DataLoader:
        """The batches of `epoch`, by default the trainer's. The trainer has to reload them every epoch."""
        if epoch is None:
            epoch = self.trainer.current_epoch if self.trainer else 0
        size = math.ceil(self.share * self.train_size)
        if not self.fixed:
            return self._loader(_Fresh(self, size, "train", (self.bag, epoch)))
        chosen = Draws(self.seed, "bag", self.bag).permutation(self.train_size)[:size]
        order = chosen[Draws(self.seed, "order", self.bag, epoch).permutation(size)]
        return self._loader(_Shuffled(self, self._training_set(), order))

    def val_dataloader(self) -> DataLoader:
        return self._loader(_Fresh(self, self.val_size, "val", ()))

    def _loader(self, batches: "_Batches") -> DataLoader:
        ahead = 1 + self.batches_at_once if self.num_workers else None  # or training waits for each `generate`
        return DataLoader(batches, batch_size=None, num_workers=self.num_workers, prefetch_factor=ahead)

    def _training_set(self) -> Batch:
        if self._stored is None:
            source = _Fresh(self, self.train_size, "train", (), _STORED_AT_ONCE)
            pieces = [source.whole(index) for index in range(math.ceil(self.train_size / _STORED_AT_ONCE))]
            self._stored = type(pieces[0])(*map(torch.cat, zip(*pieces, strict=True)))
        return self._stored


class _Batches(Dataset):
    """Each process takes its own rows of every batch, so that together they see just what one process would."""

    def __init__(self, data: GeneratedData, size: int, batch_size: int) -> None:
        trainer = data.trainer
        self.rank, self.processes = (trainer.global_rank, trainer.world_size) if trainer else (0, 1)
        self.device = trainer.strategy.root_device if trainer and not data.num_workers else torch.device("cpu")
        self.starts = [*range(0, size, batch_size), size]
        if min(size, batch_size) < self.processes:
            raise UserError(f"a batch of {min(size, batch_size)} cannot be shared by {self.processes} processes")
        if size - self.starts[-2] < self.processes:
            del self.starts[-2]  # too few are left over to share, so they join the batch before

    @abstractmethod
    def whole(self, index: int) -> Batch: ...

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> Batch:
        return _rows(self.whole(index), slice(self.rank, None, self.processes))


class _Fresh(_Batches):
    def __init__(
        self, data: GeneratedData, size: int, split: Split, key: tuple[int, ...], batch_size: int | None = None
    ) -> None:
        super().__init__(data, size, batch_size or data.batch_size)
        self.generate, self.split, self.key = data.generate, split, (data.seed, split, *key)
        self.at_once = data.batches_at_once
        self.made: dict[int, Batch] = {}

    def whole(self, index: int) -> Batch:
        first = index - index % self.at_once
        start, stop = self.starts[first], self.starts[min(first + self.at_once, len(self))]
        if first not in self.made:
            self.made = {first: self.generate(stop - start, Draws(*self.key, first, device=self.device), self.split)}
        return _rows(self.made[first], slice(self.starts[index] - start, self.starts[index + 1] - start))


class _Shuffled(_Batches):
    def __init__(self, data: GeneratedData, stored: Batch, order: Tensor) -> None:
        super().__init__(data, len(order), data.batch_size)
        self.stored, self.order = stored, order.to(self.device)

    def whole(self, index: int) -> Batch:
        return _rows(self.stored, self.order[self.starts[index] : self.starts[index + 1]])


def _rows(batch: Batch, rows: slice | Tensor) -> Batch:
    return type(batch)(*(field[rows] for field in batch))
