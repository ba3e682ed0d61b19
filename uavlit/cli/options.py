"""The flags that several commands share."""

import argparse
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from uavlit.errors import UserError
from uavlit.recordings.hertz import checked_frequency, checked_rate


def _flag_type(parse: Callable[[str], float]) -> Callable[[str], float]:
    def parse_flag(text: str) -> float:
        try:
            return parse(text)
        except UserError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parse_flag


# For `type=`. Both take 2400000, 2.4e6, 2.4M, 2M4 and 2.4MHz.
rate = _flag_type(checked_rate)
frequency = _flag_type(checked_frequency)


def add_datatype(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--datatype", metavar="TYPE", help="cu8, ci8, ci16_le, cf32_le, ... (default: from the file)")


def add_recording_flags(parser: argparse.ArgumentParser) -> None:
    """`sample_rate`, `center_frequency` and `datatype`, as `open_recording` takes them."""
    parser.add_argument("--sample-rate", type=rate, metavar="RATE", help="such as 2.4M (default: from the file)")
    parser.add_argument(
        "--center-frequency",
        "--centre-frequency",
        type=frequency,
        metavar="HZ",
        help="such as 433.92M (default: from the file; where it is unknown, frequencies are offsets)",
    )
    add_datatype(parser)


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", default="field", metavar="NAME_OR_PATH", help="a shipped model or a checkpoint (default: field)"
    )


def printable(text: str) -> str:
    """`text` with what a terminal would obey or refuse, such as an escape or a stray byte in a name, spelt out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def say(message: object) -> None:
    """One line on stderr."""
    print(f"uavlit: {printable(str(message))}", file=sys.stderr)


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Show each warning, such as that a file is truncated, as one line on stderr."""
    from uavlit.recordings.recording import RecordingWarning  # keeps NumPy out of --help

    with warnings.catch_warnings():
        warnings.simplefilter("always", RecordingWarning)
        warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
        yield
