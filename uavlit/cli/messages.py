"""What commands say on stderr."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from uavlit.errors import RecordingWarning


def printable(text: str) -> str:
    """`text` with what a terminal would obey or refuse, such as an escape or a stray byte in a name, spelt out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def say(message: object) -> None:
    """One line on stderr."""
    print(f"uavlit: {printable(str(message))}", file=sys.stderr)


def replace_closed_streams() -> None:
    """After `>&-` or `2>&-` Python has None for the stream, which is then as good as /dev/null."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115


def discard_stdout() -> None:
    """After its pipe has closed, so that later writes and Python's last flush do not fail too."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def plain_warnings() -> Iterator[list[str]]:
    """Show each warning about a recording as one line, and gather those of the block."""
    said, show_as_usual = [], warnings.showwarning

    def show(message: Warning | str, *details: Any, **named: Any) -> None:
        if isinstance(message, RecordingWarning):
            said.append(str(message))
            say(f"warning: {message}")
        else:
            show_as_usual(message, *details, **named)

    with warnings.catch_warnings():
        warnings.simplefilter("always", RecordingWarning)
        warnings.showwarning = show
        yield said
