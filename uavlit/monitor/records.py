"""The typed JSON records that `scan --json` writes, `fuse` reads and nodes publish.

A stream is one record a line. A `receiver` record opens each recording and carries the format's version; the
`emission`, `coverage` and `link` records after it belong to it, and count their times from its start.
"""

import json
import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Union, cast

from uavlit.errors import RecordingWarning, UserError
from uavlit.results import Emission, Link

if TYPE_CHECKING:
    from pydantic import TypeAdapter, ValidationError

VERSION = 1
MAX_LINE_CHARACTERS = 2**28  # a link's line lists its emissions: this is over a million of them
MAX_SECONDS, MAX_HZ, MAX_DB = 1e10, 1e13, 1e3


@dataclass(frozen=True, slots=True)
class Receiver:
    """Who listened, and when its time 0 was (None where unknown).

    `band_hz` is the first band that it was tuned to. Unless `absolute`, frequencies are offsets from the centre.
    """

    name: str
    start_utc: datetime | None
    band_hz: tuple[float, float]
    absolute: bool
    version: int = VERSION


@dataclass(frozen=True, slots=True)
class Coverage:
    """The receiver listened to `band_hz` from `from_s` to `to_s`, and has reported all that ended by `to_s`."""

    from_s: float
    to_s: float
    band_hz: tuple[float, float]


Record = Receiver | Coverage | Emission | Link
TYPES = {Receiver: "receiver", Coverage: "coverage", Emission: "emission", Link: "link"}


def to_json(record: Record) -> str:
    """One line of JSON, without the line break."""
    return _ENCODER.encode({"type": TYPES[type(record)], **_plain(record)})


def from_json(line: str | bytes) -> Record:
    """The record on a line. Unknown keys are ignored, so that later writers may add some."""
    from pydantic import ValidationError

    try:
        return _reader().validate_json(line)
    except ValidationError as error:
        raise UserError(first_fault(error)) from None


def read_records(path: str | os.PathLike[str]) -> Iterator[Record]:
    """The records of a JSON Lines file. A bad line raises `UserError`, but a last one that was cut off only warns."""
    with Path(path).open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(iter(lambda: lines.readline(MAX_LINE_CHARACTERS), ""), 1):
            try:
                if line.strip():
                    yield from_json(line)
            except UserError as error:
                if number == 1 or line.rstrip(" ").endswith(("\n", "}")) or len(line) == MAX_LINE_CHARACTERS:
                    fault = f"{path}, line {number}: {error}; expected what `uavlit scan --json` writes, in UTF-8"
                    raise UserError(fault) from None
                warnings.warn(f"{path}: its last line is cut off, and is left out", RecordingWarning, stacklevel=2)


def record_schema() -> Any:
    """The pydantic type of a record, for the messages that hold some."""
    from pydantic import AfterValidator, Discriminator, Tag

    choices = tuple(Annotated[kind, Tag(name)] for kind, name in TYPES.items())
    by_type = Discriminator(
        lambda record: str(record.get("type")) if isinstance(record, dict) else None,
        custom_error_type="record_type",
        custom_error_message=f"its type is none of {', '.join(TYPES.values())}",
    )
    return Annotated[Union[choices], by_type, AfterValidator(_checked)]  # noqa: UP007


def first_fault(error: "ValidationError") -> str:
    """A validation error as one line, which does not repeat the input."""
    fault = error.errors(include_url=False, include_input=False)[0]
    place = ".".join(str(part) for part in fault["loc"] if str(part).isprintable())[:80]
    return f"{place}{': ' if place else ''}{fault['msg'].removeprefix('Value error, ')}"


def _checked(record: Record) -> Record:
    if isinstance(record, Emission):
        _require(0 < record.duration_s < MAX_SECONDS and abs(record.start_s) < MAX_SECONDS, "times are out of range")
        _require(-MAX_HZ < record.low_hz < record.high_hz < MAX_HZ, "low_hz must lie below high_hz, both in range")
        _require(0 <= record.confidence <= 1, "confidence must lie in 0..1")
        _require(abs(record.power_db) < MAX_DB and abs(record.snr_db) < MAX_DB, "levels are out of range")
        _require(0 < len(record.label) <= 32 and record.label.isprintable(), "a label is 1 to 32 printable characters")
    if isinstance(record, Coverage):
        _require(-MAX_SECONDS < record.from_s <= record.to_s < MAX_SECONDS, "from_s must not lie after to_s")
    if isinstance(record, Coverage | Receiver):
        _require(-MAX_HZ < record.band_hz[0] < record.band_hz[1] < MAX_HZ, "band_hz must be [low, high]")
    if isinstance(record, Receiver):
        _require(record.version == VERSION, f"it has version {record.version}, and this uavlit reads {VERSION}")
        _require(not record.start_utc or record.start_utc.tzinfo is not None, "start_utc needs a time zone, such as Z")
    return record


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


@cache
def _reader() -> "TypeAdapter[Record]":
    from pydantic import ConfigDict, TypeAdapter

    return TypeAdapter(record_schema(), config=ConfigDict(allow_inf_nan=False))


@cache
def _keys(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind))


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {key: getattr(value, key) for key in _keys(cast(type, type(value)))}
    return value.isoformat() if isinstance(value, datetime) else value.item()  # else a NumPy scalar


_ENCODER = json.JSONEncoder(default=_plain, allow_nan=False)
