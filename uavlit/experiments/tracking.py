"""Sending a run's config, figures and final metrics to its loggers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lightning.pytorch.loggers import CSVLogger, Logger, TensorBoardLogger, WandbLogger
from matplotlib.image import imread
from omegaconf import DictConfig, OmegaConf

from uavlit.errors import UserError, one_line
from uavlit.experiments.mistakes import build
from uavlit.reports.report import Report


@contextmanager
def tracked(config: DictConfig) -> Iterator[list[Logger]]:
    """The run's loggers, closed at the end so that the next job of a sweep starts its own W&B run."""
    loggers = [build(config, f"logger.{name}") for name in config.get("logger") or ()]
    settings: Any = OmegaConf.to_container(config, resolve=True)
    for logger in loggers:
        if isinstance(logger, WandbLogger):
            _connect(logger)
    exit_code = 1
    try:
        for logger in loggers:
            logger.log_hyperparams(settings)
        yield loggers
        exit_code = 0
    finally:
        for logger in loggers:
            logger.finalize("failed" if exit_code else "success")
            if isinstance(logger, WandbLogger):
                logger.experiment.finish(exit_code)


def _connect(logger: WandbLogger) -> None:
    from wandb.errors import Error  # slow to import

    try:
        _ = logger.experiment
    except Error as error:
        raise UserError(f"W&B: {one_line(error)} (logger.wandb.offline=true needs no account)") from error


def log_report(report: Report, loggers: list[Logger]) -> None:
    for logger in loggers:
        if isinstance(logger, CSVLogger):
            continue  # metrics.json lies beside it, and under DDP another process has written its columns
        logger.log_metrics({f"test/{name}": value for name, value in report.headline.items()})
        for figure in report.figures:
            if isinstance(logger, WandbLogger):
                logger.log_image(figure.stem, [str(figure)])
            elif isinstance(logger, TensorBoardLogger):
                logger.experiment.add_image(figure.stem, imread(figure)[..., :3], dataformats="HWC")
