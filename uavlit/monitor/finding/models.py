"""Which networks a scan runs."""

import os
from functools import cache
from typing import Any

from uavlit.errors import UserError
from uavlit.loading import load

_shipped = cache(load)


def scanning_models(model: Any) -> tuple[Any, Any]:
    """The detector and the classifier. Each of the one or two models given takes its own stage's shipped one's place.

    A model is a shipped name, a path, or already loaded.
    """
    stages: dict[str, Any] = {}
    for given in model if isinstance(model, list | tuple) else [model]:
        is_named = isinstance(given, str | os.PathLike)
        loaded, name = (load(given), given) if is_named else (given, f"a {type(given).__name__}")
        if hasattr(loaded, "detect"):
            raise UserError(
                f"{name} sees single spectra and cannot scan: to find boxes your own way, train task=wideband"
            )
        stage = "wideband" if hasattr(loaded, "locate") else "field" if hasattr(loaded, "classify") else None
        if not stage:
            raise UserError(f"{name} cannot scan; give a model of the wideband or field task")
        if stages.setdefault(stage, loaded) is not loaded:
            raise UserError(f"a scan runs one {stage} model, and {name} is a second")
    return stages.get("wideband") or _shipped("wideband"), stages.get("field") or _shipped("field")
