"""Emissions as SigMF annotations, and back."""

import json
import math
import os
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from uavlit.recordings.datatypes import Datatype, parse_datatype
from uavlit.recordings.metadata import DATA_SUFFIX, META_SUFFIX, parse_document
from uavlit.recordings.recording import Recording, Segment
from uavlit.results import Emission
from uavlit.storage import atomic_write

SIGMF_VERSION = "1.2.6"
EXTENSION = {"name": "uavlit", "version": "1.0.0", "optional": True}
SCAN_GENERATOR = "uavlit scan"
_BOX_KEYS = ("core:sample_start", "core:sample_count", "core:freq_lower_edge", "core:freq_upper_edge", "core:label")


def write_sigmf(
    path: str | os.PathLike[str],
    samples: np.ndarray | Iterable[np.ndarray],
    sample_rate_hz: float,
    center_hz: float | None = None,
    emissions: Iterable[Emission] = (),
    datatype: str = "cf32_le",
    description: str = "",
    start_utc: datetime | None = None,
) -> Path:
    """Write `samples` (an array, or chunks) as a SigMF pair, with `emissions` as its truth, for the metadata's path.

    The emissions' frequencies are absolute if `center_hz` is given. They are read only once the samples are written.
    """
    stored, (meta_path, data_path) = parse_datatype(datatype), pair_paths(path)
    document = new_document(stored, sample_rate_hz, [Segment(0, None, center_hz, start_utc)])
    document["global"] |= {"core:description": description} if description else {}
    with atomic_write(meta_path) as meta_scratch, atomic_write(data_path) as data_scratch:
        with data_scratch.open("wb") as file:
            for chunk in [samples] if isinstance(samples, np.ndarray) else samples:
                file.write(stored.encode(chunk).data)
        annotations = [to_annotation(emission, sample_rate_hz, "uavlit simulate") for emission in emissions]
        dump_document(meta_scratch, document, sorted(annotations, key=first_sample))
    return meta_path


def read_annotations(recording: Recording) -> list[Emission]:
    """A SigMF recording's annotations, in order of time, on the axes that `uavlit.scan` uses for it.

    Labels are as the file has them. One without edges fills the band, one without a count lasts to its segment's end,
    and unknown levels are NaN. Where a scan has added its findings to other annotations, only those others count.
    """
    if not recording.metadata:
        return []
    metadata, rate_hz = parse_document(recording.name, recording.metadata), recording.sample_rate_hz
    annotations = metadata.annotations
    if any(annotation.generator != SCAN_GENERATOR for annotation in annotations):
        entries = zip(annotations, recording.metadata["annotations"], strict=True)
        annotations = [annotation for annotation, entry in entries if not is_unedited_finding(entry)]
    shift_hz, starts = retuning_hz(recording), [segment.start for segment in recording.segments]
    emissions = []
    for box in annotations:
        start = box.sample_start - metadata.header.offset
        segment = recording.segments[max(0, bisect_right(starts, start) - 1)]
        count = (segment.stop or 0) - start if box.sample_count is None else box.sample_count
        if box.freq_lower_edge is None or box.freq_upper_edge is None:
            low_hz, high_hz = recording.band_hz(segment)
        else:
            low_hz, high_hz = sorted((box.freq_lower_edge + shift_hz, box.freq_upper_edge + shift_hz))
        label, levels = box.label or box.description or "", (box.confidence, box.power_db, box.snr_db)
        emissions.append(Emission(start / rate_hz, count / rate_hz, low_hz, high_hz, label, *levels))
    return sorted(emissions, key=lambda emission: emission.start_s)


def retuning_hz(recording: Recording) -> float:
    """How far the centre in use lies from the one that the metadata's frequency edges refer to."""
    captures = parse_document(recording.name, {**recording.metadata, "annotations": []}).captures
    first = min(captures, key=lambda capture: capture.sample_start, default=None)
    return (recording.center_hz or 0) - ((first and first.frequency) or 0)


def pair_paths(path: str | os.PathLike[str]) -> tuple[Path, Path]:
    """The metadata and data files, given either of them or their common stem."""
    stem = str(path).removesuffix(META_SUFFIX).removesuffix(DATA_SUFFIX).removesuffix(".sigmf")
    return Path(stem + META_SUFFIX), Path(stem + DATA_SUFFIX)


def new_document(datatype: Datatype, sample_rate_hz: float, segments: Sequence[Segment]) -> dict[str, Any]:
    """SigMF metadata with no annotations yet."""
    captures = []
    for segment in segments:
        time = segment.start_utc and segment.start_utc.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        capture = {"core:sample_start": segment.start, "core:frequency": segment.center_hz, "core:datetime": time}
        captures.append({key: value for key, value in capture.items() if value is not None})
    header = {"core:datatype": datatype.name, "core:sample_rate": sample_rate_hz, "core:version": SIGMF_VERSION}
    return {"global": header | {"core:extensions": [EXTENSION]}, "captures": captures}


def to_annotation(emission: Emission, sample_rate_hz: float, generator: str, offset: int = 0) -> dict[str, Any]:
    start = max(0, round(emission.start_s * sample_rate_hz))
    count = max(1, round(emission.end_s * sample_rate_hz) - start)
    box = (start + offset, count, float(emission.low_hz), float(emission.high_hz), emission.label)
    levels = {"confidence": emission.confidence, "power_db": emission.power_db, "snr_db": emission.snr_db}
    entry: dict[str, Any] = dict(zip(_BOX_KEYS, box, strict=True)) | {"core:generator": generator}
    entry |= {f"uavlit:{key}": round(float(value), 4) for key, value in levels.items() if math.isfinite(value)}
    return entry | ({"uavlit:checksum": _checksum(entry)} if generator == SCAN_GENERATOR else {})


def is_unedited_finding(entry: dict[str, Any]) -> bool:
    """Whether a scan wrote this annotation and nobody has moved it, renamed it or commented on it since."""
    return entry.get("core:generator") == SCAN_GENERATOR and entry.get("uavlit:checksum") == _checksum(entry)


def _checksum(entry: dict[str, Any]) -> int:
    values = [entry.get(key) for key in (*_BOX_KEYS, "core:comment")]
    return zlib.crc32(json.dumps([round(value) if isinstance(value, float) else value for value in values]).encode())


def first_sample(entry: dict[str, Any]) -> int:
    return int(entry["core:sample_start"])


def dump_document(path: Path, document: dict[str, Any], annotations: Iterable[dict[str, Any]]) -> None:
    """Write metadata with one annotation a line, without holding them all."""
    sections = json.dumps({key: value for key, value in document.items() if key != "annotations"}, indent=2)
    with path.open("w", encoding="utf-8") as file:
        file.write(sections.removesuffix("\n}") + ',\n  "annotations": [')
        file.writelines(f"{',' if index else ''}\n    {json.dumps(entry)}" for index, entry in enumerate(annotations))
        file.write("\n  ]\n}\n")
