"""Whole recordings: transmitters as a receiver with its faults hears them, and the true boxes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from uavlit.results import Emission, Excerpt
from uavlit.signals.draws import Draws
from uavlit.signals.field import traffic
from uavlit.signals.field.air import Air
from uavlit.signals.field.dice import Dice
from uavlit.signals.field.families import FAMILIES, Family
from uavlit.signals.field.faults import faulty_receiver
from uavlit.signals.field.receiver import ChannelFilter, Receiver
from uavlit.signals.field.transmitters import NARROWEST_BOX, Transmitter, pick_family, transmit

SCENE_SAMPLES = 262_144
LONGEST_PACKET = 2**21


class Scene(NamedTuple):
    """complex64 samples at a full scale of 1, and the true emissions in order of start, at offsets from the centre."""

    samples: np.ndarray
    sample_rate_hz: float
    emissions: list[Emission]

    def boxes(self) -> np.ndarray:
        """`[emissions, 4]`: start and stop in samples, and the band in cycles a sample."""
        edges = np.reshape([(one.start_s, one.end_s, one.low_hz, one.high_hz) for one in self.emissions], (-1, 4))
        return edges * np.repeat([self.sample_rate_hz, 1 / self.sample_rate_hz], 2)

    def excerpt(self, box: Emission) -> Excerpt:
        rate_hz = self.sample_rate_hz
        samples = self.samples[int(box.start_s * rate_hz) : math.ceil(box.end_s * rate_hz)]
        return Excerpt(samples, box.low_hz / rate_hz, box.high_hz / rate_hz, box.snr_db)


def render(
    transmitters: Sequence[Transmitter],
    sample_count: int,
    sample_rate_hz: float,
    draws: Draws,
    receiver: Receiver | None = None,
) -> Scene:
    """Record these transmitters, by default with a perfect receiver. True levels count gain, clipping and rounding."""
    receiver = receiver or Receiver()
    samples = receiver.noise(sample_count, draws)
    sent = [emission for one in transmitters for emission in transmit(one, samples, sample_rate_hz, receiver, draws)]
    recorded, truth = receiver.recorded(samples), []
    rounding = 2 / 3 / 4**receiver.bits if receiver.bits else 0  # the power of its error
    for emission in sorted(sent, key=lambda emission: emission.start_s):
        span = slice(int(emission.start_s * sample_rate_hz), math.ceil(emission.end_s * sample_rate_hz))
        gain_db = 10 * math.log10(
            max(_energy(recorded[span]) - rounding * len(samples[span]), 1e-30) / _energy(samples[span])
        )
        if recorded[span].count_nonzero() > len(samples[span]) / 10:  # else it fell into a dropout
            power_db = emission.power_db + gain_db
            noise = 10 ** ((power_db - emission.snr_db) / 10) + rounding * emission.bandwidth_hz / sample_rate_hz
            truth.append(replace(emission, power_db=power_db, snr_db=power_db - 10 * math.log10(noise)))
    return Scene(recorded.numpy(), sample_rate_hz, truth)


def _energy(samples: torch.Tensor) -> float:
    """Without the DC offset."""
    return float(torch.vdot(samples, samples).real - samples.sum().abs() ** 2 / len(samples))


def varied_scene(
    draws: Draws, sample_count: int = SCENE_SAMPLES, sample_rate_hz: float = 2.4e6, extra: Sequence[Family] = ()
) -> Scene:
    """One kind of `traffic`, heard by a faulty receiver. `extra` families are on the air beside the usual ones."""
    dice = Dice(draws)
    air = Air(dice, sample_count, sample_rate_hz, [*(family for family in FAMILIES if family.packet), *extra])
    shares: dict[Callable[[Air], ChannelFilter | None], int] = {
        traffic.assorted: 20,
        traffic.bursts: 9,
        traffic.sensor: 36,
        traffic.frames: 11,
        traffic.channel: 13,
    }
    shares |= {traffic.carriers: 8, traffic.neighbours: 7, lambda _: None: 4}
    kind = dice.pick(list(shares), list(shares.values()))
    channel_filter = kind(air)
    if not channel_filter and dice.chance(0.06 if air.transmitters else 0.5):
        channel_filter = traffic.channel_filter(air, dice.uniform(0.3 if air.transmitters else 0.05, 0.47))
    receiver = faulty_receiver(dice, draws, 0.6 if kind is traffic.sensor else 0.12, channel_filter)
    return render(air.transmitters, sample_count, sample_rate_hz, draws, receiver)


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
    numbers = Dice(draws)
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
    numbers: Dice, label: str, least_cycles: float, sample_count: int
) -> tuple[float, float, np.ndarray, np.ndarray]:
    """Bandwidth, duration, starts and centres, in samples and cycles a sample."""
    longest, cycles = min(sample_count, LONGEST_PACKET), 3 * least_cycles
    widest = {"OFDM": 0.8, "FSK": 0.45, "CHIRP": 0.4, "FM": 0.4, "QAM": 0.4, "UNKNOWN": 0.3}.get(label, 0.08)
    bandwidth = NARROWEST_BOX if label == "TONE" else numbers.log_uniform(max(0.004, 2 * cycles / longest), widest)
    steady = numbers.random() < (0.4 if label in ("FM", "AM", "DSB", "SSB", "TONE") else 0.06)
    duration = longest if steady else numbers.log_uniform(max(cycles / bandwidth, 1500), 0.7 * longest)
    period = duration * numbers.uniform(2, 6) + 4096
    packets = 1 if label == "TONE" or numbers.random() < 0.55 else numbers.integers(2, 9)
    packets = min(packets, int((sample_count - duration) / period) + 1)
    starts = numbers.uniform(0, sample_count - duration - (packets - 1) * period) + period * np.arange(packets)
    centers = numbers.uniform(-1, 1, packets if numbers.random() < 0.5 else 1) * (0.46 - bandwidth / 2)
    if bandwidth < 0.02:  # a narrow signal on the DC spike cannot be told from it
        centers = np.where(abs(centers) < 0.015, 0.03, centers)
    return bandwidth, duration, starts, np.resize(centers, packets)
