"""`uavlit snr FILE`"""

import argparse
import json
import math
from dataclasses import asdict

from uavlit.cli.options import add_channel, add_datatype
from uavlit.errors import UserError

DEFINITION = "mean signal power over the noise power in the whole sampled band"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"SNR is the {DEFINITION}. Where only noise shows, or none, it is NaN, with the reason."
    parser.add_argument(
        "file", metavar="FILE", help="real or complex samples in any format that scan reads; - for stdin"
    )
    add_datatype(parser)
    add_channel(parser)
    parser.add_argument(
        "--passband",
        type=float,
        metavar="SHARE",
        help="measure the noise in this middle share of the band, and count its density there for the whole band",
    )
    parser.add_argument("--json", action="store_true", help="print one line of JSON")


def run(arguments: argparse.Namespace) -> None:
    from uavlit.estimators.blocks import LONGEST_BLOCK
    from uavlit.models.snr.shipped import measure_chunks
    from uavlit.recordings.opening import read_chunks

    chunks = read_chunks(arguments.file, arguments.datatype, LONGEST_BLOCK, arguments.channel)
    try:
        result = measure_chunks(chunks, arguments.passband)
    except UserError as error:
        name = "stdin: " if arguments.file == "-" else f"{arguments.file}: "
        raise UserError(name + str(error).removeprefix(name)) from None
    if arguments.json:
        fields = {**asdict(result), "definition": DEFINITION}
        print(json.dumps({key: None if isinstance(v, float) and math.isnan(v) else v for key, v in fields.items()}))
    elif result.reason:
        print(f"SNR NaN ({result.reason})")
    else:
        print(f"SNR {result.snr_db:.2f} dB, 95% interval {result.low_db:.2f} to {result.high_db:.2f} dB ({DEFINITION})")
