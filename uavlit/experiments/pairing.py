"""Checks that the chosen config groups belong together."""

from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from hydra.utils import get_class
from omegaconf import DictConfig, OmegaConf

from uavlit.errors import UserError, one_line
from uavlit.experiments.overrides import CONF


def check_pairing(config: DictConfig) -> None:
    """Refuse a backbone, head, dataset or fusion rule that is made for another task."""
    task, chosen = task_of(config.task), HydraConfig.get().runtime.choices
    for group in ("backbone", "head", "dataset"):
        if config.get(group) and (own := task_of(config[group])) != task:
            files = sorted((CONF / group).glob("*.yaml"))
            fitting = [file.stem for file in files if _serves(file, task)]
            choices = f"choose from {', '.join(fitting)}" if fitting else f"that task takes no {group}"
            raise UserError(f"{group}={chosen[group]} is for task={own}, not task={task}: {choices}")
    if task != "detection":
        for group in ("fusion", "pretraining"):
            if config.get(group):
                raise UserError(f"{group}={chosen[group]} is for task=detection, not task={task}: leave it out")


def task_of(node: DictConfig) -> str:
    """The task that the class of a config node belongs to."""
    try:
        return get_class(node._target_).task  # type: ignore[attr-defined]
    except (AttributeError, ImportError, ValueError) as error:
        raise UserError(f"cannot use {node.get('_target_')}: {one_line(error)}") from error


def _serves(file: Path, task: str) -> bool:
    node = DictConfig(OmegaConf.load(file))
    has_own_form = file.parent.name == "dataset" and (CONF / "task_dataset" / f"{task}_{file.name}").exists()
    return has_own_form or ("_target_" in node and task_of(node) == task)
