import pytest
import torch

from uavlit.estimators.blocks import as_complex, central_band
from uavlit.estimators.cells import cell_powers, smooth
from uavlit.estimators.floors import candidate_floors
from uavlit.signals.channel import mean_power
from uavlit.signals.draws import Draws
from uavlit.signals.waveforms import tone


@pytest.mark.parametrize("window", [64, 256])
@pytest.mark.parametrize("dtype", [torch.float32, torch.complex64])
def test_every_sample_weighs_the_same_in_the_cells(window, dtype):
    impulses = torch.eye(512, dtype=dtype)
    assert cell_powers(impulses, window, torch.ones(512)).mean((1, 2)) == pytest.approx(
        torch.full((512,), 1 / 512), rel=1e-4
    )


def test_smoothing_is_centred_and_wraps():
    assert smooth(torch.eye(8)[None, :, :1], 4).flatten().mul(8).tolist() == [2, 2, 1, 0, 0, 0, 1, 2]


def test_real_noise_stays_white_and_a_tone_keeps_its_power():
    draws = Draws(0)
    noise, carrier = draws.normal(1, 65_536), tone(torch.tensor([0.3]).double(), 65_536, draws).real
    spectrum = cell_powers(as_complex(noise), 64, torch.ones(1)).mean(1)
    assert spectrum.std() / spectrum.mean() < 0.04
    assert mean_power(as_complex(carrier)).item() == pytest.approx(0.5, rel=1e-3)


def test_the_central_band_keeps_only_the_power_within_it():
    inside, outside = tone(torch.tensor([-0.25, 0.375]), 4096, Draws(0))
    assert mean_power(central_band(inside + 3 * outside, 0.6)) == pytest.approx(1, rel=1e-3)


def test_loose_masks_keep_noise_and_shut_out_a_tone():
    draws = Draws(0)
    block = draws.normal(1, 32_768, dtype=torch.complex64) + 3 * tone(torch.tensor([0.25]), 32_768, draws)
    floors = candidate_floors(block)
    assert floors.level[0, 0, 0] == pytest.approx(0.1, rel=0.02)
    assert 0.9 < floors.kept[0, 0, 0] < 0.99
    assert (floors.kept.diff(dim=2) <= 1e-6).all()
