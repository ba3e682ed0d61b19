"""The modulators that the papers' datasets need, and their messages, against their formulas."""

import numpy as np
import pytest
import torch
from scipy import stats

from uavlit.signals import assorted
from uavlit.signals.draws import Draws
from uavlit.signals.messages import symbol_durations
from uavlit.signals.modulations import Qam
from uavlit.signals.modulators.passband import HoppedCarrier, upconverted
from uavlit.signals.modulators.switched_fsk import switched_fsk


def column(value):
    return torch.tensor([[value]])


def test_switched_tones_run_on_while_they_are_off():
    wave = switched_fsk(torch.tensor([[1.0, -1, 1]]), column(7.0), column(0.1), column(0.3), 21)[0]
    upper = np.exp(2j * np.pi * (0.1 * np.arange(21) + 0.3))
    np.testing.assert_allclose(wave, np.where(np.arange(21) // 7 == 1, upper.conj(), upper), atol=1e-5)


@pytest.mark.parametrize("dtype", [torch.float32, torch.complex64])
def test_upconversion_takes_the_real_part_on_the_carrier(dtype):
    baseband = Draws(0).normal(1, 50, dtype=dtype)
    expected = (baseband.numpy() * np.exp(2j * np.pi * (0.21 * np.arange(50) + 0.4))).real
    np.testing.assert_allclose(upconverted(baseband, column(0.21), column(0.4)), expected, atol=1e-4)


def test_a_hopped_carrier_keeps_its_phase_and_takes_its_gains():
    frequencies, numbers = torch.tensor([0.05, 0.213, 0.4], dtype=torch.float64), torch.tensor([[2, 0, 1, 1, 2]])
    gains = Draws(0).normal(1, 5, dtype=torch.complex64)
    frequency = frequencies[numbers[0]].numpy().repeat(13)
    cycles = frequency.cumsum() - frequency + 13 * frequency[-1]
    expected = (gains[0].numpy().repeat(13) * np.exp(2j * np.pi * cycles)).real
    np.testing.assert_allclose(HoppedCarrier(frequencies, 13)(numbers, gains)[0], expected, atol=1e-5)


def test_symbols_start_anywhere_keep_their_rate_and_fill_the_record():
    durations = symbol_durations(torch.full((2000, 1), 81.92), 2048, Draws(0))
    assert stats.kstest(durations[:, 0] / 82, "uniform").statistic < 0.04
    assert set(durations[:, 1:].unique().tolist()) == {81, 82}
    assert durations[:, 1:].mean() == pytest.approx(81.92, abs=0.01)
    assert durations.sum(1).min() >= 2048


def test_every_sample_of_the_papers_qam_is_one_of_sixteen_points():
    wave = Qam().baseband(Draws(0).uniform(0, 1, 20, 3), 2048, Draws(1)).numpy() * 10**0.5
    assert set(wave.round(3).ravel()) == {i + 1j * q for i in (-3, -1, 1, 3) for q in (-3, -1, 1, 3)}


@pytest.mark.parametrize("seed", range(6))
def test_assorted_ofdm_is_smooth_but_where_its_symbols_meet(seed):
    wave = assorted._ofdm(column(0.02), 2**15, Draws(seed))[0].numpy()
    bends = np.flatnonzero(np.abs(np.diff(wave, 2)) > 0.05 * wave.std())
    periods = np.diff(bends[np.diff(bends, prepend=-9) > 2])
    assert periods.min() >= 64 and np.ptp(periods) <= 2
