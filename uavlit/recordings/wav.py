"""Sound files whose two channels are I and Q: WAV and RF64, and others that libsndfile reads, such as FLAC."""

import io
import os
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile

from uavlit.errors import UserError
from uavlit.recordings.datatypes import CF32, RF32, Datatype
from uavlit.recordings.hertz import format_hertz
from uavlit.recordings.names import parse_name
from uavlit.recordings.recording import Contents, Segment, Source, obeyed, read_span, warn
from uavlit.recordings.riff import walk_riff
from uavlit.recordings.sources import FileSource

_COMPONENTS = {"PCM_U8": "u1", "PCM_16": "<i2", "PCM_32": "<i4", "FLOAT": "<f4", "DOUBLE": "<f8"}
_AUXI_CENTER = slice(32, 36)  # after two Windows SYSTEMTIMEs
_NAME_ROUNDING = 0.02  # as in 5.8GHz for 5.74


def open_wav(path: Path, datatype: Datatype | None) -> Contents:
    """Read the format with libsndfile, and the samples from wherever they really lie."""
    name = str(path)
    with path.open("rb") as file:
        riff = walk_riff(name, file, path.stat().st_size)
    if b"fmt " not in riff.chunks or not riff.data:
        raise UserError(f"{name}: the WAV file is truncated or damaged: it has no format or no data chunk")
    with _sound_file(name, _header_alone(riff.chunks[b"fmt "])) as sound:
        rate_hz, is_complex, subtype = sound.samplerate, _is_complex(name, sound.channels), sound.subtype
    source: Source
    if subtype in _COMPONENTS:
        stated = Datatype(np.dtype(_COMPONENTS[subtype]), is_complex)
        source = FileSource(name, lambda: path.open("rb"), obeyed(name, stated, datatype), riff.data)
    else:
        source = SoundSource(path)
        if datatype:
            warn(name, f"its samples are {subtype}, so the datatype given is not used")
        block_bytes = int.from_bytes(riff.chunks[b"fmt "][12:14], "little")
        if (source.sample_count or 0) < sum(extent.size for extent in riff.data) // max(1, block_bytes):
            raise UserError(f"{name}: {subtype} samples cannot be read whole from under a header that is wrong")
    _refuse_twin_channels(name, source)
    center_hz = _center_hz(path, riff.chunks.get(b"auxi", b""), rate_hz)
    return Contents(source, rate_hz, (Segment(0, source.sample_count, center_hz),))


def open_sound(path: Path) -> Contents:
    source = SoundSource(path)
    _refuse_twin_channels(str(path), source)
    return Contents(source, source.sample_rate_hz)


class SoundSource:
    """Samples that libsndfile has to decode, such as 24-bit or FLAC ones."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with _sound_file(str(path), path) as sound:
            self.datatype = CF32 if _is_complex(str(path), sound.channels) else RF32
            self.sample_count: int | None = sound.frames
            self.sample_rate_hz = sound.samplerate

    def chunks(self, start: int, stop: int | None, size: int) -> Iterator[np.ndarray]:
        with _sound_file(str(self.path), self.path) as sound:
            stop = sound.frames if stop is None else stop
            sound.seek(min(start, stop))
            for first in range(start, stop, size):
                frames = sound.read(min(size, stop - first), dtype="float32")
                if len(frames) < min(size, stop - first):
                    raise UserError(f"{self.path}: truncated at sample {first + len(frames):,} of {sound.frames:,}")
                yield self.datatype.decode(frames.reshape(-1))


@contextmanager
def _sound_file(name: str, file: Path | io.BytesIO) -> Iterator[soundfile.SoundFile]:
    """libsndfile opens a path itself: on Windows its C runtime may not know Python's file descriptors."""
    if isinstance(file, Path) and file.suffix.lower() == ".raw":  # which soundfile takes to have no header
        raise UserError(f"{name}: this is a sound file, not raw samples; rename it to end in .wav or .flac")
    is_posix_path = isinstance(file, Path) and os.name == "posix"  # where a name need not be text
    try:
        with soundfile.SoundFile(os.fsencode(str(file)) if is_posix_path else file) as sound:
            yield sound
    except soundfile.LibsndfileError as error:
        raise UserError(f"{name}: truncated, damaged or of an unknown encoding: {error.error_string}") from None


def _header_alone(format_chunk: bytes) -> io.BytesIO:
    body = b"WAVEfmt " + struct.pack("<I", len(format_chunk)) + format_chunk + b"data" + bytes(4)
    return io.BytesIO(b"RIFF" + struct.pack("<I", len(body)) + body)


def _is_complex(name: str, channels: int) -> bool:
    if channels > 2:
        raise UserError(f"{name}: it has {channels} channels, and I/Q has two")
    return channels == 2


def _refuse_twin_channels(name: str, source: Source) -> None:
    """Receivers save demodulated audio as stereo too."""
    samples = read_span(name, source, (source.sample_count or 0) // 2, 2**14)
    if source.datatype.is_complex and np.array_equal(samples.real, samples.imag) and len(np.unique(samples)) > 8:
        raise UserError(f"{name}: its two channels are the same, so it is audio and not I/Q")


def _center_hz(path: Path, auxi: bytes, rate_hz: float) -> float | None:
    """The header's centre. Its 32 bits wrap around at 4.29 GHz, which only the name can show."""
    stated_hz, named_hz = _auxi_center(auxi), parse_name(path.name, rate_hz).center_hz
    if stated_hz is None or named_hz is None:
        return stated_hz
    unwrapped_hz = stated_hz + max(0, round((named_hz - stated_hz) / 2**32)) * 2**32
    if abs(unwrapped_hz - named_hz) <= max(rate_hz / 2, _NAME_ROUNDING * named_hz):
        return unwrapped_hz
    used_hz = named_hz if named_hz >= 2**32 > stated_hz else stated_hz
    says = f"its header says {format_hertz(stated_hz)} and its name {format_hertz(named_hz)}"
    warn(str(path), f"{says}; the centre is {format_hertz(used_hz)} unless --center-frequency is given")
    return used_hz


def _auxi_center(auxi: bytes) -> float | None:
    """The centre in the chunk that SDR#, HDSDR and SpectraVue add. SDR Console puts XML there, in UTF-16."""
    if len(auxi) >= _AUXI_CENTER.stop and int.from_bytes(auxi[2:4], "little") <= 12:  # a month
        return int.from_bytes(auxi[_AUXI_CENTER], "little") or None
    match = re.search(rb"RadioCenterFreq=[\"'](\d{1,12})[\"'.]", auxi.replace(b"\0", b""))
    return (match and float(match[1])) or None
