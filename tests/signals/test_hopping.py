import numpy as np
import pytest
import torch
from scipy.signal import hilbert, medfilt

from uavlit.errors import UserError
from uavlit.signals.assorted import assorted_signals
from uavlit.signals.band_limited import MODULATIONS, band_limited
from uavlit.signals.channel import mean_power
from uavlit.signals.draws import Draws
from uavlit.signals.hopping import HoppingGenerator


def clean_records(count=1, seed=0, **settings):
    return HoppingGenerator(**settings)(torch.zeros(count), Draws(seed))[1].double().numpy()


def frequency_by_sample(record):
    """From x[n-1] + x[n+1] = 2 cos(ω) x[n], which holds within any stretch of one tone."""
    usable = np.abs(record[1:-1]) > 0.5 * np.abs(record).max()
    cosine = (record[:-2] + record[2:])[usable] / (2 * record[1:-1][usable])
    return np.flatnonzero(usable), np.arccos(cosine.clip(-1, 1)) / (2 * np.pi)


@pytest.mark.parametrize("modulation", ["msk", "fsk", "qpsk", "qam16"])
def test_snr_is_the_power_after_fading_over_the_noise_variance(modulation):
    snr_db = torch.tensor([-10.0, 0.0, 7.0])
    received, clean = HoppingGenerator(modulation=modulation, fading="hop", gain_db=40)(snr_db, Draws(1))
    assert received.shape == (3, 50_176)
    assert 10 * (mean_power(clean) / mean_power(received - clean)).log10() == pytest.approx(snr_db, abs=0.1)


def test_the_level_is_fixed_unless_there_is_a_gain():
    assert (clean_records(4) ** 2).mean(1) == pytest.approx(1, abs=1e-4)
    levels_db = 10 * np.log10((clean_records(200, hops=2, gain_db=40) ** 2).mean(1))
    assert -40 < levels_db.min() < -35 and 35 < levels_db.max() < 40


def test_msk_visits_every_carrier_for_one_dwell():
    times, frequency = frequency_by_sample(clean_records()[0])
    channel = np.round((frequency - 0.05) * 120)
    on_grid = np.abs(np.abs(frequency - 0.05 - channel / 120) - 1 / 512) < 1e-4  # MSK shifts by a quarter of its rate
    assert on_grid.mean() > 0.98
    assert set(channel[on_grid]) == set(range(49))
    changes = times[on_grid][1:][np.diff(medfilt(channel[on_grid], 5)) != 0]
    assert np.abs((changes - changes[0] + 512) % 1024 - 512).max() < 12


def test_records_start_anywhere_in_a_hop():
    first_changes = []
    for record in clean_records(40, hops=2, channels=2, channel_spacing=0.2):
        times, frequency = frequency_by_sample(record)
        first_changes.append(times[np.argmax(np.abs(frequency - frequency[0]) > 0.1)])
    assert min(first_changes) < 150 and max(first_changes) > 870


def test_msk_keeps_its_phase_within_a_hop():
    record = clean_records(hops=1, dwell=50_000, channels=1, lowest_carrier=0.25, symbol_samples=100)[0]
    power = np.abs(np.fft.rfft(record * np.hanning(len(record)))) ** 2
    beyond = np.abs(np.fft.rfftfreq(len(record)) - 0.25) > 0.6 / 100
    assert power[beyond].sum() / power.sum() == pytest.approx(0.01, abs=0.003)  # 99% lies within 1.2 bit rates


@pytest.mark.parametrize(("fading", "kurtosis"), [("none", 1), ("record", 1), ("hop", 2)])
def test_fading_by_hop_gives_the_envelope_a_gaussians_kurtosis(fading, kurtosis):
    power = np.abs(hilbert(clean_records(8, fading=fading))) ** 2
    assert (power**2).mean() / power.mean() ** 2 == pytest.approx(kurtosis, rel=0.12)


def test_a_seed_gives_the_same_records():
    assert np.array_equal(clean_records(seed=3), clean_records(seed=3))
    assert not np.array_equal(clean_records(seed=3), clean_records(seed=4))


@pytest.mark.parametrize("settings", [{"channels": 60}, {"symbol_samples": 8}, {"lowest_carrier": 0.001}])
def test_signals_past_the_band_are_refused(settings):
    with pytest.raises(UserError, match="highest carrier"):
        HoppingGenerator(**settings)


@pytest.mark.parametrize("real", [True, False])
def test_assorted_signals_have_unit_power_and_any_width(real):
    signals = assorted_signals(80, 4096, Draws(0), real)
    assert signals.is_complex() != real
    assert mean_power(signals).median() == pytest.approx(1, abs=1e-3)
    power = torch.fft.fft(signals).abs().square().sort(descending=True).values
    width = (power.cumsum(1) < 0.95 * power.sum(1, keepdim=True)).float().mean(1)
    assert width.min() < 0.01 and 0.4 < width.max() < 0.95


@pytest.mark.parametrize("modulation", MODULATIONS)
@pytest.mark.parametrize("real", [True, False])
def test_band_limited_signals_fill_their_share(modulation, real):
    signals = band_limited(modulation, 0.3, 2, 8192, Draws(0), real)
    power = torch.fft.fft(signals * torch.hann_window(8192)).abs().square()
    assert (power > 1e-6 * power.mean()).float().mean() == pytest.approx(0.3, abs=0.015)
