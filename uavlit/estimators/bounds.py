"""How well anything can know an SNR."""

import math

from torch import Tensor

DB_PER_NEPER = 10 / math.log(10)


def cramer_rao_db(snr_db: Tensor, real_samples: int) -> Tensor:
    """The least standard deviation of an unbiased estimate, even one that is told the waveform: √((2 + 4/SNR) / N).

    A complex sample counts as two real ones.
    """
    return DB_PER_NEPER * ((2 + 4 * 10 ** (-snr_db / 10)) / real_samples).sqrt()
