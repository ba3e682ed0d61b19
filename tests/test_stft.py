import numpy as np
import pytest
from scipy import signal

from benchmarks.trials.standards import noise
from uavlit.models.wideband.levels import levels
from uavlit.stft import RESOLUTIONS, Spectrograms

SAMPLES = 2**18


def coloured():
    return signal.lfilter(np.complex64([1, 0.6j]), np.float32([1]), noise(np.random.default_rng(0), SAMPLES))


def test_each_spectrogram_has_welchs_density():
    hertz, density = signal.welch(coloured(), nperseg=32, return_onesided=False, detrend=False)
    for power, (rows, bins) in zip(Spectrograms(coloured() + 3).powers, RESOLUTIONS, strict=True):
        assert power.shape == (SAMPLES // rows, bins)
        expected = np.interp((np.arange(8) + 0.5) / 8 - 0.5, hertz, density, period=1)
        assert power.reshape(len(power), 8, -1).mean((0, 2)) == pytest.approx(expected, rel=0.05, abs=0.03)


def test_levels_ignore_gain_and_mirror_with_the_samples():
    plain = levels(Spectrograms(coloured()))
    for level, other in zip(plain, levels(Spectrograms(coloured().conj() * 1e-6)), strict=True):
        np.testing.assert_allclose(other, level[..., ::-1], atol=2e-3)


def test_constant_samples_were_not_received():
    samples = coloured()
    samples[10_000:50_000] = 0.5
    made = Spectrograms(samples)
    assert not made.samples[10_000:50_000].any()
    assert not made.powers[1][21:96].any()
    assert made.powers[1][100:].all()
