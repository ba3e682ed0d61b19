"""Recognising bare VITA 49 packets, which begin with no magic number."""

import struct

_MOST_PACKETS, _FEWEST_STEPS, _STEPPING_SHARE = 32, 3, 0.55
_LAST_TYPE, _TYPES_WITHOUT_STREAM = 7, (0, 2)


def is_vita49(head: bytes) -> bool:
    """The standard is big-endian, but some recorders write their host's order."""
    return any(_counts_packets(head, order) for order in "><")


def _counts_packets(head: bytes, order: str) -> bool:
    """Whether each packet's size leads to another, and those of one stream and kind count up, modulo 16."""
    latest: dict[tuple[int, int, int], int] = {}
    position = steps = packets = 0
    while packets < _MOST_PACKETS and position + 8 <= len(head):
        word, stream = struct.unpack_from(f"{order}II", head, position)
        kind, count, words = word >> 28, word >> 16 & 15, word & 0xFFFF
        if kind > _LAST_TYPE or words < 2:
            return False
        key = word >> 20, words, 0 if kind in _TYPES_WITHOUT_STREAM else stream
        steps += latest.get(key) == (count - 1) % 16
        latest[key], position, packets = count, position + 4 * words, packets + 1
    return steps >= max(_FEWEST_STEPS, _STEPPING_SHARE * packets)
