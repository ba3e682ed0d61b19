"""Opening a recording of any format. Arguments outrank its metadata, which outranks its name."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from uavlit.errors import UserError
from uavlit.recordings.arrays import open_npy
from uavlit.recordings.datatypes import Datatype, parse_datatype
from uavlit.recordings.hertz import checked_frequency, checked_rate
from uavlit.recordings.matlab import open_mat
from uavlit.recordings.names import Hints, parse_name
from uavlit.recordings.plausibility import CHECKED_BYTES, check_datatype
from uavlit.recordings.raw import NoDatatypeError, find_sidecar, open_compressed, open_raw, open_stdin, read_sidecar
from uavlit.recordings.recording import Contents, Recording, Segment, checked_chunks, warn
from uavlit.recordings.sdrangel import open_sdriq
from uavlit.recordings.sniffing import SNIFF_BYTES, container_of, refuse_foreign
from uavlit.recordings.sources import FileSource

_ARCHIVE_ENDINGS = (".sigmf", ".sigmf.gz", ".sigmf.xz", ".sigmf.zip")
_CONTAINER_SUFFIXES = {".wav": "WAV", ".npy": "NumPy", ".mat": "MATLAB"}
_SOUND, _ARRAYS = ("WAV", "sound"), ("NumPy", "MATLAB", "MATLAB 7.3")


def open_recording(
    path: str | os.PathLike[str],
    sample_rate: float | str | None = None,
    center_frequency: float | str | None = None,
    datatype: str | None = None,
    channel: int | None = None,
) -> Recording:
    """Open a file, or stdin for `-`, reading only enough samples to check their datatype.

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
        container = None if path == "-" else _container(Path(path))
        contents = open_stdin(datatype) if path == "-" else _open_path(Path(path), container, datatype, channel)
        source = contents.source
        if source.sample_count == 0:
            raise UserError(f"{name}: the recording is empty: it holds no whole sample")
        if container in _SOUND and not (source.datatype.is_complex or accept_audio or datatype):
            raise UserError(f"{name}: this is mono audio, not I/Q; record the receiver's baseband, in two channels")
        if channel and container not in ("SigMF", "tar"):
            raise UserError(f"{name}: there is no channel {channel}; --channel is for multi-channel SigMF")
        if container in _ARRAYS:
            if datatype and datatype != source.datatype:
                warn(name, f"the array is {source.datatype.name}, so the datatype given is not used")
        elif isinstance(source, FileSource):
            check_datatype(name, source.head(CHECKED_BYTES), source.datatype, is_given=bool(datatype))
    except OSError as error:
        raise UserError(f"{error.filename or path}: {(error.strerror or str(error)).lower()}") from None
    return name, contents


def _container(path: Path) -> str | None:
    """The format, by the files beside it, its first bytes or its name. Raw samples have none."""
    if path.is_dir():
        raise UserError(f"{path}: this is a folder; give the recordings in it")
    if _sigmf_metadata(path):
        return "SigMF"
    size = path.stat().st_size
    if not path.is_file():
        return None
    if not size:
        raise UserError(f"{path}: the file is empty")
    if path.name.lower().endswith(_ARCHIVE_ENDINGS):
        return "tar"
    if container := container_of(head := _head(path)):
        return container
    # Path.is_file raises where the longer name is too long.
    if os.path.isfile(beside := _detached_headers(path)) and container_of(_head(beside)) == "GNU Radio":  # noqa: PTH113
        return "GNU Radio, detached"
    refuse_foreign(str(path), head)
    return "SDRangel" if path.suffix.lower() == ".sdriq" else None


def _open_path(path: Path, container: str | None, datatype: Datatype | None, channel: int | None) -> Contents:
    # Most readers are imported here, because their libraries are slow to load.
    match container:
        case "SigMF" | "tar":
            from uavlit.recordings.captures import open_archive, open_pair

            meta_path = _sigmf_metadata(path)
            return open_pair(meta_path, datatype, channel) if meta_path else open_archive(path, datatype, channel)
        case "WAV" | "sound":
            from uavlit.recordings.wav import open_sound, open_wav

            return open_wav(path, datatype) if container == "WAV" else open_sound(path)
        case "GNU Radio" | "GNU Radio, detached":
            from uavlit.recordings.gnuradio import open_file_meta

            if container != "GNU Radio":
                return open_file_meta(path, _detached_headers(path), datatype)
            return open_file_meta(path.with_suffix("") if path.suffix == ".hdr" else path, path, datatype)
        case "MATLAB 7.3":
            from uavlit.recordings.matlab73 import open_mat73

            return open_mat73(path)
        case "MATLAB":
            return open_mat(path)
        case "NumPy":
            return open_npy(path)
        case "SDRangel":
            return open_sdriq(path, datatype)
        case "gzip" | "xz":
            return open_compressed(path, container, datatype)
    if not datatype and path.is_file() and (expected := _CONTAINER_SUFFIXES.get(path.suffix.lower())):
        raise UserError(f"{path}: it has no {expected} header; it is damaged, or is raw and needs --datatype")
    return open_raw(path, datatype)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(SNIFF_BYTES)


def _detached_headers(path: Path) -> Path:
    return path.with_name(f"{path.name}.hdr")


def _sigmf_metadata(path: Path) -> Path | None:
    """The metadata of a SigMF pair, given either of its files or their common stem."""
    if path.suffix.lower() == ".sigmf-meta":
        return path
    stem = path.with_suffix("") if path.suffix.lower() == ".sigmf-data" else None if path.exists() else path
    return meta if stem and (meta := stem.with_name(f"{stem.name}.sigmf-meta")).is_file() else None
