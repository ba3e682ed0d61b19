"""A sweep's summary: a table to read, the same as CSV, and a heat map."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from uavlit.reports.plots import heat_map, label, panels
from uavlit.reports.report import write_csv
from uavlit.storage import atomic_write, write_text

_MAPPED_SCORES = 2


@dataclass(frozen=True)
class Outcome:
    """The jobs that share their `settings`. `spread` is the standard deviation over seeds, where there are several."""

    settings: dict[str, str]
    seeds: int
    mean: dict[str, float]
    spread: dict[str, float]
    folders: list[str]
    error: str


def write_summary(outcomes: list[Outcome], folder: Path) -> str:
    """Write `summary.md`, `summary.png` and, last, `summary.csv`. Returns the Markdown table."""
    scores = list(dict.fromkeys(name for outcome in outcomes for name in outcome.mean))
    table = _markdown(outcomes, scores)
    write_text(folder / "summary.md", table + "\n")
    if scores:
        with atomic_write(folder / "summary.png") as path:
            _heat_maps(outcomes, scores[:_MAPPED_SCORES]).savefig(path)
    rows = [
        {
            **outcome.settings,
            "seeds": outcome.seeds,
            **{
                f"{name}_{kind}": values.get(name)
                for name in scores
                for kind, values in (("mean", outcome.mean), ("std", outcome.spread))
            },
            "folders": " ".join(outcome.folders),
            "error": outcome.error,
        }
        for outcome in outcomes
    ]
    write_csv(folder / "summary.csv", rows)
    return table


def _markdown(outcomes: list[Outcome], scores: list[str]) -> str:
    failures = ["error"] if any(outcome.error for outcome in outcomes) else []
    rows = [[*outcomes[0].settings, "seeds", *scores, *failures]]
    for outcome in outcomes:
        cells = [_cell(outcome, name) for name in scores]
        rows.append([*outcome.settings.values(), str(outcome.seeds), *cells, *([outcome.error] if failures else [])])
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)


def _cell(outcome: Outcome, name: str) -> str:
    spread = f" ± {outcome.spread[name]:.4f}" if name in outcome.spread else ""
    return f"{outcome.mean[name]:.4f}{spread}" if name in outcome.mean else ""


def _heat_maps(outcomes: list[Outcome], scores: list[str]) -> Figure:
    """The last swept setting runs across, and the others down."""
    keys = list(outcomes[0].settings)
    places = [(", ".join(values[:-1]), "".join(values[-1:])) for values in ([*o.settings.values()] for o in outcomes)]
    rows, columns = (list(dict.fromkeys(names)) for names in zip(*places, strict=True))
    size = (2.5 + 0.08 * max(map(len, rows)) + 0.9 * min(len(columns), 30), 1.6 + 0.4 * min(len(rows), 60))
    figure, grid = panels(1, len(scores), size)
    for axes, name in zip(grid, scores, strict=True):
        values = np.full((len(rows), len(columns)), math.nan)
        for outcome, (row, column) in zip(outcomes, places, strict=True):
            values[rows.index(row), columns.index(column)] = outcome.mean.get(name, math.nan)
        heat_map(axes, values, _as_text(rows), _as_text(columns), "{:.3f}")
        label(axes, "".join(keys[-1:]), ", ".join(keys[:-1]), f"{name}, mean over seeds")
    return figure


def _as_text(names: list[str]) -> list[str]:
    """Short enough for a tick, and not taken for mathematics."""
    return [(name if len(name) <= 40 else "…" + name[-39:]).replace("$", r"\$") for name in names]
