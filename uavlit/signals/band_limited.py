"""Textbook band-limited signals, for testing SNR estimators. The blind one does not learn from these draws."""

from collections.abc import Callable

import torch
from torch import Tensor

from uavlit.signals.channel import unit_power
from uavlit.signals.draws import Draws
from uavlit.signals.field.keyed import frequency_keyed, shaped_phase
from uavlit.signals.field.rows import Rows
from uavlit.signals.field.wideband import multicarrier
from uavlit.signals.filters import filtered, frequencies
from uavlit.signals.waveforms import tone

MODULATIONS: dict[str, Callable[[Rows], Tensor]] = {
    "FSK": lambda rows: frequency_keyed(rows, rows.bandwidth / 2),
    "QAM": shaped_phase,
    "OFDM": lambda rows: multicarrier(rows, 64, varied=False),
}


def band_limited(modulation: str, share: float, count: int, samples: int, draws: Draws, real: bool) -> Tensor:
    """`[count, samples]` records of power 1, cut off sheer to `share` of the band, anywhere within it."""
    band = 0.5 if real else 1.0
    width = torch.full((count, 1), share * band, device=draws.device)
    baseband = MODULATIONS[modulation](Rows(width, share * band, torch.full_like(width, samples), samples, draws))
    centre = draws.uniform(share / 2 + 0.02, 0.98 - share / 2, count) * band - (0 if real else 0.5)
    signals = filtered(baseband, frequencies(baseband).abs() <= width / 2) * tone(centre.double(), samples, draws)
    return unit_power(signals.real if real else signals)
