"""`detect()`, for a detector in any runtime. Torch is not needed here."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, SupportsFloat

import numpy as np

from uavlit.candidates import Candidates
from uavlit.errors import UserError
from uavlit.results import Detection

_BINS = 1024
_SPECTRA_AT_ONCE = 256


class Detecting(ABC):
    """`threshold` is the confidence that gave the best F1 on validation data."""

    labels: Sequence[str]
    threshold: SupportsFloat

    @abstractmethod
    def candidates(self, parts: np.ndarray) -> Candidates:
        """Candidates for float32 `parts[batch, 1024, 2]`, the spectra's real and imaginary parts."""

    def detect(self, spectra: Any, min_confidence: float | None = None) -> list[list[Detection]]:
        """The signals in each of `spectra[batch, 1024]`, a complex array or tensor at any gain, the surest first."""
        threshold = float(self.threshold if min_confidence is None else min_confidence)
        if not 0 <= threshold <= 1:
            raise UserError(f"min_confidence must be between 0 and 1, not {min_confidence}")
        spectra = spectra.numpy(force=True) if hasattr(spectra, "detach") else np.asarray(spectra)
        if spectra.dtype.kind != "c" or spectra.shape[1:] != (_BINS,):
            raise UserError(f"spectra must be complex and [batch, {_BINS}], not {spectra.dtype} {list(spectra.shape)}")
        found = []
        for start in range(0, len(spectra), _SPECTRA_AT_ONCE):
            parts = _scaled_parts(spectra[start : start + _SPECTRA_AT_ONCE])
            found += self.candidates(parts).to_detections(threshold, self.labels)
        return found


def _scaled_parts(spectra: np.ndarray) -> np.ndarray:
    """Scaled to a peak of 1 before the cast to float32, which could otherwise overflow."""
    parts = np.ascontiguousarray(spectra).view(spectra.real.dtype)
    peak = np.abs(parts).max(1, keepdims=True, initial=np.finfo(parts.dtype).tiny)
    if not np.isfinite(peak).all():
        raise UserError("the spectra hold NaN or infinite values")
    return (parts / peak).astype(np.float32, copy=False).reshape(-1, _BINS, 2)
