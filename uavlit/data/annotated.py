"""A user's annotated SigMF recordings: which file serves which split, and where each annotation lies in its samples."""

import itertools
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from uavlit.data.generated import Split
from uavlit.errors import UserError
from uavlit.recordings.annotations import read_annotations
from uavlit.recordings.captures import samples_path
from uavlit.recordings.recording import Recording
from uavlit.results import Emission
from uavlit.signals.draws import Draws

SIGMF_ENDINGS = (".sigmf-meta", ".sigmf", ".sigmf.gz", ".sigmf.xz", ".sigmf.zip")
Share = Annotated[float, Field(ge=0, le=1)]


class AnnotatedFiles:
    """The recordings at `path`: one, or a folder that is searched at any depth. Each goes whole to one split.

    The shares are expected shares of the files; any above 0 gets at least one. Testing is served first.
    """

    def __init__(self, path: Path, val_share: float, test_share: float) -> None:
        self.paths = _split(_find(path.expanduser()), test_share, val_share)

    def of(self, split: Split) -> list[Path]:
        if not self.paths[split]:
            raise UserError(
                f"no file is left for the {split} split out of {sum(map(len, self.paths.values()))}; "
                "add files, or change dataset.val_share and dataset.test_share"
            )
        return self.paths[split]

    def listing(self) -> dict[str, list[str]]:
        return {split: list(map(str, paths)) for split, paths in self.paths.items()}

    def with_samples(self) -> list[Path]:
        """So that a run is not resumed or reused after one of them has changed."""
        found = list(itertools.chain(*self.paths.values()))
        return found + [samples_path(path) for path in found if path.suffix == ".sigmf-meta"]


def annotations_at_baseband(recording: Recording) -> Iterator[Emission]:
    """With their bands as offsets from the centre, and within the sampled band."""
    rate_hz, starts = recording.sample_rate_hz, [segment.start for segment in recording.segments]
    for box in read_annotations(recording):
        start = round(box.start_s * rate_hz)
        center_hz = recording.segments[max(bisect_right(starts, start) - 1, 0)].center_hz or 0
        low_hz, high_hz = max(box.low_hz - center_hz, -rate_hz / 2), min(box.high_hz - center_hz, rate_hz / 2)
        if low_hz > high_hz or not 0 <= start < (recording.sample_count or 0):
            raise UserError(
                f"{recording.name}: the annotation at sample {start} lies outside the recording's time or band"
            )
        yield replace(box, low_hz=low_hz, high_hz=high_hz)


def _find(path: Path) -> list[Path]:
    """Each recording once, even where links lead to it, so that none can land in two splits."""
    files = path.rglob("*") if path.is_dir() else [path.with_suffix(".sigmf-meta"), path]
    found = {file.resolve() for file in files if file.name.endswith(SIGMF_ENDINGS) and file.is_file()}
    if not found:
        raise UserError(f"dataset.path: there is no SigMF recording at {path}")
    return sorted(found)


def _split(paths: list[Path], test_share: float, val_share: float) -> dict[str, list[Path]]:
    """Each file's own name decides, so that adding files or changing the seed moves no training file into a test."""

    def place(file: Path) -> float:
        return Draws("split", file.name).generator.initial_seed() % 2**32 / 2**32

    paths = sorted(paths, key=place)
    test, held = (bisect_left(paths, edge, key=place) for edge in (test_share, test_share + val_share))
    wants_test, wants_val = test_share > 0, val_share > 0
    test = max(test, wants_test)
    held = max(held, test + wants_val)
    if test_share + val_share < 1 and held >= len(paths) > wants_test + wants_val:
        held = len(paths) - 1
        test = min(test, held - wants_val)
        warnings.warn(f"with so few files, {paths[-1].name} trains now, but may test once more are added", stacklevel=2)
    return {"test": paths[:test], "val": paths[test:held], "train": paths[held:]}
