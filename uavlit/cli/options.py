"""The flags that several commands share."""

import argparse
from collections.abc import Callable

from uavlit.errors import UserError
from uavlit.recordings.hertz import checked_frequency, checked_rate
from uavlit.recordings.times import parse_utc


def _flag_type(parse: Callable[[str], object]) -> Callable[[str], object]:
    def parse_flag(text: str) -> object:
        try:
            return parse(text)
        except UserError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parse_flag


# For `type=`. The first two take 2400000, 2.4e6, 2.4M, 2M4 and 2.4MHz.
rate = _flag_type(checked_rate)
frequency = _flag_type(checked_frequency)
utc = _flag_type(parse_utc)


def add_datatype(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--datatype", metavar="TYPE", help="cu8, ci8, ci16_le, cf32_le, ... (default: from the file)")


def add_channel(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--channel", type=int, metavar="N", help="the one to read of multi-channel SigMF, from 0")


def add_recording_flags(parser: argparse.ArgumentParser) -> None:
    """`sample_rate`, `center_frequency`, `datatype` and `channel`, as `open_recording` takes them."""
    parser.add_argument("--sample-rate", type=rate, metavar="RATE", help="such as 2.4M (default: from the file)")
    parser.add_argument(
        "--center-frequency",
        "--centre-frequency",
        type=frequency,
        metavar="HZ",
        help="such as 433.92M (default: from the file; where it is unknown, frequencies are offsets)",
    )
    add_datatype(parser)
    add_channel(parser)


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        metavar="NAME_OR_PATH",
        help="a wideband or a field model, in place of the shipped one; give it twice to replace both",
    )
