"""An amplifier that runs out of headroom, which gives intermodulation and spectral regrowth."""

from torch import Tensor

from uavlit.signals.channel import instant_power


def compressed(signal: Tensor, saturation: Tensor | float) -> Tensor:
    """Rapp's model with a smoothness of 1: x / √(1 + |x|² / `saturation`²)."""
    return signal * instant_power(signal).div_(saturation**2).add_(1).rsqrt_()


def limited(signal: Tensor, saturation: Tensor | float) -> Tensor:
    """The envelope cut off at `saturation`, with the phase kept."""
    return signal * instant_power(signal).div_(saturation**2).clamp_(min=1).rsqrt_()
