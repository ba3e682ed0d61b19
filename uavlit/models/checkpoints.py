"""The checkpoint format: Lightning's, with a `uavlit` entry that says how to rebuild the model."""

import os
import warnings
import zipfile
from importlib import import_module
from pathlib import Path
from typing import Any

import torch

from uavlit.errors import UserError
from uavlit.models.catalog import MODULES
from uavlit.models.parts import Part, rebuild

FORMAT_VERSION = 1


def describe(task: str, model: dict[str, Any], dataset_name: str, dataset: dict[str, Any]) -> dict[str, Any]:
    """The `uavlit` entry, from the resolved configs of the model and of the data that it learns from."""
    return {
        "format_version": FORMAT_VERSION,
        "task": task,
        "model": model,
        "dataset_name": dataset_name,
        "dataset": dataset,
    }


def read_checkpoint(path: Path) -> dict[str, Any]:
    """A checkpoint's tensors, on the CPU, and plain values. Nothing in the file is run."""
    with path.open("rb") as file:
        try:
            if damaged := zipfile.ZipFile(file).testzip():  # torch itself does not look at the checksums
                raise zipfile.BadZipFile(damaged)
            file.seek(0)
            with warnings.catch_warnings(action="ignore"):
                checkpoint = torch.load(file, map_location="cpu", weights_only=True)
        except Exception as error:
            raise UserError(f"{path} is not a uavlit checkpoint, or is truncated or damaged") from error
    match checkpoint:
        case {"uavlit": {"format_version": int(version)}} if version > FORMAT_VERSION:
            raise UserError(f"{path} has format {version}, newer than this uavlit's {FORMAT_VERSION}: upgrade uavlit")
        case {
            "uavlit": {"task": str(), "model": dict(), "dataset_name": str(), "dataset": dict()},
            "state_dict": dict(),
        }:
            return checkpoint
    raise UserError(f"{path} is a torch file, but not a uavlit checkpoint")


def model_weights(checkpoint: dict[str, Any]) -> dict[str, torch.Tensor]:
    weights = checkpoint["state_dict"].items()
    return {name.removeprefix("model."): weight for name, weight in weights if name.startswith("model.")}


def load_model(path: Path) -> Part:
    """The model in a checkpoint, in eval mode."""
    checkpoint = read_checkpoint(path)
    for module in MODULES.get(checkpoint["uavlit"]["task"], ()):
        import_module(f"uavlit.models.{module}")
    import_plugins()
    try:
        model = rebuild(checkpoint["uavlit"]["model"])
        model.load_state_dict(model_weights(checkpoint))
    except UserError as error:
        raise UserError(f"cannot load {path}: {error}") from error
    except (AttributeError, RuntimeError, TypeError, ValueError) as error:
        raise UserError(f"cannot load {path}: its weights or settings do not fit the model that it names") from error
    return model.eval()


def import_plugins() -> None:
    """Import the modules that the user lists, with commas, in UAVLIT_PLUGINS."""
    for module in os.environ.get("UAVLIT_PLUGINS", "").replace(",", " ").split():
        try:
            import_module(module)
        except ModuleNotFoundError as error:
            raise UserError(f"UAVLIT_PLUGINS: {error}; is its folder in PYTHONPATH?") from error
