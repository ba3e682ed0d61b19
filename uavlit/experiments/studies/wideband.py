"""How well the wideband detector finds emissions: its own boxes, and the scan that it drives."""

import itertools

import numpy as np
from torchmetrics import MetricCollection

from uavlit.data.recorded_air import RecordedAir
from uavlit.data.wideband import SimulatedAir, WidebandData, true_boxes
from uavlit.experiments.studies.finding import report_scores, report_sensors_and_silence, scan_scenes
from uavlit.metrics.wideband import BoxScore
from uavlit.models.wideband.decoding import Locating
from uavlit.models.wideband.levels import levels
from uavlit.monitor.finding.scanner import scan_samples
from uavlit.reports.report import Report
from uavlit.reports.wideband import draw_average_precision, draw_gallery
from uavlit.stft import Spectrograms

IOUS = np.arange(50, 100, 5) / 100
GALLERY_SCENES = 12


class WidebandStudies:
    def __call__(self, model: Locating, data: WidebandData, report: Report) -> None:
        report_scores(scan_scenes(model, data.test_scenes()), report)
        if isinstance(data, SimulatedAir):
            report_sensors_and_silence(model, data.test_size, data.seed, report)
        if isinstance(data, RecordedAir):
            report.metrics["files"] = data.files.listing()

        scores = MetricCollection({f"{100 * iou:.0f}": BoxScore(iou) for iou in IOUS}, compute_groups=False)
        for scene in data.test_scenes():
            scores.update(*model.locate(levels(Spectrograms(scene.samples)), threshold=0), true_boxes(scene))
        rows = [
            {"iou": int(percent) / 100, "average_precision": float(score.compute()["average_precision"])}
            for percent, score in sorted(scores.items())
        ]
        report.headline["average_precision"] = float(np.mean([row["average_precision"] for row in rows]))
        report.metrics["average_precision"] = rows
        report.table("average_precision", rows)
        draw_average_precision(report, rows)

        shown = list(itertools.islice((scene for scene in data.test_scenes() if scene.emissions), GALLERY_SCENES))
        draw_gallery(report, shown, [scan_samples(scene.samples, scene.sample_rate_hz, model) for scene in shown])
