"""GNU Radio's serialized polymorphic types (PMT), as its File Meta Sink writes them. They are big-endian."""

import struct
from typing import Any, BinaryIO

_CONSTANTS = {0x00: True, 0x01: False, 0x06: None}
_NUMBERS = {0x03: ">i", 0x04: ">d", 0x0B: ">Q", 0x0D: ">q"}
_SYMBOL, _COMPLEX, _UNIFORM_VECTOR = 0x02, 0x05, 0x0A
_PAIRS, _SEQUENCES = (0x07, 0x09), (0x08, 0x0C)  # a pair or a dictionary; a vector or a tuple
_ITEM_BYTES = (1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 16)  # of each kind of uniform vector


def read_dict(file: BinaryIO) -> dict[str, Any]:
    """The dictionary that starts here, which is a list of pairs. Anything else raises `ValueError`."""
    try:
        entries, rest = {}, _read(file)
        while rest is not None:
            (key, value), rest = rest
            entries[key] = value
    except (struct.error, TypeError, IndexError, RecursionError):
        raise ValueError("not a PMT dictionary") from None
    return entries


def _read(file: BinaryIO) -> Any:
    """Pairs, vectors and tuples come as tuples, and uniform vectors as their bytes."""
    tag = _number(file, "B")
    if tag in _CONSTANTS:
        return _CONSTANTS[tag]
    if tag in _NUMBERS:
        return _number(file, _NUMBERS[tag])
    if tag == _SYMBOL:
        return file.read(_number(file, ">H")).decode(errors="replace")
    if tag == _COMPLEX:
        return complex(_number(file, ">d"), _number(file, ">d"))
    if tag in _PAIRS:
        return _read(file), _read(file)
    if tag in _SEQUENCES:
        return tuple(_read(file) for _ in range(_number(file, ">I")))
    if tag == _UNIFORM_VECTOR:
        size = _ITEM_BYTES[_number(file, "B") & 0x7F] * _number(file, ">I")
        file.read(_number(file, "B"))  # padding
        return file.read(size)
    raise ValueError(f"unknown PMT tag {tag}")


def _number(file: BinaryIO, layout: str) -> Any:
    return struct.unpack(layout, file.read(struct.calcsize(layout)))[0]
