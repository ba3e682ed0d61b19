"""Data modules of scenes."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, FiniteFloat, validate_call

from uavlit.data.generated import GeneratedData, Split
from uavlit.signals.draws import Draws
from uavlit.signals.scenes import SceneGenerator, Scenes


class MultiSignalData(GeneratedData):
    """Scenes whose SNR is drawn from `snrs_db`, for training and validation. The studies choose their own."""

    task = "detection"

    @validate_call(config=ConfigDict(arbitrary_types_allowed=True))
    def __init__(
        self, scenes: SceneGenerator, snrs_db: Annotated[list[FiniteFloat], Field(min_length=1)], **sizes: Any
    ) -> None:
        super().__init__(**sizes)
        self.scenes, self.snrs_db = scenes, snrs_db

    def generate(self, count: int, draws: Draws, split: Split) -> Scenes:
        return self.scenes(count, draws, draws.choice(self.snrs_db, count))


class SingleSignalData(MultiSignalData):
    """Scenes of one signal, with the classes in equal numbers."""

    def generate(self, count: int, draws: Draws, split: Split) -> Scenes:
        classes = len(self.scenes.labels)
        labels = (draws.permutation(count) + draws.integers(classes, 1)) % classes
        return self.scenes(count, draws, draws.choice(self.snrs_db, count), signals=1, label=labels)
