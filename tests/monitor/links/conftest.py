"""Emission lists written from the links' published figures, without the link table or the simulator."""

from typing import NamedTuple

import numpy as np
import pytest

from uavlit.results import Emission


class Spec(NamedTuple):
    label: str
    width_mhz: float
    length_ms: float
    period_ms: float
    per_hop: int
    channels_mhz: np.ndarray
    offsets_ms: tuple = (0,)
    used: int | None = None

    @property
    def hop_period_s(self):
        return self.period_ms / 1e3 * self.per_hop / len(self.offsets_ms)


ELRS, ELRS_900 = 2400.4 + np.arange(80), 903.5 + 0.6 * np.arange(40)
SPECS = {
    "ExpressLRS 2.4 GHz 500 Hz": Spec("CHIRP", 0.81, 1.507, 2, 4, ELRS),
    "ExpressLRS 2.4 GHz 250 Hz": Spec("CHIRP", 0.81, 3.3, 4, 4, ELRS),
    "ExpressLRS 2.4 GHz 150 Hz": Spec("CHIRP", 0.81, 5.871, 6.666, 4, ELRS),
    "ExpressLRS 2.4 GHz 50 Hz": Spec("CHIRP", 0.81, 10.798, 20, 2, ELRS),
    "ExpressLRS F1000": Spec("FSK", 0.75, 0.389, 1, 2, ELRS),
    "ExpressLRS 900 MHz 200 Hz": Spec("CHIRP", 0.5, 4.38, 5, 4, ELRS_900),
    "ExpressLRS 900 MHz 50 Hz EU": Spec("CHIRP", 0.5, 18.56, 20, 4, 863.275 + 0.525 * np.arange(13)),
    "FrSky D16": Spec("FSK", 0.22, 4.3, 9, 1, 2404 + 1.5 * np.arange(47) + 0.3 * (np.arange(47) % 16 == 5)),
    "FlySky AFHDS2A": Spec("FSK", 0.9, 0.7, 3.85, 1, 2400.5 + 0.5 * np.arange(164), used=16),
    "Spektrum DSMX 11 ms": Spec("FSK", 1.2, 1.3, 11, 1, 2403.0 + np.arange(75), (0, 4.01), 23),
    "Spektrum DSMX 22 ms": Spec("FSK", 1.2, 0.9, 22, 1, 2403.0 + np.arange(75), (0, 4.01), 23),
    "Futaba S-FHSS": Spec("FSK", 0.22, 1.2, 6.8, 2, 2404 + 1.5 * np.arange(30), (0, 1.625)),
    "TBS Crossfire": Spec("FSK", 0.18, 2.9, 6.667, 1, 902.165 + 0.26 * np.arange(50)),
}


class Air:
    """What an imperfect scanner reports of a band."""

    def __init__(self, seed, band_mhz=(2400, 2484), seconds=1.0, missed=0.1, jitter_s=2e-5, tuned=True):
        self.random = np.random.default_rng(seed)
        self.band_mhz, self.seconds, self.missed, self.jitter_s = band_mhz, seconds, missed, jitter_s
        self.zero_mhz = 0 if tuned else sum(band_mhz) / 2
        self.emissions = []

    def hear(self, starts_s, lengths_s, centers_mhz, width_mhz, label, snr_db=None):
        random, heard = self.random, []
        snr_db, stretch = snr_db or random.uniform(10, 30), random.uniform(0.93, 1.07)
        for start_s, length_s, center in np.broadcast(starts_s, lengths_s, centers_mhz):
            low, high = center + width_mhz * (np.array([-0.5, 0.5]) * stretch + random.normal(0, 0.03, 2))
            low, high = max(low, self.band_mhz[0]), min(high, self.band_mhz[1])
            if high - low > width_mhz / 4 and 0 <= start_s < self.seconds and random.random() > self.missed:
                start_s += random.normal(0, self.jitter_s)
                length_s = max(length_s + random.normal(0, 1.5e-5), 2e-5)
                named = label if random.random() > 0.1 else str(random.choice(["UNKNOWN", "FSK", "QAM", "OFDM", "FM"]))
                edges_hz = (low - self.zero_mhz) * 1e6, (high - self.zero_mhz) * 1e6
                heard.append(Emission(start_s, length_s, *edges_hz, named, 0.9, -30, random.normal(snr_db, 1.5)))
        self.emissions += heard
        return heard

    def hopper(self, spec, snr_db=None, repeating=True):
        random, period_s = self.random, spec.period_ms / 1e3 * (1 + self.random.uniform(-1e-4, 1e-4))
        frames = (np.arange(-4, self.seconds / period_s) + random.random()) * period_s
        starts_s = np.add.outer(frames, np.array(spec.offsets_ms) / 1e3).ravel()
        channels = random.permutation(spec.channels_mhz)[: spec.used]
        hops = np.resize(channels, len(starts_s)) if repeating else random.choice(channels, len(starts_s))
        centers_mhz = hops.repeat(spec.per_hop)[: len(starts_s)]
        return self.hear(starts_s, spec.length_ms / 1e3, centers_mhz, spec.width_mhz, spec.label, snr_db)

    def wifi(self, center_mhz=None):
        random = self.random
        center_mhz = center_mhz or random.choice([2412, 2437, 2462])
        lengths_s = np.exp(random.uniform(np.log(4e-5), np.log(3e-3), int(300 * self.seconds) + 2))
        starts_s = np.cumsum(lengths_s + random.exponential(3e-3, len(lengths_s)))
        beacons_s, snr_db = np.arange(random.uniform(0, 0.1), self.seconds, 0.1024), random.uniform(10, 30)
        beacons = self.hear(beacons_s, random.uniform(2e-4, 2e-3), center_mhz, 16.6, "OFDM", snr_db)
        return beacons + self.hear(starts_s, lengths_s, center_mhz, 16.6, "OFDM", snr_db)

    def bluetooth(self):
        random, count = self.random, int(self.seconds * 1600)
        slots = random.choice([1, 3, 5], count, p=random.dirichlet([3, 1, 1]))
        idle = 2 * random.poisson(random.choice([0, 1, 4]), count)
        starts_s = (np.cumsum(slots + idle) - slots + random.random()) * 625e-6
        return self.hear(starts_s, slots * 625e-6 - 259e-6, 2402 + random.integers(79, size=count), 1, "FSK")

    def low_energy(self):
        random = self.random
        interval_ms, length_ms = 1.25 * random.integers(6, 25), random.uniform(0.08, 2.1)
        channels_mhz = 2404.0 + 2 * np.arange(37)
        return self.hopper(Spec("FSK", 1.1, length_ms, interval_ms, 2, channels_mhz, (0, length_ms + 0.15)))

    def crowd(self):
        self.wifi(), self.wifi(), self.bluetooth(), self.low_energy()

    def found(self):
        return sorted(self.emissions, key=lambda emission: emission.end_s)


@pytest.fixture
def air():
    return Air


@pytest.fixture
def specs():
    return SPECS
