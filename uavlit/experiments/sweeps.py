"""Sweeps: a failed job costs only itself, and all jobs end in one summary."""

import json
import math
import statistics
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig

from uavlit.errors import UserError
from uavlit.reports.sweep import Outcome, write_summary
from uavlit.storage import write_text


def run_in_sweep(job: Callable[[], float | None]) -> float | None:
    """Run a job and leave `job.json` in its folder, so that the summary finds it wherever it ran."""
    hydra, score, failure = HydraConfig.get(), -math.inf, None  # a score of NaN would end Optuna's search
    try:
        score = job()  # type: ignore[assignment]
    except Exception as error:
        if Path(hydra.runtime.output_dir, "metrics.json").exists():
            raise  # a finished job was refused: its record and the summary stay as they are
        failure = str(error) or repr(error)
        if not isinstance(error, UserError | OSError):
            traceback.print_exc()
        print(f"uavlit: the job {hydra.job.override_dirname} failed: {failure}", file=sys.stderr)
    settings = dict(override.lstrip("+").partition("=")[::2] for override in hydra.overrides.task)
    record = {"number": hydra.job.num, "settings": settings, "error": failure}
    write_text(Path(hydra.runtime.output_dir, "job.json"), json.dumps(record, indent=2))
    return score


def summarise(folder: Path) -> None:
    """Write and print the summary of the jobs in `folder`, with those that differ only in `seed` as one row."""
    jobs = read_jobs(folder)
    if not jobs:
        return
    keys = dict.fromkeys(key for job in jobs for key in job["settings"] if key not in ("seed", "run_dir"))
    swept = [key for key in keys if len({job["settings"].get(key) for job in jobs}) > 1]
    groups = defaultdict(list)
    for job in jobs:
        groups[tuple(job["settings"].get(key, "").strip("'\"") for key in swept)].append(job)
    outcomes = [_outcome(dict(zip(swept, values, strict=True)), group) for values, group in groups.items()]
    print(write_summary(outcomes, folder))
    print(f"The summary is in {folder}")
    if failed := sum(job["error"] is not None for job in jobs):
        raise UserError(f"{failed} of {len(jobs)} jobs failed; the summary says why")


def read_jobs(folder: Path) -> list[dict[str, Any]]:
    """The record of each job that has ended in a sweep's `folder`, with the name of its own `"folder"`."""
    return sorted(map(_read_job, folder.glob("*/job.json")), key=lambda job: job["number"])


def _read_job(path: Path) -> dict[str, Any]:
    job = json.loads(path.read_text(encoding="utf-8")) | {"folder": path.parent.name}
    if job["error"] is None:
        job["headline"] = json.loads(path.with_name("metrics.json").read_text(encoding="utf-8"))["headline"]
    return job


def _outcome(settings: dict[str, str], jobs: list[dict[str, Any]]) -> Outcome:
    values = defaultdict(list)
    for job in jobs:
        for name, value in job.get("headline", {}).items():
            if value is not None:
                values[name].append(value)
    return Outcome(
        settings,
        seeds=sum(job["error"] is None for job in jobs),
        mean={name: statistics.fmean(scores) for name, scores in values.items()},
        spread={name: statistics.stdev(scores) for name, scores in values.items() if len(scores) > 1},
        folders=[job["folder"] for job in jobs],
        error=next((job["error"] for job in jobs if job["error"]), ""),
    )
