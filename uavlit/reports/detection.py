"""Figures of the detection studies. Most take the rows of a study's table for each of one or more named models."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from uavlit.reports.plots import COLORS, MARKERS, QUOTED, Rows, column, heat_map, label, panels, split
from uavlit.results import Detection

SCORE_NAMES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
SCORE_RANGE = (0, 1.02)


def by_snr(models: Mapping[str, Rows], quoted: Mapping[str, Rows]) -> Figure:
    """Scores against SNR, with the `quoted` ones as hollow marks."""
    figure, grid = panels(1, 3, size=(3.9, 3.5), sharey=True)
    for axes, (score, title) in zip(grid, SCORE_NAMES.items(), strict=True):
        for name, rows in models.items():
            axes.plot(column(rows, "snr_db"), column(rows, score), label=name)
        for (name, rows), color, marker in zip(quoted.items(), COLORS, MARKERS, strict=False):
            style: dict[str, Any] = {**QUOTED, "color": color if len(models) > 1 else "0.3", "marker": marker}
            axes.plot(column(rows, "snr_db"), column(rows, score), label=name, **style)
        axes.set_ylim(SCORE_RANGE)
        label(axes, "SNR (dB)", "", title, legend=axes is grid[-1])
    return figure


def pr_curves(models: Mapping[str, Rows]) -> Figure:
    """A panel for each model, and a curve for each SNR."""
    figure, grid = panels(1, len(models), size=(5.2 if len(models) == 1 else 4.2, 3.8), sharey=True)
    for axes, (name, rows) in zip(grid, models.items(), strict=True):
        for snr_db, curve in split(rows, "snr_db").items():
            axes.plot(column(curve, "recall"), column(curve, "precision"), marker="", label=f"{snr_db:g} dB")
        axes.set(xlim=SCORE_RANGE, ylim=SCORE_RANGE)
        label(axes, "Recall", "Precision" if axes is grid[0] else "", name, legend=False)
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside right center", frameon=False, title="SNR")
    return figure


def by_count(models: Mapping[str, Rows]) -> Figure:
    figure, grid = panels(1, 2, size=(4.2, 3.4), sharey=True)
    for axes, score in zip(grid, ("precision", "recall"), strict=True):
        for name, rows in models.items():
            axes.plot(column(rows, "signals"), column(rows, score), label=name)
            axes.set_xticks(column(rows, "signals"))
        label(axes, "Signals in the scene", "", SCORE_NAMES[score], legend=axes is grid[0])
    return figure


def by_modulation(models: Mapping[str, Rows]) -> Figure:
    """F1 against SNR in scenes of one signal: a panel for each class, and one for the mean of the classes."""
    count = len(split(next(iter(models.values())), "label")) + 1
    figure, grid = panels(math.ceil(count / 3), 3, size=(3.7, 2.9), sharex=True, sharey=True)
    for name, rows in models.items():
        classes = split(rows, "label")
        curves = [column(part, "f1") for part in classes.values()]
        snrs_db = list(split(rows, "snr_db"))
        for axes, title, f1 in zip(grid, [*classes, "Mean"], [*curves, np.mean(curves, axis=0)], strict=False):
            axes.plot(snrs_db, f1, label=name)
            axes.set_ylim(SCORE_RANGE)
            label(axes, "SNR (dB)", "F1", title, legend=title == "Mean")
            axes.label_outer()
    return figure


def confusion(counts: np.ndarray, kinds: list[str]) -> Figure:
    """`counts[truth, prediction]`, in which the last kind stands for no signal and no detection."""
    figure, (axes,) = panels(size=(5.4, 4.4))
    cells = counts.astype(float)
    cells[-1, -1] = np.nan
    heat_map(axes, cells, kinds, kinds, "{:.0f}")
    label(axes, "Predicted", "True", "Boxes matched by overlap alone, at mixed SNRs")
    return figure


def gallery(
    spectra: np.ndarray,
    snrs_db: Sequence[float],
    truth: list[list[Detection]],
    found: list[list[Detection]],
    labels: Sequence[str],
) -> Figure:
    """Complex `spectra[scenes, bins]`, with the true boxes shaded behind them and the predicted ones drawn above."""
    colors = dict(zip(labels, cycle(COLORS)))
    figure, grid = panels(len(spectra), 1, size=(11, 1.8), sharex=True)
    for axes, spectrum, snr_db, signals, detections in zip(grid, spectra, snrs_db, truth, found, strict=True):
        level_db = 20 * np.log10(np.abs(spectrum) / np.median(np.abs(spectrum)) + 1e-6)
        axes.plot(level_db, color="0.25", linewidth=0.6, marker="")
        for signal in signals:
            axes.axvspan(signal.low, signal.high, color=colors[signal.label], alpha=0.2, linewidth=0)
            _mark(axes, signal, 0.03, signal.label, colors[signal.label])
        for place, detection in enumerate(sorted(detections, key=lambda box: box.low)):
            height = 0.86 - 0.15 * (place % 2)  # neighbours take turns, so that their words do not collide
            edges = [detection.low, detection.high]
            color, across = colors[detection.label], axes.get_xaxis_transform()
            axes.plot(edges, [height] * 2, transform=across, color=color, linewidth=2.5, marker="|", markersize=7)
            _mark(axes, detection, height + 0.04, f"{detection.label} {detection.confidence:.2f}", color)
        axes.set(xlim=(0, len(spectrum)), ylim=(-20, 1.5 * level_db.max() + 10))
        axes.grid(False)
        label(axes, "Bin" if axes is grid[-1] else "", "dB over median", f"SNR {snr_db:g} dB")
    figure.suptitle("True signals are shaded; bars are detections, with their confidence", fontsize=11)
    return figure


def _mark(axes: Axes, box: Detection, height: float, text: str, color: str) -> None:
    style = {"ha": "center", "fontsize": 8, "fontweight": "bold", "color": color, "clip_on": True}
    axes.text((box.low + box.high) / 2, height, text, style, transform=axes.get_xaxis_transform())
