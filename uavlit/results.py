"""The plain values that uavlit's parts hand to each other and to users."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

SCENE_LABELS = ("ASK", "FSK", "QAM", "DSB", "SSB")
FIELD_LABELS = (*SCENE_LABELS, "OFDM", "CHIRP", "FM", "AM", "TONE", "UNKNOWN")


@dataclass(frozen=True, slots=True)
class Detection:
    """A signal in one spectrum, between bins `low` and `high`."""

    label: str
    low: float
    high: float
    confidence: float


@dataclass(frozen=True, slots=True)
class Emission:
    """One packet, or one unbroken transmission, in a recording.

    Time counts from the recording's start. Frequencies are absolute when the centre is known, else offsets from it.
    `power_db` is the mean power in dBFS, and `snr_db` sets it against the noise within the emission's own band.
    """

    start_s: float
    duration_s: float
    low_hz: float
    high_hz: float
    label: str
    confidence: float
    power_db: float
    snr_db: float

    @property
    def end_s(self) -> float:
        return self.start_s + self.duration_s

    @property
    def center_hz(self) -> float:
        return (self.low_hz + self.high_hz) / 2

    @property
    def bandwidth_hz(self) -> float:
        return self.high_hz - self.low_hz


@dataclass(frozen=True, slots=True)
class Excerpt:
    """The complex samples that an emission spans, at the recording's rate, and its band in cycles a sample."""

    samples: np.ndarray
    low: float
    high: float
    snr_db: float


@dataclass(frozen=True, slots=True)
class Link:
    """The emissions of one transmitter.

    `name` is a known link or `unknown`, and `candidates` are the others that fit. `hop_period_s` is the time between
    changes of channel, or None for a link that does not hop.
    """

    name: str
    candidates: list[str]
    is_uav: bool
    confidence: float
    packet_period_s: float | None
    hop_period_s: float | None
    channels_hz: list[float]
    snr_db: float
    emissions: list[Emission]
