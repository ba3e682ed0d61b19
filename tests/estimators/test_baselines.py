import pytest
import torch

from uavlit.estimators.baselines import adaptive_spectrum_sensing, m2m4, maximum_likelihood
from uavlit.estimators.bounds import cramer_rao_db
from uavlit.signals.draws import Draws
from uavlit.signals.hopping import HoppingGenerator

SNRS_DB = torch.tensor([0.0, 3.0, 6.0]).repeat(3)


def records(snr_db=SNRS_DB, **settings):
    return HoppingGenerator(gain_db=40, **settings)(snr_db, Draws(0))


def test_m2m4_measures_a_constant_envelope():
    assert m2m4(records()[0], block=50_176) == pytest.approx(SNRS_DB, abs=0.35)


def test_m2m4_needs_blocks_once_every_hop_fades():
    received, _ = records(fading="hop")
    assert (m2m4(received, block=16) - SNRS_DB).abs().mean() < 0.2
    assert (m2m4(received, block=50_176) - SNRS_DB).abs().mean() > 3


def test_spectrum_sensing_finds_the_floor_beside_the_hops():
    assert adaptive_spectrum_sensing(records(fading="hop")[0], 1024, 3) == pytest.approx(SNRS_DB, abs=0.5)


@pytest.mark.parametrize("snr_db", [-8.0, 10.0])
def test_the_data_aided_estimate_meets_the_bound(snr_db):
    truth_db = torch.full((1000,), snr_db)
    received, clean = records(truth_db, hops=2, fading="hop")
    errors_db = maximum_likelihood(received, 7 * clean) - truth_db
    assert errors_db.square().mean().sqrt().item() == pytest.approx(cramer_rao_db(truth_db[0], 2048).item(), rel=0.07)
