"""Files and streams of bare samples, and the sidecar that a PortaPack writes beside them."""

import re
import sys
from contextlib import nullcontext
from pathlib import Path

from uavlit.errors import UserError
from uavlit.recordings.datatypes import CF32, Datatype, find_datatype
from uavlit.recordings.hertz import checked_frequency, checked_rate
from uavlit.recordings.names import Hints, is_gqrx
from uavlit.recordings.recording import Contents
from uavlit.recordings.sources import Extent, FileSource, StreamSource

MAX_SIDECAR_BYTES = 2**20
_SIDECAR_KEYS = {"sample_rate": checked_rate, "center_frequency": checked_frequency}


class NoDatatypeError(UserError):
    """Nothing says how the samples are stored."""


def open_raw(path: Path, datatype: Datatype | None) -> Contents:
    """A file or a named pipe, of `datatype` or of the one that its name gives."""
    datatype = _required(str(path), datatype or find_datatype(path.suffix) or (CF32 if is_gqrx(path.name) else None))
    if not path.is_file():
        return Contents(StreamSource(str(path), lambda: path.open("rb"), datatype))
    return Contents(FileSource(str(path), lambda: path.open("rb"), datatype, [Extent(0, path.stat().st_size)]))


def open_stdin(datatype: Datatype | None) -> Contents:
    if sys.stdin is None or sys.stdin.isatty():
        raise UserError("stdin: nothing is piped in; try `rtl_sdr - | uavlit scan - --datatype cu8 ...`")
    return Contents(StreamSource("stdin", lambda: nullcontext(sys.stdin.buffer), _required("stdin", datatype)))


def _required(name: str, datatype: Datatype | None) -> Datatype:
    if not datatype:
        raise NoDatatypeError(f"{name}: the datatype is unknown; give --datatype (cu8, ci8, ci16_le, cf32_le, ...)")
    return datatype


def find_sidecar(path: Path) -> Path | None:
    """The `.TXT` beside a PortaPack's `.C8` or `.C16`."""
    if path.suffix.lower() not in (".c8", ".c16"):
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
