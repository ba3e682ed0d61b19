"""`uavlit scan`: list the emissions and links in recordings."""

import argparse
import atexit
import gc
from pathlib import Path

from uavlit.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a recording, or - for raw samples on stdin")
    options.add_recording_flags(parser)
    options.add_model(parser)
    parser.add_argument("--links", type=Path, metavar="PATH", help="a TOML table of links to know, beside the usual")

    outputs = parser.add_argument_group("output")
    outputs.add_argument("--json", action="store_true", help="print JSON Lines as they are found, not a table")
    outputs.add_argument("--csv", type=Path, metavar="PATH", help="write the emissions as CSV")
    outputs.add_argument(
        "--sigmf",
        metavar="PATH",
        help="write an annotated SigMF copy, or annotate the input if PATH is its .sigmf-meta; for several, a folder",
    )
    outputs.add_argument("--report", type=Path, metavar="PATH.html", help="write an offline page with a waterfall")

    receiver = parser.add_argument_group("for uavlit fuse")
    receiver.add_argument("--name", help="the receiver's name (default: FILE)")
    receiver.add_argument("--start-utc", type=options.utc, metavar="TIME", help="of the first sample, in ISO 8601")


def run(arguments: argparse.Namespace) -> int:
    from uavlit.cli.scanning.session import scan_files

    atexit.register(gc.freeze)  # collecting the libraries' objects at exit takes a sixth of a small scan's time
    return scan_files(arguments)
