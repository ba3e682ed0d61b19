"""The model that finds the emissions in a recording."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from uavlit.models.parts import Part
from uavlit.models.wideband.decoding import Locating
from uavlit.models.wideband.head import CentreLineHead
from uavlit.models.wideband.levels import Levels


class WidebandDetector(Part, Locating):
    """The backbone turns `Levels` into `[batch, backbone.channels, steps, cells]` for each of the `GRIDS`."""

    task = "wideband"
    threshold: Tensor

    def __init__(self, backbone: nn.Module, head: Callable[..., CentreLineHead]) -> None:
        super().__init__()
        self.backbone, self.head = backbone, head(channels=backbone.channels)
        self.register_buffer("threshold", torch.tensor(0.5))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, seen: Levels) -> list[Tensor]:
        return self.head(self.backbone(seen))

    @torch.inference_mode()
    def cells(self, seen: Levels) -> list[np.ndarray]:
        on_device = Levels(*(torch.from_numpy(level).to(self.threshold.device) for level in seen))
        return [outputs.numpy(force=True) for outputs in self(on_device)]
