"""Frequencies and rates as people write them."""

import re
from decimal import Decimal

from uavlit.errors import UserError

MAX_HZ = 1e12  # SigMF's own limit
_EXPONENTS = {"": 0, "k": 3, "m": 6, "g": 9}
_QUANTITY = re.compile(
    r"(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?)\s*(?P<prefix>[kmg]?)(?P<decimals>\d*)\s*(?:hz|sps|s/s)?",
    re.IGNORECASE,
)


def parse_hertz(text: str) -> float:
    """The value of `2400000`, `2.4e6`, `2.4M`, `2M4`, `433.92 MHz` or `250 ksps`. Either case of M is mega."""
    match = _QUANTITY.fullmatch(text.strip()) if len(text) < 100 else None
    if not match or (match["decimals"] and not (match["prefix"] and match["number"].isdecimal())):
        raise UserError(f"{text[:40]!r} is not a number such as 2400000, 2.4e6 or 2.4M")
    number = f"{match['number']}.{match['decimals']}" if match["decimals"] else match["number"]
    return float(Decimal(number).scaleb(_EXPONENTS[match["prefix"].lower()]))


def checked_rate(rate: float | str) -> float:
    """A sample rate in samples a second, refused unless a receiver could have it."""
    rate_hz = parse_hertz(rate) if isinstance(rate, str) else float(rate)
    if not 1e-3 <= rate_hz <= MAX_HZ:
        raise UserError(f"the sample rate must be positive, from 0.001 to 1e12, not {rate_hz:g}")
    return rate_hz


def checked_frequency(frequency: float | str) -> float:
    """A centre frequency in Hz, refused unless SigMF can hold it."""
    frequency_hz = parse_hertz(frequency) if isinstance(frequency, str) else float(frequency)
    if not abs(frequency_hz) <= MAX_HZ:
        raise UserError(f"the centre frequency must be within 1e12 Hz of zero, not {frequency_hz:g}")
    return frequency_hz


def format_hertz(value: float, unit: str = "Hz", digits: int = 9) -> str:
    """`433.92 MHz`, `2457.5 MHz` or, with a `unit` of S/s, `250 kS/s`."""
    scale, prefix = (1e6, "M") if abs(value) >= 1e6 else (1e3, "k") if abs(value) >= 1e3 else (1, "")
    return f"{value / scale:.{digits}g} {prefix}{unit}"
