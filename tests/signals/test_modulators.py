"""Each modulator against a receiver for it."""

import numpy as np
import pytest
import torch

from uavlit.signals.modulators.fsk import fsk
from uavlit.signals.modulators.lora import lora
from uavlit.signals.modulators.ofdm import ofdm, zadoff_chu
from uavlit.signals.modulators.qam import psk_points, qam_points, shaped_qam


def column(value):
    return torch.tensor([[value]])


def test_msk_turns_a_quarter_for_each_bit():
    bits = torch.tensor([[1.0, 1, -1, 1, -1, -1]])
    ends = fsk(bits, column(8.0), column(1 / 32), 48)[0, 7::8]
    np.testing.assert_allclose(ends, 1j ** bits[0].cumsum(0).numpy(), atol=1e-5)


def test_raised_cosine_pulses_leave_no_intersymbol_interference():
    numbers = torch.arange(16)
    symbols = qam_points(numbers // 4, numbers % 4, 4)[None]
    assert symbols.abs().square().mean() == pytest.approx(1)
    wave = shaped_qam(symbols, column(1 / 8), column(0.35), 128, root=False)
    np.testing.assert_allclose(4 * wave[:, ::8], symbols, atol=1e-5)


def test_an_fft_after_the_prefix_gives_the_grid_back():
    grid = psk_points(torch.arange(48).view(1, 3, 16) ** 2 % 7, 8)
    symbols = ofdm(grid, column(1 / 64), column(0.25), 240).view(3, 80)
    np.testing.assert_allclose(symbols[:, :16], symbols[:, 64:], atol=1e-4)
    np.testing.assert_allclose(np.fft.fft(symbols[:, 16:])[:, np.r_[-8:0, 1:9]], grid[0], atol=1e-3)


def test_zadoff_chu_correlates_with_no_shift_of_itself():
    np.testing.assert_allclose(abs(np.fft.fft(zadoff_chu(torch.tensor([147.0]), 601))), 601**0.5, rtol=1e-3)


def test_dechirping_gives_each_symbols_shift():
    shifts = torch.tensor([[0, 5, 100]])
    base, *others = lora(shifts / 128, torch.ones(1, 3), column(1 / 128), column(1.0), 384).view(3, 128)
    assert [abs(np.fft.fft(one.numpy() / base.numpy())).argmax() for one in others] == [5, 100]
