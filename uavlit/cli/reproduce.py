"""`uavlit reproduce`: the multi-signal paper's tables and figures."""

import argparse
from pathlib import Path

from uavlit.experiments.studies.quoted import BACKBONES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "overrides",
        nargs="*",
        metavar="KEY=VALUE",
        help="as for train; experiment=paper_detection gives the paper's full sizes and epochs",
    )
    parser.add_argument(
        "--backbone", action="append", choices=BACKBONES, help="only this one; may be repeated (default: all three)"
    )
    parser.add_argument(
        "--run-dir",
        type=Path,
        help="where the models and results go (default: a folder under logs/ that the same command goes on with)",
    )


def run(arguments: argparse.Namespace) -> None:
    from uavlit.experiments.reproduction import reproduce

    folder = reproduce(arguments.overrides, arguments.backbone or BACKBONES, arguments.run_dir)
    print(f"Tables 3 to 7 are in {folder / 'tables'}, and figures 7 to 10 in {folder / 'figures'}")
