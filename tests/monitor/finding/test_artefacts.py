"""What a receiver adds is no emission."""

import numpy as np
import pytest
from scipy import signal

import uavlit
from benchmarks.trials.standards import meter, remote


def in_8_bits(samples, gain):
    return (samples.view(np.float32) * gain).round().clip(-127, 127).view(np.complex64) / 127


@pytest.mark.parametrize("seed", range(2))
def test_ten_seconds_of_an_empty_receiver_give_at_most_one_emission(air, find, seed):
    samples = signal.lfilter(np.complex64([0.2, 1, 0.2 + 0.15j]), np.float32([1]), air(24_000_000, seed).samples)
    samples += 2 - 1j
    assert len(find(in_8_bits(samples, 3), 2.4e6)) <= 1


@pytest.mark.parametrize("width", [0.2, 0.5, 0.8])
def test_noise_behind_a_channel_filter_is_no_signal_and_sets_the_snr(air, find, width):
    made, taps = air(300_000), signal.firwin(201, width)
    assert find(signal.lfilter(taps, 1, made.samples)) == []
    (found,) = find(signal.lfilter(taps, 1, made.add(made.band_noise(30_000, 0.05), 100_000, 0.03, 7).samples))
    assert found.snr_db == pytest.approx(20, abs=1)


@pytest.mark.parametrize("passband", [(0.005, 0.06), (0.01, 0.2)])
def test_real_noise_behind_an_audio_filter_is_no_signal_and_sets_the_snr(air, tmp_path, passband):
    made, path, taps = air(300_000), tmp_path / "audio.rf32", signal.firwin(801, passband, pass_zero=False, fs=1)

    def scanned():
        signal.lfilter(taps, 1, made.samples.real).astype(np.float32).tofile(path)
        return list(uavlit.scan(path, 48e3))

    assert scanned() == []
    made.add(made.band_noise(60_000, 0.02), 100_000, 0.035, 6)  # its real part lies on twice the noise
    (found,) = scanned()
    assert found.snr_db == pytest.approx(20, abs=1)


def test_a_comb_of_steady_spurs_is_no_signal_but_a_lone_carrier_is(air, find):
    comb = air(300_000)
    for center in np.arange(-0.41, 0.5, 0.13):
        comb.add(np.ones(300_000), 0, center, -8)
    assert find(comb.samples) == []
    assert [one.label for one in find(air(300_000).add(np.ones(300_000), 0, 0.11, 0).samples)] == ["TONE"]


@pytest.mark.parametrize("level", [0, 0.3])
def test_stretches_of_constant_samples_are_no_signal(air, find, level):
    samples = air(200_000).samples / 10 + 0.05
    samples[:3_000] = samples[80_000:150_000] = level
    assert find(samples) == []
    assert find(np.full(50_000, level)) == []


def test_a_step_in_gain_and_sparks_are_no_signals(air, find):
    samples = air(400_000).samples
    samples[150_000:] *= 1.6
    samples[5_000::50_000] = 200
    assert find(samples) == []


def test_an_image_is_left_out_but_a_weak_packet_on_its_frequency_is_not(air, find, boxes):
    made = air(300_000)
    made.add(made.fsk(100_000, 20, 0.015), 50_000, 0.2, 35)
    made.samples += 0.03 * made.samples.conj()
    assert len(find(made.samples)) == 1
    made.add(made.fsk(20_000, 20, 0.015), 200_000, -0.2, 5)
    assert boxes(find(made.samples))[:, 2:].mean(1) == pytest.approx([0.2, -0.2], abs=0.01)


@pytest.mark.parametrize("make", [remote, meter])
@pytest.mark.parametrize("seed", range(5))
def test_a_packet_that_clips_is_one_emission(air, find, boxes, make, seed):
    made = air(200_000, seed)
    wave = make(made.numbers, 250e3)
    made.add(wave, 40_000, made.numbers.uniform(-0.2, 0.2), made.numbers.uniform(28, 45))
    (box,) = boxes(find(in_8_bits(made.samples, 10)))
    assert box[:2] == pytest.approx([40_000, 40_000 + len(wave)], abs=60)


def test_the_faint_sidelobes_of_wide_fsk_are_not_emissions(air, find):
    for seed in range(20):
        scene = air(67_500, seed)
        scene.add(scene.fsk(7500, 25, 0.16), 30_000, scene.numbers.uniform(-0.16, 0.16), 20)
        assert [one.label for one in find(scene.samples)] == ["FSK"]
