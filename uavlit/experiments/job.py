"""One job of `train` or `evaluate`: get the models, run the studies, keep the results."""

import json
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from hydra.core.hydra_config import HydraConfig
from lightning.pytorch.loggers import Logger
from omegaconf import DictConfig, OmegaConf, open_dict

from uavlit.errors import UserError
from uavlit.experiments.evaluation import adopt_checkpoint
from uavlit.experiments.fitting import Fit, choose_device, quieten
from uavlit.experiments.mistakes import build
from uavlit.experiments.pairing import check_pairing, task_of
from uavlit.experiments.provenance import code_digests, input_digests
from uavlit.experiments.tracking import log_report, tracked
from uavlit.experiments.training import ModelStore, is_first_process, recipes_of, validation_score
from uavlit.loading import locate
from uavlit.models.checkpoints import load_model
from uavlit.reports.report import Report
from uavlit.storage import atomic_write, write_text

_FREE_TO_CHANGE = ("run_dir", "logger", "device", "trainer.accelerator", "trainer.enable_progress_bar")  # on resuming


def run_job(config: DictConfig) -> float | None:
    """Finish the job, unless its folder shows that it is finished. Returns the validation score, for sweepers."""
    quieten()
    job = _Evaluation(config) if "checkpoint" in config else _Training(config)
    if not is_first_process():
        job.checkpoints([])
        return None
    with open_dict(config):
        config.digests = job.inputs | code_digests(config, job.classes)
    results = job.folder / "metrics.json"
    with _claim(job.folder, config):
        if not results.exists():
            print(f"Working in {job.folder}", file=sys.stderr)
            with tracked(config) as loggers:
                job.finish(loggers)
    metrics = json.loads(results.read_text(encoding="utf-8"))
    for name, value in metrics["headline"].items():
        print(f"{name}: {value if value is None else format(value, '.4g')}")
    print(f"Results are in {job.folder}")
    return metrics.get("validation_score")


class _Job:
    """Making a job checks its whole config, and writes nothing."""

    classes: Iterable[type]  # whose code decides the results, though the config does not name them

    def __init__(self, config: DictConfig) -> None:
        self.folder = Path(HydraConfig.get().runtime.output_dir)
        self.report = Report(self.folder)
        self.data = build(config, "dataset", seed=config.seed)
        self.studies = build(config, "studies") if config.get("studies") else None
        self.rule = build(config, "fusion") if config.get("fusion") else None
        self.fusion_studies = build(config, "fusion_studies") if self.rule and self.studies else None
        self.device = choose_device(config.device)
        self.inputs = input_digests(config, self.data)

    def checkpoints(self, loggers: list[Logger]) -> list[Path]:
        """One for each node, or one for all. The single-node studies use the first."""
        raise NotImplementedError

    def finish(self, loggers: list[Logger]) -> None:
        checkpoints = self.checkpoints(loggers)
        if self.studies:
            print("Running the studies on test data", file=sys.stderr)
            models = [load_model(path).to(self.device) for path in checkpoints]
            with torch.no_grad():
                self.studies(models[0], self.data, self.report)
                if self.fusion_studies:
                    self.fusion_studies(self.rule, models, self.data, self.report)
        log_report(self.report, loggers)
        self.report.finish()


class _Training(_Job):
    classes = (Fit,)

    def __init__(self, config: DictConfig) -> None:
        check_pairing(config)
        super().__init__(config)
        self.store = ModelStore(Path(config.run_dir, "models").resolve(), self.inputs)
        self.recipes = recipes_of(config, self.rule)
        self.alone = self.folder.resolve() == Path(config.run_dir).resolve()
        fit = Fit(self.recipes[0], self.folder, [])
        if config.get("pretraining"):
            if config.start_from:
                raise UserError("start_from and pretraining both give the first weights: set one of them to null")
            Fit(self.recipes[0].pretraining, self.folder, [])
        elif config.start_from:
            fit.start_from(locate(config.start_from))

    def checkpoints(self, loggers: list[Logger]) -> list[Path]:
        first = self.store.trained(self.recipes[0], self.folder if self.alone else None, loggers)
        folders = [first, *map(self.store.trained, self.recipes[1:])]
        if is_first_process():
            self.report.metrics["validation_score"] = validation_score(first)
            self.report.metrics["models"] = [folder.name if folder != self.folder else "." for folder in folders]
            for name in () if self.alone else ("best.ckpt", "last.ckpt"):
                with atomic_write(self.folder / name) as copy:
                    shutil.copyfile(first / name, copy)
        return [folder / "best.ckpt" for folder in folders]


class _Evaluation(_Job):
    def __init__(self, config: DictConfig) -> None:
        if not config.checkpoint:
            raise UserError("give checkpoint=PATH, or a shipped name: checkpoint=detector, field, snr or wideband")
        check_pairing(config)
        adopt_checkpoint(config, task_of(config.task))
        super().__init__(config)
        self.path = locate(config.checkpoint)
        model = load_model(self.path)
        self.classes = {type(part) for part in model.modules()}
        labels = getattr(model, "labels", None)
        if hasattr(self.data, "scenes") and getattr(self.data.scenes, "labels", labels) != labels:
            raise UserError(f"the model knows the labels {labels}, but the dataset has {self.data.scenes.labels}")

    def checkpoints(self, loggers: list[Logger]) -> list[Path]:
        return [self.path]


@contextmanager
def _claim(folder: Path, config: DictConfig) -> Iterator[None]:
    """Hold a folder that is new, or that holds this very run, and leave the resolved config there."""
    saved = folder / "config.yaml"
    try:
        lock = FileLock(folder / ".run.lock").acquire(blocking=False)
    except Timeout:
        raise UserError(f"another run is at work in {folder}: choose another run_dir") from None
    with lock:
        if saved.exists():
            if differing := _differences(_saved_config(saved), config):
                keys = ", ".join(differing[:5]) + (", ..." if differing[5:] else "")
                raise UserError(f"{folder} holds a run that differs in {keys}: choose another run_dir")
        elif any(path.name[0] != "." and path.suffix not in (".log", ".out") for path in folder.iterdir()):
            raise UserError(f"{folder} holds other files: choose an empty or new run_dir")
        else:
            write_text(saved, OmegaConf.to_yaml(config, resolve=True))
        yield


def _saved_config(path: Path) -> DictConfig:
    try:
        return DictConfig(OmegaConf.load(path))
    except Exception as error:
        raise UserError(f"{path} is not a run's config: choose an empty or new run_dir") from error


def _differences(*configs: DictConfig) -> list[str]:
    first, second = (dict(_settings(OmegaConf.to_container(config, resolve=True))) for config in configs)
    return sorted({key for key, _ in first.items() ^ second.items()})


def _settings(node: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    """The dotted keys that make a run what it is."""
    for name, value in node.items():
        if (key := f"{prefix}{name}") not in _FREE_TO_CHANGE:
            yield from _settings(value, f"{key}.") if isinstance(value, dict) else [(key, repr(value))]
