"""The look that all figures share. They are made without pyplot, so they need no display and hold no global state."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# The Okabe-Ito colours, which stay apart for colour-blind readers, and then four more for the field's classes.
COLORS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"),
    *("#882255", "#999933", "#332288", "#888888"),
)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "h", "*")
QUOTED = {"linestyle": "none", "markerfacecolor": "none", "markersize": 8}  # for figures that a paper reports

Rows = Sequence[Mapping[str, Any]]


def column(rows: Rows, name: str) -> list[Any]:
    return [row[name] for row in rows]


def split(rows: Rows, name: str) -> dict[Any, Rows]:
    """The rows that have each value of the column `name`, in order of appearance."""
    return {value: [row for row in rows if row[name] == value] for value in dict.fromkeys(column(rows, name))}


def panels(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (5.2, 3.6), **options: Any
) -> tuple[Figure, list[Axes]]:
    """A figure and its axes, row by row. `size` is one panel's, in inches; `options` go to `Figure.subplots`."""
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), dpi=110, layout="constrained")
    grid = list(figure.subplots(rows, columns, squeeze=False, **options).flat)
    for axes in grid:
        axes.set_prop_cycle(color=COLORS, marker=MARKERS, markersize=[4] * len(COLORS))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.9")
        axes.set_axisbelow(True)
    return figure, grid


def label(axes: Axes, x: str, y: str, title: str = "", legend: bool = True) -> None:
    """Name the axes, and show a legend if anything drawn has a label."""
    axes.set(xlabel=x, ylabel=y)
    axes.set_title(title, loc="left", fontsize=11)
    if legend and axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False, fontsize=9)


def heat_map(axes: Axes, values: np.ndarray, rows: list[str], columns: list[str], form: str = "{:.2f}") -> None:
    """A table of `values[rows, columns]`, shaded and printed in `form`. NaN leaves a cell empty."""
    image = axes.imshow(values, cmap="Blues", aspect="auto")
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    axes.grid(False)
    for (y, x), value in np.ndenumerate(values):
        if np.isfinite(value):
            color = "white" if np.asarray(image.norm(value)) > 0.6 else "black"
            axes.text(x, y, form.format(value), ha="center", va="center", color=color, fontsize=9)
