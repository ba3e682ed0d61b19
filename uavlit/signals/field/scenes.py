"""Whole recordings: transmitters as a receiver with its faults hears them, and the true boxes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from scipy.fft import next_fast_len
from torch import Tensor

from uavlit.results import Emission, Excerpt
from uavlit.signals.channel import mean_power
from uavlit.signals.draws import Draws
from uavlit.signals.field.transmitters import NARROWEST_BOX, Transmitter, pick_family, transmit
from uavlit.signals.impairments.converter import clipped, quantised
from uavlit.signals.impairments.iq_imbalance import with_image

SCENE_SAMPLES = 262_144
LONGEST_PACKET = 2**21


class Scene(NamedTuple):
    """complex64 samples at a full scale of 1, and the true emissions in order of start, at offsets from the centre."""

    samples: np.ndarray
    sample_rate_hz: float
    emissions: list[Emission]

    def excerpt(self, box: Emission) -> Excerpt:
        rate_hz = self.sample_rate_hz
        samples = self.samples[int(box.start_s * rate_hz) : math.ceil(box.end_s * rate_hz)]
        return Excerpt(samples, box.low_hz / rate_hz, box.high_hz / rate_hz, box.snr_db)


@dataclass(frozen=True)
class Receiver:
    """A receiver's  The defaults are those of a perfect one, with white noise.

    The floor changes by `slope_db` across the band and falls by `rolloff_db` at its edges. `dc_db` is against the whole
    noise power. The gain falls where needed, so that peaks go no more than `overdrive_db` past full scale.
    """

    noise_dbfs: float = -40.0
    slope_db: float = 0.0
    rolloff_db: float = 0.0
    dc_db: float = -math.inf
    image_rejection_db: float = math.inf
    overdrive_db: float = 0.0
    bits: int | None = None

    @classmethod
    def random(cls, draws: Draws) -> "Receiver":
        """Half have 8 bits, and a fifth let a strong signal clip."""
        noise, slope, rolloff, dc, image, overdrive, bits = draws.uniform(0, 1, 7).tolist()
        return cls(
            noise_dbfs=-8 - 10 * noise if overdrive > 0.8 else -20 - 12 * noise,
            slope_db=6 * slope - 3,
            rolloff_db=12 * rolloff**2,
            dc_db=30 * dc - 30,
            image_rejection_db=30 + 30 * image,
            overdrive_db=max(overdrive - 0.8, 0) * 100,
            bits=8 if bits < 0.5 else None,
        )

    def floor_db(self, frequency: Tensor) -> Tensor:
        """The noise density in dBFS per unit of frequency, in cycles a sample."""
        edge = (2 * frequency).square_().square_().square_()
        return edge.mul_(-self.rolloff_db).add_(frequency, alpha=self.slope_db).add_(self.noise_dbfs)

    def noise_density(self, low: float, high: float) -> float:
        return float((10 ** (self.floor_db(torch.linspace(low, high, 33)) / 10)).mean())


def render(
    transmitters: Sequence[Transmitter],
    sample_count: int,
    sample_rate_hz: float,
    draws: Draws,
    receiver: Receiver | None = None,
) -> Scene:
    """Record these transmitters, by default with a perfect receiver. True levels count clipping and rounding."""
    receiver = receiver or Receiver()
    size = next_fast_len(sample_count)
    floor = receiver.floor_db(torch.fft.fftfreq(size)).mul_(math.log(10) / 20).exp_()
    samples = torch.fft.ifft(draws.normal(size, dtype=torch.complex64).mul_(floor), norm="ortho")[:sample_count]
    truth = [
        emission
        for transmitter in transmitters
        for emission in transmit(transmitter, samples, sample_rate_hz, receiver.noise_density, draws)
    ]
    samples = with_image(samples, torch.tensor(receiver.image_rejection_db))
    samples += 10 ** ((receiver.noise_dbfs + receiver.dc_db) / 20)
    least, most = torch.view_as_real(samples).aminmax()
    gain_db = min(receiver.overdrive_db - 20 * math.log10(max(-least, most)), 0)
    samples *= 10 ** (gain_db / 20)
    recorded = clipped(samples) if receiver.overdrive_db > 0 else samples
    rounding = 2 / 3 / 4**receiver.bits if receiver.bits else 0  # the power of its error
    for number, emission in enumerate(truth):
        span = slice(int(emission.start_s * sample_rate_hz), math.ceil(emission.end_s * sample_rate_hz))
        kept = 1.0 if recorded is samples else float(mean_power(recorded[span]) / mean_power(samples[span]))
        power_db = emission.power_db + gain_db + 10 * math.log10(kept)
        noise = 10 ** ((emission.power_db + gain_db - emission.snr_db) / 10)
        noise += rounding * emission.bandwidth_hz / sample_rate_hz
        truth[number] = replace(emission, power_db=power_db, snr_db=power_db - 10 * math.log10(noise))
    recorded = quantised(recorded, receiver.bits) if receiver.bits else recorded
    return Scene(recorded.numpy(), sample_rate_hz, sorted(truth, key=lambda emission: emission.start_s))


def random_scene(
    draws: Draws,
    sample_count: int = SCENE_SAMPLES,
    sample_rate_hz: float = 2.4e6,
    snr_db: tuple[float, float] = (-5.0, 40.0),
    labels: Sequence[str] | None = None,
) -> Scene:
    """Random transmitters, heard by a random receiver."""
    transmitters = random_transmitters(draws, sample_count, sample_rate_hz, snr_db, labels)
    return render(transmitters, sample_count, sample_rate_hz, draws, Receiver.random(draws))


def random_transmitters(
    draws: Draws,
    sample_count: int,
    sample_rate_hz: float,
    snr_db: tuple[float, float] = (-5.0, 40.0),
    labels: Sequence[str] | None = None,
) -> list[Transmitter]:
    """One to four steady, bursty or hopping transmitters for each 262,144 samples. No two boxes touch."""
    numbers = np.random.default_rng(int(draws.integers(2**62, 1)))
    transmitters, taken = [], np.empty((0, 4))
    for _ in range(numbers.integers(1, 5, max(sample_count // SCENE_SAMPLES, 1)).sum()):
        family = pick_family(draws, str(numbers.choice(labels)) if labels else None)
        for _ in range(8):  # tries to find room
            bandwidth, duration, starts, centers = _schedule(numbers, family.label, family.least_cycles, sample_count)
            reach, rest = 0.65 * bandwidth + 0.006, 0.15 * duration + 512
            boxes = np.stack([starts - rest, starts + duration + rest, centers - reach, centers + reach], 1)
            overlap = (boxes[:, None, ::2] < taken[:, 1::2]) & (taken[:, ::2] < boxes[:, None, 1::2])
            if not overlap.all(2).any():
                taken = np.concatenate([taken, boxes])
                shape = bandwidth * sample_rate_hz, duration / sample_rate_hz, numbers.uniform(*snr_db)
                places = (starts / sample_rate_hz).tolist(), (centers * sample_rate_hz).tolist()
                transmitters.append(Transmitter(family.label, *shape, *places, family=family))
                break
    return transmitters


def _schedule(
    numbers: np.random.Generator, label: str, least_cycles: float, sample_count: int
) -> tuple[float, float, np.ndarray, np.ndarray]:
    """Bandwidth, duration, starts and centres, in samples and cycles a sample."""

    def log_uniform(low: float, high: float) -> float:
        return math.exp(numbers.uniform(math.log(min(low, high)), math.log(high)))

    longest, cycles = min(sample_count, LONGEST_PACKET), 3 * least_cycles
    widest = {"OFDM": 0.8, "FSK": 0.45, "CHIRP": 0.4, "FM": 0.4, "QAM": 0.4, "UNKNOWN": 0.3}.get(label, 0.08)
    bandwidth = NARROWEST_BOX if label == "TONE" else log_uniform(max(0.004, 2 * cycles / longest), widest)
    steady = numbers.random() < (0.4 if label in ("FM", "AM", "DSB", "SSB", "TONE") else 0.06)
    duration = longest if steady else log_uniform(max(cycles / bandwidth, 1500), 0.7 * longest)
    period = duration * numbers.uniform(2, 6) + 4096
    packets = 1 if label == "TONE" or numbers.random() < 0.55 else numbers.integers(2, 9)
    packets = min(packets, int((sample_count - duration) / period) + 1)
    starts = numbers.uniform(0, sample_count - duration - (packets - 1) * period) + period * np.arange(packets)
    centers = numbers.uniform(-1, 1, packets if numbers.random() < 0.5 else 1) * (0.46 - bandwidth / 2)
    if bandwidth < 0.02:  # a narrow signal on the DC spike cannot be told from it
        centers = np.where(abs(centers) < 0.015, 0.03, centers)
    return bandwidth, duration, starts, np.resize(centers, packets)
