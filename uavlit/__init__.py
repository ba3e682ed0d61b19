"""Detect, name and measure the radio signals around UAVs."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from uavlit.errors import UserError
    from uavlit.fusion.consensus import fuse
    from uavlit.loading import load
    from uavlit.models.snr.shipped import estimate_snr, measure_snr
    from uavlit.monitor.links.grouping import find_links
    from uavlit.monitor.scanning import scan
    from uavlit.results import Detection, Emission, Link

# Both libraries report to their makers unless these are set before they start, and torch or Lightning may start them.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("WANDB_ERROR_REPORTING", "false")

__all__ = [
    "Detection",
    "Emission",
    "Link",
    "UserError",
    "estimate_snr",
    "find_links",
    "fuse",
    "load",
    "measure_snr",
    "scan",
]

# Imported on first use, so that `uavlit --help` does not wait for torch.
_HOMES = {
    "Detection": "results",
    "Emission": "results",
    "Link": "results",
    "UserError": "errors",
    "estimate_snr": "models.snr.shipped",
    "find_links": "monitor.links.grouping",
    "fuse": "fusion.consensus",
    "load": "loading",
    "measure_snr": "models.snr.shipped",
    "scan": "monitor.scanning",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'uavlit' has no attribute {name!r}")
    return getattr(import_module(f"uavlit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
