import csv
import json

import numpy as np
import pytest

from benchmarks.trials.standards import noise
from uavlit.experiments.studies.energy import detect_energy


def test_the_energy_detector_boxes_a_plain_burst():
    samples = noise(np.random.default_rng(0), 200_000)
    burst = np.fft.ifft(
        np.fft.fft(noise(np.random.default_rng(1), 50_000)) * (abs(np.fft.fftfreq(50_000) - 0.2) < 0.05)
    )
    samples[100_000:150_000] += 10 * burst
    found = max(detect_energy(samples, 1e6), key=lambda one: one.power_db)
    assert (found.start_s, found.end_s) == pytest.approx((0.1, 0.15), abs=1e-3)
    assert (found.low_hz, found.high_hz) == pytest.approx((150e3, 250e3), abs=3e3)
    assert found.snr_db == pytest.approx(20, abs=2)


def test_evaluating_the_shipped_model_gives_the_curve_beside_the_energy_detector(cli, tmp_path):
    result = cli("evaluate", "checkpoint=field", "dataset.test_size=40", f"run_dir={tmp_path}")
    assert result.status == 0, result.err
    metrics = json.loads((tmp_path / "metrics.json").read_text())["finding"]
    ours, plain = metrics["from_10_db"]["uavlit"], metrics["from_10_db"]["energy detector"]
    assert ours["f1"] > max(0.8, plain["f1"])
    assert ours["snr_error_db"] < 1
    assert np.mean([row["whole"] for row in metrics["whole_packets"]]) > 0.8
    assert metrics["empty_receiver"] == {"duration_s": 0.8, "emissions": 0}
    rows = list(csv.DictReader((tmp_path / "tables/finding.csv").read_text().splitlines()))
    assert {row["finder"] for row in rows} == {"uavlit", "energy detector"}
    assert min(float(row["snr_db"]) for row in rows) == -3.75
    assert list(tmp_path.glob("figures/finding.*"))
