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
_PARTNERS = range(10, 22)  # cells from one FSK tone to the other


class SubbandFeatures(nn.Module):
    """Spectra `[batch, 1024, 2]` to `[batch, 128, channels]`, with no weights. A cell of 8 bins gets:

    - the log power of its bins;
    - the log envelope, over time, of the band around it;
    - how well the spectrum mirrors about each of its bins, which marks the carrier of a real message (DSB, ASK);
    - how its envelope goes with those 0.04 to 0.08 cycles away, since FSK's tones take turns.

    Small Fourier transforms are real matrix products here: they are faster than FFTs at this size, and export to ONNX.
    """

    channels = STRIDE + _INSTANTS + STRIDE + 2 * len(_PARTNERS)
    to_envelope: Tensor
    to_wave: Tensor
    to_mirror: Tensor
    partners: Tensor

    def __init__(self) -> None:
        super().__init__()
        offsets = torch.arange(_SPAN) - (_SPAN - 1) / 2
        narrow = (offsets * math.pi / 20).cos() * (offsets.abs() < 10)
        wide = ((_SPAN / 2 - offsets.abs()) / 6).clamp(max=1)
        times = torch.arange(_SPAN) / _SPAN
        carriers = (torch.arange(3 * STRIDE) + 0.5) / 3 - STRIDE / 2
        envelope = _fourier(offsets, torch.arange(_INSTANTS) / _INSTANTS, narrow / narrow.norm())
        wave = _fourier(offsets, times, wide / wide.norm())
        self.register_buffer("to_envelope", envelope.transpose(0, 1).flatten(0, 1), persistent=False)
        self.register_buffer("to_wave", wave.transpose(0, 1).flatten(0, 1), persistent=False)
        mirror = _fourier(times, -2 * carriers, torch.ones(_SPAN) / _SPAN)
        mirror[1] *= 2  # the imaginary part of a square is 2·re·im
        self.register_buffer("to_mirror", mirror, persistent=False)
        cell, distance = torch.arange(CELLS)[:, None], torch.tensor(_PARTNERS)
        partner = (cell + torch.cat([-distance, distance])).clamp(0, CELLS - 1)
        self.register_buffer("partners", (cell * CELLS + partner).flatten(), persistent=False)

    def forward(self, spectra: Tensor) -> Tensor:
        with torch.autocast(spectra.device.type, enabled=False):
            margin = _SPAN - STRIDE
            padded = functional.pad(spectra.flatten(1), (margin, margin)).unflatten(1, (-1, 2 * STRIDE))
            subbands = torch.cat([padded[:, shift : shift + CELLS] for shift in range(_SPAN // STRIDE)], -1)
            power = spectra[..., 0].square() + spectra[..., 1].square()
            envelope = _power(subbands @ self.to_envelope).log1p()
            levels = [power.log1p().unflatten(1, (CELLS, STRIDE)) - 1, envelope - 1]
            return torch.cat([*levels, self._mirroring(subbands), self._turn_taking(envelope)], -1)

    def _mirroring(self, subbands: Tensor) -> Tensor:
        """The square of a real message on a carrier has a line at twice the carrier, as strong as its mean power."""
        real, imaginary = (subbands @ self.to_wave).chunk(2, -1)
        real_squared, imaginary_squared = real.square(), imaginary.square()
        line = _power((real_squared - imaginary_squared) @ self.to_mirror[0] + (real * imaginary) @ self.to_mirror[1])
        strongest = functional.max_pool1d(line, 3).sqrt()
        return 4 * strongest / ((real_squared + imaginary_squared).mean(-1, keepdim=True) + 1e-6) - 1

    def _turn_taking(self, envelope: Tensor) -> Tensor:
        swing = envelope - envelope.mean(-1, keepdim=True)
        swing = swing * (swing.square().sum(-1, keepdim=True) + 2).rsqrt()
        return 3 * (swing @ swing.mT).flatten(1).index_select(1, self.partners).unflatten(1, (CELLS, -1))


def _fourier(inputs: Tensor, outputs: Tensor, window: Tensor) -> Tensor:
    """`window·exp(2πj·input·output)` as real weights `[2, inputs, 2·outputs]`: real parts first, on both sides."""
    angle = 2 * math.pi * inputs[:, None] * outputs
    cos, sin = window[:, None] * angle.cos(), window[:, None] * angle.sin()
    return torch.stack([torch.cat([cos, sin], 1), torch.cat([-sin, cos], 1)])


def _power(parts: Tensor) -> Tensor:
    real, imaginary = parts.square().chunk(2, -1)
    return real + imaginary
