"""Data modules of frequency-hopping records."""

from typing import Annotated, Any, NamedTuple

from pydantic import ConfigDict, Field, FiniteFloat, validate_call
from torch import Tensor

from uavlit.data.generated import GeneratedData, Split
from uavlit.models.snr.imaging import Imaging
from uavlit.signals.draws import Draws
from uavlit.signals.hopping import HoppingGenerator


class Records(NamedTuple):
    samples: Tensor
    snr_db: Tensor


class HoppingData(GeneratedData):
    """Records whose SNR is one of `classes_db`. A classifier keeps `imaging`, and draws the images itself."""

    task = "snr"

    @validate_call(config=ConfigDict(arbitrary_types_allowed=True))
    def __init__(
        self,
        link: HoppingGenerator,
        imaging: Imaging,
        classes_db: Annotated[set[FiniteFloat], Field(min_length=2)],
        **sizes: Any,
    ) -> None:
        super().__init__(**sizes)
        self.link, self.imaging, self.classes_db = link, imaging, sorted(classes_db)

    def generate(self, count: int, draws: Draws, split: Split) -> Any:
        snr_db = draws.choice(self.classes_db, count)
        return Records(self.link(snr_db, draws)[0], snr_db)
