"""SigMF recordings, as a pair of files or an archive.

The `sigmf` package maps the whole dataset, and misplaces samples after a second `header_bytes`; so the captures are
laid out here.
"""

import hashlib
from datetime import datetime
from functools import partial
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Any

from uavlit.errors import UserError
from uavlit.recordings.archives import list_members, metadata_member, open_member
from uavlit.recordings.datatypes import Datatype, find_datatype
from uavlit.recordings.metadata import DATA_SUFFIX, META_SUFFIX, Capture, Metadata, load_document, parse_document
from uavlit.recordings.recording import Contents, Segment, warn
from uavlit.recordings.segments import join_parts
from uavlit.recordings.sources import Extent, FileSource, Opener
from uavlit.recordings.times import parse_utc

MAX_HASHED_BYTES = 2**26  # hashing is slower than scanning


def open_pair(meta_path: Path, datatype: Datatype | None, channel: int | None) -> Contents:
    name = str(meta_path)
    with meta_path.open("rb") as file:
        document = load_document(name, file)
    metadata = _metadata(name, document)
    data_path = meta_path.with_name(_dataset_name(name, meta_path.name, metadata))
    if not data_path.is_file():
        raise UserError(f"{name}: its samples are missing: there is no {data_path.name!r} beside it")
    source, segments = _lay_out(
        name, metadata, lambda: data_path.open("rb"), data_path.stat().st_size, datatype, channel
    )
    return Contents(source, metadata.header.sample_rate, segments, document, (meta_path, data_path))


def samples_path(meta_path: Path) -> Path:
    """Where the metadata says that its samples are."""
    name = str(meta_path)
    with meta_path.open("rb") as file:
        document = load_document(name, file)
    metadata = parse_document(name, document | {"annotations": []})
    return meta_path.with_name(_dataset_name(name, meta_path.name, metadata))


def open_archive(path: Path, datatype: Datatype | None, channel: int | None) -> Contents:
    name, members = str(path), list_members(path)
    meta_member = metadata_member(path, members)
    with open_member(path, meta_member) as file:
        document = load_document(name, file)
    metadata = _metadata(name, document)
    folder, slash, meta_name = meta_member.rpartition("/")
    data_member = folder + slash + _dataset_name(name, meta_name, metadata)
    if data_member not in members:
        raise UserError(f"{name}: its samples are missing: the archive holds no {data_member!r}")
    source, segments = _lay_out(
        name, metadata, partial(open_member, path, data_member), members[data_member], datatype, channel
    )
    return Contents(source, metadata.header.sample_rate, segments, document)


def _metadata(name: str, document: dict[str, Any]) -> Metadata:
    """What locates the samples must be right. What only describes them earns a warning."""
    metadata = parse_document(name, document | {"annotations": []})
    declared = metadata.header.extensions if isinstance(metadata.header.extensions, list) else []
    if needed := [
        entry.get("name") for entry in declared if isinstance(entry, dict) and entry.get("optional") is False
    ]:
        warn(name, f"it is read without the extensions that it requires: {', '.join(map(str, needed)):.200}")
    if len({capture.frequency is None for capture in metadata.captures}) > 1:
        warn(name, "some captures have no core:frequency, so their frequencies are offsets from an unknown centre")
    try:
        return parse_document(name, document)
    except UserError as error:
        warn(name, f"{str(error).removeprefix(f'{name}: ')}, so the annotations are not used")
        return metadata


def _dataset_name(name: str, meta_name: str, metadata: Metadata) -> str:
    dataset = metadata.header.dataset or meta_name[: -len(META_SUFFIX)] + DATA_SUFFIX
    if PurePosixPath(dataset).name != dataset or "\\" in dataset or "\0" in dataset:
        raise UserError(f"{name}: core:dataset must be the name of a file beside it, not {dataset[:80]!r}")
    return dataset


def _lay_out(
    name: str, metadata: Metadata, opener: Opener, size: int, datatype: Datatype | None, channel: int | None
) -> tuple[FileSource, tuple[Segment, ...]]:
    datatype, channels = _sample_format(name, metadata, datatype, channel)
    captures = sorted(metadata.captures, key=lambda capture: capture.sample_start) or [Capture.model_validate({})]
    # Indices include core:offset, though some writers count their captures from the start of the file.
    offset = metadata.header.offset if captures[0].sample_start >= metadata.header.offset else 0
    starts = [capture.sample_start - offset for capture in captures]

    extents, position, end = [], 0, size - metadata.header.trailing_bytes
    for capture, (previous, start) in zip(captures, pairwise([0, *starts]), strict=True):
        extents.append(Extent(position, (start - previous) * channels * datatype.sample_bytes))
        position += extents[-1].size + capture.header_bytes
    extents.append(Extent(position, end - position))
    extents = [Extent(at, min(length, end - at)) for at, length in extents if length > 0 and at < end]

    source = FileSource(name, opener, datatype, extents, channels, channel or 0)
    if count := source.sample_count:
        _check_whole(name, metadata, opener, size, missing=max(starts[-1], _last_annotated(metadata)) - count)
    return source, _segments(name, metadata, captures, starts, count or 0)


def _sample_format(name: str, metadata: Metadata, given: Datatype | None, channel: int | None) -> tuple[Datatype, int]:
    """The datatype, and how many channels of it are interleaved."""
    header = metadata.header
    stated = find_datatype(header.datatype or "")
    if not (datatype := given or stated):
        raise UserError(f"{name}: core:datatype is {header.datatype!r:.40}, which is unknown; give --datatype")
    is_real_pair = header.num_channels == 2 and stated and not stated.is_complex
    channels = 1 if is_real_pair and datatype.is_complex else header.num_channels
    if channels > 1 and channel is None:
        raise UserError(
            f"{name}: it holds two real channels, not I/Q; if they are I and Q, give --datatype c{datatype.name[1:]}, "
            "or else --channel 0 or 1"
            if is_real_pair
            else f"{name}: it interleaves {channels} channels; give --channel, from 0 to {channels - 1}"
        )
    if not 0 <= (channel or 0) < channels:
        raise UserError(f"{name}: there is no channel {channel}; it has {channels}, counted from 0")
    return datatype, channels


def _last_annotated(metadata: Metadata) -> int:
    ends = (annotation.sample_start + (annotation.sample_count or 0) for annotation in metadata.annotations)
    return max(ends, default=0) - metadata.header.offset


def _check_whole(name: str, metadata: Metadata, opener: Opener, size: int, missing: int) -> None:
    if missing > 0:
        warn(name, f"truncated: its metadata describes {missing:,} more samples than the data holds")
    elif metadata.header.sha512 and size <= MAX_HASHED_BYTES:
        with opener() as file:
            if hashlib.file_digest(file, "sha512").hexdigest() != metadata.header.sha512.lower():
                warn(name, "the data is truncated or altered: it does not match core:sha512")


def _segments(
    name: str, metadata: Metadata, captures: list[Capture], starts: list[int], count: int
) -> tuple[Segment, ...]:
    """One for each change of centre or break in time. Samples before the first capture count as part of it."""
    parts = [Segment(start, None, c.frequency, _utc(name, c.time)) for c, start in zip(captures, starts, strict=True)]
    lost = [
        (start, c.global_index - start) for c, start in zip(captures, starts, strict=True) if c.global_index is not None
    ]
    losses = frozenset(start for (_, before), (start, now) in pairwise([(0, 0), *lost]) if now != before)
    segments, overlap_s = join_parts(parts, count, metadata.header.sample_rate, losses)
    if overlap_s:
        warn(name, f"its captures overlap in time by up to {overlap_s:.3g} s; each is taken to follow the one before")
    if any(a.start == b.start and a.center_hz != b.center_hz for a, b in pairwise(parts)):
        warn(name, "two captures give different centres to the same samples; the later one's is used")
    return segments


def _utc(name: str, text: Any) -> datetime | None:
    try:
        return parse_utc(str(text)) if text else None
    except UserError as error:
        warn(name, f"core:datetime {error}, so it is not used")
        return None
