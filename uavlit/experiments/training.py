"""The models that one run needs, each trained once: pretraining, the detector, and each node's own."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from filelock import FileLock
from hydra.core.hydra_config import HydraConfig
from lightning.pytorch.loggers import CSVLogger, Logger
from lightning.pytorch.utilities import rank_zero_only
from omegaconf import DictConfig, OmegaConf

from uavlit.experiments.fitting import Fit
from uavlit.experiments.launch import digest
from uavlit.experiments.provenance import code_digests
from uavlit.loading import locate
from uavlit.storage import write_text

_RECIPE_KEYS = ("seed", "backbone", "head", "task", "dataset", "trainer", "start_from")


def recipes_of(config: DictConfig, rule: Any) -> list[DictConfig]:
    """All that decides the weights of each model: one recipe, or one a node where the fusion `rule` bags them."""
    resolved: Any = OmegaConf.to_container(config, resolve=True)
    recipe = OmegaConf.create({key: resolved.get(key) for key in _RECIPE_KEYS})
    recipe.dataset_name = HydraConfig.get().runtime.choices["dataset"]
    if stage := resolved.get("pretraining"):
        recipe.pretraining = {**recipe, **stage, "trainer": {**recipe.trainer, **stage["trainer"]}, "head": None}
    if not (rule and rule.bagging):
        return [recipe]
    bags = [{"dataset": {"share": rule.bagging, "bag": node}} for node in range(rule.nodes)]
    return [DictConfig(OmegaConf.merge(recipe, bag)) for bag in bags]


class ModelStore:
    """Folders of trained models, named by a hash of the recipe, the code behind it, and the `inputs`' digests."""

    def __init__(self, root: Path, inputs: dict[str, str]) -> None:
        self.root, self.inputs = root, inputs

    def folder_of(self, recipe: DictConfig) -> Path:
        identity = [OmegaConf.to_container(recipe), code_digests(recipe, [Fit]), self.inputs]
        return self.root / digest(json.dumps(identity, sort_keys=True))

    def trained(self, recipe: DictConfig, folder: Path | None = None, loggers: list[Logger] | None = None) -> Path:
        """The folder of a finished model, after training whatever is still missing of it."""
        folder = folder or self.folder_of(recipe)
        with _turn(folder):
            if not (folder / "trained.json").exists():
                fit = Fit(recipe, folder, [CSVLogger(folder, "csv")] if loggers is None else loggers)
                if "pretraining" in recipe:
                    fit.start_from(self.trained(recipe.pretraining) / "best.ckpt", "backbone.")
                elif recipe.start_from:
                    fit.start_from(locate(recipe.start_from))
                record = {"validation_score": fit.run(), "recipe": OmegaConf.to_container(recipe)}
                rank_zero_only(write_text)(folder / "trained.json", json.dumps(record, indent=2))
        return folder


def is_first_process() -> bool:
    """The others that torchrun or srun starts only help to train."""
    return rank_zero_only.rank == 0  # type: ignore[attr-defined]


def validation_score(folder: Path) -> float:
    return json.loads((folder / "trained.json").read_text(encoding="utf-8"))["validation_score"]


@contextmanager
def _turn(folder: Path) -> Iterator[None]:
    """Parallel jobs that need the same model wait for the one that trains it."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".training.lock") if is_first_process() else nullcontext():
        yield
