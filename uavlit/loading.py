"""Trained models, by shipped name or by path."""

import os
from pathlib import Path
from typing import Any

from uavlit.errors import UserError

SHIPPED = Path(__file__).with_name("shipped")


def locate(model: str | os.PathLike[str]) -> Path:
    """The file behind a shipped name or a path."""
    names = sorted(path.stem for path in SHIPPED.glob("*.ckpt"))
    if model in names:
        return SHIPPED / f"{model}.ckpt"
    if not Path(model).expanduser().is_file():
        raise UserError(f"{model} is neither a model file nor a shipped model ({', '.join(names)})")
    return Path(model).expanduser()


def load(model: str | os.PathLike[str]) -> Any:
    """A model that is ready to use: `detector`, `field`, `snr`, `wideband`, a checkpoint, or an exported model.

    A checkpoint gives a torch module in eval mode. Shipped names but `snr`, and `.onnx` files, run in ONNX Runtime.
    """
    path = SHIPPED / f"{model}.onnx" if model in ("detector", "field", "wideband") else locate(model)
    # Each runtime is slow to import, so only the one in use is.
    if path.suffix == ".onnx":
        from uavlit.models.exported import load_exported

        return load_exported(path)
    from uavlit.models.checkpoints import load_model

    return load_model(path)
