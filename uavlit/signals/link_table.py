"""The table of known links, which both the simulator and `find_links` read. docs/links.md describes its keys."""

import os
import tomllib
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from uavlit.errors import UserError
from uavlit.results import FIELD_LABELS

SHIPPED = Path(__file__).with_name("links.toml")
MAX_BYTES = 2**18


def _ordered(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError("a range is [least, greatest]")
    return span


def _bands(value: object) -> object:
    """`[2405, 2475]` would be read as two single channels."""
    if isinstance(value, list | tuple) and all(isinstance(band, list | tuple) for band in value):
        return value
    raise ValueError("each band needs brackets of its own, as in [[2405, 2475]]")


def _known(label: str) -> str:
    if label not in FIELD_LABELS:
        raise ValueError(f"choose from {', '.join(FIELD_LABELS)}")
    return label


def _printable(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).split())  # names that look the same are the same
    if not text.isprintable():
        raise ValueError("it holds a character that cannot be printed")
    return text


Number = Annotated[float, Field(ge=1e-4, le=1e8, strict=True)]
Span = Annotated[
    tuple[Number, Number],
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else (value, value)),
    AfterValidator(_ordered),
]
Text = Annotated[str, Field(max_length=60), AfterValidator(_printable)]
Count = Annotated[int, Field(ge=1, le=1000, strict=True)]


class KnownLink(BaseModel):
    """One row. A `Span` is written as one number, or as `[least, greatest]`."""

    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    name: Annotated[Text, Field(min_length=1)]
    mode: Text = ""
    is_uav: bool
    labels: Annotated[
        tuple[Annotated[str, AfterValidator(str.upper), AfterValidator(_known)], ...], Field(min_length=1)
    ]
    bandwidth_mhz: Span
    duration_ms: Span
    continuous: bool = False
    period_ms: Span | None = None
    second_packet_ms: Number | None = None
    slot_ms: Number | None = None
    packets_per_hop: Count | None = None
    bands_mhz: Annotated[tuple[Span, ...], BeforeValidator(_bands)] = ()
    grid_mhz: Number | None = None
    channel_count: Count | None = None
    weight: Annotated[float, Field(ge=0.5, le=1)] = 1.0
    symbol_rate_khz: Number | None = None
    deviation_khz: Number | None = None
    spreading_factor: Literal[5, 6, 7, 8, 9, 10, 11, 12] | None = None

    @property
    def title(self) -> str:
        return f"{self.name} {self.mode}".strip()

    @property
    def exact_period_s(self) -> float | None:
        """The period, where the row gives one and not a range."""
        return self.period_ms[0] / 1e3 if self.period_ms and self.period_ms[0] == self.period_ms[1] else None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.period_ms and self.duration_ms[0] > self.period_ms[1]:
            raise ValueError("duration_ms is longer than period_ms")
        if self.second_packet_ms and self.second_packet_ms >= 1e3 * (self.exact_period_s or 0):
            raise ValueError("second_packet_ms needs one period_ms, longer than itself")
        return self


def known_links(path: str | os.PathLike[str] | None = None) -> Sequence[KnownLink]:
    """The shipped rows, after those of the user's own file. A user's row replaces those of the same name and mode."""
    own = _read(Path(path)) if path else ()
    titles = {row.title for row in own}
    return (*own, *(row for row in _shipped() if row.title not in titles))


@cache
def _shipped() -> tuple[KnownLink, ...]:
    return _read(SHIPPED)


def _read(path: Path) -> tuple[KnownLink, ...]:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise UserError(f"{path}: a link table may hold at most {MAX_BYTES // 1024} KiB")
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not TOML in UTF-8: {error}") from None
    if set(document) != {"link"} or not isinstance(document["link"], list):
        raise UserError(f"{path}: a link table holds one or more rows, each under a line [[link]], and nothing else")
    return tuple(_row(entry, f"{path}, link {number}") for number, entry in enumerate(document["link"], 1))


def _row(entry: object, place: str) -> KnownLink:
    try:
        return KnownLink.model_validate(entry)
    except ValidationError as error:
        faults = error.errors()
        fault = next((fault for fault in faults if fault["type"] == "extra_forbidden"), faults[0])
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = f"no such key; choose from {', '.join(KnownLink.model_fields)}"
        elif fault["type"] == "tuple_type":
            cause = "it must be a list, in [ ]"
        elif fault["type"] == "missing" and len(fault["loc"]) > 1:
            cause = "a range is [least, greatest]"
        key = f", key {fault['loc'][0]!r}" if fault["loc"] else ""
        raise UserError(f"{place}{key}: {cause}") from None
