"""Files and streams of bare samples, and the sidecar that a PortaPack writes beside them."""

import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import numpy as np

from uavlit.errors import UserError
from uavlit.recordings.compressed import open_unpacked, unpacked_head, unpacked_name, unpacked_size
from uavlit.recordings.datatypes import Datatype
from uavlit.recordings.hertz import checked_frequency, checked_rate
from uavlit.recordings.names import Hints, named_datatype
from uavlit.recordings.plausibility import check_datatype
from uavlit.recordings.recording import Contents
from uavlit.recordings.sniffing import container_of, refuse_foreign
from uavlit.recordings.sources import Extent, FileSource, Opener, StreamSource

MAX_SIDECAR_BYTES = 2**20
_SIDECAR_KEYS = {"sample_rate": checked_rate, "center_frequency": checked_frequency}


class NoDatatypeError(UserError):
    """Nothing says how the samples are stored."""


def open_raw(path: Path, given: Datatype | None) -> Contents:
    """A file or a named pipe, of the datatype given or of the one that its name gives."""
    datatype = _required(str(path), given or named_datatype(path.name))
    if not path.is_file():
        return _piped(str(path), lambda: path.open("rb"), datatype, is_given=bool(given))
    return Contents(FileSource(str(path), lambda: path.open("rb"), datatype, [Extent(0, path.stat().st_size)]))


def open_compressed(path: Path, packing: str, given: Datatype | None) -> Contents:
    """With its length known it is a file like any other, and no live stream whose samples may be dropped."""
    name, head = str(path), unpacked_head(path, packing)
    if container := container_of(head):
        raise UserError(f"{name}: this is a compressed {container} file; unpack it first")
    refuse_foreign(name, head)
    datatype = _required(name, given or named_datatype(unpacked_name(path).name))
    return Contents(_Unpacked(path, packing, datatype))


class _Unpacked(FileSource):
    """Damage is raised after the samples that precede it."""

    def __init__(self, path: Path, packing: str, datatype: Datatype) -> None:
        size, self._damage = unpacked_size(path, packing)
        size -= size % datatype.sample_bytes if self._damage else 0
        super().__init__(str(path), partial(open_unpacked, path, packing), datatype, [Extent(0, size)])

    def chunks(self, start: int, stop: int | None, size: int) -> Iterator[np.ndarray]:
        yield from super().chunks(start, stop, size)
        if self._damage and stop in (None, self.sample_count):
            raise self._damage


def open_stdin(datatype: Datatype | None) -> Contents:
    if sys.stdin is None or sys.stdin.isatty():
        raise UserError("stdin: nothing is piped in; try `rtl_sdr - | uavlit scan - --datatype cu8 ...`")
    return _piped("stdin", lambda: nullcontext(sys.stdin.buffer), _required("stdin", datatype), is_given=True)


def _piped(name: str, opener: Opener, datatype: Datatype, is_given: bool) -> Contents:
    check = partial(check_datatype, name, datatype=datatype, is_given=is_given)
    return Contents(StreamSource(name, opener, datatype, check))


def _required(name: str, datatype: Datatype | None) -> Datatype:
    if not datatype:
        raise NoDatatypeError(f"{name}: the datatype is unknown; give --datatype (cu8, ci8, ci16_le, cf32_le, ...)")
    return datatype


def find_sidecar(path: Path) -> Path | None:
    """The `.TXT` beside a PortaPack's `.C8` or `.C16`."""
    if (path := unpacked_name(path)).suffix.lower() not in (".c8", ".c16"):
        return None
    return next((text for suffix in (".TXT", ".txt") if (text := path.with_suffix(suffix)).is_file()), None)


def read_sidecar(path: Path) -> Hints:
    """Lines such as `sample_rate=500000`. Other keys, such as a position, are of no use here."""
    if path.stat().st_size > MAX_SIDECAR_BYTES:
        raise UserError(f"{path}: a sidecar may have at most {MAX_SIDECAR_BYTES:,} bytes")
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeError:
        raise UserError(f"{path}: the sidecar is not UTF-8 text; save it as that") from None
    values: dict[str, float] = {}
    for number, line in enumerate(lines, start=1):
        key, *text = re.split("[=:]", line.partition("#")[0], maxsplit=1)
        if not (check := _SIDECAR_KEYS.get(key := key.strip().lower())):
            continue
        try:
            value = check("".join(text).strip().strip("\"'"))
        except UserError as error:
            raise UserError(f"{path}, line {number}: {error}") from None
        if values.setdefault(key, value) != value:
            raise UserError(f"{path}, line {number}: {key} is given twice, with different values")
    return Hints(values.get("sample_rate"), values.get("center_frequency"))
