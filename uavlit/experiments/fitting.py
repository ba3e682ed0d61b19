"""Training one model in one folder, from the start or from where it stopped."""

import io
import logging
import warnings
from pathlib import Path
from typing import Any

import lightning
import torch
from lightning.pytorch.callbacks import Callback, ModelCheckpoint, RichProgressBar
from lightning.pytorch.loggers import Logger
from lightning.pytorch.plugins.environments import LightningEnvironment
from lightning.pytorch.plugins.io import TorchCheckpointIO
from lightning.pytorch.utilities.exceptions import MisconfigurationException
from omegaconf import DictConfig, OmegaConf

from uavlit.errors import UserError, one_line
from uavlit.experiments.mistakes import build
from uavlit.models.checkpoints import describe, model_weights, read_checkpoint
from uavlit.storage import atomic_write


class Fit:
    """A recipe's trainer, task and data. Making them checks every value, so mistakes show before any training."""

    def __init__(self, recipe: DictConfig, folder: Path, loggers: list[Logger]) -> None:
        if not isinstance(recipe.seed, int) or not 0 <= recipe.seed < 2**32:
            raise UserError(f"seed={recipe.seed}: give a whole number from 0 to {2**32 - 1}")
        if not isinstance(recipe.trainer.max_epochs, int) or recipe.trainer.max_epochs < 1:
            raise UserError(f"trainer.max_epochs={recipe.trainer.max_epochs}: give a whole number of 1 or more")
        self.folder = folder
        self.data = build(recipe, "dataset", seed=recipe.seed)
        torch.manual_seed(recipe.seed)
        self.task = build(recipe, "task")
        resolved: Any = OmegaConf.to_container(recipe, resolve=True)
        self.task.about = describe(self.task.task, resolved["task"]["model"], recipe.dataset_name, resolved["dataset"])
        # `best` is written before `last`, so that a kill between the two repeats the epoch and loses neither.
        callbacks: list[Callback] = [
            _Quiet(),
            ModelCheckpoint(
                folder, "best", "val/score", mode="max", save_weights_only=True, enable_version_counter=False
            ),
            ModelCheckpoint(folder, "last", enable_version_counter=False),
        ]
        if recipe.trainer.enable_progress_bar:
            callbacks.append(_Progress(console_kwargs={"stderr": True}))

        self.trainer = _trainer(recipe, callbacks, loggers, folder)

    def start_from(self, checkpoint: Path, prefix: str = "") -> None:
        """Take the first weights, or those whose names start with `prefix`, from another model."""
        weights = model_weights(read_checkpoint(checkpoint))
        taken = {name: weight for name, weight in weights.items() if name.startswith(prefix)}
        try:
            self.task.model.load_state_dict(taken, strict=not prefix)
        except RuntimeError as error:
            raise UserError(
                f"the weights in {checkpoint} do not fit: match their backbone and head settings"
            ) from error

    def run(self) -> float:
        """Train to the end, and return the best validation score."""
        last = self.folder / "last.ckpt"
        if last.exists():
            read_checkpoint(last)  # a damaged or foreign one is refused by name
        try:
            self.trainer.fit(self.task, self.data, ckpt_path=last if last.exists() else None, weights_only=True)
        except SystemExit as error:  # how Lightning ends on Ctrl-C and SIGTERM
            raise KeyboardInterrupt from error
        except (MisconfigurationException, ValueError) as error:
            if isinstance(error, ValueError) and "val_check_interval" not in str(error):
                raise
            raise UserError(f"trainer: {one_line(error)}") from error
        if not (self.folder / "best.ckpt").exists():
            raise UserError("training ended before its first validation, so there is no model to keep")
        best = read_checkpoint(self.folder / "best.ckpt")
        if any(weight.isnan().any() for weight in best["state_dict"].values()):
            raise UserError("training diverged, and the weights are NaN: try a lower task.learning_rate")
        return best["validation_score"]


def choose_device(name: str) -> torch.device:
    """CUDA or the CPU. Apple's MPS is no choice: it lacks float64, in which the generators keep their phases."""
    devices = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]
    if name not in ("auto", *devices):
        raise UserError(f"device={name}: choose from auto, {', '.join(devices)}")
    return torch.device(devices[-1] if name == "auto" else name)


def _trainer(recipe: DictConfig, callbacks: list[Callback], loggers: list[Logger], folder: Path) -> lightning.Trainer:
    make, accelerator = build(recipe, "trainer", _partial_=True), recipe.trainer.accelerator
    device = choose_device("cuda" if accelerator == "gpu" else accelerator)
    # Within a Slurm job, Lightning would give every process that it spawns the rank of the job's task.
    environment = [LightningEnvironment()] if "spawn" in str(recipe.trainer.get("strategy")) else []
    try:
        trainer = make(
            accelerator=device.type,
            callbacks=callbacks,
            logger=loggers,
            plugins=[_WholeCheckpoints(), *environment],
            default_root_dir=folder,
            reload_dataloaders_every_n_epochs=1,  # each epoch has its own data
            use_distributed_sampler=False,  # the data modules split each batch themselves
        )
    except Exception as error:
        raise UserError(f"trainer: {one_line(error)}") from error
    cluster = getattr(trainer.strategy, "cluster_environment", None)
    if (
        "Subprocess" in type(trainer.strategy.launcher).__name__
        and cluster
        and not (cluster.creates_processes_externally and trainer.world_size >= trainer.num_devices)
    ):
        raise UserError("for several devices choose trainer=ddp, or start the processes with torchrun or srun")
    return trainer


def quieten() -> None:
    """Lightning's advice on workers, folders and services does not apply to these runs."""
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    advice = "does not have many workers|exists and is not empty|smaller than the logging interval|LeafSpec|no logger"
    warnings.filterwarnings("ignore", f".*({advice})")


class _Quiet(Callback):
    """For the processes that DDP spawns, which start with Python's own filters."""

    def setup(self, *_: Any, **__: Any) -> None:
        quieten()


class _Progress(RichProgressBar):
    def get_metrics(self, *arguments: Any) -> dict[str, Any]:
        return {name: value for name, value in super().get_metrics(*arguments).items() if name != "v_num"}


class _WholeCheckpoints(TorchCheckpointIO):
    """A failed write leaves the last good checkpoint whole."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        content = io.BytesIO()  # torch would hide a full disk behind an error of its own
        torch.save(checkpoint, content)
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as scratch:
            scratch.write_bytes(content.getvalue())
