"""Text in a CSV file, kept as text."""

import re

_FORMULA = re.compile(r"[\t\r]|\s*[-+=@]")
_NUMBER = re.compile(r"[-+]\d*\.?\d+(e[-+]?\d+)?")


def inert(cell: object) -> object:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
