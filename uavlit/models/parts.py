"""The networks that a checkpoint may name, and how they are rebuilt from it."""

from functools import partial
from typing import Any, ClassVar

from torch import nn

from uavlit.errors import UserError

_PARTS: dict[str, type["Part"]] = {}


class Part(nn.Module):
    """A model, backbone or head that a config can choose. `task` names the task that it belongs to.

    Checkpoints find a part by its class name among those already imported, so a file never chooses what code runs.
    """

    task: ClassVar[str]

    def __init_subclass__(cls) -> None:
        known = _PARTS.setdefault(cls.__name__, cls)
        if known.__module__ != cls.__module__:
            raise UserError(f"{cls.__module__}.{cls.__name__} needs another name: {known.__module__} has that one")
        _PARTS[cls.__name__] = cls


def rebuild(spec: Any) -> Any:
    """Make the parts that a resolved Hydra config describes, without importing anything."""
    if not isinstance(spec, dict) or "_target_" not in spec:
        return spec
    module, _, name = str(spec["_target_"]).rpartition(".")
    if name not in _PARTS:
        raise UserError(
            f"it needs the part {name!r}, which is not imported. If you trust the module {module!r}, "
            "import it first, or name it in UAVLIT_PLUGINS"
        )
    arguments = {key: rebuild(value) for key, value in spec.items() if not key.startswith("_")}
    return partial(_PARTS[name], **arguments) if spec.get("_partial_") else _PARTS[name](**arguments)
