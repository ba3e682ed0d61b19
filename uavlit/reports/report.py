"""The folder of results that a study fills."""

import csv
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from uavlit.reports.cells import inert
from uavlit.storage import atomic_write, write_text


class Report:
    """Tables and figures are written as they come. `metrics.json` comes last, and marks the run as finished.

    `metrics` is a nested dict of plain values. `headline` is a flat dict of the few numbers that a sweep's summary
    shows, the most important first.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.metrics: dict[str, Any] = {}
        self.headline: dict[str, float] = {}
        self.figures: list[Path] = []

    def table(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
        """Write `tables/<name>.csv`."""
        write_csv(self._path("tables", f"{name}.csv"), rows)

    def figure(self, name: str, figure: Figure) -> None:
        """Write `figures/<name>.png`."""
        self.figures.append(self._path("figures", f"{name}.png"))
        with atomic_write(self.figures[-1]) as path:
            figure.savefig(path)

    def finish(self) -> None:
        text = json.dumps(_without_nan({"headline": self.headline, **self.metrics}), indent=2)
        write_text(self.folder / "metrics.json", text + "\n")

    def _path(self, kind: str, name: str) -> Path:
        (self.folder / kind).mkdir(parents=True, exist_ok=True)
        return self.folder / kind / name


def write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """A column for every key in `rows`."""
    with atomic_write(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows({key: inert(cell) for key, cell in row.items()} for row in rows)


def _without_nan(value: Any) -> Any:
    """JSON has no NaN, so an undefined figure is null."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
