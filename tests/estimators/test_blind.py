"""The shipped estimator, on signals made here in NumPy and SciPy, apart from those that it learned from."""

import math
import tracemalloc

import numpy as np
import pytest
import torch
from scipy import signal
from threadpoolctl import threadpool_info, threadpool_limits

import uavlit
from tests.estimators.air import FLOORS, SAMPLES, modulated, noise, shaped_noise, tone
from uavlit.estimators.candidate_floors import Floors, candidate_floors
from uavlit.estimators.weighing import noise_share
from uavlit.loading import SHIPPED
from uavlit.models.snr.shipped import measure_chunks
from uavlit.recordings.opening import open_recording


def hopping(rng, dwell=1024, channels=49, samples=SAMPLES):
    time = np.arange(samples) + rng.integers(dwell)
    hop = time // dwell
    phase = np.cumsum(rng.choice([-1, 1], time[-1] // 128 + 1)[time // 128]) * np.pi / 256
    carrier = np.linspace(0.05, 0.45, channels)[rng.permutation(channels)][hop % channels]
    fade = rng.normal(size=(hop[-1] + 1, 2)) @ [1, 1j]
    return (fade[hop] * np.exp(1j * (phase + 2 * np.pi * carrier * time))).real


def band_limited(rng, modulation, share, real):
    wave = modulated(rng, modulation, share / (2 if real else 1), 0)
    wave *= tone(SAMPLES, rng.uniform(0.2, 0.3))
    return wave.real if real else wave


def noisy(rng, clean, snr_db):
    scale = np.sqrt(10 ** (snr_db / 10) / np.mean(np.abs(clean) ** 2))
    return scale * clean + noise(rng, len(clean), np.isrealobj(clean))


def trial(rng, make, snrs_db):
    """The mean absolute error, and the share of intervals that cover the truth."""
    found = [(uavlit.measure_snr(noisy(rng, make(), snr_db)), snr_db) for snr_db in snrs_db]
    errors, covered = zip(*[(abs(m.snr_db - db), m.low_db <= db <= m.high_db) for m, db in found], strict=True)
    return np.mean(errors), np.mean(covered)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def record():
    rng = np.random.default_rng(1)
    return noisy(rng, hopping(rng), 3)


def test_it_is_near_the_bound_on_hopping_links(rng):
    error_db, coverage = trial(rng, lambda: hopping(rng), np.linspace(-10, 10, 300))
    assert error_db < 0.057  # the bound is 0.046, and 300 records leave 0.003 to chance
    assert 0.91 < coverage < 0.99


@pytest.mark.parametrize(("dwell", "channels"), [(256, 20), (700, 80), (5000, 5)])
def test_other_hop_timings(rng, dwell, channels):
    error_db, coverage = trial(rng, lambda: hopping(rng, dwell, channels), np.linspace(-10, 30, 30))
    assert error_db < 0.15 and coverage >= 0.8


@pytest.mark.parametrize("modulation", ["FSK", "QAM", "OFDM"])
@pytest.mark.parametrize("share", [0.01, 0.1, 0.5])
def test_band_limited_signals(rng, modulation, share):
    snrs_db = np.linspace(-10, 30, 16)
    error_db, coverage = trial(rng, lambda: band_limited(rng, modulation, share, rng.random() < 0.5), snrs_db)
    assert error_db < 0.15 and coverage >= 0.75


@pytest.mark.parametrize("samples", [256, 300, 1001, 9973, 65_537, 300_000])
@pytest.mark.parametrize("real", [True, False])
def test_any_length(rng, samples, real):
    result = uavlit.measure_snr(noisy(rng, tone(samples).real if real else tone(samples), 10))
    reach_db = (result.high_db - result.low_db) / 2
    assert abs(result.snr_db - 10) < 2 * reach_db < 50 / math.sqrt(samples)


@pytest.mark.parametrize("gain", [1e-200, 1e-6, -3.7, 1e30, 1e200])
def test_gain_does_not_matter(record, gain):
    assert uavlit.estimate_snr(gain * record) == pytest.approx(uavlit.estimate_snr(record), abs=1e-3)


def test_dc_is_not_signal(record):
    assert uavlit.estimate_snr(record + 1e4) == pytest.approx(uavlit.estimate_snr(record), abs=1e-3)


@pytest.mark.parametrize(
    "form",
    [
        list,
        lambda x: x[:, None],
        lambda x: x.astype(">f4"),
        lambda x: x.astype(np.longdouble),
        lambda x: x.repeat(2)[::2],
        lambda x: np.round(x * 3000).astype(np.int16),
        lambda x: np.round(x * 15 + 128).astype(np.uint8),
        lambda x: torch.tensor(x, requires_grad=True),
        lambda x: torch.tensor(x).bfloat16(),
        lambda x: x + 0j,
    ],
)
def test_any_form_of_array(record, form):
    assert uavlit.estimate_snr(form(record)) == pytest.approx(uavlit.estimate_snr(record), abs=0.05)


def test_the_input_is_left_as_it_was(record):
    samples = record.astype(np.float32)
    uavlit.estimate_snr(samples)
    assert np.array_equal(samples, record.astype(np.float32))


def test_dropouts_are_left_out(record):
    gapped = np.concatenate([record[:20_000], np.zeros(7001), record[20_000:], np.full(70_000, 0.5)])
    assert uavlit.estimate_snr(gapped) == pytest.approx(3, abs=0.2)


def test_a_burst_counts_by_its_mean_power(rng):
    burst = np.zeros(400_000, complex)
    burst[100_000:104_000] = noise(rng, 4000, real=False)
    assert uavlit.estimate_snr(noisy(rng, burst, 0)) == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("length", [70_000, 140_000, 250_000])
def test_a_burst_that_fills_the_band_for_whole_blocks_is_not_the_floor(rng, length):
    burst = np.zeros(400_000, complex)
    burst[65_000 : 65_000 + length] = noise(rng, length, real=False)
    assert uavlit.estimate_snr(noisy(rng, burst, 15)) == pytest.approx(15, abs=0.1)


def test_a_hop_onto_0_hz_leaves_no_false_tone(rng):
    hops = np.exp(2j * np.pi * rng.permutation(np.linspace(-0.4, 0.4, 25)).repeat(2048).cumsum())
    assert trial(rng, lambda: hops, [15, 20, 25, 30] * 2)[0] < 0.05


def test_skirts_that_bury_the_floor_widen_the_interval_but_give_no_wild_guess(rng):
    unfiltered = np.exp(0.25j * np.pi * np.cumsum(rng.choice([-1, 1], SAMPLES // 4).repeat(4)))
    result = uavlit.measure_snr(noisy(rng, unfiltered, 20))
    assert result.low_db < 20 < result.high_db and abs(result.snr_db - 20) < 4


def test_a_signal_without_noise_reads_very_high():
    assert uavlit.estimate_snr(tone(20_000)) > 50


@pytest.mark.parametrize("samples", [256, 3000, SAMPLES, 500_000])
@pytest.mark.parametrize("real", [True, False])
def test_noise_alone_gives_nan_and_the_reason(rng, samples, real):
    for _ in range(min(20, 1 + 500_000 // samples)):
        result = uavlit.measure_snr(noise(rng, samples, real))
        assert math.isnan(result.snr_db) and math.isnan(result.low_db) and "only noise" in result.reason


def test_a_floor_that_rolls_off_is_not_signal(rng):
    def received(samples):
        return signal.lfilter(signal.firwin(41, 0.9), 1, samples)

    assert math.isnan(uavlit.estimate_snr(received(noise(rng, SAMPLES, real=False))))
    passed_db = 10 * math.log10(np.sum(signal.firwin(41, 0.9) ** 2))  # the filter leaves this much of the noise
    result = uavlit.measure_snr(received(noisy(rng, tone(SAMPLES), 5)))
    assert result.low_db < 5 - passed_db < result.high_db < result.low_db + 0.2
    assert uavlit.estimate_snr(received(noisy(rng, tone(SAMPLES), 5)), passband=0.8) == pytest.approx(5, abs=0.1)
    assert uavlit.estimate_snr(received(noisy(rng, tone(SAMPLES, 0.39), 15)), 0.7) == pytest.approx(15, abs=0.2)


@pytest.mark.parametrize("floor", FLOORS)
def test_a_shaped_floor_is_noise(rng, floor):
    for samples, real in [(4096, False), (SAMPLES, False), (SAMPLES, True), (200_000, False)]:
        assert "only noise" in uavlit.measure_snr(shaped_noise(rng, floor, samples, real)).reason


@pytest.mark.parametrize("floor", FLOORS)
def test_signals_on_a_shaped_floor(rng, floor):
    signals = [(tone(SAMPLES), -10), (tone(SAMPLES), 25), (modulated(rng, "QAM", 0.1, -0.1), 0), (hopping(rng), 5)]
    for clean, snr_db in signals[: 3 if floor == "filter" else 4]:
        received = shaped_noise(rng, floor, real=np.isrealobj(clean)) + 10 ** (snr_db / 20) * clean / clean.std()
        assert uavlit.estimate_snr(received) == pytest.approx(snr_db, abs=0.5 if snr_db < 0 else 0.2)


@pytest.mark.parametrize("samples", [SAMPLES, 400_000])
@pytest.mark.parametrize("gain_db", [lambda time: 8 * (time > 0.55), lambda time: -4 * time], ids=["step", "drift"])
def test_a_gain_that_moves_is_no_signal(rng, samples, gain_db):
    floor, gain = shaped_noise(rng, "droop", samples), 10 ** (gain_db(np.linspace(0, 1, samples)) / 20)
    assert math.isnan(uavlit.estimate_snr(gain * floor))
    assert uavlit.estimate_snr(gain * (floor + tone(samples))) == pytest.approx(0, abs=0.15)


@pytest.mark.parametrize("modulation", ["FSK", "QAM", "OFDM"])
@pytest.mark.parametrize("snr_db", [3, 25])
def test_a_signal_at_0_hz_is_no_passband(rng, modulation, snr_db):
    assert uavlit.estimate_snr(noisy(rng, modulated(rng, modulation, 0.4, 0), snr_db)) == pytest.approx(snr_db, abs=0.2)


def test_a_signal_that_fills_a_passband_for_whole_blocks_is_measured_against_the_noise_in_it(rng):
    samples = 400_000
    burst = modulated(rng, "QAM", 0.7, 0, samples) * (np.arange(samples) > 200_000)
    received = shaped_noise(rng, "filter", samples) + 0.03 * noise(rng, samples) + 3 * burst / burst.std()
    assert uavlit.estimate_snr(received) == pytest.approx(9.54, abs=0.2)


def test_the_skirts_of_an_unfiltered_signal_are_not_the_floors_shape(rng):
    keyed = rng.choice([-1, 1], SAMPLES // 64).repeat(64) * tone(SAMPLES, 0.3)
    assert trial(rng, lambda: keyed, [5, 10, 15, 20])[0] < 0.1


def test_a_steep_tilt_is_noise_up_to_where_the_bands_ends_meet(rng):
    response = 10 ** (-10 * np.fft.fftfreq(SAMPLES) / 20)
    assert all(math.isnan(uavlit.estimate_snr(np.fft.ifft(noise(rng) * response))) for _ in range(20))


def test_a_receivers_audio_is_noise_between_its_two_edges(rng):
    audio = signal.lfilter(signal.firwin(301, [0.03, 0.4], pass_zero=False), 1, noise(rng, real=True))
    audio = audio / audio.std() + 0.01 * noise(rng, real=True)
    assert math.isnan(uavlit.estimate_snr(audio))
    assert uavlit.estimate_snr(audio + math.sqrt(2) * tone(SAMPLES).real) == pytest.approx(0, abs=0.2)


def test_a_burst_that_clips_does_not_lower_the_noise(rng):
    received = noise(rng) + 60 * tone(SAMPLES) * (np.arange(SAMPLES) > 30_000)
    clipped = received.view(float).clip(-5, 5).view(complex)
    assert uavlit.estimate_snr(clipped) == pytest.approx(10 * math.log10(clipped.var() - 1), abs=0.2)


def test_a_short_silence_shows_the_floor_that_a_strong_signal_hides(rng):
    is_on = abs(np.arange(1_000_000) - 500_000) > 25_000
    received = noise(rng, len(is_on)) + is_on * (100 * tone(len(is_on)) + 10 * noise(rng, len(is_on)))
    assert uavlit.estimate_snr(received) == pytest.approx(10 * math.log10(0.95 * 10_100), abs=0.2)


def test_a_plateau_that_cannot_be_told_gives_the_reason(rng):
    assert "channel filter" in uavlit.measure_snr(shaped_noise(rng, "filter")).reason
    assert "stopband" in uavlit.measure_snr(noisy(rng, modulated(rng, "QAM", 0.5, 0), 80)).reason


@pytest.mark.parametrize(
    ("cutoffs", "shift", "real"), [(0.0625, 0, False), (0.1, 0.05, False), ([0.075, 0.75], 0, True)]
)
def test_noise_in_a_narrow_or_shifted_passband_is_no_signal(rng, cutoffs, shift, real):
    passed = signal.lfilter(signal.firwin(511, cutoffs, pass_zero=not real), 1, noise(rng, 2**18, real))
    result = uavlit.measure_snr(passed * tone(2**18, shift))
    assert math.isnan(result.snr_db) and "channel filter" in result.reason


@pytest.mark.parametrize("modulation", [None, "FSK", "QAM", "OFDM"])
@pytest.mark.parametrize("part", [np.asarray, np.real])
def test_a_lone_strong_signal_is_no_passband(rng, modulation, part):
    clean = modulated(rng, modulation, 0.1, 0.2) if modulation else tone(SAMPLES)
    assert uavlit.estimate_snr(noisy(rng, part(clean), 60)) == pytest.approx(60, abs=1)


def test_strong_on_off_keying_is_no_passband(rng):
    keyed = signal.lfilter(signal.firwin(511, 0.08), 1, rng.integers(2, size=SAMPLES // 16).repeat(16))
    assert uavlit.estimate_snr(noisy(rng, keyed * tone(SAMPLES, 0.2), 70)) == pytest.approx(70, abs=1)


def test_keying_without_noise_gives_nan_and_the_reason(rng):
    result = uavlit.measure_snr(rng.choice([-1, 1], 300).repeat(256).astype(np.complex64))
    assert math.isnan(result.snr_db) and "no noise shows" in result.reason


def test_a_receivers_spurs_are_its_noise(rng):
    floor = shaped_noise(rng, "roll-off") + sum(0.15 * tone(SAMPLES, at) for at in rng.uniform(-0.4, 0.4, 8))
    assert math.isnan(uavlit.estimate_snr(floor))
    assert uavlit.estimate_snr(floor / floor.std() + tone(SAMPLES, 0.43)) == pytest.approx(0, abs=0.2)


def test_memory_does_not_grow_with_the_record(rng):
    samples, peaks = noisy(rng, tone(2_000_000), 0).astype(np.complex64), []
    for length in (200_000, 200_000, 2_000_000):  # the first fills the caches
        tracemalloc.start()
        snr_db = uavlit.estimate_snr(samples[:length])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert snr_db == pytest.approx(0, abs=0.03) and peaks[2] - peaks[1] < samples.nbytes / 25


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        ([], "empty"),
        (1.0, "too short"),
        (np.arange(255.0), "too short"),
        (np.zeros(5000), "constant"),
        (np.full(5000, 2 + 1j), "constant"),
        (np.r_[np.arange(999.0), np.nan], "sample 999 is nan"),
        (np.r_[np.arange(99_999.0), -np.inf], "sample 99999 is -inf"),
        (np.ones((1000, 2)), "one record at a time"),
        ("samples.cu8", "numbers"),
        (None, "numbers"),
        ([[1, 2], [3]], "one row"),
    ],
)
def test_bad_input_is_refused_by_its_cause(samples, cause):
    with pytest.raises(uavlit.UserError, match=cause):
        uavlit.estimate_snr(samples)


@pytest.mark.parametrize("passband", [0, 1.2, math.nan])
def test_a_passband_is_a_share(record, passband):
    with pytest.raises(uavlit.UserError, match="share of the band"):
        uavlit.estimate_snr(record, passband)


def test_the_loaded_model_is_the_same_estimator(record):
    assert uavlit.load("snr")(torch.tensor(record)[None]).item() == pytest.approx(uavlit.estimate_snr(record))


def test_it_runs_on_one_thread(record):
    def chunks():
        assert {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"} == {1}
        yield record

    with threadpool_limits(2):
        assert measure_chunks(chunks()).reason is None


def test_the_shipped_arrays_are_the_checkpoints_weights():
    with np.load(SHIPPED / "snr.npz") as shipped:
        np.testing.assert_equal(dict(shipped), uavlit.load("snr").arrays())


def test_training_sees_the_network_that_is_run(record):
    model, floors = uavlit.load("snr"), candidate_floors(record.astype(np.float32))
    trained = [value.item() for value in model.weigh(Floors(*map(torch.from_numpy, floors)))]
    assert trained == pytest.approx(noise_share(floors, model.arrays()), rel=1e-3)


def test_a_real_receivers_silence_is_noise(recordings):
    samples = open_recording(recordings / "rtl_433_tests" / "TFA-Twin-Plus-30-3049-01__gfile001_250k.cu8").read()[
        :40_000
    ]
    assert math.isnan(uavlit.estimate_snr(samples))
    assert uavlit.estimate_snr(samples / samples.std() + tone(len(samples))) == pytest.approx(0, abs=0.3)


def test_noise_added_to_a_real_recording_sets_its_snr(recordings, rng):
    samples = open_recording(recordings / "sdmote_nrf" / "BLE_0dBm.dat", 1, datatype="cf32").read()
    assert uavlit.estimate_snr(samples) > 35
    assert uavlit.estimate_snr(noisy(rng, samples - samples.mean(), 5)) == pytest.approx(5, abs=0.2)
