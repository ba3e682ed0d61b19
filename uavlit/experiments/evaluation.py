"""What `evaluate` takes from the checkpoint that it is given."""

from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, open_dict

from uavlit.errors import UserError
from uavlit.experiments.overrides import CONF, first_value
from uavlit.loading import locate

_TRAINING_KEYS = ("backbone", "head", "pretraining", "start_from", "trainer")


def defaults_for(arguments: list[str]) -> list[str]:
    """Overrides that choose the task and dataset of the (first) checkpoint, unless `arguments` already do."""
    given = dict(argument.split("=", 1) for argument in arguments if "=" in argument)
    if fixed := [key for key in given if key.split(".")[0] in _TRAINING_KEYS or key.startswith("task.")]:
        raise UserError(f"{fixed[0]} cannot be set here: the model comes whole from the checkpoint")
    if "checkpoint" not in given:
        return []
    about = _about(first_value("checkpoint", arguments))
    stored = {"task": about["task"], "dataset": about["dataset_name"]}
    # Only uavlit's own configs are chosen on a file's word.
    known = {group: name for group, name in stored.items() if name in {file.stem for file in (CONF / group).iterdir()}}
    if unknown := stored.keys() - known.keys() - given.keys():
        group = unknown.pop()
        raise UserError(f"the checkpoint was trained with {group}={stored[group]}: choose that or another {group}")
    return [f"{group}={name}" for group, name in known.items() if group not in given]


def adopt_checkpoint(config: DictConfig, task: str) -> None:
    """Drop what only training uses, and take over the dataset settings that the model was trained with."""
    about, hydra = _about(config.checkpoint), HydraConfig.get()
    if about["task"] != task:
        raise UserError(f"{config.checkpoint} is a model for task={about['task']}, not task={task}")
    with open_dict(config):
        for key in config.keys() & {*_TRAINING_KEYS, "task"}:
            del config[key]
    if about["dataset_name"] == hydra.runtime.choices["dataset"]:
        typed = [override.partition("=")[0].lstrip("+") for override in hydra.overrides.task]
        _adopt(config.dataset, about["dataset"], "dataset", typed)


def _about(checkpoint: str) -> dict[str, Any]:
    from uavlit.models.checkpoints import read_checkpoint  # here, so that --help need not wait for torch

    return read_checkpoint(locate(checkpoint))["uavlit"]


def _adopt(node: DictConfig, stored: dict[Any, Any], path: str, typed: list[str]) -> None:
    """Copy plain values only: a file must not bring in a class or an interpolation."""
    is_free_form = "_target_" not in node  # such as dataset.labels, whose keys are the user's own
    for key in list(stored) if is_free_form else node.keys() & stored.keys():
        value, full_key = stored[key], f"{path}.{key!s}"
        if full_key in typed or str(key).startswith("_"):
            continue
        if isinstance(value, dict) and key in node and isinstance(node[key], DictConfig):
            _adopt(node[key], value, full_key, typed)
        elif not any(mark in repr(value) for mark in ("${", "_target_")):
            with open_dict(node):
                node[key] = value
