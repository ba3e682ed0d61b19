"""Write scenes of real bursts laid in noise, for `benchmarks.trials.wideband`.

The bursts are cut from other people's recordings in ../shared/recordings, which cannot be redistributed, and nor can
the scenes. A box's `snr_db` is the burst's power over that of the noise in its occupied band.
"""

import argparse
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import fft, signal

from benchmarks.trials.scenes import Box, Scene, occupied_band, write
from benchmarks.trials.standards import noise

RECORDINGS = Path(__file__).parents[3] / "shared" / "recordings"
ABSENT = "the real recordings, which cannot be redistributed, are not in ../shared/recordings"
RATE_HZ, SAMPLES, BURSTS, SCENES = 20e6, 800_000, 30, 60
SNR_DB, GAIN_DB = (3, 30), 10
CROSSING_DB, WIDE_HZ = 6, 5e6  # a narrow burst may cross a wide one whose SNR is so much lower
PLACES_TRIED = 100


class Cut(NamedTuple):
    """Where a burst lies in a file of `dtype` I and Q. The passband takes in its skirts, and none of its neighbours."""

    kind: str
    file: str
    dtype: str
    rate_hz: float
    span_ms: tuple[float, float]
    passband_mhz: tuple[float, float]


# Model-labelled, from spectrograms and envelopes.
CUTS = (
    Cut("Wi-Fi frame", "openofdm_wifi/dot11n_6.5mbps.dat", "<i2", 20e6, (0.418, 0.630), (-10, 10)),
    Cut("Wi-Fi short frame", "openofdm_wifi/dot11n_19.5mbps.dat", "<i2", 20e6, (0.259, 0.355), (-10, 10)),
    Cut("DroneID", "dronesecurity/mavic_air_2.sigmf-data", "<f4", 50e6, (1.860, 2.504), (-3.5, 7.5)),
    Cut("DroneID", "dronesecurity/mavic_air_2.sigmf-data", "<f4", 50e6, (3.309, 3.953), (-18, -7)),
    Cut("LTE sidelink", "more/cv2x_huawei.cf32", "<f4", 11.52e6, (3.0, 3.93), (-4, 5.5)),
    Cut("Phantom 2 hop", "more/phantom2_one_hop.cf32", "<f4", 16.896e6, (1.06, 2.69), (-2.5, 2.5)),
    Cut("Lightbridge hop", "more/phantom3_strong.cf32", "<f4", 40e6, (2.6, 4.77), (13.5, 16.7)),
    Cut("BLE", "sdmote_nrf/BLE_0dBm.dat", "<f4", 10e6, (0.335, 1.435), (-2, 2)),
    Cut("LoRa, part of a packet", "more/8gb_0126.wav", "u1", 2.4e6, (200, 208.2), (-0.4, 0.4)),
    Cut("wireless M-Bus", "rtl_wmbus/rtlsdr_868.625M_2M4_issue48.cu8", "u1", 2.4e6, (30.7, 37.3), (0, 0.6)),
    Cut("FSK sensor", "rtl_433_tests/emontx-01__gfile001_2500k.cu8", "u1", 2.5e6, (16.2, 22.2), (-0.25, 0.4)),
    Cut("OOK meter", "rtlamr/sample.bin", "u1", 2555904, (67.5, 74.5), (0.15, 0.46)),
)


class Burst(NamedTuple):
    """`wave` has unit power at `RATE_HZ`, and its occupied band, `width_hz` wide, is centred on 0 Hz."""

    kind: str
    wave: np.ndarray
    width_hz: float


def _shifted(wave: np.ndarray, offset_hz: float, rate_hz: float) -> np.ndarray:
    return wave * np.exp(2j * np.pi * offset_hz / rate_hz * np.arange(len(wave)))


def _filtered(wave: np.ndarray, rate_hz: float, low_hz: float, high_hz: float) -> np.ndarray:
    frequencies_hz = fft.fftfreq(len(wave), 1 / rate_hz)
    return fft.ifft(fft.fft(wave) * ((low_hz <= frequencies_hz) & (frequencies_hz < high_hz)))


def cut_out(cut: Cut) -> Burst:
    values = np.fromfile(RECORDINGS / cut.file, cut.dtype).astype(float) - 127.5 * (cut.dtype == "u1")
    first, stop = (round(time_ms / 1e3 * cut.rate_hz) for time_ms in cut.span_ms)
    wave = _filtered(values.view(complex)[first:stop], cut.rate_hz, *np.multiply(cut.passband_mhz, 1e6))
    low_hz, high_hz = occupied_band(wave, cut.rate_hz)
    wave = signal.resample(
        _shifted(wave, -(low_hz + high_hz) / 2, cut.rate_hz), round(len(wave) * RATE_HZ / cut.rate_hz)
    )
    return Burst(cut.kind, wave / np.sqrt(np.mean(abs(wave) ** 2)), high_hz - low_hz)


def _clash(*boxes: Box) -> bool:
    narrow, wide = sorted(boxes, key=lambda box: box.high_hz - box.low_hz)
    meet_in_time = narrow.start_s < wide.end_s and wide.start_s < narrow.end_s
    meet_in_frequency = narrow.low_hz < wide.high_hz and wide.low_hz < narrow.high_hz
    is_narrow_on_wide = narrow.high_hz - narrow.low_hz < WIDE_HZ <= wide.high_hz - wide.low_hz
    return meet_in_time and meet_in_frequency and not (is_narrow_on_wide and narrow.snr_db - wide.snr_db >= CROSSING_DB)


def _place(burst: Burst, taken: list[Box], random: np.random.Generator) -> Box | None:
    """Only the place is drawn again on a clash, so that crowding favours no SNR while there is room."""
    snr_db = random.uniform(*SNR_DB)
    for _ in range(PLACES_TRIED):
        start_s = int(random.integers(SAMPLES - len(burst.wave))) / RATE_HZ
        low_hz = random.uniform(-RATE_HZ / 2, RATE_HZ / 2 - burst.width_hz)
        box = Box(start_s, start_s + len(burst.wave) / RATE_HZ, low_hz, low_hz + burst.width_hz, burst.kind, snr_db)
        if not any(_clash(box, other) for other in taken):
            return box
    return None


def scene(bursts: list[Burst], seed: int, number: int) -> Scene:
    """Bursts in unit noise. The gain is steady, steps and drifts in turn from one `number` to the next."""
    random, boxes = np.random.default_rng([seed, number]), []
    samples = noise(random, SAMPLES)
    while len(boxes) < BURSTS:
        burst = bursts[random.integers(len(bursts))]
        if box := _place(burst, boxes, random):
            boxes.append(box)
            center_hz, first = (box.low_hz + box.high_hz) / 2, round(box.start_s * RATE_HZ)
            # A skirt past the receiver's band is filtered off, not aliased.
            wave = _filtered(burst.wave, RATE_HZ, -RATE_HZ / 2 - center_hz, RATE_HZ / 2 - center_hz)
            level = np.sqrt(burst.width_hz / RATE_HZ * 10 ** (box.snr_db / 10))
            samples[first : first + len(wave)] += level * _shifted(wave, center_hz, RATE_HZ)
    elapsed = np.linspace(0, 1, SAMPLES)
    gain_db = (0, elapsed > random.random(), elapsed)[number % 3] * np.float64(random.uniform(-GAIN_DB, GAIN_DB))
    return Scene(samples * 10 ** (gain_db / 20), RATE_HZ, sorted(boxes))


def write_scenes(folder: Path, count: int = SCENES, seed: int = 0) -> Path:
    """Returns the new folder `real_bursts` within `folder`."""
    bursts = [cut_out(cut) for cut in CUTS]
    write(made := folder / "real_bursts", (scene(bursts, seed, number) for number in range(count)))
    return made


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets the folder real_bursts")
    parser.add_argument("--count", type=int, default=SCENES, help="scenes")
    parser.add_argument("--seed", type=int, default=0, help="0 is the test set: develop on others")
    arguments = parser.parse_args()
    if not RECORDINGS.is_dir():
        sys.exit(ABSENT)
    write_scenes(**vars(arguments))
