import json
from dataclasses import astuple
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.io
import soundfile

import uavlit
from uavlit.loading import locate
from uavlit.monitor.records import Coverage
from uavlit.monitor.scanning import watch
from uavlit.recordings.annotations import write_sigmf
from uavlit.recordings.opening import open_recording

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


def test_each_model_takes_its_own_stages_place(tmp_path):
    path = write_sigmf(tmp_path / "a", burst(), RATE_HZ)
    (usual,), namer = uavlit.scan(path), SimpleNamespace(classify=lambda excerpts: [("AM", 0.5)] * len(excerpts))
    for model, label in [(locate("wideband"), "FSK"), (namer, "AM"), ([namer, locate("wideband")], "AM")]:
        (found,) = uavlit.scan(path, model=model)
        assert found.label == label
        assert (found.start_s, found.low_hz) == pytest.approx((usual.start_s, usual.low_hz), rel=1e-3)
    with pytest.raises(uavlit.UserError, match="runs one field model"):
        uavlit.scan(path, model=["field", namer])


@pytest.mark.parametrize(("model", "advice"), [("detector", "train task=wideband"), ("snr", "wideband or field task")])
def test_a_model_that_cannot_scan_is_refused_with_advice(tmp_path, model, advice):
    with pytest.raises(uavlit.UserError, match=advice):
        uavlit.scan(write_sigmf(tmp_path / "a", burst(), RATE_HZ), model=model)
