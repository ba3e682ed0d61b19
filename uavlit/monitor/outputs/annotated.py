"""A recording as SigMF, with the scan's emissions added to its annotations."""

import heapq
import json
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

import numpy as np

from uavlit.errors import UserError
from uavlit.monitor.outputs.base import Output, naming_errors
from uavlit.recordings.annotations import SCAN_GENERATOR, dump_document, first_sample, pair_paths, to_annotation
from uavlit.recordings.copies import copy_datatype, document_for_copy, document_in_place, is_own_metadata
from uavlit.recordings.recording import Recording, Segment
from uavlit.results import Emission, Link
from uavlit.storage import atomic_write


@contextmanager
def sigmf_output(path: Path, is_folder: bool) -> Iterator[Output]:
    """Writes each recording as it ends: to `path`, or under its own name in that folder."""
    with ExitStack() as scratch:
        yield _Annotated(path, is_folder, scratch)


class _Annotated(Output):
    """Everything is gathered in a scratch folder beside the target, and moved there once the recording is whole."""

    def __init__(self, path: Path, is_folder: bool, scratch: ExitStack) -> None:
        self._path, self._is_folder, self._scratch = path, is_folder, scratch
        self._written: set[Path] = set()

    def begin(self, recording: Recording) -> None:
        self._recording, self._target = recording, self._target_for(recording)
        in_place = is_own_metadata(recording, self._target)
        self._document = document_in_place(recording) if in_place else document_for_copy(recording, self._target)
        self._batches: list[IO[str]] = []
        self._has_findings = False
        with naming_errors(self._target):
            folder = self._scratch.enter_context(TemporaryDirectory(prefix=".uavlit-", dir=self._target.parent))
        self._meta, self._data = pair_paths(Path(folder, self._target.name))
        self._data_file = None if in_place else self._scratch.enter_context(self._data.open("wb"))

    def samples(self, segment: Segment, chunk: np.ndarray) -> None:
        if self._data_file:
            with naming_errors(self._target):
                self._data_file.write(copy_datatype(self._recording).encode(chunk).data)
                self._data_file.flush()

    def grouped(self, emissions: list[Emission], links: list[Link]) -> None:
        rate_hz, offset = self._recording.sample_rate_hz, int(self._document["global"].get("core:offset", 0))
        with naming_errors(self._target):
            batch = self._scratch.enter_context(TemporaryFile("w+", dir=self._meta.parent))  # noqa: SIM115
            batch.writelines(json.dumps(to_annotation(e, rate_hz, SCAN_GENERATOR, offset)) + "\n" for e in emissions)
            batch.seek(0)
        self._batches.append(batch)
        self._has_findings |= bool(emissions)

    def end(self, notes: Sequence[str], is_whole: bool) -> None:
        with naming_errors(self._target), self._scratch:
            if is_whole or (self._has_findings and self._recording.sample_count is None):  # no stream comes twice
                self._commit()
                self._written.add(self._target)

    def _commit(self) -> None:
        findings: list[Iterator[dict[str, Any]]] = [map(json.loads, batch) for batch in self._batches]
        annotations = heapq.merge(self._document["annotations"], *findings, key=first_sample)
        with atomic_write(self._target) as scratch:
            if self._target.suffix == ".sigmf":
                dump_document(self._meta, self._document, annotations)
                with tarfile.open(scratch, "w", format=tarfile.PAX_FORMAT) as archive:
                    for member in (self._meta, self._data):
                        archive.add(member, f"{self._target.stem}/{member.name}")
                return
            dump_document(scratch, self._document, annotations)
            if self._data_file:
                with atomic_write(pair_paths(self._target)[1]) as data_scratch:
                    self._data.replace(data_scratch)

    def _target_for(self, recording: Recording) -> Path:
        if not self._is_folder:
            return self._path if self._path.suffix == ".sigmf" else pair_paths(self._path)[0]
        self._path.mkdir(exist_ok=True)
        name = Path(recording.name)
        target = pair_paths(self._path / (name.stem if name.suffix[1:2].isalpha() else name.name))[0]
        if target in self._written:
            raise UserError(f"{recording.name}: another file of that name has just been written to {target}")
        return target
