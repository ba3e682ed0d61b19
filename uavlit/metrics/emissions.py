"""Scores of the emissions found in recordings, by SNR within their band."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

from uavlit.candidates import Candidates
from uavlit.metrics.detection import match
from uavlit.metrics.wideband import MATCHING_IOU
from uavlit.results import Emission


class EmissionScore(Metric):
    """Matches boxes whatever their labels. A true emission counts at its true SNR, a false one at its reported SNR."""

    full_state_update = False

    truth: list[Tensor]  # rows of its SNR, whether it was found, whether with its label, and the error of the SNR
    false: list[Tensor]  # SNRs

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.add_state("truth", default=[], dist_reduce_fx="cat")
        self.add_state("false", default=[], dist_reduce_fx="cat")

    def update(self, found: Sequence[Emission], truth: Sequence[Emission]) -> None:
        """Add one recording."""
        matched = [-1] * len(found)
        if found and truth:
            unlabelled, true_boxes = torch.zeros(1, len(found), dtype=torch.long), _boxes(truth, truth[0])
            candidates = Candidates(_boxes(found, truth[0]), unlabelled, torch.ones(1, len(found)))
            labels = torch.zeros(1, len(truth), dtype=torch.long)
            matched = match(candidates, true_boxes, labels, MATCHING_IOU)[0].tolist()
        partners = dict(zip(matched, found, strict=True))
        rows = [
            (true.snr_db, 1, one.label == true.label, one.snr_db - true.snr_db) if one else (true.snr_db, 0, 0, 0)
            for true, one in zip(truth, map(partners.get, range(len(truth))), strict=True)
        ]
        self.truth.append(torch.tensor(rows, dtype=torch.float32).view(-1, 4))
        self.false.append(torch.tensor([one.snr_db for one, number in zip(found, matched, strict=True) if number < 0]))

    def compute(self) -> dict[str, float]:
        return self.between(-math.inf)

    def between(self, low_db: float, high_db: float = math.inf) -> dict[str, float]:
        """The scores for SNRs from `low_db` up to `high_db`. An unknown SNR counts as higher than any."""

        def held(snr_db: Tensor) -> Tensor:
            return (low_db <= (known := snr_db.nan_to_num(1e9))) & (known < high_db)

        truth, false = dim_zero_cat(self.truth), int(held(dim_zero_cat(self.false)).sum())
        truth = truth[held(truth[:, 0])]
        hits = truth[truth[:, 1] > 0].numpy()
        named, errors_db = hits[:, 2].sum(), hits[:, 3]
        return {
            "emissions": len(truth),
            "false": false,
            "precision": _share(len(hits), len(hits) + false),
            "recall": _share(len(hits), len(truth)),
            "f1": _share(2 * len(hits), len(truth) + len(hits) + false),
            "labelled_f1": _share(2 * named, len(truth) + len(hits) + false),
            "snr_bias_db": _share(errors_db.sum(), len(hits)),
            "snr_error_db": _share(np.abs(errors_db).sum(), len(hits)),
        }


def _boxes(emissions: Sequence[Emission], origin: Emission) -> torch.Tensor:
    """Counted from `origin`, because radio frequencies need more digits than float32 has."""
    boxes = np.array([(one.start_s, one.end_s, one.low_hz, one.high_hz) for one in emissions])
    return torch.tensor(boxes - np.repeat([origin.start_s, origin.low_hz], 2))[None]


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else math.nan
