"""Unequal I and Q branches."""

from torch import Tensor


def with_image(signal: Tensor, rejection_db: Tensor | float) -> Tensor:
    """Add, in place, a mirror image in frequency that is `rejection_db` down."""
    error = 10 ** (-rejection_db / 20)
    signal.real.mul_(1 + error)
    signal.imag.mul_(1 - error)
    return signal
