"""The fields of a SigMF document that uavlit relies on, checked as it is parsed."""

import json
from typing import Annotated, Any, BinaryIO

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from uavlit.errors import UserError
from uavlit.recordings.hertz import MAX_HZ

META_SUFFIX, DATA_SUFFIX = ".sigmf-meta", ".sigmf-data"
MAX_METADATA_BYTES = 2**27
MAX_CONTAINERS = 1_000_000  # each takes far more room in memory than in the file
MAX_NESTING = 64

Index = Annotated[int, Field(ge=0, lt=2**63)]
Hertz = Annotated[float, Field(ge=-MAX_HZ, le=MAX_HZ)]


class _Section(BaseModel):
    model_config = ConfigDict(alias_generator=lambda field: f"core:{field}")


class Global(_Section):
    datatype: str | None = None
    sample_rate: float | None = None
    num_channels: int = Field(1, ge=1)
    offset: Index = 0
    dataset: str | None = None
    trailing_bytes: Index = 0
    sha512: str | None = None
    extensions: Any = None  # a list, but a mapping before SigMF 1.0


class Capture(_Section):
    sample_start: Index = 0
    frequency: Hertz | None = None
    time: Any = Field(None, alias="core:datetime")  # often malformed, and no reason to refuse the samples
    global_index: Index | None = None
    header_bytes: Index = 0


class Annotation(_Section):
    sample_start: Index
    sample_count: Index | None = None
    freq_lower_edge: Hertz | None = None
    freq_upper_edge: Hertz | None = None
    label: str | None = None
    description: str | None = None
    generator: str | None = None
    confidence: float = Field(1.0, alias="uavlit:confidence")
    power_db: float = Field(float("nan"), alias="uavlit:power_db")
    snr_db: float = Field(float("nan"), alias="uavlit:snr_db")


class Metadata(BaseModel):
    header: Global = Field(alias="global")
    captures: list[Capture] = Field([], fail_fast=True)
    annotations: list[Annotation] = Field([], fail_fast=True)


def load_document(name: str, file: BinaryIO) -> dict[str, Any]:
    """The JSON of a `.sigmf-meta` file."""
    if len(text := file.read(MAX_METADATA_BYTES + 1)) > MAX_METADATA_BYTES:
        raise UserError(f"{name}: SigMF metadata may have at most {MAX_METADATA_BYTES:,} bytes")
    if text.count(b"{") + text.count(b"[") > MAX_CONTAINERS:
        raise UserError(f"{name}: SigMF metadata may have at most {MAX_CONTAINERS:,} objects and arrays")
    too_deep = UserError(f"{name}: SigMF metadata may nest at most {MAX_NESTING} deep")
    try:
        document = json.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise UserError(
            f"{name}: the SigMF metadata is {'truncated or not valid JSON' if text else 'empty'}: {error}"
        ) from None
    if not isinstance(document, dict):
        raise UserError(f"{name}: SigMF metadata is a JSON object with global, captures and annotations")
    level: list[Any] = [document]
    for _ in range(MAX_NESTING):
        children = (child for node in level for child in (node.values() if isinstance(node, dict) else node))
        level = [child for child in children if isinstance(child, dict | list)]
    if level:
        raise too_deep
    return document


def parse_document(name: str, document: dict[str, Any]) -> Metadata:
    try:
        return Metadata.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"{name}: SigMF field {'/'.join(map(str, first['loc']))}: {first['msg'].lower()}") from None
