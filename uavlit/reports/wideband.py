"""Figures of the wideband detector."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.patches import Rectangle

from uavlit.reports import plots
from uavlit.reports.report import Report
from uavlit.results import Emission
from uavlit.signals.field.scenes import Scene
from uavlit.stft import MEDIUM, Spectrograms

COLUMNS = 3
RANGE_DB = 60


def draw_average_precision(report: Report, rows: plots.Rows) -> None:
    figure, (axes,) = plots.panels()
    axes.plot(plots.column(rows, "iou"), plots.column(rows, "average_precision"))
    axes.set_ylim(0, 1)
    plots.label(axes, "IoU that counts as a match", "Average precision", "The detector's boxes, before measurement")
    report.figure("average_precision", figure)


def draw_gallery(report: Report, scenes: Sequence[Scene], found: Sequence[Sequence[Emission]]) -> None:
    figure, grid = plots.panels(max(math.ceil(len(scenes) / COLUMNS), 1), COLUMNS, size=(4.8, 2.6))
    figure.suptitle("True boxes in white, and the scan's in red")
    for axes in grid[len(scenes) :]:
        axes.set_visible(False)
    for axes, scene, emissions in zip(grid, scenes, found, strict=False):
        rows = math.ceil(len(scene.samples) / MEDIUM.row_samples)
        level_db = 10 * np.log10(Spectrograms(scene.samples).powers[1][:rows].T + 1e-30)
        lowest_db = max(float(np.quantile(level_db, 0.05)), level_db.max() - RANGE_DB)
        edge_mhz, end_ms = scene.sample_rate_hz / 2e6, 1e3 * rows * MEDIUM.row_samples / scene.sample_rate_hz
        axes.imshow(level_db, origin="lower", aspect="auto", extent=(0, end_ms, -edge_mhz, edge_mhz), vmin=lowest_db)
        for boxes, color, width in ((scene.emissions, "white", 1.8), (emissions, "red", 0.8)):
            for box in boxes:
                corner, size = (1e3 * box.start_s, box.low_hz / 1e6), (1e3 * box.duration_s, box.bandwidth_hz / 1e6)
                axes.add_patch(Rectangle(corner, *size, fill=False, edgecolor=color, linewidth=width))
        axes.grid(False)
        plots.label(axes, "Time (ms)", "Offset (MHz)")
    report.figure("gallery", figure)
