"""Simulated emissions, as receivers record them."""

import math
from collections.abc import Iterator
from typing import Any

import torch
from pydantic import PositiveInt, validate_call

from uavlit.data.generated import GeneratedData, Split
from uavlit.results import Excerpt
from uavlit.signals.draws import Draws
from uavlit.signals.field.examples import Examples, examples
from uavlit.signals.field.scenes import Scene, random_scene


class FieldData(GeneratedData):
    """Single emissions for training and validation, and `test_size` whole scenes for testing."""

    task = "field"

    @validate_call
    def __init__(self, test_size: PositiveInt = 500, **sizes: Any) -> None:
        super().__init__(**sizes)
        self.test_size = test_size

    def generate(self, count: int, draws: Draws, split: Split) -> Examples:
        if split != "train":
            return examples(count, draws)
        # A mirror image in frequency is as good an example, and costs nothing.
        made = examples(math.ceil(count / 2), draws)
        mirrored = made._replace(records=made.records.conj())
        return Examples(*(torch.cat(halves)[:count] for halves in zip(made, mirrored, strict=True)))

    def test_scenes(self) -> Iterator[Scene]:
        return (random_scene(Draws(self.seed, "test", index)) for index in range(self.test_size))

    def test_excerpts(self) -> Iterator[tuple[Excerpt, str]]:
        """What lies in each true box, and its label."""
        for scene in self.test_scenes():
            yield from ((scene.excerpt(emission), emission.label) for emission in scene.emissions)
