"""`classify()`, for a field model in any runtime. Torch is not needed here."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from uavlit.models.excerpts import records
from uavlit.models.prefix import has_cyclic_prefix, prefix_would_show
from uavlit.models.views import Views, views
from uavlit.results import FIELD_LABELS, Excerpt

BATCH = 8  # more no longer fits a core's cache
SURE = 0.98


class Classifying(ABC):
    @abstractmethod
    def chances(self, seen: Views) -> np.ndarray:
        """The probabilities `[batch, labels]` of `FIELD_LABELS`, for views that are NumPy arrays."""

    def classify(self, excerpts: Sequence[Excerpt]) -> list[tuple[str, float]]:
        """Each emission's label, and the probability that it is right."""
        batches = (excerpts[first : first + BATCH] for first in range(0, len(excerpts), BATCH))
        rows = (row for batch in batches for row in self.chances(views(*records(batch)[:2])).tolist())
        return [
            _decide(dict(zip(FIELD_LABELS, row, strict=True)), one) for row, one in zip(rows, excerpts, strict=True)
        ]


def _decide(chances: dict[str, float], excerpt: Excerpt) -> tuple[str, float]:
    """The likeliest label. Within one record, OFDM of many carriers looks like noise, so a longer look settles that."""
    label = max(chances, key=chances.__getitem__)
    if label in ("OFDM", "UNKNOWN") and 1 - SURE < chances["OFDM"] < SURE:
        either, telling = min(chances["OFDM"] + chances["UNKNOWN"], 1.0), prefix_would_show(excerpt)
        if (telling or label == "UNKNOWN") and has_cyclic_prefix(excerpt):
            return "OFDM", either
        if telling:
            return "UNKNOWN", either
    return label, chances[label]
