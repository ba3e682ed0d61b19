import json
from dataclasses import astuple
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.io
import soundfile

import uavlit
from uavlit.loading import locate
from uavlit.monitor.frames import FRAME, FrameScanner
from uavlit.monitor.records import Coverage
from uavlit.monitor.scanning import watch
from uavlit.recordings.annotations import write_sigmf
from uavlit.recordings.opening import open_recording
from uavlit.results import Detection

RATE_HZ, COUNT = 1e6, 60_000
MODEL = SimpleNamespace(classify=lambda excerpts: [("FSK", 0.9)] * len(excerpts))


def burst(start=20_480, stop=30_720, cycles=0.2):
    """Phase-continuous FSK with a power of -20 dBFS, over noise at -40 dBFS, exact in eight bits."""
    generator, samples = np.random.default_rng(0), np.zeros(COUNT, complex)
    frequency = cycles + generator.choice([-0.005, 0.005], COUNT // 50).repeat(50)
    samples[start:stop] = 0.1 * np.exp(2j * np.pi * frequency.cumsum())[start:stop]
    return ((samples + generator.normal(0, 0.01 / 2**0.5, (COUNT, 2)) @ [1, 1j]) * 128).round() / 128


def test_every_format_gives_the_same_emissions(tmp_path):
    samples, stem = burst(), "a_433.92M_1000k"
    pairs = samples.view(float).reshape(-1, 2)
    (pairs * 128 + 128).astype("u1").tofile(tmp_path / f"{stem}.cu8")
    (pairs * 32768).astype("<i2").tofile(tmp_path / f"{stem}.cs16")
    soundfile.write(tmp_path / f"{stem}.wav", pairs, int(RATE_HZ), subtype="PCM_U8")
    np.save(tmp_path / f"{stem}.npy", samples)
    scipy.io.savemat(tmp_path / "a.mat", {"iq": samples, "fs": RATE_HZ, "fc": 433.92e6})
    samples.astype(np.complex64).tofile(tmp_path / "gqrx_20240102_030405_433920000_1000000_fc.raw")
    write_sigmf(tmp_path / "b", samples, RATE_HZ, 433.92e6, datatype="ci8")
    model = uavlit.load("field")
    (found,), *others = (list(uavlit.scan(path, model=model)) for path in tmp_path.iterdir())
    assert others == [[found]] * 7
    assert found.label == "FSK"
    assert (found.start_s, found.end_s) == pytest.approx((0.02048, 0.03072), abs=2e-4)
    assert found.center_hz == pytest.approx(434.12e6, abs=3e3)
    assert {type(value) for value in astuple(found)} == {float, str}


def test_each_capture_has_its_own_centre_and_all_are_covered(tmp_path):
    path = write_sigmf(tmp_path / "a", [burst(), burst()], RATE_HZ, 100e6)
    document = json.loads(path.read_text())
    document["captures"].append({"core:sample_start": COUNT, "core:frequency": 200e6})
    path.write_text(json.dumps(document))
    first, covered, second, covered_later = watch(open_recording(path), MODEL)
    assert (second.start_s - first.start_s, second.low_hz - first.low_hz) == pytest.approx((0.06, 100e6))
    assert (covered, covered_later) == (Coverage(0, 0.06, (99.5e6, 100.5e6)), Coverage(0.06, 0.12, (199.5e6, 200.5e6)))


def test_a_real_recording_shows_each_signal_once(tmp_path):
    np.save(tmp_path / "a.npy", burst().real)
    (found,) = uavlit.scan(tmp_path / "a.npy", RATE_HZ, model=MODEL)
    assert (found.start_s, found.center_hz, found.power_db) == pytest.approx((0.02048, 200e3, -20), rel=0.02)


def test_mistakes_surface_at_the_call(tmp_path):
    path = write_sigmf(tmp_path / "a", burst(), RATE_HZ)
    for arguments, cause in [
        ({"path": tmp_path / "gone.cu8"}, "no such file"),
        ({"sample_rate": 0}, "positive"),
        ({"center_frequency": float("nan")}, "centre"),
        ({"datatype": "float"}, "unknown datatype"),
        ({"model": "feild"}, "feild"),
        ({"model": object()}, "cannot scan"),
    ]:
        with pytest.raises(uavlit.UserError, match=cause):
            uavlit.scan(**{"path": path, "model": MODEL} | arguments)


def test_what_precedes_damage_is_reported_before_the_error(tmp_path):
    samples = burst()
    samples[50_000] = np.inf
    emissions = uavlit.scan(write_sigmf(tmp_path / "a", samples, RATE_HZ), model=MODEL)
    assert next(emissions).start_s == pytest.approx(0.02048, abs=2e-4)
    with pytest.raises(uavlit.UserError, match="sample 50000"):
        next(emissions)


class PeakDetector:
    """Boxes the strongest bin if it stands out. It misses one frame in four, and misnames another."""

    def __init__(self):
        self.seen = 0

    def detect(self, spectra):
        found = []
        for magnitudes in np.abs(spectra):
            self.seen += 1
            peak, label = int(magnitudes.argmax()), "ASK" if self.seen % 4 == 2 else "FSK"
            is_found = magnitudes[peak] > 10 * np.median(magnitudes) and self.seen % 4
            found.append([Detection(label, peak - 30, peak + 30, 0.9)] if is_found else [])
        return found


@pytest.mark.parametrize("size", [333, FRAME, COUNT])
def test_frames_are_joined_into_one_emission_whatever_the_chunks(size):
    scanner, samples, found = FrameScanner(RATE_HZ, PeakDetector()), (burst() + 0.3).astype(np.complex64), []
    for start in range(0, COUNT, size):
        found += scanner.push(samples[start : start + size])
        assert found or scanner.settled_s <= 0.03072
    (emission,) = found + scanner.finish()
    assert (emission.label, emission.start_s, emission.end_s) == ("FSK", 0.02048, pytest.approx(0.03072))
    assert emission.center_hz == pytest.approx(200e3, abs=4e3)
    assert emission.power_db == pytest.approx(-20, abs=1.2)
    assert emission.snr_db == pytest.approx(20 + 10 * np.log10(FRAME / 61), abs=2)  # FSK's skirts lift the median


def test_a_detection_checkpoint_scans_as_its_export_does(tmp_path):
    path = write_sigmf(tmp_path / "a", burst() + 0.3, RATE_HZ, 433.92e6)
    for model in ("detector", locate("detector")):
        longest = max(uavlit.scan(path, model=model), key=lambda emission: emission.duration_s)
        assert (longest.start_s, longest.end_s) == pytest.approx((0.02048, 0.03072), abs=2.1e-3)
        assert longest.low_hz < 434.12e6 < longest.high_hz
    with pytest.raises(uavlit.UserError, match="cannot scan"):
        uavlit.scan(path, model="snr")


def test_a_detector_sees_the_samples_after_the_last_whole_frame(tmp_path):
    (emission,) = uavlit.scan(write_sigmf(tmp_path / "a", burst(59_400, COUNT), RATE_HZ), model=PeakDetector())
    assert emission.end_s == pytest.approx(0.06)
