"""What the blind SNR estimator learns from."""

from typing import Annotated, Any, NamedTuple

import numpy as np
import torch
from pydantic import Field, validate_call
from torch import Tensor

from uavlit.data.generated import Split
from uavlit.data.hopping import HoppingData
from uavlit.estimators.blocks import LONGEST_BLOCK, SHORTEST_BLOCK
from uavlit.estimators.candidate_floors import candidate_floors
from uavlit.signals.assorted import assorted_signals
from uavlit.signals.channel import add_noise, mean_power
from uavlit.signals.draws import Draws

# From what passes for pure noise to what has almost none. Each range is drawn equally often.
_SNR_RANGES_DB = ((-45, -12), *[(-12, 12)] * 4, *[(-12, 35)] * 4, (-20, 70))
_AT_ONCE = {"cpu": 8, "cuda": 250}  # records of one length: few enough for a CPU's cache, or enough to fill a GPU


class Evidence(NamedTuple):
    """The fields of `Floors`, and the truth: the log of the share of each record's power that is noise."""

    level: Tensor
    kept: Tensor
    samples: Tensor
    log_noise_share: Tensor


class AssortedData(HoppingData):
    """Candidate floors of assorted signals, real and complex and of any length, and of `link` in `link_share` of them.

    The studies test on `link`, as with any other dataset of hopping records.
    """

    @validate_call
    def __init__(self, link_share: Annotated[float, Field(ge=0, le=1)], **hopping: Any) -> None:
        super().__init__(**hopping)
        self.link_share = link_share

    def generate(self, count: int, draws: Draws, split: Split) -> Evidence:
        at_once = _AT_ONCE[draws.device.type]
        pieces = [self._evidence(min(at_once, count - done), draws) for done in range(0, count, at_once)]
        return Evidence(*map(torch.cat, zip(*pieces, strict=True)))

    def _evidence(self, count: int, draws: Draws) -> Evidence:
        low, high = torch.tensor(_SNR_RANGES_DB, device=draws.device)[draws.integers(len(_SNR_RANGES_DB), count)].T
        snr_db = draws.uniform(low, high, count)
        source, length, real = draws.uniform(0, 1, 3).tolist()
        if source < self.link_share:
            received, clean = self.link(snr_db, draws)
        else:
            # Long blocks are the most common, since every long record is cut into them.
            steps = round((LONGEST_BLOCK / SHORTEST_BLOCK) ** (1 - length**3))
            clean = assorted_signals(count, steps * SHORTEST_BLOCK, draws, real < 0.5)
            received = add_noise(clean, snr_db, draws, power=torch.ones_like(snr_db))
        whole = received.shape[1] // SHORTEST_BLOCK * SHORTEST_BLOCK
        noise, received = (part[:, :whole] - part[:, :whole].mean(1, True) for part in (received - clean, received))
        floors = zip(*map(candidate_floors, received.numpy(force=True)), strict=True)
        level, kept, samples = (torch.as_tensor(np.concatenate(field), device=draws.device) for field in floors)
        return Evidence(level, kept, samples, (mean_power(noise) / mean_power(received)).log())
