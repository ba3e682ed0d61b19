"""What a detector's backbone is."""

from uavlit.models.parts import Part


class Backbone(Part):
    """Maps spectra `[batch, 1024, 2]` to features `[batch, channels, cells]`.

    The input holds real and imaginary parts, scaled so that the noise floor is near 1. The cells divide the band
    evenly, in order.
    """

    task = "detection"
    channels: int
    cells: int
