"""The multi-signal paper's studies of one node, and a confusion matrix and a gallery."""

import statistics
import timeit
from collections.abc import Sequence
from typing import Annotated, Any

import torch
from pydantic import Field, PositiveInt, validate_call
from torch import Tensor

from uavlit.candidates import Candidates
from uavlit.experiments.studies import faint, quoted
from uavlit.experiments.studies.quoted import SCORES
from uavlit.experiments.studies.trials import Bench, Trial, follows_paper, numbers, predict
from uavlit.metrics.detection import match
from uavlit.models.detector import Detector
from uavlit.reports import detection as figures
from uavlit.reports.report import Report
from uavlit.signals.draws import Draws

CURVE_POINTS = 200


class DetectionStudies:
    """Score a detector at its own validated threshold, on test scenes that do not depend on the training seed.

    `scenes` is the number for each SNR, and scales the other studies. Unless `thorough`, only `table_snrs_db` and the
    mixed SNRs of the paper's training set are tried.
    """

    @validate_call
    def __init__(
        self,
        scenes: PositiveInt,
        thorough: bool,
        table_snrs_db: Annotated[Sequence[int | float], Field(min_length=1)],
        snrs_db: Sequence[int | float],
        mixed_snrs_db: Annotated[Sequence[int | float], Field(min_length=1)],
        single_signal_share: Annotated[float, Field(gt=0)],
        least_precision: Annotated[float, Field(gt=0, le=1)],
    ) -> None:
        self.scenes, self.thorough, self.least_precision = scenes, thorough, least_precision
        self.table_snrs_db, self.mixed_snrs_db = list(table_snrs_db), list(mixed_snrs_db)
        self.snrs_db = sorted({*table_snrs_db, *(snrs_db if thorough else ())})
        self.single_signal_scenes = max(1, round(scenes * single_signal_share))

    def __call__(self, model: Detector, data: Any, report: Report) -> None:
        bench = Bench(model, data.scenes, self.mixed_snrs_db)
        report.metrics["threshold"] = bench.threshold
        report.metrics["parameters"] = sum(weights.numel() for weights in model.parameters())
        self._by_snr(bench, report)
        self._mixed(bench, report)
        self._gallery(bench, report)
        if self.thorough:
            self._by_count(bench, report)
            self._by_modulation(bench, report)
            self._cost(bench, report)
            report.metrics["faint"] = faint.readings(bench, self.scenes, min(self.table_snrs_db))
            report.table("faint", report.metrics["faint"])

    def _by_snr(self, bench: Bench, report: Report) -> None:
        scores = {snr_db: bench.trial(self.scenes, snr_db=snr_db).score(bench.threshold) for snr_db in self.snrs_db}
        by_snr = {snr_db: numbers(score, [*SCORES, "average_precision"]) for snr_db, score in scores.items()}
        report.metrics["by_snr"] = {f"{snr_db:g}": values for snr_db, values in by_snr.items()}
        report.headline.update({f"f1_{snr_db:g}dB": by_snr[snr_db]["f1"] for snr_db in self.table_snrs_db})
        paper_f1 = quoted.BEST_F1_BY_SNR if follows_paper(bench.generator) else {}
        rows = [{"snr_db": db, **values, "paper_f1": paper_f1.get(db)} for db, values in by_snr.items()]
        report.table("by_snr", rows)
        papers = {"the paper's networks": quoted.rows_by_snr()} if paper_f1 else {}
        report.figure("by_snr", figures.by_snr({"this model": rows}, papers))
        curves = [{"snr_db": db, **point} for db in self.table_snrs_db for point in _thinned_curve(scores[db])]
        report.table("pr_curves", curves)
        report.figure("pr_curves", figures.pr_curves({"this model": curves}))

    def _mixed(self, bench: Bench, report: Report) -> None:
        trial, labels = bench.trial(self.scenes), bench.generator.labels
        score, names = trial.score(bench.threshold, len(labels)), [*SCORES, "average_precision"]
        by_class = {
            label: numbers({name: score[f"class_{name}"][number] for name in names}, names)
            for number, label in enumerate(labels)
        }
        paper_f1 = quoted.BEST_F1["whole"] if follows_paper(bench.generator, self.mixed_snrs_db) else None
        report.metrics["mixed"] = numbers(score, names) | {"paper_f1": paper_f1, "by_class": by_class}
        report.table("by_class", [{"label": label, **values} for label, values in by_class.items()])
        counts, kinds = confusion(trial, bench.threshold, len(labels)), [*labels, "nothing"]
        rows = [
            {"truth": kind, **dict(zip(kinds, row, strict=True))}
            for kind, row in zip(kinds, counts.tolist(), strict=True)
        ]
        report.table("confusion", rows)
        report.figure("confusion", figures.confusion(counts.numpy(), kinds))

    def _gallery(self, bench: Bench, report: Report) -> None:
        levels, labels = torch.tensor(self.table_snrs_db[:6]), bench.generator.labels
        scenes = bench.generator(len(levels), Draws("test", "gallery"), snr_db=levels)
        truth = Candidates(scenes.boxes, scenes.labels, (scenes.labels >= 0).float()).to_detections(names=labels)
        found = predict(bench.model, scenes.spectra).to_detections(bench.threshold, labels)
        report.figure("gallery", figures.gallery(scenes.spectra.numpy(), levels.tolist(), truth, found, labels))

    def _by_count(self, bench: Bench, report: Report) -> None:
        """Recall at the lowest threshold that keeps the precision up on validation scenes of every count."""
        counts = range(1, bench.generator.max_signals + 1)
        scores = [bench.trial(self.scenes, "val", signals=count).score() for count in counts]
        threshold = max(_lowest_threshold(score, self.least_precision) for score in scores)
        by_count = {count: bench.trial(self.scenes, signals=count).summary(threshold) for count in counts}
        report.metrics["by_count"] = {str(count): values for count, values in by_count.items()}
        rows = [{"signals": count, **values, "threshold": threshold} for count, values in by_count.items()]
        report.table("by_count", rows)
        report.figure("by_count", figures.by_count({"this model": rows}))

    def _by_modulation(self, bench: Bench, report: Report) -> None:
        rows: list[dict[str, Any]] = []
        for number, label in enumerate(bench.generator.labels):
            trials = {
                db: bench.trial(self.single_signal_scenes, snr_db=db, signals=1, label=number) for db in self.snrs_db
            }
            by_snr = {db: trial.summary(bench.threshold) for db, trial in trials.items()}
            report.metrics.setdefault("by_modulation", {})[label] = {f"{db:g}": values for db, values in by_snr.items()}
            rows += [{"label": label, "snr_db": db, **values} for db, values in by_snr.items()]
        report.table("by_modulation", rows)
        report.figure("by_modulation", figures.by_modulation({"this model": rows}))

    def _cost(self, bench: Bench, report: Report) -> None:
        """The median time from one spectrum to its candidates, NMS included."""
        spectrum = bench.generator(1, Draws("test", "latency"), snr_db=0.0).spectra
        latency_ms = 1e3 * statistics.median(timeit.repeat(lambda: predict(bench.model, spectrum), number=1, repeat=21))
        report.metrics["latency_ms"] = round(latency_ms, 3)
        own = {"model": "this model", **{name: report.metrics[name] for name in ("parameters", "latency_ms")}}
        papers = [
            {"model": f"the paper's {name}", "parameters": count, "latency_ms": quoted.LATENCY_MS[name]}
            for name, count in quoted.PARAMETERS.items()
        ]
        report.table("cost", [own, *papers])


def confusion(trial: Trial, threshold: float, classes: int) -> Tensor:
    """Counts `[truth, prediction]` of boxes matched whatever their labels. The last row and column are "nothing"."""
    (boxes, claimed, confidence), nothing = trial.candidates, classes
    accepted = (confidence >= threshold) & (confidence > 0)
    unlabelled = Candidates(boxes, torch.zeros_like(claimed), confidence * accepted)
    signals = match(unlabelled, trial.boxes, trial.labels.clamp(max=0))
    truth = torch.where(signals >= 0, trial.labels.gather(1, signals.clamp(min=0)), nothing)
    cells = (truth * (nothing + 1) + claimed)[accepted]
    counts = torch.bincount(cells, minlength=(nothing + 1) ** 2).view(nothing + 1, -1)
    counts[:-1, -1] = torch.bincount(trial.labels[trial.labels >= 0], minlength=nothing) - counts[:-1].sum(1)
    return counts


def _lowest_threshold(score: dict[str, Tensor], least_precision: float) -> float:
    enough = score["curve_threshold"][score["curve_precision"] >= least_precision]
    return float(enough.min()) if len(enough) else 1.0


def _thinned_curve(score: dict[str, Tensor]) -> list[dict[str, float]]:
    """Points evenly spaced along the P-R curve, less its start, where nothing is accepted."""
    names = ("threshold", "precision", "recall")
    curve = {name: score[f"curve_{name}"][1:] for name in names}
    travelled = curve["recall"] - curve["precision"].flip(0).cummax(0).values.flip(0)
    marks = torch.linspace(float(travelled[0]), float(travelled[-1]), CURVE_POINTS)
    points = torch.searchsorted(travelled, marks).clamp(max=len(travelled) - 1).unique()
    return [numbers({name: values[point] for name, values in curve.items()}, names) for point in points]
