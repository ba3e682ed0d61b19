"""How well the field model names emissions, in a scan and in known boxes, and whether its confidence is true."""

import itertools
import math
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torchmetrics.functional.classification import binary_calibration_error

from uavlit.data.field import FieldData
from uavlit.data.recordings import RecordingsData
from uavlit.experiments.studies.finding import CLEAR_SNR_DB, report_scores, report_sensors_and_silence, scan_scenes
from uavlit.metrics.emissions import EmissionScore
from uavlit.models.classifying import BATCH, Classifying
from uavlit.monitor.scanning import scan
from uavlit.recordings.annotations import read_annotations
from uavlit.recordings.opening import open_recording
from uavlit.reports import plots
from uavlit.reports.report import Report
from uavlit.results import FIELD_LABELS

SNR_EDGES_DB = (-5, 0, 5, 10, 15, 20, 30, 40)
CONFIDENCE_EDGES = (0, 0.4, 0.6, 0.8, 0.9, 0.99, 1.001)


class FieldStudies:
    def __call__(self, model: Classifying, data: FieldData | RecordingsData, report: Report) -> None:
        if isinstance(data, FieldData):
            report_scores(scan_scenes(model, data.test_scenes()), report)
            report_sensors_and_silence(model, data.test_size, data.seed, report)
        else:
            report_scores({"uavlit": _scan_recordings(model, data)}, report)
        source, outcomes = data.test_excerpts(), []
        while batch := list(itertools.islice(source, BATCH)):
            named = model.classify([excerpt for excerpt, _ in batch])
            for (excerpt, true), (given, sure) in zip(batch, named, strict=True):
                outcomes.append((FIELD_LABELS.index(true), FIELD_LABELS.index(given), sure, excerpt.snr_db))
        truth, label, confidence, snr_db = np.array(outcomes).T
        right, clear = truth == label, ~(snr_db < CLEAR_SNR_DB)  # an unknown SNR counts as clear
        confusion = np.histogram2d(truth[clear], label[clear], np.arange(len(FIELD_LABELS) + 1))[0].astype(int)
        by_snr = _binned("snr_db", snr_db, SNR_EDGES_DB, right)
        by_confidence = _binned("confidence", confidence, CONFIDENCE_EDGES, right)
        figures = {
            "label_accuracy_from_10_db": right[clear].mean() if clear.any() else math.nan,
            "label_accuracy": right.mean(),
            "calibration_error": binary_calibration_error(torch.tensor(confidence), torch.tensor(right), n_bins=10),
        }
        report.headline |= {name: float(value) for name, value in figures.items()}
        report.metrics["naming"] = {"emissions": len(right), "by_snr": by_snr, "by_confidence": by_confidence}
        if isinstance(data, RecordingsData):
            report.metrics["files"] = data.files.listing()
        rows = zip(FIELD_LABELS, confusion.tolist(), strict=True)
        report.table(
            "naming_confusion", [{"true": true, **dict(zip(FIELD_LABELS, row, strict=True))} for true, row in rows]
        )
        _draw(report, confusion, by_snr, by_confidence)


def _scan_recordings(model: Classifying, data: RecordingsData) -> EmissionScore:
    """Whatever is found but not annotated counts as false."""
    score = EmissionScore()
    for path in data.files.of("test"):
        boxes = read_annotations(open_recording(path))
        truth = [replace(box, label=data.labels.get(box.label.strip().upper()) or box.label) for box in boxes]
        score.update(list(scan(path, model=model)), truth)
    return score


def _binned(name: str, values: np.ndarray, edges: tuple[float, ...], right: np.ndarray) -> list[dict[str, Any]]:
    bins = ((low, high, (low <= values) & (values < high)) for low, high in itertools.pairwise(edges))
    return [
        {
            "from": low,
            "to": high,
            name: values[held].mean(),
            "emissions": int(held.sum()),
            "accuracy": right[held].mean(),
        }
        for low, high, held in bins
        if held.any()
    ]


def _draw(report: Report, confusion: np.ndarray, by_snr: plots.Rows, by_confidence: plots.Rows) -> None:
    figure, (table, curve, reliability) = plots.panels(1, 3, size=(5.4, 4.4))
    plots.heat_map(table, np.where(confusion > 0, confusion, np.nan), [*FIELD_LABELS], [*FIELD_LABELS], "{:.0f}")
    table.tick_params("x", rotation=60)
    plots.label(table, "Given label", "True label", f"Emissions from {CLEAR_SNR_DB} dB, or of unknown SNR")
    curve.plot(plots.column(by_snr, "snr_db"), plots.column(by_snr, "accuracy"))
    plots.label(curve, "SNR within the band (dB)", "Share named rightly", "Accuracy")
    reliability.plot([0, 1], [0, 1], color="0.6", marker="", linestyle="--", label="calibrated")
    reliability.plot(plots.column(by_confidence, "confidence"), plots.column(by_confidence, "accuracy"), label="model")
    plots.label(reliability, "Confidence", "Share named rightly", "Calibration")
    report.figure("naming", figure)
