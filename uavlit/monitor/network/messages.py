"""What nodes and the centre say to each other.

A node numbers its batches from 1 at each start, and repeats them until the centre says that they are on disk. The
centre takes them only in order, so each counts once. The broker need not keep anything.
"""

import re
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from uavlit.errors import UserError
from uavlit.monitor.records import Coverage, Receiver, first_fault, record_schema
from uavlit.results import Emission

BATCH_TOPIC, ACK_TOPIC = "uavlit/nodes/", "uavlit/acks/"  # each followed by the node's name
CENTER = "center"
MAX_BYTES, MAX_RECORDS = 2**18, 500
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")

Count = Annotated[int, Field(ge=0, lt=2**53)]
if TYPE_CHECKING:
    AnyRecord = Any
else:
    AnyRecord = record_schema()


class Message(BaseModel):
    """`boot` is new at each start of a node."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    version: Literal[1]
    boot: Annotated[str, Field(pattern=r"^[0-9a-f]{8,32}$")]
    sequence: Count


class Ack(Message):
    """The batches up to `sequence` are on disk."""


class Batch(Message):
    """`oldest` is the first batch that the node still holds, and `dropped` counts the decisions it had no room for."""

    oldest: Count
    dropped: Count
    last: bool
    receiver: AnyRecord
    records: Annotated[list[AnyRecord], Field(max_length=MAX_RECORDS)]

    @model_validator(mode="after")
    def _fusable(self) -> "Batch":
        if not (isinstance(self.receiver, Receiver) and self.receiver.start_utc and self.receiver.absolute):
            raise ValueError("receiver must be a receiver record with a start time and absolute frequencies")
        if not all(isinstance(record, Emission | Coverage) for record in self.records):
            raise ValueError("records must be emissions and coverage")
        return self


Kind = TypeVar("Kind", bound=Message)


def decode(kind: type[Kind], payload: bytes) -> Kind:
    if len(payload) > MAX_BYTES:
        raise UserError(f"it is over the limit of {MAX_BYTES:,} bytes")
    try:
        return kind.model_validate_json(payload)
    except ValidationError as error:
        raise UserError(first_fault(error)) from None


def checked_name(name: str) -> str:
    """A node's name is also its user name and a level of its topics."""
    if not NAME.fullmatch(name) or name == CENTER:
        raise UserError(f"a node's name is up to 64 of A-Z a-z 0-9 _ . - and not {CENTER!r}, so {name[:70]!r} is none")
    return name
