"""Errors of SNR estimates, as the two-path paper reports them."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torchmetrics import Metric


def nearest_class(snr_db: Tensor, classes_db: Tensor) -> Tensor:
    return (snr_db[..., None] - classes_db).abs().argmin(-1)


class GridScore(Metric):
    """Rounds estimates to the nearest class, and gives `mae` in dB, `mre` and `accuracy`, in all and by class.

    The relative error is |error| / |truth|, so it leaves out 0 dB. `confusion` counts `[truth, estimate]`.
    """

    full_state_update = False
    classes_db: Tensor
    confusion: Tensor

    def __init__(self, classes_db: Sequence[float]) -> None:
        super().__init__()
        self.register_buffer("classes_db", torch.tensor(sorted(map(float, classes_db))), persistent=False)
        self.add_state("confusion", torch.zeros(len(classes_db), len(classes_db), dtype=torch.long), "sum")

    def update(self, estimate_db: Tensor, truth_db: Tensor) -> None:
        cells = nearest_class(truth_db, self.classes_db), nearest_class(estimate_db, self.classes_db)
        self.confusion.index_put_(cells, torch.ones_like(cells[0]), accumulate=True)

    def compute(self) -> dict[str, Tensor]:
        counts, counted = self.confusion.sum(1), self.classes_db != 0
        errors = (self.confusion * (self.classes_db[:, None] - self.classes_db).abs()).sum(1)
        relative = torch.where(counted, errors / self.classes_db.abs(), torch.nan)
        return {
            "mae": errors.sum() / counts.sum(),
            "mre": relative[counted].sum() / counts[counted].sum(),
            "accuracy": self.confusion.trace() / counts.sum(),
            "class_mae": errors / counts,
            "class_mre": relative / counts,
            "confusion": self.confusion,
        }
