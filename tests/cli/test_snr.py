import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import soundfile

import uavlit

NOISE = np.random.default_rng(0).normal(size=80_000).view(complex) / 20
SAMPLES = NOISE + np.sqrt(10 * 2) / 20 * np.exp(0.7j * np.arange(len(NOISE)))  # 10 dB


def saved(path, samples=SAMPLES):
    if path.suffix == ".npy":
        np.save(path, samples)
    elif path.suffix == ".wav":
        soundfile.write(path, samples.real, 48_000)
    else:
        samples.astype(np.complex64).tofile(path)
    return path


@pytest.mark.parametrize("name", ["a.cf32", "a.npy", "mono.wav"])
def test_json_holds_the_estimate_its_interval_and_its_definition(cli, tmp_path, name):
    result = cli("snr", saved(tmp_path / name), "--json")
    found = json.loads(result.out)
    assert found["low_db"] < found["snr_db"] == pytest.approx(10, abs=0.1) and found["snr_db"] < found["high_db"]
    assert found["reason"] is None and "whole sampled band" in found["definition"] and not result.err


def test_a_long_file_is_streamed_and_measures_as_its_array(cli, tmp_path):
    samples = np.tile(SAMPLES, 50).astype(np.complex64)
    path, expected_db = saved(tmp_path / "länge = 2 M.cf32", samples), uavlit.estimate_snr(samples)
    tracemalloc.start()
    result, (_, peak) = cli("snr", path, "--json"), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert json.loads(result.out)["snr_db"] == expected_db and peak < samples.nbytes / 3


def test_noise_is_nan_in_text_and_null_in_json(cli, tmp_path):
    path = saved(tmp_path / "noise.bin", NOISE)
    assert cli("snr", path, "--datatype", "cf32").out.startswith("SNR NaN (only noise shows")
    assert json.loads(cli("snr", path, "--datatype", "cf32", "--json").out)["snr_db"] is None


def test_a_passband_counts_its_noise_for_the_whole_band(cli, tmp_path):
    response = np.clip((0.52 - abs(np.fft.fftfreq(len(SAMPLES)))) / 0.1, 0, 1)
    path = saved(tmp_path / "a.cf32", np.fft.ifft(np.fft.fft(SAMPLES) * response))
    whole, middle = (json.loads(cli("snr", path, "--json", *flags).out) for flags in ([], ["--passband", "0.8"]))
    assert whole["snr_db"] == pytest.approx(10 - 10 * np.log10(np.mean(response**2)), abs=0.1)
    assert middle["snr_db"] == pytest.approx(10, abs=0.1) and middle["passband"] == 0.8


def test_one_channel_of_several_is_measured(cli, tmp_path):
    saved(tmp_path / "a.sigmf-data", np.stack([NOISE, SAMPLES], 1))
    about = {"core:datatype": "cf32_le", "core:num_channels": 2, "core:version": "1.0.0"}
    (path := tmp_path / "a.sigmf-meta").write_text(json.dumps({"global": about, "captures": [], "annotations": []}))
    assert json.loads(cli("snr", path, "--channel", "1", "--json").out)["snr_db"] == pytest.approx(10, abs=0.1)


@pytest.mark.parametrize(
    ("samples", "cause"),
    [(SAMPLES[:9], "too short"), (np.ones(999), "constant"), (np.r_[SAMPLES, np.nan], "not finite")],
)
def test_a_bad_file_gives_one_line(cli, tmp_path, samples, cause):
    result = cli("snr", saved(tmp_path / "bad.npy", samples))
    assert result.status == 1 and not result.out
    assert result.err.count("bad.npy") == result.err.count("\n") == 1 and cause in result.err


def test_stdin_is_read_without_torch():
    script = (
        "import sys; from uavlit.cli.main import main; main(['snr', '-', '--datatype', 'cf32'])\n"
        "assert not {'torch', 'onnxruntime', 'hydra', 'matplotlib', 'scipy.signal'} & sys.modules.keys()"
    )
    data = SAMPLES.astype(np.complex64).tobytes()
    result = subprocess.run([sys.executable, "-c", script], input=data, capture_output=True, check=True)
    assert float(result.stdout.split()[1]) == pytest.approx(10, abs=0.1) and b"95% interval" in result.stdout
