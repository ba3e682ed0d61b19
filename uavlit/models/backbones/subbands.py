"""Features of each stretch of the spectrum that do not depend on carrier phase."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from uavlit.signals.scenes import BINS

STRIDE = 8
CELLS = BINS // STRIDE
_SPAN = 32  # bins in a subband
_INSTANTS = 16  # samples of an envelope
_CARRIERS_A_BIN = 4  # tried as the centre of a mirror image
_NEAREST, _FARTHEST = 10, 21  # cells from one FSK tone to the other
_PARTNERS = _FARTHEST - _NEAREST + 1


class SubbandFeatures(nn.Module):
    """Spectra `[batch, 1024, 2]` to `[batch, 128, channels]`, with no weights. A cell of 8 bins gets:

    - the log power of its bins;
    - the log envelope, over time, of the band around it;
    - how well the spectrum mirrors about each of its bins, which marks the carrier of a real message (DSB, ASK);
    - how its envelope goes with those 0.04 to 0.08 cycles away, since FSK's tones take turns.

    Small Fourier transforms are real matrix products here: they are faster than FFTs at this size, and export to ONNX.
    """

    channels = STRIDE + _INSTANTS + STRIDE + 2 * _PARTNERS
    to_envelope: Tensor
    to_wave: Tensor
    to_mirror: Tensor

    def __init__(self) -> None:
        super().__init__()
        offsets = torch.arange(_SPAN) - (_SPAN - 1) / 2
        narrow = (offsets * math.pi / 20).cos() * (offsets.abs() < 10)
        wide = ((_SPAN / 2 - offsets.abs()) / 6).clamp(max=1)
        times = torch.arange(_SPAN) / _SPAN
        carriers = (torch.arange(_CARRIERS_A_BIN * STRIDE) + 0.5) / _CARRIERS_A_BIN - STRIDE / 2
        envelope = _fourier(offsets, torch.arange(_INSTANTS) / _INSTANTS, narrow / narrow.norm())
        wave = _fourier(offsets, times, wide / wide.norm())
        mirror = _fourier(times, -2 * carriers, torch.ones(_SPAN) / _SPAN)
        mirror[:, :, 1] *= 2  # the imaginary part of a square is 2·re·im
        self.register_buffer("to_envelope", envelope.flatten(1, 2), persistent=False)
        self.register_buffer("to_wave", wave.flatten(1, 2), persistent=False)
        self.register_buffer("to_mirror", mirror.transpose(1, 2).flatten(1, 2), persistent=False)

    def forward(self, spectra: Tensor) -> Tensor:
        with torch.autocast(spectra.device.type, enabled=False):
            margin = _SPAN - STRIDE
            padded = functional.pad(spectra.flatten(1), (margin, margin)).unflatten(1, (-1, 2 * STRIDE))
            subbands = torch.cat([padded[:, shift : shift + CELLS] for shift in range(_SPAN // STRIDE)], -1)
            level = _power(*spectra.unbind(-1)).log1p().unflatten(1, (CELLS, STRIDE))
            envelope = _power(*_transform(subbands, self.to_envelope)).log1p()
            return torch.cat([level - 1, envelope - 1, self._mirroring(subbands), *_turn_taking(envelope)], -1)

    def _mirroring(self, subbands: Tensor) -> Tensor:
        """The square of a real message on a carrier has a line at twice the carrier, as strong as its mean power."""
        real, imaginary = _transform(subbands, self.to_wave)
        real_squared, imaginary_squared = real * real, imaginary * imaginary
        squared = torch.cat([real_squared - imaginary_squared, real * imaginary], -1)
        line = functional.max_pool1d(_power(*_transform(squared, self.to_mirror)), _CARRIERS_A_BIN).sqrt()
        return line * (4 / ((real_squared + imaginary_squared).mean(-1, keepdim=True) + 1e-6)) - 1


def _turn_taking(envelope: Tensor) -> tuple[Tensor, Tensor]:
    """Each envelope's correlation with those below it and above it, wrapping round at the band's ends."""
    swing = envelope - envelope.mean(-1, keepdim=True)
    swing = swing * (3 / ((swing * swing).sum(-1, keepdim=True) + 2)).sqrt()
    # Read with rows one longer, a matrix has its diagonals as columns.
    flat = functional.pad((swing @ swing.mT).flatten(1), (_FARTHEST, CELLS - _FARTHEST))
    diagonals = flat.unflatten(1, (CELLS, CELLS + 1))
    return diagonals[..., :_PARTNERS], diagonals[..., _FARTHEST + _NEAREST : 2 * _FARTHEST + 1]


def _fourier(inputs: Tensor, outputs: Tensor, window: Tensor) -> Tensor:
    """`window·exp(2πj·input·output)` as real weights `[output part, inputs, input part, outputs]`."""
    angle = 2 * math.pi * inputs[:, None] * outputs
    cos, sin = window[:, None] * angle.cos(), window[:, None] * angle.sin()
    return torch.stack([torch.stack([cos, -sin], 1), torch.stack([sin, cos], 1)])


def _transform(parts: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    return parts @ weights[0], parts @ weights[1]


def _power(real: Tensor, imaginary: Tensor) -> Tensor:
    return real * real + imaginary * imaginary
