"""The start of `train` and `evaluate`: from the command line to Hydra."""

import hashlib
import os
import re
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

import hydra
from omegaconf import DictConfig, OmegaConf

from uavlit.errors import UserError
from uavlit.experiments.evaluation import defaults_for
from uavlit.experiments.mistakes import explained
from uavlit.experiments.overrides import CONF, first_value, in_hydras_grammar, with_overrides


def launch(program: str, arguments: list[str]) -> None:
    """Run `train` or `evaluate` with Hydra's command-line arguments."""
    sweeping = bool({"-m", "--multirun", "hydra.mode=MULTIRUN"} & set(arguments))
    arguments = [in_hydras_grammar(argument, sweeping) for argument in arguments]
    if not any(argument.startswith("run_dir=") for argument in arguments):
        folder = _sweep_folder(program, arguments) if sweeping else _new_folder(program)
        arguments = with_overrides(arguments, f"run_dir='{folder}'")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # for the `_target_`s in users' own configs
    mistakes: list[Exception] = []

    def job(config: DictConfig) -> None:
        try:
            with explained(program, arguments):
                _job(config)
        except (UserError, OSError) as error:
            mistakes.append(error)  # raised past Hydra, it would get a second line
            with suppress(OSError):
                Path(config.run_dir).rmdir()  # only if nothing was written

    with explained(program, arguments):
        if sweeping:
            _prepare_sweep(Path(first_value("run_dir", arguments)))
        if program == "evaluate":
            arguments = with_overrides(arguments, *defaults_for(arguments))
        with _command_line(arguments):
            hydra.main(str(CONF), program, version_base="1.3")(_sweep_job if sweeping else job)()
    if mistakes:
        raise mistakes[0]
    if sweeping:
        from uavlit.experiments.sweeps import summarise

        summarise(Path(first_value("run_dir", arguments)))


def _job(config: DictConfig) -> float | None:
    from uavlit.experiments.job import run_job  # here, so that --help and mistyped keys need not wait for torch

    return run_job(config)


def _sweep_job(config: DictConfig) -> float | None:
    from uavlit.experiments.sweeps import run_in_sweep

    return run_in_sweep(lambda: _job(config))


def _new_folder(program: str) -> str:
    return f"logs/{program}/{datetime.now():%Y-%m-%d_%H-%M-%S}_{uuid.uuid4().hex[:4]}"


def _sweep_folder(program: str, arguments: list[str]) -> Path:
    """Where the same command was interrupted, or else a new folder."""
    folders = (Path("logs", f"{program}_sweep", f"{digest(' '.join(arguments))}_{number}") for number in count(1))
    return next(folder for folder in folders if not (folder / "summary.csv").exists())


def _prepare_sweep(folder: Path) -> None:
    if any(folder.glob("summary.*")) and not any(folder.glob("*/job.json")):
        raise UserError(f"{folder} holds a summary that no sweep wrote: choose an empty or new run_dir")
    folder.mkdir(parents=True, exist_ok=True)  # Optuna opens its database there before Hydra would make it


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _job_folder(overrides: list[str]) -> str:
    """A readable name that is safe in any shell and differs whenever the overrides do, but not with their order."""
    chosen = sorted(override for override in overrides if not override.startswith("run_dir="))
    words = [re.sub(r"[^\w.]+", "-", override, flags=re.ASCII) for override in chosen]
    return "_".join(words)[:80].strip("-._") + "_" + digest(repr(chosen))[:6]


@contextmanager
def _command_line(arguments: list[str]) -> Iterator[None]:
    """Hydra reads `sys.argv`, and hands errors on only when told to by the environment."""
    argv, sys.argv = sys.argv, [sys.argv[0], *arguments]
    os.environ["HYDRA_FULL_ERROR"] = "1"
    try:
        yield
    finally:
        sys.argv = argv


OmegaConf.register_new_resolver("job_folder", _job_folder, replace=True)
OmegaConf.register_new_resolver("basename", lambda path: Path(path).name, replace=True)
