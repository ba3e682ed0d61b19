"""Seeded random numbers on one device."""

import hashlib
import math
from collections.abc import Sequence

import torch
from torch import Tensor


class Draws:
    """A random stream named by its key, such as `Draws(seed, "train", epoch, index)`.

    Equal keys give equal numbers on the same kind of device; different keys give independent ones.
    """

    def __init__(self, *key: int | float | str | None, device: torch.device | str = "cpu") -> None:
        seed = int.from_bytes(hashlib.sha256(repr(key).encode()).digest()[:8])
        self.device = torch.device(device)
        self.generator = torch.Generator(self.device).manual_seed(seed)

    def uniform(self, low: float | Tensor, high: float | Tensor, *shape: int) -> Tensor:
        return low + (high - low) * torch.rand(shape, generator=self.generator, device=self.device)

    def log_uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return self.uniform(math.log(low), math.log(high), *shape).exp()

    def integers(self, count: int, *shape: int) -> Tensor:
        """Whole numbers from 0 to `count - 1`."""
        return torch.randint(count, shape, generator=self.generator, device=self.device)

    def choice(self, values: Sequence[float], *shape: int) -> Tensor:
        return torch.tensor(values, device=self.device)[self.integers(len(values), *shape)]

    def permutation(self, count: int) -> Tensor:
        return torch.randperm(count, generator=self.generator, device=self.device)

    def normal(self, *shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
        """Gaussian numbers of power 1; circular for a complex `dtype`."""
        return torch.randn(shape, generator=self.generator, device=self.device, dtype=dtype)
