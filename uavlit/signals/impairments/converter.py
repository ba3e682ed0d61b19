"""The analog-to-digital converter."""

import torch
from torch import Tensor


def clipped(signal: Tensor, full_scale: Tensor | float = 1.0) -> Tensor:
    """Limit I and Q separately."""
    limit = torch.as_tensor(full_scale, device=signal.device)[..., None]
    return torch.view_as_complex(torch.view_as_real(signal).clamp(-limit, limit))


def quantised(signal: Tensor, bits: int) -> Tensor:
    """Round I and Q to the levels of a signed converter whose full scale is 1."""
    levels = 2 ** (bits - 1)
    counts = (torch.view_as_real(signal) * levels).round_().clamp_(-levels, levels - 1)
    return torch.view_as_complex(counts.div_(levels))
