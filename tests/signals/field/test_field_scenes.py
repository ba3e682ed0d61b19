import itertools

import numpy as np
import pytest

from uavlit.errors import UserError
from uavlit.results import FIELD_LABELS
from uavlit.signals.draws import Draws
from uavlit.signals.field.receiver import Receiver
from uavlit.signals.field.scenes import random_scene, render
from uavlit.signals.field.transmitters import Transmitter

RATE = 1e6


def band_power(samples, low_hz, high_hz):
    hertz = np.fft.fftfreq(len(samples), 1 / RATE)
    return (abs(np.fft.fft(samples)[(low_hz <= hertz) & (hertz <= high_hz)]) ** 2).sum() / len(samples) ** 2


@pytest.mark.parametrize("label", FIELD_LABELS)
def test_the_true_box_holds_the_stated_power_and_snr(label):
    transmitter = Transmitter(label, 60e3, 0.02, 30, [0.005], [-200e3])
    scene = render([transmitter], 65536, RATE, Draws(label), Receiver(noise_dbfs=-50, slope_db=6))
    (box,) = scene.emissions
    signal = band_power(scene.excerpt(box).samples, box.low_hz, box.high_hz)
    noise = band_power(scene.samples[26000:], box.low_hz, box.high_hz)
    assert 10 * np.log10(signal) == pytest.approx(box.power_db, abs=0.6)
    assert 10 * np.log10(signal / noise) == pytest.approx(box.snr_db, abs=1)
    assert box.snr_db == pytest.approx(30, abs=0.01)
    assert 0.005 - 1e-5 <= box.start_s < box.end_s <= 0.025 + 1e-4


def test_the_true_snr_counts_the_noise_of_rounding():
    tone = Transmitter("TONE", 2e3, 0.03, 60, [0], [110e3])
    scene = render([tone], 60000, RATE, Draws(0), Receiver(noise_dbfs=-52, bits=8))
    (box,) = scene.emissions
    noise = band_power(scene.excerpt(box).samples, -4e5, -2e5) * box.bandwidth_hz / 2e5
    assert box.snr_db == pytest.approx(box.power_db - 10 * np.log10(noise), abs=0.5)
    assert box.snr_db < 57


def test_packets_outside_the_receiver_are_cut_or_left_out():
    hopper = Transmitter("CHIRP", 1e5, 0.01, 20, [-0.005, 0.02, 0.04, 0.1], [0, 5e5, 7e5, 0], symbol_rate_hz=1e5 / 32)
    early, edge = render([hopper], 65536, RATE, Draws(0)).emissions
    assert (early.start_s, early.duration_s) == pytest.approx((0, 0.005), abs=1e-5)
    assert edge.high_hz == RATE / 2
    assert edge.low_hz == pytest.approx(450e3, abs=20e3)


def test_a_receiver_clips_and_rounds_and_leaves_an_image():
    tone = Transmitter("TONE", 2e3, 0.06, 70, [0], [110e3])
    scene = render([tone], 60000, RATE, Draws(0), Receiver(noise_dbfs=-20, overdrive_db=12, bits=8))
    levels = scene.samples.view(np.float32) * 128
    assert np.array_equal(levels, levels.round())
    assert np.isin(levels, (-128, 127)).mean() > 0.5
    assert band_power(scene.samples, -335e3, -325e3) > 0.01  # the third harmonic
    assert scene.emissions[0].power_db == pytest.approx(10 * np.log10(np.mean(abs(scene.samples) ** 2)), abs=0.3)

    samples = render([tone], 60000, RATE, Draws(0), Receiver(image_rejection_db=30)).samples
    assert band_power(samples, -115e3, -105e3) / band_power(samples, 105e3, 115e3) == pytest.approx(1e-3, rel=0.05)


def test_random_scenes_are_seeded_and_their_boxes_lie_apart():
    assert np.array_equal(random_scene(Draws(0), 40000).samples, random_scene(Draws(0), 40000).samples)
    for seed in range(25):
        scene = random_scene(Draws(seed), 2**15 + seed, RATE)
        assert scene.samples.shape == (2**15 + seed,)
        assert 0 < abs(scene.samples.view(np.float32)).max() <= 1.0001
        assert scene.emissions
        for a, b in itertools.combinations(scene.emissions, 2):
            assert a.end_s < b.start_s or a.high_hz < b.low_hz or b.high_hz < a.low_hz


def test_an_unknown_label_is_refused():
    with pytest.raises(UserError, match="no transmitter has the label 'PSK31'"):
        random_scene(Draws(0), labels=["PSK31"])
