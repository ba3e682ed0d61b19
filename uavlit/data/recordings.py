"""The emissions in a user's annotated SigMF recordings, for the classifier."""

import itertools
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import torch
from pydantic import Field, validate_call

from uavlit.data.annotated import AnnotatedFiles, Share, annotations_at_baseband
from uavlit.data.generated import GeneratedData, Split
from uavlit.errors import UserError
from uavlit.models.excerpts import LONGEST_EXCERPT, records
from uavlit.recordings.opening import open_recording
from uavlit.results import FIELD_LABELS, Excerpt
from uavlit.signals.draws import Draws
from uavlit.signals.field.examples import Examples, examples, varied

MOST_ANNOTATIONS = 50_000  # in the training or validation files; each takes 32 KiB of memory
SYNONYMS = {
    "ASK": ("OOK", "PPM", "PWM"),
    "FSK": ("2FSK", "4FSK", "GFSK", "MSK", "GMSK", "OQPSK", "O-QPSK"),
    "QAM": ("PSK", "BPSK", "QPSK", "8PSK", "16QAM", "64QAM"),
    "CHIRP": ("LORA", "LFM"),
    "FM": ("NFM", "NBFM", "WFM", "WBFM"),
    "SSB": ("USB", "LSB"),
    "TONE": ("CW", "CARRIER"),
}


class RecordingsData(GeneratedData):
    """The annotated boxes of SigMF recordings. Each file goes whole to training, validation or testing.

    Args:
        path, val_share, test_share: As for `AnnotatedFiles`.
        labels: What each of your own annotation labels means, such as `{droneid: OFDM}`; null leaves it out.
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
        self.files = AnnotatedFiles(path, val_share, test_share)
        self._examples: dict[Split, Examples] = {}

    @property
    def files_read(self) -> list[Path]:
        return self.files.with_samples()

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
        used, unknown = 0, Counter[str]()
        for path in self.files.of(split):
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
                (*map(torch.from_numpy, records([excerpt])[:2]), torch.tensor([FIELD_LABELS.index(label)]))
                for excerpt, label in itertools.islice(self.excerpts(split), MOST_ANNOTATIONS + 1)
            ]
            if len(found) > MOST_ANNOTATIONS:
                raise UserError(f"the {split} files have more than {MOST_ANNOTATIONS:,} annotations; give fewer files")
            self._examples[split] = Examples(*map(torch.cat, zip(*found, strict=True)))
        return self._examples[split]


def _annotated(path: Path) -> Iterator[tuple[Excerpt, str]]:
    recording = open_recording(path)
    rate_hz = recording.sample_rate_hz
    for box in annotations_at_baseband(recording):
        start, count = round(box.start_s * rate_hz), min(max(round(box.duration_s * rate_hz), 1), LONGEST_EXCERPT)
        yield Excerpt(recording.read(start, count), box.low_hz / rate_hz, box.high_hz / rate_hz, box.snr_db), box.label
