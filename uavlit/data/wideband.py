"""Tiles of spectrogram with their true boxes, for the wideband detector."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from pydantic import ConfigDict, PositiveInt, validate_call
from torch import Tensor

from uavlit.data.generated import GeneratedData, Split
from uavlit.models.wideband.grids import NARROWEST
from uavlit.models.wideband.levels import Levels, levels
from uavlit.signals.draws import Draws
from uavlit.signals.field.families import own_family
from uavlit.signals.field.scenes import SCENE_SAMPLES, Scene, varied_scene
from uavlit.signals.modulations import Modulation
from uavlit.stft import Spectrograms

MOST_BOXES = 512  # in a tile
SHORT_SHARE, SHORTEST = 0.35, 4000  # of the simulated scenes end early, after so many samples at least, as files do


class Tiles(NamedTuple):
    """`Levels` of 262,144 samples, and `boxes[batch, 512, 4]` as `Grid.boxes` gives them, padded with empty ones."""

    wide: Tensor
    medium: Tensor
    narrow: Tensor
    boxes: Tensor

    @property
    def levels(self) -> Levels:
        return Levels(*self[:3])

    @property
    def used_boxes(self) -> Tensor:
        """Without the padding that all tiles have."""
        return self.boxes[:, : max(int((self.boxes[..., 1] > self.boxes[..., 0]).sum(1).max()), 1)]


class WidebandData(GeneratedData):
    """Each training scene serves four times: as it is, mirrored in frequency, reversed in time, and both."""

    task = "wideband"

    @abstractmethod
    def scene(self, draws: Draws, split: Split) -> Scene:
        """At most 262,144 samples, made on the CPU."""

    @abstractmethod
    def test_scenes(self) -> Iterator[Scene]: ...

    def generate(self, count: int, draws: Draws, split: Split) -> Tiles:
        seed, scenes = draws.generator.initial_seed(), math.ceil(count / 4) if split == "train" else count
        made = [tile(self.scene(Draws(seed, number), split)) for number in range(scenes)]
        # Each batch has all four ways, and a scene's copies lie far apart.
        tiles = [_flipped(made[k % scenes], (k // scenes + k % scenes) % 4 * (split == "train")) for k in range(count)]
        return Tiles(*(torch.cat(parts).to(draws.device) for parts in zip(*tiles, strict=True)))


class SimulatedAir(WidebandData):
    """Simulated scenes. `modulations` are your own, by label, and are on the air beside the usual ones."""

    @validate_call(config=ConfigDict(arbitrary_types_allowed=True))
    def __init__(
        self, test_size: PositiveInt = 300, modulations: dict[str, Modulation] | None = None, **sizes: Any
    ) -> None:
        super().__init__(**sizes)
        self.test_size = test_size
        self.families = [own_family(label, modulation) for label, modulation in (modulations or {}).items()]

    def scene(self, draws: Draws, split: Split) -> Scene:
        is_short = split != "test" and draws.uniform(0, 1) < SHORT_SHARE
        count = int(draws.log_uniform(SHORTEST, 0.7 * SCENE_SAMPLES)) if is_short else SCENE_SAMPLES
        return varied_scene(draws, count, extra=self.families)

    def test_scenes(self) -> Iterator[Scene]:
        return (self.scene(Draws(self.seed, "test", index), "test") for index in range(self.test_size))


def true_boxes(scene: Scene) -> np.ndarray:
    """`Scene.boxes`, none narrower than the detector's narrowest."""
    boxes = scene.boxes()
    return boxes + np.outer((NARROWEST - np.diff(boxes[:, 2:])).clip(0), [0, 0, -0.5, 0.5])


def tile(scene: Scene) -> Tiles:
    """A batch of one."""
    boxes, truth = torch.zeros(1, MOST_BOXES, 4), true_boxes(scene)[:MOST_BOXES]
    boxes[0, : len(truth)] = torch.from_numpy(truth)
    return Tiles._make([*map(torch.from_numpy, levels(Spectrograms(scene.samples))), boxes])


def _flipped(tiles: Tiles, way: int) -> Tiles:
    *seen, boxes = tiles
    start, stop, low, high = boxes.unbind(2)
    if way & 1:
        seen, low, high = [level.flip(2) for level in seen], -high, -low
    if way & 2:
        seen = [torch.cat([level[:, :1], level[:, 1:].flip(1)], 1) for level in seen]
        start, stop = SCENE_SAMPLES - stop, SCENE_SAMPLES - start
    return Tiles._make([*seen, torch.stack([start, stop, low, high], 2)])
