"""The shipped model, on signals that are written here from their standards and share no code with the simulator."""

import numpy as np
import pytest
from scipy import ndimage, signal

import uavlit
from uavlit.loading import locate
from uavlit.recordings.annotations import read_annotations
from uavlit.recordings.opening import open_recording
from uavlit.results import Excerpt


def modulate(frequency):
    return np.exp(2j * np.pi * np.cumsum(frequency))


def noise(random, count):
    return (random.normal(size=count) + 1j * random.normal(size=count)) / np.sqrt(2)


def speech(random, count, highest, drive=0.7):
    pulses = np.diff(np.cumsum(highest / 22 * (1 + 0.1 * np.sin(np.arange(count + 1) * highest / 90))) // 1)
    voiced = signal.sosfilt(signal.butter(2, [highest / 10, highest * 0.7], "band", fs=1, output="sos"), pulses)
    syllables = voiced * np.sin(np.arange(count) * highest / 250 + random.uniform(0, 3)) ** 2
    return np.tanh(syllables / syllables.std() * drive)  # a transmitter's limiter


def remote(random):
    unit = random.integers(60, 200)
    return np.repeat(np.ravel([[1, bit, bit, 0] for bit in random.integers(2, size=24)]), unit), 2 / unit


def thermometer(random):
    return np.repeat(np.hstack([[1] + [0] * (4 + 4 * bit) for bit in random.integers(2, size=36)]), 120), 1 / 60


def mode_s(random):
    chips = np.ravel([[bit, 1 - bit] for bit in random.integers(2, size=112)])
    return np.repeat([1, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0, *chips], 4), 0.5


def meter(random):
    bits = np.hstack([np.zeros(random.integers(80)), [0, 1] * 8, random.integers(2, size=64)])
    return modulate(np.repeat(bits - 0.5, 100) * 0.3), 0.32


def ble(random):
    return modulate(ndimage.gaussian_filter1d(np.repeat(random.choice([-1.0, 1], 300), 10), 2.65) / 40), 0.105


def zigbee(random):
    i, q = (np.kron(random.choice([-1, 1], 400), np.sin(np.pi * np.arange(10) / 10)) for _ in "iq")
    return i + 1j * np.roll(q, 5), 0.24


def dmr(random):
    return modulate(signal.resample_poly(random.choice([-3.0, -1, 1, 3], 132), 10, 1) * 648 / 48e3), 7.6 / 48


def qpsk(random):
    return signal.resample_poly(1j ** random.integers(4, size=600), 8, 1), 0.14


def ofdm(random, size=64, carriers=52, prefix=16, symbols=30):
    grid = 1j ** random.integers(4, size=(symbols, size)) * (abs(np.fft.fftfreq(size, 1 / size)) <= carriers / 2)
    wave = np.fft.ifft(grid)
    return np.hstack([wave[:, -prefix:], wave]).ravel(), carriers / size


def lte(random):
    return ofdm(random, 2048, 1200, 144, 28)


def lora(random):
    chips = 2 ** random.integers(5, 11)
    shifts = np.hstack([np.zeros(8), random.integers(chips, size=16)])
    return modulate((((shifts[:, None] + np.arange(4 * chips) / 4) / chips) % 1 - 0.5).ravel() / 4), 0.25


def walkie_talkie(random, drive=0.7):
    return modulate(speech(random, 48_000, 3 / 48, drive) * 4 / 48), 9 / 48


def video(random):
    line = np.hstack([np.full(94, -0.4), np.zeros(116), np.repeat(random.uniform(0, 1, 13), 80), np.zeros(30)])
    return modulate((ndimage.gaussian_filter1d(np.tile(line, 40), 2) - 0.3) * 0.2), 0.32


def airband(random):
    return 1 + 0.9 * speech(random, 48_000, 3 / 48), 6 / 48


def beacon(random):
    return np.ones(random.integers(10_000, 100_000)), 1 / 512


def jammer(random):
    return signal.resample_poly(noise(random, 30_000), 4, 1), 0.26


SIGNALS = {
    "ASK": [remote, thermometer, mode_s],
    "FSK": [meter, ble, zigbee, dmr],
    "QAM": [qpsk],
    "OFDM": [ofdm, lte],
    "CHIRP": [lora],
    "FM": [walkie_talkie, video],
    "AM": [airband],
    "TONE": [beacon],
    "UNKNOWN": [jammer],
}


def heard(make, seed, snr_db, clip=False):
    random = np.random.default_rng(seed)
    wave, width = make(random)
    center = random.uniform(-0.9, 0.9) * (0.5 - width / 2)
    wave = wave / np.sqrt(np.mean(abs(wave) ** 2)) * modulate(np.full(len(wave), center))
    samples = wave + noise(random, len(wave)) * 10 ** (-snr_db / 20) / np.sqrt(width)
    samples = samples.view(float).clip(-0.3, 0.3).view(complex) if clip else samples
    return Excerpt(samples, center - width / 2, center + width / 2, snr_db)


@pytest.fixture(scope="module")
def model():
    return uavlit.load("field")


@pytest.mark.parametrize(("label", "make"), [(label, make) for label in SIGNALS for make in SIGNALS[label]])
def test_known_signals_are_named(model, label, make):
    excerpts = [heard(make, seed, snr_db) for seed, snr_db in enumerate([12, 20, 35])]
    excerpts += [heard(make, 3, 40, clip=True)] * (label in ("ASK", "FSK"))
    assert {named for named, _ in model.classify(excerpts)} == {label}


@pytest.mark.xfail(reason="a limit on the model card: faint speech by FM is often named ASK")
def test_faint_speech_is_fm(model):
    excerpts = [heard(lambda random: walkie_talkie(random, drive=0.1), seed, 20) for seed in range(6)]
    assert {named for named, _ in model.classify(excerpts)} == {"FM"}


def test_a_result_depends_neither_on_gain_nor_on_the_rest_of_the_batch(model):
    excerpts = [heard(ble, seed, 0) for seed in range(20)]
    together = model.classify(excerpts)
    for excerpt, (label, confidence) in zip(excerpts[::6], together[::6], strict=True):
        (alone,) = model.classify([Excerpt(excerpt.samples * 1e-6j, excerpt.low, excerpt.high, 0)])
        assert alone == (label, pytest.approx(confidence, abs=1e-3))
    assert model.classify([]) == []


def test_real_droneid_bursts_are_ofdm_even_mirrored_at_10_db(model, recordings):
    recording, random = (
        open_recording(recordings / "dronesecurity" / "mavic_air_2.sigmf-meta"),
        np.random.default_rng(0),
    )
    rate_hz, excerpts = recording.sample_rate_hz, []
    for box in read_annotations(recording):
        samples = recording.read(round(box.start_s * rate_hz), round(box.duration_s * rate_hz))
        low, high = ((edge - recording.center_hz) / rate_hz for edge in (box.low_hz, box.high_hz))
        noisy = samples + noise(random, len(samples)) * samples.std() / np.sqrt(10 * (high - low))
        excerpts += [Excerpt(samples, low, high, 30), Excerpt(noisy.conj(), -high, -low, 10)]
    assert [label for label, _ in model.classify(excerpts)] == ["OFDM"] * 8


def test_the_shipped_files_are_small_and_hold_the_same_weights(model):
    checkpoint, excerpts = locate("field"), [heard(dmr, seed, -2) for seed in range(9)]
    assert checkpoint.stat().st_size + checkpoint.with_suffix(".onnx").stat().st_size < 5e6
    expected = [(label, pytest.approx(confidence, abs=1e-3)) for label, confidence in model.classify(excerpts)]
    assert uavlit.load(checkpoint).classify(excerpts) == expected


def test_a_scan_imports_no_torch(cli, start, tmp_path):
    cli("simulate", tmp_path / "scene", "--labels", "chirp", "--snr", 20, 20)
    code = "import sys, uavlit; print(next(uavlit.scan('scene.sigmf-meta')).label, 'torch' in sys.modules)"
    assert start("-c", code).communicate()[0] == "CHIRP False\n"
