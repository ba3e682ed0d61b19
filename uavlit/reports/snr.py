"""Figures of the SNR studies."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from uavlit.reports.plots import Rows, column, heat_map, label, panels, split


def by_snr(rows: Rows) -> Figure:
    """Each method's absolute and relative error before rounding, above the Cramér-Rao bound."""
    figure, (absolute, relative) = panels(1, 2, size=(5.2, 4))
    methods = split(rows, "method")
    curves: list[tuple] = [(name, part, "unrounded_mae_db", {}) for name, part in methods.items()]
    bound_style = {"color": "black", "linestyle": "--", "linewidth": 1, "marker": ""}
    for name, part, key, style in [
        *curves,
        ("Cramér-Rao bound", next(iter(methods.values())), "bound_db", bound_style),
    ]:
        snrs_db, errors_db = np.array(column(part, "snr_db")), np.array(column(part, key))
        absolute.semilogy(snrs_db, errors_db, label=name, **style)
        relative.semilogy(snrs_db, errors_db / np.where(snrs_db == 0, np.nan, abs(snrs_db)), **style)
    label(absolute, "SNR (dB)", "dB", "Mean absolute error", legend=False)
    label(relative, "SNR (dB)", "|error| / |truth|", "Mean relative error")
    figure.legend(loc="outside lower center", ncols=5, frameon=False)
    return figure


def confusion(counts: np.ndarray, classes: list[str]) -> Figure:
    """`counts[truth, estimate]`, as shares of each true class."""
    figure, (axes,) = panels(size=(7.6, 6.6))
    image = axes.imshow(
        counts / counts.sum(1, keepdims=True), cmap="Blues", origin="lower", aspect="auto", vmin=0, vmax=1
    )
    axes.set_xticks(range(len(classes)), classes, rotation=90, fontsize=8)
    axes.set_yticks(range(len(classes)), classes, fontsize=8)
    axes.grid(False)
    figure.colorbar(image, label="Share of the true class", shrink=0.7)
    label(axes, "Estimated class (dB)", "True class (dB)")
    return figure


def images(kinds: Mapping[str, np.ndarray], snrs_db: Sequence[float]) -> Figure:
    """A row for each kind of image, `[records, rows, columns]`, of the same records."""
    figure, grid = panels(len(kinds), len(snrs_db), size=(2, 2.1))
    cells = iter(grid)
    for kind, pictures in kinds.items():
        for number, (picture, snr_db) in enumerate(zip(pictures, snrs_db, strict=True)):
            axes = next(cells)
            axes.imshow(picture, cmap="Greys", origin="lower", vmin=pictures.min(), vmax=pictures.max())
            axes.set(xticks=[], yticks=[])
            axes.spines[:].set_visible(True)
            label(axes, "", "" if number else kind, f"{snr_db:g} dB")
    return figure


def transfer(rows: Rows) -> Figure:
    """The error and the intervals' coverage for each signal and SNR."""
    signals, snrs = split(rows, "signal"), [f"{snr_db:g}" for snr_db in split(rows, "snr_db")]
    figure, grid = panels(1, 2, size=(5, 6.5), sharey=True)
    shown = {"mae_db": ("Mean absolute error (dB)", "{:.3f}"), "coverage": ("Coverage of the 95% interval", "{:.0%}")}
    for axes, (key, (title, form)) in zip(grid, shown.items(), strict=True):
        heat_map(axes, np.array([column(part, key) for part in signals.values()]), list(signals), snrs, form)
        label(axes, "SNR (dB)", "", title)
    return figure
