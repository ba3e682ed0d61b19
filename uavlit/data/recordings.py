"""A user's annotated SigMF recordings."""

import itertools
import warnings
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import torch
from pydantic import Field, validate_call

from uavlit.data.generated import GeneratedData, Split
from uavlit.errors import UserError
from uavlit.models.excerpts import LONGEST_EXCERPT, records
from uavlit.recordings.annotations import read_annotations
from uavlit.recordings.captures import samples_path
from uavlit.recordings.opening import open_recording
from uavlit.results import FIELD_LABELS, Excerpt
from uavlit.signals.draws import Draws
from uavlit.signals.field.examples import Examples, examples, varied

MOST_ANNOTATIONS = 50_000  # in the training or validation files; each takes 32 KiB of memory
SIGMF_ENDINGS = (".sigmf-meta", ".sigmf", ".sigmf.gz", ".sigmf.xz", ".sigmf.zip")
SYNONYMS = {
    "ASK": ("OOK", "PPM", "PWM"),
    "FSK": ("2FSK", "4FSK", "GFSK", "MSK", "GMSK", "OQPSK", "O-QPSK"),
    "QAM": ("PSK", "BPSK", "QPSK", "8PSK", "16QAM", "64QAM"),
    "CHIRP": ("LORA", "LFM"),
    "FM": ("NFM", "NBFM", "WFM", "WBFM"),
    "SSB": ("USB", "LSB"),
    "TONE": ("CW", "CARRIER"),
}
Share = Annotated[float, Field(ge=0, le=1)]


class RecordingsData(GeneratedData):
    """The annotated boxes of SigMF recordings. Each file goes whole to training, validation or testing.

    Args:
        path: A folder, which is searched at any depth, or one recording.
        labels: What each of your own annotation labels means, such as `{droneid: OFDM}`; null leaves it out.
        val_share, test_share: Expected shares of the files; any above 0 gets at least one. Testing is served first.
        simulated_share: The part of each training batch that is simulated, so that the other classes are not forgotten.
    """

    task = "field"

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
        self.labels: dict[str, str | None] = {label: label for label in FIELD_LABELS}
        self.labels |= {name: label for label, names in SYNONYMS.items() for name in names}
        self.labels |= {name.strip().upper(): label and label.upper() for name, label in (labels or {}).items()}
        if wrong := set(self.labels.values()) - {*FIELD_LABELS, None}:
            raise UserError(f"dataset.labels: {min(map(str, wrong))} is not one of {', '.join(FIELD_LABELS)}")
        self.simulated_share = simulated_share
        self.paths = _split(_find(path.expanduser()), test_share, val_share)
        self._examples: dict[Split, Examples] = {}

    @property
    def files_read(self) -> list[Path]:
        """So that a run is not resumed or reused after one of them has changed."""
        found = list(itertools.chain(*self.paths.values()))
        return found + [samples_path(path) for path in found if path.suffix == ".sigmf-meta"]

    def setup(self, stage: str | None = None) -> None:
        if stage == "fit":
            self._stored_examples("train")
            self.val_size = len(self._stored_examples("val").labels)

    def generate(self, count: int, draws: Draws, split: Split) -> Examples:
        stored, simulated = self._stored_examples(split), int(count * self.simulated_share) * (split == "train")
        order = draws.permutation(len(stored.labels)).cpu()
        chosen = order[torch.arange(count - simulated) % len(order)]
        real = Examples(*(field[chosen].to(draws.device) for field in stored))
        if split == "train":
            real = varied(real, draws)
        return Examples(*map(torch.cat, zip(real, examples(simulated, draws), strict=True))) if simulated else real

    def test_excerpts(self) -> Iterator[tuple[Excerpt, str]]:
        return self.excerpts("test")

    def excerpts(self, split: Split) -> Iterator[tuple[Excerpt, str]]:
        """What lies in each annotated box, and its label."""
        if not self.paths[split]:
            raise UserError(
                f"no file is left for the {split} split out of {sum(map(len, self.paths.values()))}; "
                "add files, or change dataset.val_share and dataset.test_share"
            )
        used, unknown = 0, Counter[str]()
        for path in self.paths[split]:
            for excerpt, name in _annotated(path):
                if (key := name.strip().upper()) not in self.labels:
                    unknown[name] += 1
                elif label := self.labels[key]:
                    used += 1
                    yield excerpt, label
        names = ", ".join(f"{name[:40]!r} ({count})" for name, count in unknown.most_common(5))
        advice = f"say in dataset.labels what these labels mean: {names}"
        if not used:
            raise UserError(f"the {split} files have no usable annotation" + (f"; {advice}" if unknown else ""))
        if unknown:
            warnings.warn(f"{unknown.total()} annotations in the {split} files are left out; {advice}", stacklevel=2)

    def _stored_examples(self, split: Split) -> Examples:
        if split not in self._examples:
            found = [
                (*map(torch.from_numpy, records([excerpt])), torch.tensor([FIELD_LABELS.index(label)]))
                for excerpt, label in itertools.islice(self.excerpts(split), MOST_ANNOTATIONS + 1)
            ]
            if len(found) > MOST_ANNOTATIONS:
                raise UserError(f"the {split} files have more than {MOST_ANNOTATIONS:,} annotations; give fewer files")
            self._examples[split] = Examples(*map(torch.cat, zip(*found, strict=True)))
        return self._examples[split]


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


def _annotated(path: Path) -> Iterator[tuple[Excerpt, str]]:
    recording = open_recording(path)
    rate_hz, starts = recording.sample_rate_hz, [segment.start for segment in recording.segments]
    for box in read_annotations(recording):
        start, count = round(box.start_s * rate_hz), max(round(box.duration_s * rate_hz), 1)
        center_hz = recording.segments[max(bisect_right(starts, start) - 1, 0)].center_hz or 0
        low, high = max((box.low_hz - center_hz) / rate_hz, -0.5), min((box.high_hz - center_hz) / rate_hz, 0.5)
        if low > high or not 0 <= start < (recording.sample_count or 0):
            raise UserError(f"{path}: the annotation at sample {start} lies outside the recording's time or band")
        yield Excerpt(recording.read(start, min(count, LONGEST_EXCERPT)), low, high, box.snr_db), box.label
