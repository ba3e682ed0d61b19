"""The default backbone."""

from typing import Annotated

from pydantic import Field, PositiveInt, validate_call
from torch import Tensor, nn

from uavlit.models.backbones.base import Backbone
from uavlit.models.backbones.subbands import CELLS, SubbandFeatures
from uavlit.models.layers import Residual, WholeBand, as_row, convolution


class Dilated(Backbone):
    """Subband features, a residual block on cells of 8 bins, then one for each of `dilations` on cells of 16."""

    cells = CELLS // 2

    @validate_call
    def __init__(
        self, fine_width: PositiveInt, width: Annotated[int, Field(ge=2)], dilations: list[PositiveInt]
    ) -> None:
        super().__init__()
        self.channels = width
        self.features = SubbandFeatures()
        self.layers = nn.Sequential(
            convolution(SubbandFeatures.channels, fine_width),
            nn.ReLU(inplace=True),
            Residual(fine_width, 1),
            convolution(fine_width, width, 4, stride=2),
            *(Residual(width, dilation) for dilation in dilations),
            WholeBand(width),
        )

    def forward(self, spectra: Tensor) -> Tensor:
        return self.layers(as_row(self.features(spectra)))[:, :, 0]
