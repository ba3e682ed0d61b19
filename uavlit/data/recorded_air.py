"""Tiles of a user's annotated SigMF recordings, for the wideband detector."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, validate_call

from uavlit.data.annotated import AnnotatedFiles, Share, annotations_at_baseband
from uavlit.data.generated import Split
from uavlit.data.wideband import WidebandData
from uavlit.errors import UserError
from uavlit.recordings.opening import open_recording
from uavlit.recordings.recording import Recording
from uavlit.results import Emission
from uavlit.signals.draws import Draws
from uavlit.signals.field.dice import Dice
from uavlit.signals.field.scenes import SCENE_SAMPLES, Scene, varied_scene

MOST_OPEN = 128  # recordings
AROUND_ANNOTATIONS = 0.7  # of the tiles; the rest lie anywhere, so that the empty air is learnt too


class _Annotated(NamedTuple):
    recording: Recording
    emissions: list[Emission]
    spans: np.ndarray  # [emissions, 2], in samples

    def scene(self, start: int, stop: int) -> Scene:
        rate_hz, inside = self.recording.sample_rate_hz, self.spans.clip(start, stop) - start
        seen = [
            replace(
                self.emissions[k], start_s=inside[k, 0] / rate_hz, duration_s=(inside[k, 1] - inside[k, 0]) / rate_hz
            )
            for k in (inside[:, 1] > inside[:, 0]).nonzero()[0]
        ]
        return Scene(self.recording.read(start, stop - start), rate_hz, seen)


class RecordedAir(WidebandData):
    """Whatever is not annotated is learnt as no emission. Samples are read as they are needed.

    Args:
        path, val_share, test_share: As for `AnnotatedFiles`.
        labels: Annotations whose label maps to null here are no emissions, such as `{spur: null}`.
        simulated_share: The part of the training scenes that is simulated, so that other signals are not forgotten.
    """

    @validate_call
    def __init__(
        self,
        path: Path,
        labels: dict[str, str | None] | None = None,
        val_share: Share = 0.2,
        test_share: Share = 0.2,
        simulated_share: Annotated[float, Field(ge=0, lt=1)] = 0.5,
        **sizes: Any,
    ) -> None:
        super().__init__(**sizes)
        self.files, self.simulated_share = AnnotatedFiles(path, val_share, test_share), simulated_share
        self.left_out = frozenset(name.strip().upper() for name, label in (labels or {}).items() if label is None)

    @property
    def files_read(self) -> list[Path]:
        return self.files.with_samples()

    def setup(self, stage: str | None = None) -> None:
        for split in ("train", "val") if stage == "fit" else ():
            if not sum(len(_opened(path, self.left_out).emissions) for path in self.files.of(split)):
                raise UserError(f"the {split} files have no annotation")

    def scene(self, draws: Draws, split: Split) -> Scene:
        dice, paths = Dice(draws), self.files.of(split)
        if split == "train" and dice.chance(self.simulated_share):
            return varied_scene(draws)
        file = _opened(paths[dice.integers(len(paths))], self.left_out)
        is_aimed = file.emissions and dice.chance(AROUND_ANNOTATIONS)
        middle = int(dice.uniform(*(dice.choice(file.spans) if is_aimed else (0, file.recording.sample_count))))
        first, last = next(
            (span for span in _segments(file.recording) if middle < span[1]), _segments(file.recording)[-1]
        )
        start = max(min(middle - int(dice.integers(SCENE_SAMPLES)), last - SCENE_SAMPLES), first)
        return file.scene(start, min(start + SCENE_SAMPLES, last))

    def test_scenes(self) -> Iterator[Scene]:
        """The test files whole, a tile at a time."""
        for path in self.files.of("test"):
            file = _opened(path, self.left_out)
            for first, last in _segments(file.recording):
                yield from (file.scene(at, min(at + SCENE_SAMPLES, last)) for at in range(first, last, SCENE_SAMPLES))


@lru_cache(MOST_OPEN)
def _opened(path: Path, left_out: frozenset[str]) -> _Annotated:
    recording = open_recording(path)
    if not recording.is_complex:
        raise UserError(f"{path} holds real samples, and task=wideband learns from I/Q")
    emissions = [one for one in annotations_at_baseband(recording) if one.label.strip().upper() not in left_out]
    spans_s = np.reshape([(one.start_s, one.end_s) for one in emissions], (-1, 2))
    return _Annotated(recording, emissions, spans_s * recording.sample_rate_hz)


def _segments(recording: Recording) -> list[tuple[int, int]]:
    return [
        (segment.start, segment.stop) for segment in recording.segments if segment.stop and segment.stop > segment.start
    ]
