"""The direct-sequence codes of 802.11b and 802.15.4."""

import torch
from torch import Tensor

BARKER = 0b10110111000
ZIGBEE_CHIPS = 0b11011001110000110101001000101110  # of symbol 0, first chip highest


def barker_spread(symbols: Tensor, chips: int) -> Tensor:
    """The first `chips` of `symbols[batch, k]`, at 11 chips each."""
    chip = torch.arange(chips, device=symbols.device)
    return symbols[:, chip // 11] * ((BARKER >> chip % 11) % 2 * 2 - 1)


def zigbee_shifts(symbols: Tensor, chips: int) -> Tensor:
    """The first `chips` of whole `symbols[batch, k]` below 16, at 32 each, as the levels ±1 of MSK."""
    chip = torch.arange(chips, device=symbols.device)
    symbol = symbols[:, chip // 32]
    bits = (ZIGBEE_CHIPS >> 31 - (chip - 4 * symbol) % 32) ^ (symbol >> 3 & chip)
    return ((bits ^ bits.roll(1, 1) ^ chip) & 1) * 2.0 - 1
