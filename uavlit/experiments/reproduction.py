"""The multi-signal paper's tables 3 to 7 and figures 7 to 10, from two sweeps that share their pretraining."""

import csv
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import hydra
from hydra.core.override_parser.overrides_parser import OverridesParser

from uavlit.errors import UserError
from uavlit.experiments.launch import digest, launch
from uavlit.experiments.mistakes import build, explained
from uavlit.experiments.overrides import CONF
from uavlit.experiments.studies import quoted
from uavlit.experiments.sweeps import read_jobs
from uavlit.reports import detection as figures
from uavlit.reports.report import Report
from uavlit.storage import write_text

BAGGED_EPOCHS = 20 / 30  # of the epochs that a model of the whole training set gets
_SET_HERE = ("backbone", "fusion", "run_dir", "thorough")
_PAPER_SCORES = [f"paper_{name}" for name in quoted.SCORES]
_VOTE_ONLY = ("fusion.threshold", "fusion.bagging")


def reproduce(overrides: Sequence[str], backbones: Sequence[str], folder: Path | None = None) -> Path:
    """Train what is missing in `folder`, and report on every backbone that is finished there."""
    settings = _settings(overrides)
    epochs = _checked_epochs([f"backbone={backbones[0]}", "fusion=vote", *settings.values()])
    recipe = " ".join(text for key, text in sorted(settings.items()) if not key.startswith("hydra"))
    folder = folder or Path("logs", "reproduce", digest(recipe))
    _refuse_another(folder, recipe)
    for job in read_jobs(folder):
        if job["error"]:  # the first sweep would end on a failure that only the second can make good
            (folder / job["folder"] / "job.json").unlink()

    def sweep(fusion: str, given: dict[str, str], *own: str) -> None:
        chosen = given | {text.partition("=")[0]: text for text in own}
        swept = f"backbone={','.join(dict.fromkeys(backbones))}"
        launch("train", ["-m", swept, f"fusion={fusion}", *chosen.values(), f"run_dir={folder}"])

    unbagged = {key: text for key, text in settings.items() if key not in _VOTE_ONLY}
    sweep("consensus", unbagged, "thorough=true", "fusion_studies.thorough=false")
    sweep("vote", settings, f"trainer.max_epochs={math.ceil(BAGGED_EPOCHS * epochs)}", "studies.table_snrs_db=[0]")
    write_report(folder)
    return folder


def write_report(folder: Path) -> None:
    whole, bagged = _jobs(folder, "consensus"), _jobs(folder, "vote")
    whole = {name: whole[name] for name in quoted.BACKBONES if name in whole and name in bagged}
    report = Report(folder)
    tables = _tables({name: _metrics(job) for name, job in whole.items()}, {n: _metrics(bagged[n]) for n in whole})
    follows_paper = all(_metrics(job)["mixed"]["paper_f1"] for job in whole.values())
    for name, rows in tables.items():
        if not follows_paper:
            rows = [{key: None if key in _PAPER_SCORES else value for key, value in row.items()} for row in rows]
        report.metrics[name] = rows
        report.table(name, rows)

    def study(name: str) -> dict[str, list[dict[str, Any]]]:
        return {backbone: _read_table(job / "tables" / f"{name}.csv") for backbone, job in whole.items()}

    papers = {f"{name}, paper": quoted.rows_by_snr((name,)) for name in whole if follows_paper}
    report.figure("figure_7", figures.by_snr(study("by_snr"), papers))
    report.figure("figure_8", figures.by_count(study("by_count")))
    report.figure("figure_9", figures.by_modulation(study("by_modulation")))
    report.figure("figure_10", figures.pr_curves(study("pr_curves")))
    report.finish()


def _tables(whole: dict[str, Any], bagged: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """From the metrics of each backbone's two jobs."""
    fusion = [
        {"backbone": name, "models": kind, **_beside(scores, quoted.FUSION[name][kind])}
        for name in whole
        for kind, scores in (
            ("bagged", bagged[name]["fusion"]["average_node"]),
            ("whole", whole[name]["fusion"]["average_node"]),
            ("fused", bagged[name]["fusion"]["vote"]),
        )
    ]
    compared = [row for row in fusion if row["backbone"] == "complex_conv"]
    return {
        "table_3": [
            {"backbone": name, "parameters": metrics["parameters"], "paper_parameters": quoted.PARAMETERS[name]}
            for name, metrics in whole.items()
        ],
        "table_4": [
            {"backbone": name, "snr_db": snr_db, **_beside(metrics["by_snr"].get(str(snr_db), {}), papers)}
            for name, metrics in whole.items()
            for snr_db, papers in quoted.BY_SNR[name].items()
        ],
        "table_5": [
            *({"method": f"complex_conv, {r['models']}", "f1": r["f1"], "paper_f1": r["paper_f1"]} for r in compared),
            {"method": "DAG-SVM, quoted only", "f1": None, "paper_f1": quoted.DAG_SVM_F1},
        ],
        "table_6": fusion,
        "table_7": [
            {"backbone": name, "latency_ms": metrics["latency_ms"], "paper_latency_ms": quoted.LATENCY_MS[name]}
            for name, metrics in whole.items()
        ],
    }


def _beside(scores: dict[str, float], papers: Sequence[float]) -> dict[str, float | None]:
    own = {name: scores.get(name) for name in quoted.SCORES}
    return own | dict(zip(_PAPER_SCORES, papers, strict=True))


def _settings(overrides: Sequence[str]) -> dict[str, str]:
    """Each key's last override, after the default experiment."""
    settings = {"experiment": "experiment=paper_reduced"}
    with explained("train", list(overrides)):
        parsed = OverridesParser.create().parse_overrides(list(overrides))
    for text, override in zip(overrides, parsed, strict=True):
        if override.key_or_group in _SET_HERE or override.is_sweep_override():
            raise UserError(f"{text}: reproduce sets {', '.join(_SET_HERE)} itself, and takes one value for each key")
        settings[override.key_or_group] = text
    return settings


def _checked_epochs(overrides: list[str]) -> int:
    """The epochs of a whole-set model. A vote that cannot work is refused now, and not after the first sweep."""
    with explained("train", overrides), hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        config = hydra.compose("train", overrides)
    build(config, "fusion")
    return config.trainer.max_epochs


def _refuse_another(folder: Path, recipe: str) -> None:
    """Jobs of two recipes in one folder would end up in one table."""
    record = folder / "overrides.txt"
    begun = (folder / "models").exists() or any(folder.glob("*/job.json"))
    if begun and record.exists() and (held := record.read_text(encoding="utf-8").strip()) != recipe:
        raise UserError(f"{folder} holds a reproduction with {held}: choose another --run-dir")
    if not record.exists() and any(folder.glob("[!.]*")):
        raise UserError(f"{folder} holds other files: choose an empty or new --run-dir")
    folder.mkdir(parents=True, exist_ok=True)
    write_text(record, recipe + "\n")


def _jobs(folder: Path, fusion: str) -> dict[str, Path]:
    """The folder of each backbone's finished job with this fusion."""
    done = {folder / job["folder"]: job["settings"] for job in read_jobs(folder) if job["error"] is None}
    return {settings["backbone"]: path for path, settings in done.items() if settings["fusion"] == fusion}


def _metrics(job: Path) -> dict[str, Any]:
    return json.loads((job / "metrics.json").read_text(encoding="utf-8"))


def _read_table(path: Path) -> list[dict[str, Any]]:
    rows = csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    return [{key: text if key == "label" else float(text or "nan") for key, text in row.items()} for row in rows]
