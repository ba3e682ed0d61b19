"""Where the configs are, and Hydra's overrides as users type them."""

import os
from pathlib import Path

from hydra.core.override_parser.overrides_parser import OverridesParser

_PACKAGE = Path(__file__).parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.with_name("conf")  # in a wheel, or in a checkout
_PATH_KEYS = ("run_dir", "checkpoint", "start_from", "dataset.path")
_OPTIONAL_GROUPS = ("fusion", "pretraining", "studies", "logger")


def first_value(key: str, arguments: list[str]) -> str:
    """What the last override of `key` sets it to, in the first job if it is swept."""
    override = OverridesParser.create().parse_override([text for text in arguments if text.startswith(f"{key}=")][-1])
    value = next(override.sweep_iterator()) if override.is_sweep_override() else override.value()
    return getattr(value, "text", str(value))


def with_overrides(arguments: list[str], *overrides: str) -> list[str]:
    """Hydra wants all overrides side by side, with no flag between them."""
    first = next((index for index, text in enumerate(arguments) if "=" in text and text[0] != "-"), 0)
    return [*arguments[:first], *overrides, *arguments[first:]]


def in_hydras_grammar(argument: str, sweeping: bool) -> str:
    """Hydra rejects `null` for a group, and many characters that are usual in paths unless they are quoted."""
    key, _, value = argument.partition("=")
    if key in _OPTIONAL_GROUPS and value == "null":
        return f"~{key}"
    if key not in _PATH_KEYS or value.startswith(("'", '"')) or value in ("", "null"):
        return argument
    paths = value.split(",") if sweeping and key != "run_dir" else [value]
    return key + "=" + ",".join("'" + os.path.expanduser(path).replace("'", r"\'") + "'" for path in paths)  # noqa: PTH111
