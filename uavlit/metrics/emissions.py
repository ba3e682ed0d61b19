"""Scores of the emissions found in recordings, by SNR within their band."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch

from uavlit.candidates import Candidates
from uavlit.metrics.detection import match
from uavlit.results import Emission

MATCHING_IOU = 0.5


@dataclass
class EmissionScore:
    """Matches boxes whatever their labels. A true emission counts at its true SNR, a false one at its reported SNR."""

    pairs: list[tuple[Emission, Emission | None]] = field(default_factory=list)
    false: list[Emission] = field(default_factory=list)

    def update(self, found: Sequence[Emission], truth: Sequence[Emission]) -> None:
        """Add one recording."""
        matched = [-1] * len(found)
        if found and truth:
            unlabelled, true_boxes = torch.zeros(1, len(found), dtype=torch.long), _boxes(truth, truth[0])
            candidates = Candidates(_boxes(found, truth[0]), unlabelled, torch.ones(1, len(found)))
            labels = torch.zeros(1, len(truth), dtype=torch.long)
            matched = match(candidates, true_boxes, labels, MATCHING_IOU)[0].tolist()
        partners = dict(zip(matched, found, strict=True))
        self.pairs += [(true, partners.get(number)) for number, true in enumerate(truth)]
        self.false += [one for one, number in zip(found, matched, strict=True) if number < 0]

    def between(self, low_db: float, high_db: float = math.inf) -> dict[str, float]:
        """The scores for SNRs from `low_db` up to `high_db`. An unknown SNR counts as higher than any."""

        def held(emission: Emission) -> bool:
            return high_db == math.inf if math.isnan(emission.snr_db) else low_db <= emission.snr_db < high_db

        truth = [(true, found) for true, found in self.pairs if held(true)]
        hits = [(true, found) for true, found in truth if found]
        false, named = sum(map(held, self.false)), sum(true.label == found.label for true, found in hits)
        errors_db = np.array([found.snr_db - true.snr_db for true, found in hits])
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
