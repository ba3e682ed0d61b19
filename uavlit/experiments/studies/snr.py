"""The two-path paper's studies: a model and the classical estimators, all on the same test records."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import torch
from pydantic import PositiveInt, validate_call
from torch import Tensor, nn
from torchmetrics.functional import mean_absolute_error

from uavlit.data.hopping import HoppingData
from uavlit.estimators.baselines import adaptive_spectrum_sensing, m2m4, maximum_likelihood
from uavlit.estimators.bounds import cramer_rao_db
from uavlit.experiments.studies.snr_transfer import transfer_study
from uavlit.metrics.snr import GridScore
from uavlit.models.snr.blind import BlindSnr
from uavlit.models.snr.imaging import ImageKind
from uavlit.reports import snr as figures
from uavlit.reports.report import Report
from uavlit.signals.draws import Draws
from uavlit.signals.hopping import HoppingGenerator

MODEL, AIDED = "this model", "data-aided ML"
# Tables 2 and 3 of the paper, from its own data, which was not released.
PAPER = {
    "TP-CNN": {"grid_mae_db": 0.042239, "mre": 0.025826, "accuracy": 0.9216},
    "2D-CNN": {"grid_mae_db": 0.061473, "mre": 0.034582},
    "M2M4": {"grid_mae_db": 0.61398, "mre": 0.426722},
    "ASS": {"grid_mae_db": 0.25621, "mre": 0.292374},
}
_PAPER_FRACTIONS_DB = [2.2, 2.4, 2.6, 2.8, 5.2, 5.4, 5.6, 5.8, 8.2, 8.4]
_PAPER_CLASSES_DB = {*range(-10, 11), *_PAPER_FRACTIONS_DB, *(-snr_db for snr_db in _PAPER_FRACTIONS_DB)}
_AT_ONCE = 16
_BEYOND_CLASSES_DB = 10  # where an estimate that is NaN or infinite is counted

Estimator = Callable[[Tensor], Tensor]


class SnrStudies:
    """`records` is the number for each class. Half as many in all, at SNRs off the grid, give the continuous MAE.

    Test records do not depend on the training seed. If `thorough`, a blind model also meets other signals.
    """

    @validate_call
    def __init__(self, records: PositiveInt, thorough: bool) -> None:
        self.records, self.thorough = records, thorough

    def __call__(self, model: nn.Module, data: HoppingData, report: Report) -> None:
        device = next(model.parameters()).device
        classes_db = torch.tensor(data.classes_db)
        methods: dict[str, Estimator] = {MODEL: model, **self._tuned_baselines(data, device, report)}
        grid_db = classes_db.repeat(self.records)
        between_db = Draws("test", "snrs").uniform(classes_db[0], classes_db[-1], len(grid_db) // 2)
        on_grid = _estimates(methods, data, grid_db, Draws("test", "grid", device=device))
        between = _estimates(methods, data, between_db, Draws("test", "continuous", device=device))

        scores = {name: GridScore(data.classes_db)(estimates, grid_db) for name, estimates in on_grid.items()}
        summary = {
            name: {
                "continuous_mae_db": float(mean_absolute_error(between[name], between_db)),
                "grid_mae_db": float(score["mae"]),
                "mre": float(score["mre"]),
                "accuracy": float(score["accuracy"]),
            }
            for name, score in scores.items()
        }
        report.headline.update(
            {name: summary[MODEL][name] for name in ("grid_mae_db", "continuous_mae_db", "accuracy")}
        )
        report.metrics.update(methods=summary, parameters=sum(weights.numel() for weights in model.parameters()))
        quoted = {f"the paper's {name}": values for name, values in PAPER.items() if _follows_paper(data)}
        report.table("methods", [{"method": name, **values} for name, values in (summary | quoted).items()])
        self._by_snr(on_grid, scores, data, report)
        _sample_images(data, report)
        if self.thorough and isinstance(model, BlindSnr):
            transfer_study(model, 2 * self.records, report)

    def _tuned_baselines(self, data: HoppingData, device: torch.device, report: Report) -> dict[str, Estimator]:
        """Each baseline with the settings that serve it best on validation records."""
        blocks = [16, 64, 256, 512, 1024, 4096, data.link.samples]
        choices = {
            "M2M4": [partial(m2m4, block=block) for block in blocks],
            "ASS": [
                partial(adaptive_spectrum_sensing, block=block, significance=significance)
                for block in blocks
                for significance in (2, 3, 4)
            ],
        }
        truth_db = torch.linspace(data.classes_db[0], data.classes_db[-1], max(2, self.records))
        best: dict[str, Any] = {}
        for name, variants in choices.items():
            tried = _estimates(dict(enumerate(variants)), data, truth_db, Draws("val", name, device=device))
            best[name] = min(
                variants, key=lambda variant: mean_absolute_error(tried[variants.index(variant)], truth_db)
            )
        report.metrics["baseline_settings"] = {name: variant.keywords for name, variant in best.items()}
        return best

    def _by_snr(self, estimates: dict[str, Tensor], scores: dict[str, Any], data: HoppingData, report: Report) -> None:
        classes_db = torch.tensor(data.classes_db)
        bound_db = math.sqrt(2 / math.pi) * cramer_rao_db(classes_db, data.link.samples)  # of a normal error's size
        rows = [
            {
                "method": name,
                "snr_db": snr_db,
                "unrounded_mae_db": float((estimates[name].view(-1, len(classes_db))[:, number] - snr_db).abs().mean()),
                "grid_mae_db": float(score["class_mae"][number]),
                "mre": float(score["class_mre"][number]),
                "bound_db": float(bound_db[number]),
            }
            for name, score in scores.items()
            for number, snr_db in enumerate(data.classes_db)
        ]
        report.table("by_snr", rows)
        report.figure("by_snr", figures.by_snr(rows))
        counts, names = scores[MODEL]["confusion"], [f"{snr_db:g}" for snr_db in data.classes_db]
        lines = zip(names, counts.tolist(), strict=True)
        report.table("confusion", [{"truth_db": name, **dict(zip(names, line, strict=True))} for name, line in lines])
        report.figure("confusion", figures.confusion(counts.numpy(), names))


def _follows_paper(data: HoppingData) -> bool:
    """Whether the classes are the paper's, and the records those of `hopping` or `hopping_blind`, its two readings."""
    links = (data.link, HoppingGenerator(), HoppingGenerator(fading="hop", gain_db=40))
    own, *readings = (link(torch.zeros(1), Draws("protocol"))[0] for link in links)
    return set(data.classes_db) == _PAPER_CLASSES_DB and any(torch.equal(own, records) for records in readings)


def _estimates(methods: dict[Any, Any], data: HoppingData, truth_db: Tensor, draws: Draws) -> dict[Any, Tensor]:
    """What each method, and the one that is told the waveform, makes of the same records."""
    found: dict[Any, list[Tensor]] = {name: [] for name in (*methods, AIDED)}
    for snr_db in truth_db.to(draws.device).split(_AT_ONCE):
        received, clean = data.link(snr_db, draws)
        for name, method in {**methods, AIDED: partial(maximum_likelihood, clean=clean)}.items():
            found[name].append(method(received))
    lowest, highest = data.classes_db[0] - _BEYOND_CLASSES_DB, data.classes_db[-1] + _BEYOND_CLASSES_DB
    return {name: torch.cat(parts).cpu().nan_to_num(lowest).clamp(lowest, highest) for name, parts in found.items()}


def _sample_images(data: HoppingData, report: Report) -> None:
    snrs_db = torch.linspace(data.classes_db[0], data.classes_db[-1], 5)
    records, _ = data.link(snrs_db, Draws("test", "images"))
    images = {kind: data.imaging(records, kind)[:, 0].numpy() for kind in get_args(ImageKind)}
    report.figure("images", figures.images(images, snrs_db.tolist()))
