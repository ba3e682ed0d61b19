"""Opening a recording of any format. Arguments outrank its metadata, which outranks its name."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from uavlit.errors import UserError
from uavlit.recordings.arrays import open_mat, open_npy
from uavlit.recordings.datatypes import Datatype, parse_datatype
from uavlit.recordings.hertz import checked_frequency, checked_rate
from uavlit.recordings.names import Hints, parse_name
from uavlit.recordings.raw import NoDatatypeError, find_sidecar, open_raw, open_stdin, read_sidecar
from uavlit.recordings.recording import Contents, Recording, Segment, checked_chunks, warn
from uavlit.recordings.sniffing import SNIFF_BYTES, container_of, refuse_foreign

_ARCHIVE_ENDINGS = (".sigmf", ".sigmf.gz", ".sigmf.xz", ".sigmf.zip")
_CONTAINER_SUFFIXES = {".wav": "WAV", ".npy": "NumPy", ".mat": "MATLAB"}


def open_recording(
    path: str | os.PathLike[str],
    sample_rate: float | str | None = None,
    center_frequency: float | str | None = None,
    datatype: str | None = None,
    channel: int | None = None,
) -> Recording:
    """Open a file, or stdin for `-`, without reading its samples.

    In a recording that is retuned, `center_frequency` is that of the first segment, and the others move with it.
    """
    rate_hz = None if sample_rate is None else checked_rate(sample_rate)
    center_hz = None if center_frequency is None else checked_frequency(center_frequency)
    try:
        name, contents = _open(path, datatype, channel, accept_audio=False)
    except NoDatatypeError as error:
        is_rate_known = rate_hz or parse_name(Path(path).name).sample_rate_hz
        raise UserError(f"{error}{'' if is_rate_known else ' and --sample-rate (such as 2.4M)'}") from None
    hints, sidecar = parse_name(Path(name).name, contents.sample_rate_hz), find_sidecar(Path(name))
    if sidecar and None in (rate_hz, center_hz):
        beside = read_sidecar(sidecar)
        hints = Hints(beside.sample_rate_hz or hints.sample_rate_hz, beside.center_hz or hints.center_hz)
    if not (rate_hz := rate_hz or contents.sample_rate_hz or hints.sample_rate_hz):
        raise UserError(f"{name}: the sample rate is unknown; give --sample-rate (such as 2.4M)")
    try:
        rate_hz = checked_rate(rate_hz)
    except UserError as error:
        raise UserError(f"{name}: {error}; give --sample-rate") from None
    files = () if name == "stdin" and path == "-" else (Path(path), *contents.files, *filter(None, [sidecar]))
    return Recording(name, contents.source, rate_hz, _tuned(contents, center_hz, hints), contents.metadata, files)


def read_chunks(
    path: str | os.PathLike[str], datatype: str | None, size: int, channel: int | None = None
) -> Iterator[np.ndarray]:
    """A file's samples, `size` at a time, as complex64 or float32. It is opened at once, and needs no sample rate."""
    name, contents = _open(path, datatype, channel, accept_audio=True)
    return checked_chunks(name, contents.source, 0, None, size)


def _tuned(contents: Contents, center_hz: float | None, hints: Hints) -> tuple[Segment, ...]:
    segments = contents.segments or (Segment(0, contents.source.sample_count),)
    first_hz = segments[0].center_hz
    if center_hz is None and all(segment.center_hz is None for segment in segments):
        center_hz = hints.center_hz
    if center_hz is not None:
        steps_hz = [0 if first_hz is None or s.center_hz is None else s.center_hz - first_hz for s in segments]
        segments = tuple(replace(s, center_hz=center_hz + step) for s, step in zip(segments, steps_hz, strict=True))
    return (replace(segments[0], start_utc=segments[0].start_utc or hints.start_utc), *segments[1:])


def _open(
    path: str | os.PathLike[str], datatype_name: str | None, channel: int | None, accept_audio: bool
) -> tuple[str, Contents]:
    is_left_to_header = datatype_name is None or datatype_name.lower().startswith("wav")
    datatype = None if is_left_to_header else parse_datatype(str(datatype_name))
    name = "stdin" if path == "-" else str(path)
    try:
        contents = open_stdin(datatype) if path == "-" else _open_path(Path(path), datatype, channel, accept_audio)
    except OSError as error:
        raise UserError(f"{error.filename or path}: {(error.strerror or str(error)).lower()}") from None
    if contents.source.sample_count == 0:
        raise UserError(f"{path}: the recording is empty: it holds no whole sample")
    if channel and not contents.metadata:
        raise UserError(f"{name}: there is no channel {channel}; --channel is for multi-channel SigMF")
    return name, contents


def _open_path(path: Path, datatype: Datatype | None, channel: int | None, accept_audio: bool) -> Contents:
    # The readers of SigMF and of sound are imported here because their libraries are slow to load.
    if path.is_dir():
        raise UserError(f"{path}: this is a folder; give the recordings in it")
    if meta_path := _sigmf_metadata(path):
        from uavlit.recordings.captures import open_pair

        return open_pair(meta_path, datatype, channel)
    size = path.stat().st_size
    if not path.is_file():
        return open_raw(path, datatype)
    if not size:
        raise UserError(f"{path}: the file is empty")
    with path.open("rb") as file:
        head = file.read(SNIFF_BYTES)
    container = container_of(head)

    if container == "tar" or path.name.lower().endswith(_ARCHIVE_ENDINGS):
        from uavlit.recordings.captures import open_archive

        return open_archive(path, datatype, channel)
    if container in ("WAV", "sound"):
        from uavlit.recordings.wav import open_sound, open_wav

        contents = open_wav(path, datatype) if container == "WAV" else open_sound(path)
        if not (contents.source.datatype.is_complex or accept_audio or datatype):
            raise UserError(f"{path}: this is mono audio, not I/Q; record the receiver's baseband, in two channels")
        return contents
    if container:
        contents = open_npy(path) if container == "NumPy" else open_mat(path)
        if datatype and datatype != contents.source.datatype:
            warn(str(path), f"the array is {contents.source.datatype.name}, so the datatype given is not used")
        return contents

    refuse_foreign(str(path), head)
    if not datatype and (expected := _CONTAINER_SUFFIXES.get(path.suffix.lower())):
        raise UserError(f"{path}: it has no {expected} header; it is damaged, or is raw and needs --datatype")
    return open_raw(path, datatype)


def _sigmf_metadata(path: Path) -> Path | None:
    """The metadata of a SigMF pair, given either of its files or their common stem."""
    if path.suffix.lower() == ".sigmf-meta":
        return path
    stem = path.with_suffix("") if path.suffix.lower() == ".sigmf-data" else None if path.exists() else path
    return meta if stem and (meta := stem.with_name(f"{stem.name}.sigmf-meta")).is_file() else None
