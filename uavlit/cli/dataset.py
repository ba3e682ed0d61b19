"""`uavlit dataset`: scenes of the multi-signal protocol as files."""

import argparse
import sys
from pathlib import Path

from uavlit.errors import UserError

MOST_SCENES = 1_000_000  # 8 GB of spectra, and as many label files as their six-digit names allow
MOST_SNR_DB = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="a new folder, for spectra.npy, snr_db.txt and labels/*.txt")
    parser.add_argument("--scenes", type=int, default=32_000, help="how many (default: the paper's 32000)")
    parser.add_argument(
        "--snr",
        type=float,
        nargs="+",
        default=[-8.0, -6.0, -4.0, -2.0, 0.0, 2.0, 4.0, 6.0],
        metavar="DB",
        help="the SNRs that each scene draws from (default: -8 to 6 in steps of 2)",
    )
    parser.add_argument("--split", choices=("train", "val", "test"), default="train", help="splits share no scene")
    parser.add_argument("--seed", type=int, default=0)


def run(arguments: argparse.Namespace) -> None:
    if not 1 <= arguments.scenes <= MOST_SCENES:
        raise UserError(f"--scenes must be from 1 to {MOST_SCENES}, not {arguments.scenes}")
    if not all(abs(snr_db) <= MOST_SNR_DB for snr_db in arguments.snr):
        raise UserError(f"--snr must lie within ±{MOST_SNR_DB} dB")

    from uavlit.signals.export import export_dataset
    from uavlit.signals.scenes import SceneGenerator

    export_dataset(arguments.folder, SceneGenerator(), arguments.scenes, arguments.snr, arguments.seed, arguments.split)
    print(f"Wrote {arguments.scenes} scenes to {arguments.folder}", file=sys.stderr)
