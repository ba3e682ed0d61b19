"""`uavlit export`."""

import argparse
from pathlib import Path

from uavlit.errors import UserError
from uavlit.loading import locate

EXPORTABLE = ("detection", "field", "wideband")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="`detector`, `field`, `wideband`, or the checkpoint of such a model"
    )
    parser.add_argument("out", metavar="OUT.onnx", type=Path)


def run(arguments: argparse.Namespace) -> None:
    checkpoint = locate(arguments.model)
    if arguments.out.suffix != ".onnx":
        raise UserError(f"the output's name must end in .onnx: {arguments.out}")

    from uavlit.models.checkpoints import load_model
    from uavlit.models.exporting import export_onnx

    model = load_model(checkpoint)
    if model.task not in EXPORTABLE:
        raise UserError(
            f"only {', '.join(EXPORTABLE)} models can be exported, and {arguments.model} is for task={model.task}"
        )
    export_onnx(model, arguments.out)  # type: ignore[arg-type]
