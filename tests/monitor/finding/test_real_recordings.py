import json
import subprocess
import sys

import numpy as np
import pytest

import uavlit
from benchmarks.trials.standards import noise
from uavlit.boxes import iou

DRONE_RATE_HZ, DRONE_CENTER_HZ = 50e6, 2457.5e6


def test_the_strongest_emission_has_the_true_label_in_all_48(recordings):
    scored = subprocess.run([sys.executable, recordings / "score.py"], capture_output=True, text=True, check=True)
    assert int(scored.stdout.splitlines()[-1].split()[0]) == 48, scored.stdout


@pytest.mark.parametrize(
    ("shift", "mirrored", "snr_db", "bits"),
    [(0, False, None, None), (0.1, False, None, None), (0, True, None, None), (0, False, 10, None), (0, False, None, 8)]
    + [(shift, shift > 0, 10, 8) for shift in (-0.11, -0.04, 0.07, 0.23)],
)
def test_the_four_droneid_bursts_are_found_as_ofdm(recordings, find, boxes, shift, mirrored, snr_db, bits):
    path = recordings / "dronesecurity/mavic_air_2.sigmf-data"
    truth = np.array(
        [
            [start := one["core:sample_start"], start + one["core:sample_count"]]
            + [(one[f"core:freq_{edge}_edge"] - DRONE_CENTER_HZ) / DRONE_RATE_HZ + shift for edge in ("lower", "upper")]
            for one in json.loads(path.with_suffix(".sigmf-meta").read_text())["annotations"]
        ]
    )
    samples = np.fromfile(path, np.complex64)
    samples = samples * np.exp(2j * np.pi * shift * np.arange(len(samples)))
    if mirrored:
        samples, truth[:, 2:] = samples.conj(), -truth[:, :1:-1]
    if snr_db:
        weakest = min(np.mean(abs(samples[int(start) : int(stop)]) ** 2) for start, stop in truth[:, :2])
        samples += noise(np.random.default_rng(0), len(samples)) * (weakest / 0.18 / 10 ** (snr_db / 10)) ** 0.5
    if bits:
        samples = np.round(samples / abs(samples).max() * 127)
    found = find(samples, DRONE_RATE_HZ)
    overlaps = iou(truth[:, None], boxes(found, DRONE_RATE_HZ))
    assert overlaps.max(1).min() > 0.9
    assert [found[best].label for best in overlaps.argmax(1)] == ["OFDM"] * 4


def test_two_ble_signals_2_mhz_apart_are_two_emissions(recordings):
    lower, upper = sorted(
        uavlit.scan(recordings / "sdmote_nrf/BLE_BLE_2424MHz_2426MHz.dat", 10e6, datatype="cf32"),
        key=lambda one: one.low_hz,
    )
    assert (lower.label, upper.label) == ("FSK", "FSK")
    assert upper.center_hz - lower.center_hz == pytest.approx(2e6, abs=1e5)


def test_receiver_audio_is_measured_against_its_passband_as_snr_does(recordings):
    """`uavlit snr` gives 8.35 dB over the whole passband and time, of which the packet has over half."""
    (found,) = uavlit.scan(recordings / "more/itasat1.ri16", 48e3)
    assert 8.35 < found.snr_db < 8.35 + 3
