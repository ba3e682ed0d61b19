from functools import partial

import numpy as np
import pytest
from scipy import signal

from tests.estimators.air import FLOORS, density, modulated, noise, shaped_noise, tone
from uavlit.estimators.noise_floor import estimate_floor
from uavlit.estimators.structure import has_structure

BINS, ROWS, FRAMES = 256, 128, 4
SAMPLES = BINS * ROWS * FRAMES
FREQUENCIES = np.arange(BINS) / BINS - 0.5
TIMES = np.arange(SAMPLES) / SAMPLES


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def floor_of(samples, occupied=None, asks=False):
    power = signal.spectrogram(samples, 1, "hann", BINS, 0, detrend=False, return_onesided=False)[2].T
    rows = np.fft.fftshift(power, 1).reshape(ROWS, FRAMES, BINS).mean(1).astype(np.float32)
    return estimate_floor(rows, FRAMES, occupied, partial(has_structure, samples) if asks else None)


def errors_db(floor, kind, gain=1.0):
    """Of the cells in the passband."""
    truth = density(kind, FREQUENCIES)
    return abs(10 * np.log10(np.outer(floor.gain / gain, floor.psd / truth)))[:, truth > 0.3]


def test_white_and_steady_noise_gives_one_number(rng):
    floor = floor_of(noise(rng, SAMPLES) + 3 * tone(SAMPLES))
    assert np.ptp(floor.psd) == 0 and (floor.gain == 1).all() and floor.seen.all()
    assert floor.psd[0] == pytest.approx(1, abs=4 * (2 / SAMPLES) ** 0.5)


@pytest.mark.parametrize("kind", FLOORS)
def test_it_follows_the_shape_and_passes_under_signals(rng, kind):
    steady = 2 * modulated(rng, "QAM", 0.1, 0.12, SAMPLES) + 0.3 * tone(SAMPLES, -0.05) + 0.5
    burst = 10 * modulated(rng, "OFDM", 0.1, -0.15, SAMPLES) * (TIMES % 0.25 < 0.15)
    for signals in (0, steady + burst):
        found = errors_db(floor_of(shaped_noise(rng, kind, SAMPLES) + signals), kind)
        assert found.mean() < 0.15 and found.max() < 1


@pytest.mark.parametrize(
    "gain_db", [10 * (TIMES > 0.6), -6 * (TIMES > 0.3), 5 * TIMES, 2 * np.sin(7 * TIMES)], ids=range(4)
)
def test_it_follows_the_gain(rng, gain_db):
    received = (shaped_noise(rng, "droop", SAMPLES) + 2 * tone(SAMPLES) * (TIMES > 0.1)) * 10 ** (gain_db / 20)
    assert errors_db(floor_of(received), "droop", 10 ** (gain_db.reshape(ROWS, -1).mean(1) / 10)).mean() < 0.2


@pytest.mark.parametrize("is_on", [TIMES % 0.1 < 0.08, abs(TIMES - 0.5) < 0.35], ids=["packets", "long"])
def test_bursts_that_fill_the_band_are_no_gain(rng, is_on):
    assert errors_db(floor_of(noise(rng, SAMPLES) + 5 * noise(rng, SAMPLES) * is_on), "white").max() < 0.3


def test_a_clipped_burst_does_not_pull_the_floor_down(rng):
    received = noise(rng, SAMPLES) + 60 * tone(SAMPLES) * (abs(TIMES - 0.6) < 0.3)
    assert errors_db(floor_of(received.view(float).clip(-5, 5).view(complex)), "white").max() < 0.3


def test_dropouts_and_constant_samples_are_left_out(rng):
    received = noise(rng, SAMPLES)
    received[10_100:40_100], received[90_100:] = 0, 0.5
    assert errors_db(floor_of(received), "white").max() < 0.2


@pytest.mark.parametrize("modulation", ["FSK", "QAM", "OFDM"])
def test_structure_tells_a_tuned_signal_from_a_passband(rng, modulation):
    tuned = noise(rng, SAMPLES) + 3 * modulated(rng, modulation, 0.6, 0, SAMPLES)
    assert errors_db(floor_of(tuned, asks=True), "white").max() < 0.3
    filtered = shaped_noise(rng, "filter", SAMPLES) + 3 * modulated(rng, modulation, 0.1, 0.05, SAMPLES)
    assert errors_db(floor_of(filtered, asks=True), "filter").mean() < 0.15


def test_an_occupied_band_takes_its_floor_from_the_passband_beside_it(rng):
    occupied = np.tile(abs(FREQUENCIES) < 0.17, (ROWS, 1))
    floor = floor_of(shaped_noise(rng, "filter", SAMPLES) + 5 * modulated(rng, "QAM", 0.33, 0, SAMPLES), occupied)
    assert errors_db(floor, "filter").mean() < 0.3 and floor.seen.all()
    assert floor.passband.mean() == pytest.approx(0.53, abs=0.03)


def test_a_signal_that_fills_the_passband_gets_a_bound_and_not_the_stopband(rng):
    received = modulated(rng, "QAM", 0.5, 0, SAMPLES) + 1e-4 * noise(rng, SAMPLES)
    for floor in (floor_of(received, asks=True), floor_of(received, np.tile(abs(FREQUENCIES) < 0.26, (ROWS, 1)))):
        assert not floor.seen[BINS // 2] and floor.psd[BINS // 2] > 1e-4


@pytest.mark.parametrize("seed", range(40))
def test_any_spectrogram_has_a_positive_floor(seed):
    rng = np.random.default_rng(seed)
    shape, looks = (rng.choice([1, 2, 4, 17, 100]), rng.choice([64, 256, 512])), rng.choice([1, 4, 500])
    power = rng.gamma(looks, 10 ** rng.uniform(-20, 15), shape)
    for along in ((shape[0], 1), shape[1], shape):
        power *= rng.choice([0, 1, 1e6], along, p=rng.dirichlet([0.2, 2, 0.2]))
    floor = estimate_floor(power.astype(np.float32), looks, rng.random(shape) < rng.choice([0, 0.5, 1]))
    for values in (floor.psd, floor.gain):
        assert np.isfinite(values).all() and (values > 0).all()
