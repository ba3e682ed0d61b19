"""Each impairment against its closed form."""

import numpy as np
import pytest
import torch

from uavlit.signals.impairments.agc import agc_gain
from uavlit.signals.impairments.compression import compressed, limited
from uavlit.signals.impairments.multipath import multipath
from uavlit.signals.impairments.oscillator import SPUR_PERIOD, lines


def test_lines_have_their_frequencies_and_amplitudes():
    wave = lines(torch.tensor([0.25, -0.125]), torch.tensor([2, 1j]), 3 * SPUR_PERIOD + 5)
    time = np.arange(len(wave))
    np.testing.assert_allclose(wave, 2 * 1j**time + 1j * np.exp(-0.25j * np.pi * time), atol=1e-4)


def test_two_tones_intermodulate_at_the_third_order():
    tones = lines(torch.tensor([10.0, 13.0]) / SPUR_PERIOD, torch.full([2], 0.05 + 0j), SPUR_PERIOD)
    spectrum = torch.fft.fft(compressed(tones, 1.0), norm="forward").abs()
    assert spectrum[[7, 16]].tolist() == pytest.approx([0.05**3 / 2] * 2, rel=0.03)


def test_a_limiter_keeps_the_phase():
    np.testing.assert_allclose(limited(torch.tensor([3 + 4j, 0.3j]), 1.0), [0.6 + 0.8j, 0.3j], atol=1e-6)


def test_an_echo_gives_the_two_ray_response():
    response = multipath(torch.tensor([[3]]), torch.tensor([[0.5j]]), 64)[0]
    np.testing.assert_allclose(response, 1 + 0.5j * np.exp(-6j * np.pi * np.fft.fftfreq(64)), atol=1e-6)


def test_an_agc_attacks_holds_the_target_and_releases():
    power = torch.tensor([0.5] * 2 + [np.exp(4)] * 4 + [0.5] * 5).float()
    nepers = -agc_gain(power, 1.0, attack=1.0, release=0.5).log()
    assert nepers.tolist() == pytest.approx([0, 0, 1, 2, 2, 2, 1.5, 1, 0.5, 0, 0], abs=1e-5)
