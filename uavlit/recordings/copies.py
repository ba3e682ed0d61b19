"""The SigMF metadata to which a scan adds its findings. It keeps all that the user wrote, and replaces no data."""

import re
from copy import deepcopy
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from jsonschema import ValidationError
from sigmf.validate import validate

from uavlit.errors import UserError
from uavlit.recordings.annotations import (
    EXTENSION,
    SIGMF_VERSION,
    first_sample,
    is_unedited_finding,
    new_document,
    pair_paths,
    retuning_hz,
)
from uavlit.recordings.datatypes import CF32, RF32, Datatype, find_datatype
from uavlit.recordings.metadata import parse_document
from uavlit.recordings.opening import open_recording
from uavlit.recordings.recording import CHUNK_SAMPLES, Recording

_LAYOUT_KEYS = ("core:dataset", "core:trailing_bytes", "core:metadata_only", "core:sha512", "core:num_channels")
_EDGES = ("core:freq_lower_edge", "core:freq_upper_edge")


def copy_datatype(recording: Recording) -> Datatype:
    """The recording's own, if its samples come through float32 unchanged."""
    datatype = recording.source.datatype
    is_exact = np.can_cast(datatype.component, np.float32) and find_datatype(datatype.name)
    return datatype if is_exact else CF32 if datatype.is_complex else RF32


def is_own_metadata(recording: Recording, target: Path) -> bool:
    return target.suffix != ".sigmf" and bool(recording.metadata) and _is_part_of(recording, target)


def document_in_place(recording: Recording) -> dict[str, Any]:
    """For the recording's own `.sigmf-meta`, in which nothing but findings may change."""
    document = deepcopy(recording.metadata)
    stated = parse_document(recording.name, document).header
    if stated.num_channels > 1:
        raise UserError(f"{recording.name}: an annotation cannot name one channel of several; give --sigmf a new path")
    is_same_rate = stated.sample_rate in (None, recording.sample_rate_hz)
    if not is_same_rate or retuning_hz(recording) or find_datatype(stated.datatype or "") != recording.source.datatype:
        raise UserError(
            f"{recording.name}: the rate, centre or datatype is not its metadata's; give --sigmf a new path"
        )
    return _finished(recording.name, document, document.get("annotations", []))


def document_for_copy(recording: Recording, target: Path) -> dict[str, Any]:
    """For a plain copy of the samples at `target`. An earlier copy there keeps what has been written in it since."""
    document = plain = new_document(copy_datatype(recording), recording.sample_rate_hz, recording.segments)
    if recording.metadata:
        document = _described_copy(recording, plain)
    if earlier := _earlier_copy(recording, target):
        document = _merged(_described_copy(earlier, plain), document)
    return _finished(recording.name, document, document.get("annotations", []))


def _merged(earlier: dict[str, Any], fresh: dict[str, Any]) -> dict[str, Any]:
    """Two descriptions of the same samples as one. An edit to the earlier one's header exists nowhere else."""
    captures: dict[int, dict[str, Any]] = {}
    for capture in (*earlier["captures"], *fresh["captures"]):
        captures.setdefault(int(capture.get("core:sample_start", 0)), {}).update(capture)
    annotations = {repr(entry): entry for each in (fresh, earlier) for entry in each.get("annotations", [])}
    sections = {"captures": [*captures.values()], "annotations": [*annotations.values()]}
    return fresh | earlier | sections | {"global": fresh["global"] | earlier["global"]}


def _described_copy(recording: Recording, plain: dict[str, Any]) -> dict[str, Any]:
    """The recording's own metadata, less what describes the layout of its bytes, and at the centre in use."""
    parse_document(recording.name, recording.metadata)  # a scan passes over faulty annotations, and a copy cannot
    document, shift_hz = deepcopy(recording.metadata), retuning_hz(recording)
    header = {key: value for key, value in document["global"].items() if key not in _LAYOUT_KEYS}
    document["global"] = header | {key: plain["global"][key] for key in ("core:datatype", "core:sample_rate")}
    document["captures"] = document.get("captures") or [{"core:sample_start": header.get("core:offset", 0)}]
    for capture in document["captures"]:
        capture.pop("core:header_bytes", None)
        if shift_hz:
            capture["core:frequency"] = float(capture.get("core:frequency") or 0) + shift_hz
    for entry in document.get("annotations", []) if shift_hz else []:
        if not is_unedited_finding(entry):
            entry |= {edge: float(entry[edge]) + shift_hz for edge in _EDGES if entry.get(edge) is not None}
    return document


def _earlier_copy(recording: Recording, target: Path) -> Recording | None:
    """The recording at `target`, which may exist only if it holds these very samples."""
    existing = [path for path in ([target] if target.suffix == ".sigmf" else pair_paths(target)) if path.exists()]
    if not existing:
        return None
    if any(_is_part_of(recording, path) for path in existing):
        raise UserError(f"{recording.name}: {target} would replace the input; give --sigmf a new path")
    try:
        earlier = open_recording(target)
        parse_document(earlier.name, earlier.metadata)
        if _is_same_signal(recording, earlier):
            return earlier
    except UserError:
        pass  # it is no copy of ours either
    raise UserError(f"{recording.name}: {existing[0]} exists and is not this recording; give --sigmf a new path")


def _is_same_signal(recording: Recording, other: Recording) -> bool:
    def axes(each: Recording) -> tuple[object, ...]:
        offset = each.metadata.get("global", {}).get("core:offset", 0)
        return each.sample_rate_hz, each.center_hz, offset

    is_rereadable = bool(recording.files) and all(file.is_file() for file in recording.files if file.exists())
    if axes(recording) != axes(other) or not is_rereadable or recording.sample_count not in (None, other.sample_count):
        return False
    chunks = (each.source.chunks(0, each.sample_count, CHUNK_SAMPLES) for each in (recording, other))
    return all(np.array_equal(ours, theirs) for ours, theirs in zip_longest(*chunks))


def _is_part_of(recording: Recording, path: Path) -> bool:
    return path.exists() and any(file.exists() and file.samefile(path) for file in recording.files)


def _finished(name: str, document: dict[str, Any], annotations: list[dict[str, Any]]) -> dict[str, Any]:
    """Without an earlier scan's findings, sorted, with every extension declared, and valid."""
    header = document["global"]
    if not re.fullmatch(r"\d+\.\d+\.\d+", str(header.get("core:version"))):  # SigMF's own examples once had v1.0.0
        header["core:version"] = SIGMF_VERSION
    document["annotations"] = sorted(
        (entry for entry in annotations if not is_unedited_finding(entry)), key=first_sample
    )
    document["captures"] = sorted(
        ({"core:sample_start": 0} | c for c in document.get("captures", [])), key=first_sample
    )
    if isinstance(declared := header.get("core:extensions", []), dict):  # as it was before SigMF 1.0
        declared = [{"name": key, "version": str(version), "optional": True} for key, version in declared.items()]
    if isinstance(declared, list):
        keys = (key for entry in (header, *document["captures"], *document["annotations"]) for key in entry)
        used = {key.split(":")[0] for key in keys if ":" in key} | {str(EXTENSION["name"])}
        missing = used - {"core"} - {str(entry.get("name")) for entry in declared if isinstance(entry, dict)}
        header["core:extensions"] = declared + [EXTENSION | {"name": namespace} for namespace in sorted(missing)]
    try:
        validate(document)
    except ValidationError as error:
        place = "/".join(map(str, error.absolute_path))
        raise UserError(f"{name}: --sigmf needs valid metadata, and at /{place}: {error.message[:120]}") from None
    return document
