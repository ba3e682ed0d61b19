"""Figures of the fusion studies, from the rows of their tables."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from uavlit.reports.plots import COLORS, Rows, column, label, panels, split


def comparison(rows: Rows, paper_f1: float | None) -> Figure:
    """F1 of the fused decisions and of single nodes, beside the paper's six nodes if their F1 is given."""
    figure, (axes,) = panels(size=(6.4, 3.2))
    names = [name.replace("_", " ") for name in column(rows, "method")]
    colors = [COLORS[5] if name.endswith(" node") else COLORS[0] for name in names]
    axes.barh(names, column(rows, "f1"), height=0.6, color=colors)
    if paper_f1 is not None:
        axes.barh("the paper's six nodes", paper_f1, height=0.6, color="0.8")
    for bars in axes.containers:
        axes.bar_label(bars, fmt="%.3f", padding=3, fontsize=9)  # type: ignore[arg-type]
    axes.set_xlim(0, 1.1)
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    label(axes, "F1", "", f"{rows[0]['nodes']} nodes")
    return figure


def by_nodes(rows: Rows) -> Figure:
    figure, (axes,) = panels(size=(6.6, 3.6))
    _lines(axes, rows, "nodes", "f1")
    axes.set_xscale("log")
    axes.set_xticks(list(split(rows, "nodes")), [str(count) for count in split(rows, "nodes")])
    axes.minorticks_off()
    label(axes, "Nodes", "F1", legend=False)
    figure.legend(loc="outside right center", frameon=False, fontsize=9)
    return figure


def shadowing(rows: Rows) -> Figure:
    figure, grid = panels(1, 2, size=(4.6, 3.6), sharey=True)
    for axes, score in zip(grid, ("precision", "recall"), strict=True):
        _lines(axes, rows, "shadowing_db", score)
        label(axes, "Shadowing, standard deviation (dB)", "", score.capitalize(), legend=axes is grid[0])
    return figure


def faults(rows: Rows) -> Figure:
    kinds = split(rows, "fault")
    figure, grid = panels(1, len(kinds), size=(3.3, 3.4), sharey=True)
    for axes, (kind, part) in zip(grid, kinds.items(), strict=True):
        _lines(axes, part, "faulty_nodes", "f1")
        label(axes, "Faulty nodes", "F1" if axes is grid[0] else "", kind.capitalize(), legend=axes is grid[0])
    return figure


def traffic(rows: Rows) -> Figure:
    figure, (axes,) = panels()
    axes.plot(column(rows, "packed_bytes_per_scene"), column(rows, "f1"))
    for row in rows:
        point = (row["packed_bytes_per_scene"], row["f1"])
        axes.annotate(f"{row['least_sent']:g}", point, xytext=(4, -12), textcoords="offset points", fontsize=9)
    axes.margins(0.1)
    label(axes, "Bytes that a node sends for a scene", "Fused F1", "Marks give the least confidence that is sent")
    return figure


def _lines(axes: Axes, rows: Rows, x: str, y: str) -> None:
    for method, part in split(rows, "method").items():
        style = "--" if method.endswith("_node") else "-"
        axes.plot(column(part, x), column(part, y), linestyle=style, label=method.replace("_", " "))
    axes.set_xticks(list(split(rows, x)))
