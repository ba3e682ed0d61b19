"""Hydra's and pydantic's complaints about a config, as one line that names the key and the valid choices."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException, InstantiationException, MissingConfigException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException
from pydantic import ValidationError

from uavlit.errors import UserError, one_line
from uavlit.experiments.overrides import CONF


@contextmanager
def explained(program: str, arguments: list[str]) -> Iterator[None]:
    """Turn a config that cannot be composed into a `UserError`."""
    try:
        yield
    except MissingConfigException as error:
        choices = f"; choose from {', '.join(error.options)}" if error.options else ""
        raise UserError(f"there is no config {error.missing_cfg_file}{choices}") from error
    except (HydraException, OmegaConfBaseException) as error:
        if isinstance(error, OverrideParseException) and "=" not in error.override:
            example = "checkpoint=PATH" if program == "evaluate" else "backbone=cnn"
            raise UserError(f"{error.override}: write each setting as KEY=VALUE, such as {example}") from error
        unknown = re.match(r"Could not override '([\w.]+)'", str(error))
        if unknown and (known := _siblings(unknown[1], program, arguments)):
            raise UserError(f"there is no key {unknown[1]}; choose from {', '.join(known)}") from error
        raise UserError(one_line(error)) from error
    except ValueError as error:
        if not str(error).startswith("Config group override"):
            raise
        raise UserError("a config group takes the name of one of its options: --help lists them") from error


def build(config: DictConfig, key: str, **arguments: Any) -> Any:
    """`hydra.utils.instantiate` of the node at `key`, with plain lists and dicts as arguments."""
    try:
        return hydra.utils.instantiate(OmegaConf.select(config, key), _convert_="all", **arguments)
    except MissingMandatoryValue as error:
        raise UserError(f"{error.full_key} has no default: give {error.full_key}=VALUE") from error
    except InstantiationException as error:
        cause = error.__cause__ or error
        inner = re.search(r"full_key: (\S+)", str(error))
        key = inner[1].removeprefix("task.model.") if inner else key
        if isinstance(cause, ValidationError):
            key = next((group for group in ("backbone", "head") if _is_target(config.get(group), cause)), key)
            raise UserError("; ".join(_complaint(key, detail) for detail in cause.errors())) from error
        raise UserError(f"{key}: {one_line(cause)}") from error


def _is_target(node: DictConfig | None, error: ValidationError) -> bool:
    return node is not None and node._target_.endswith("." + error.title.split(".")[0])


def _complaint(key: str, detail: Any) -> str:
    return f"{'.'.join(map(str, [key, *detail['loc']]))}={detail['input']}: {detail['msg']}"


def _siblings(key: str, program: str, arguments: list[str]) -> list[str]:
    """The keys that exist beside `key`, or beside its nearest parent, with the config groups that were chosen."""
    with suppress(HydraException), hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        groups = GlobalHydra.instance().config_loader().list_groups("")
        node = hydra.compose(program, [text.split(",")[0] for text in arguments if text.partition("=")[0] in groups])
        path = ""
        for name in key.split(".")[:-1]:
            if name not in node or not isinstance(node[name], DictConfig):
                break
            node, path = node[name], f"{path}{name}."
        names = {*map(str, node), *([] if path else groups)} - {"hydra"}
        return sorted(path + name for name in names if not name.startswith("_"))
    return []
