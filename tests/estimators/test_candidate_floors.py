import numpy as np
import pytest

from tests.estimators.air import noise, tone
from uavlit.estimators.blocks import as_complex, central_band
from uavlit.estimators.candidate_floors import candidate_floors
from uavlit.estimators.cells import cell_powers, mean_power, smooth


@pytest.mark.parametrize("window", [64, 256])
@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
def test_every_sample_weighs_the_same_in_the_cells(window, dtype):
    means = [cell_powers(impulse, window).mean() for impulse in np.eye(512, dtype=dtype)]
    assert means == pytest.approx(np.ones(512), rel=1e-4)


def test_smoothing_is_centred_and_wraps():
    assert (8 * smooth(np.eye(8)[:, :1], 4)).ravel().tolist() == [2, 2, 1, 0, 0, 0, 1, 2]


def test_real_noise_stays_white_and_a_tone_keeps_its_power():
    spectrum = cell_powers(as_complex(noise(np.random.default_rng(0), 65_536, real=True)), 64).mean(0)
    assert spectrum.std() / spectrum.mean() < 0.04
    assert mean_power(as_complex(tone(65_536, 0.3).real)) == pytest.approx(0.5, rel=1e-3)


def test_the_central_band_keeps_only_the_power_within_it():
    assert mean_power(central_band(tone(4096, -0.25) + 3 * tone(4096, 0.375), 0.6)) == pytest.approx(1, rel=1e-3)


def test_loose_masks_keep_noise_and_shut_out_a_tone():
    block = noise(np.random.default_rng(0), 32_768) + 3 * tone(32_768, 0.25)
    floors = candidate_floors(block.astype(np.complex64))
    assert floors.level[0, 0, 0] == pytest.approx(0.1, rel=0.02)
    assert 0.9 < floors.kept[0, 0, 0] < 0.99
    assert (np.diff(floors.kept) <= 1e-6).all()
