"""Echoes."""

import torch
from torch import Tensor


def multipath(delays: Tensor, gains: Tensor, samples: int) -> Tensor:
    """The response `[batch, samples]`, in an FFT's order, of a direct path of gain 1 and its echoes.

    They come `delays[batch, k]` whole samples later, with the complex `gains[batch, k]`.
    """
    taps = gains.real.new_zeros(len(gains), samples, 2)
    taps[:, 0, 0] = 1
    taps.scatter_add_(1, delays[..., None].expand(-1, -1, 2), torch.view_as_real(gains))
    return torch.fft.fft(torch.view_as_complex(taps))
