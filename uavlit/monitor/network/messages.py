"""What nodes and centres say to each other.

A node numbers its batches from 1 at each start, and keeps them until each centre says that they are on disk. A centre
takes them only in order, so each counts once. The broker need not keep anything. Keys with a default may be absent.
"""

import re
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from uavlit.errors import UserError
from uavlit.monitor.records import Coverage, Receiver, first_fault, record_schema
from uavlit.results import Emission

NODES, ACKS = "nodes", "acks"  # the level of a topic between the prefix and the node's name
CENTER = "center"
MAX_BYTES, MAX_RECORDS = 2**18, 500  # that a centre takes
BATCH_BYTES = 30_000  # of records, after which a node ends a batch: its message then stays under 32 KiB
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")

Count = Annotated[int, Field(ge=0, lt=2**53)]
if TYPE_CHECKING:
    AnyRecord = Any
else:
    AnyRecord = record_schema()


class Message(BaseModel):
    """`boot` is new at each start of a node. `turn` counts its messages, repeats too, and a centre echoes it."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    version: Literal[1]
    boot: Annotated[str, Field(pattern=r"^[0-9a-f]{8,32}$")]
    sequence: Count
    turn: Count = 0


class Ack(Message):
    """The batches up to `sequence` are on the disk of `center`, but for `missed` decisions that never reached it.

    The node's clock is `clock_s` ahead of the centre's, and its last batch was `late_s` too late to be fused.
    """

    center: Annotated[str, Field(pattern=r"^[0-9a-f]{0,32}$")] = ""
    missed: Count = 0
    clock_s: float | None = None
    late_s: float = 0.0


class Batch(Message):
    """`oldest` is the first batch that the node still holds, and `dropped` counts the decisions it had no room for.

    `before` counts the decisions of the earlier batches. Batch 0 is empty, and only asks for an acknowledgement.
    """

    oldest: Count
    dropped: Count
    last: bool
    before: Count = 0
    sent_unix_s: Annotated[float, Field(gt=-1e12, lt=1e12)] | None = None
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
    """A node's name is also its usual user name, and a level of its topics."""
    if not NAME.fullmatch(name) or name == CENTER:
        raise UserError(f"a node's name is up to 64 of A-Z a-z 0-9 _ . - and not {CENTER!r}, so {name[:70]!r} is none")
    return name
