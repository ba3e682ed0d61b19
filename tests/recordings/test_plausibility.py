import gzip
import io
import json
import sys
import warnings
import wave
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import signal

import uavlit
from uavlit.cli.main import main
from uavlit.errors import RecordingWarning, UserError
from uavlit.recordings.annotations import write_sigmf
from uavlit.recordings.datatypes import parse_datatype
from uavlit.recordings.opening import open_recording, read_chunks
from uavlit.recordings.plausibility import better_datatype

pytestmark = pytest.mark.filterwarnings("error::uavlit.errors.RecordingWarning")

TIME = np.arange(2**13)
MIX_UPS = [  # what the bytes are, and what they are said to be
    ("ci8", "cu8"),
    ("cu8", "ci8"),
    ("cu16_le", "ci16_le"),
    ("ci16_be", "ci16_le"),
    ("ci16_le", "ci16_be"),
    ("ci16_le", "cu8"),
    ("ci16_le", "ci8"),
    ("ci8", "ci16_le"),
    ("cu8", "ci16_le"),
    ("cf64_le", "cf32_le"),
    ("cf32_le", "cf64_le"),
    ("cf32_be", "cf32_le"),
    ("cf32_le", "ci16_le"),
    ("cf32_le", "cu8"),
    ("ci16_le", "cf32_le"),
    ("cu8", "cf32_le"),
]


def noise(rng):
    return rng.normal(0, 0.5**0.5, (len(TIME), 2)) @ [1, 1j]


def stored(samples, name):
    datatype = parse_datatype(name if np.iscomplexobj(samples) else f"r{name[1:]}")
    if datatype.component.kind == "f":
        return np.ascontiguousarray(samples).view(float).astype(datatype.component).view("u1"), datatype
    return datatype.encode(samples).view("u1"), datatype


def burst(peak=0.9, snr_db=30):
    samples = np.exp(0.9j * TIME) * (abs(TIME - 4000) < 900) + noise(np.random.default_rng(0)) * 10 ** (-snr_db / 20)
    return samples * peak / abs(samples.view(float)).max()


@pytest.mark.parametrize(("true", "stated"), MIX_UPS)
def test_a_mix_up_is_named_at_any_level(true, stated):
    scenes = [burst(), burst(0.3, 15), burst(0.5, 0), burst(0.9, 42), 0.02 * noise(np.random.default_rng(1))]
    scenes += [burst(peak) for peak in (0.003, 0.02, 0.1) if "16" in true or "f" in true]
    found = [better_datatype(stored(scene, true)[0], parse_datatype(stated)) for scene in scenes]
    assert [datatype and datatype.name for datatype in found] == [true] * len(scenes)


@pytest.mark.parametrize(("true", "stated"), [("ri8", "ru8"), ("ri16_be", "ri16_le"), ("rf64_le", "rf32_le")])
def test_a_mix_up_of_real_samples_is_named(true, stated):
    assert better_datatype(stored(burst().real, true)[0], parse_datatype(stated)).name == true


def waveforms(rng):
    def symbols(points, length=8):
        return np.repeat(rng.choice(np.array(points, complex), len(TIME) // length), length)

    qpsk = [1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j]
    return {
        "noise": noise(rng),
        "filtered noise": signal.lfilter(signal.firwin(63, 0.1), 1, noise(rng)),
        "tone": np.exp(2j * np.pi * rng.uniform(-0.5, 0.5) * TIME),
        "tone at a quarter of the rate": 1j ** (TIME % 4),
        "burst": np.exp(0.7j * TIME) * (TIME % 3000 < 900),
        "pulse": np.exp(-(((TIME % 2048 - 1000) / 60) ** 2) + 0.3j * TIME),
        "chirp": np.exp(1j * np.pi * (TIME % 512) ** 2 / 512),
        "FSK": np.exp(1j * np.cumsum(symbols([-1, 1]).real * rng.uniform(0.1, 2))),
        "AM": 1 + 0.8 * np.sin(0.02 * TIME) + 0j,
        "OOK": symbols([0, 1]),
        "BPSK": symbols([-1, 1], 1),
        "QPSK": symbols(qpsk, 1),
        "shaped QPSK": signal.resample(symbols(qpsk, 1)[:2048], len(TIME)),
    }


@pytest.mark.parametrize("name", ["cu8", "ci8", "ci16_le", "cf32_le", "cf64_le"])
def test_no_simulated_file_is_accused(name):
    rng, accused = np.random.default_rng(7), []
    for kind, waveform in waveforms(rng).items():
        for noise_rms in (0, 0.02, 0.3):
            unit = waveform / abs(waveform).max() + noise_rms * noise(rng)
            forms = {"full": unit, "clipped": 3 * unit, "faint": 0.02 * unit, "tiny": 1e-9 * unit}
            for form, samples in (forms | {"DC": 0.1 * unit + 0.3 - 0.2j, "real": 0.5 * unit.real}).items():
                data, datatype = stored(samples, name)
                accused += [(kind, noise_rms, form)] * bool(better_datatype(data[: 2**14], datatype))
    assert not accused


@pytest.mark.parametrize(
    ("kind", "gain", "snr_db", "name"),
    [
        ("BPSK", 0.5, 60, "ci16_le"),
        ("OOK", 0.27, 45, "ci16_le"),
        ("OOK", 0.05, 60, "cf32_le"),
        ("AM", 12, 45, "cu8"),
        ("AM", 20, 35, "ci16_le"),
        ("QPSK", 1.1, 25, "ci16_le"),
    ],
)
def test_a_clean_or_overdriven_signal_at_the_centre_is_not_accused(kind, gain, snr_db, name):
    rng = np.random.default_rng(3)
    assert not better_datatype(*stored(gain * (waveforms(rng)[kind] + noise(rng) * 10 ** (-snr_db / 20)), name))


def test_clipped_qam_without_noise_is_not_accused():
    symbols = np.random.default_rng(0).choice([-3, -1, 1, 3], (len(TIME), 2)) @ [1, 1j]
    assert not better_datatype(*stored(0.95 * symbols, "cu8"))


def test_bytes_that_were_stretched_to_16_bits_are_not_accused():
    levels = stored(0.5 * noise(np.random.default_rng(0)), "cu8")[0]
    assert not better_datatype(*stored((levels / 127.5 - 1).view(complex), "ci16_le"))


def test_no_real_recording_is_accused(recordings):
    for manifest in recordings.rglob("manifest.json"):
        for row in json.loads(manifest.read_text()):
            if not row["datatype"].startswith("csv") and not row["datatype"].endswith("2ch"):
                with warnings.catch_warnings(record=True, action="always") as caught:
                    read_chunks(manifest.parent / row["file"], row["datatype"], 1024)
                assert not [warning for warning in caught if "look like" in str(warning.message)]


def signed_wav(path, data):
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 1, 1_000_000, 0, "NONE", ""))
        file.writeframes(data)


def signed_sigmf(path, data):
    write_sigmf(path, burst(), 1e6, datatype="cu8").with_suffix(".sigmf-data").write_bytes(data)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("1000k.cu8", lambda path, data: path.write_bytes(data)),
        ("1000k.cu8.gz", lambda path, data: path.write_bytes(gzip.compress(data))),
        ("a.wav", signed_wav),
        ("a.sigmf-meta", signed_sigmf),
    ],
)
def test_a_file_is_stopped_unless_the_datatype_was_given(tmp_path, capsys, name, write):
    write(path := tmp_path / name, stored(burst(), "ci8")[0].tobytes())
    with pytest.raises(UserError, match="look like ci8, not cu8; give --datatype ci8"):
        uavlit.scan(path)
    for command in ("scan", "snr"):
        assert main([command, str(path)]) == 1
        assert "--datatype ci8" in capsys.readouterr().err
    with pytest.warns(RecordingWarning, match="look like ci8, and are read as cu8"):
        assert open_recording(path, datatype="cu8").source.datatype.name == "cu8"
    with warnings.catch_warnings(action="ignore"):  # a WAV header is contradicted aloud
        np.testing.assert_allclose(open_recording(path, datatype="ci8").read(), burst(), atol=0.01)


def test_stdin_is_obeyed_with_one_warning_even_after_silence(monkeypatch):
    data = bytes(2**16) + stored(burst(), "ci8")[0].tobytes() * 3
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=lambda: False, buffer=io.BytesIO(data)))
    with pytest.warns(RecordingWarning, match="stdin: the samples look like ci8") as caught:
        assert sum(map(len, read_chunks("-", "cu8", 1024))) == len(data) // 2
    assert len(caught) == 1
