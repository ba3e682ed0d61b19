"""Running a detector on scenes, and scoring what it says."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor

from uavlit.candidates import Candidates
from uavlit.experiments.studies.quoted import MIXED_SNRS_DB, SCORES
from uavlit.metrics.detection import DetectionScore
from uavlit.models.detector import Detector
from uavlit.signals.draws import Draws
from uavlit.signals.scenes import SceneGenerator

DRAWN_AT_ONCE = 500  # part of what names the test scenes: another value gives other scenes

Batch = TypeVar("Batch", bound=tuple)


class Trial(NamedTuple):
    """Candidates beside the true `boxes[B, S, 2]` and `labels[B, S]`."""

    candidates: Candidates
    boxes: Tensor
    labels: Tensor

    def score(self, threshold: float = 0.0, classes: int | None = None) -> dict[str, Tensor]:
        """Everything that `DetectionScore` computes."""
        metric = DetectionScore(classes or int(self.labels.max()) + 1, threshold=threshold, sync_on_compute=False)
        metric.update(*self)
        return metric.compute()

    def summary(self, threshold: float = 0.0) -> dict[str, float]:
        return numbers(self.score(threshold))


@dataclass(frozen=True)
class Bench:
    """One model, and scenes that are named by their split and conditions, never by the training seed."""

    model: Detector
    generator: SceneGenerator
    mixed_snrs_db: Sequence[float]

    @property
    def threshold(self) -> float:
        return float(self.model.threshold)

    def trial(self, count: int, split: str = "test", snr_db: float | None = None, **conditions: int) -> Trial:
        """`count` scenes at `snr_db`, or at the mixed SNRs. `conditions` go to the generator."""
        level, trials = None if snr_db is None else float(snr_db), []
        for index, size in enumerate(batch_sizes(count)):
            draws = Draws(split, "studies", level, str(conditions), index)
            levels = draws.choice(self.mixed_snrs_db, size) if level is None else level
            scenes = self.generator(size, draws, levels, **conditions)
            trials.append(Trial(predict(self.model, scenes.spectra), scenes.boxes, scenes.labels))
        return join(trials)


def follows_paper(generator: SceneGenerator, mixed_snrs_db: Sequence[float] = MIXED_SNRS_DB) -> bool:
    """Whether the paper's scores belong beside these scenes'. Drawing some tells for any settings and any subclass."""
    own, papers = (each(100, Draws("protocol"), 0.0).spectra for each in (generator, SceneGenerator()))
    return sorted(mixed_snrs_db) == MIXED_SNRS_DB and torch.equal(own, papers)


def numbers(score: dict[str, Tensor], names: Sequence[str] = SCORES) -> dict[str, float]:
    return {name: round(float(score[name]), 5) for name in names}


def batch_sizes(count: int) -> list[int]:
    return [min(DRAWN_AT_ONCE, count - start) for start in range(0, count, DRAWN_AT_ONCE)]


def join(batches: Sequence[Batch]) -> Batch:
    """Concatenate named tuples of tensors, which may be nested."""
    fields: list[Any] = [
        join(parts) if isinstance(parts[0], tuple) else torch.cat(parts) for parts in zip(*batches, strict=True)
    ]
    return type(batches[0])(*fields)


@torch.inference_mode()
def predict(model: Detector, spectra: Tensor, batch_size: int = 125) -> Candidates:
    """The model's candidates, on the CPU. Scenes are drawn there too, so that every device is given the same test."""
    device = next(model.parameters()).device
    candidates = join([model(batch.to(device)) for batch in spectra.split(batch_size)])
    return Candidates(*(part.cpu() for part in candidates))
