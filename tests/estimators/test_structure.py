import numpy as np
import pytest

from tests.estimators.air import SAMPLES, modulated, noise, shaped_noise, tone
from uavlit.estimators.structure import has_structure

FREQUENCIES = np.arange(256) / 256 - 0.5
BAND = abs(FREQUENCIES - 0.1) < 0.15


@pytest.mark.parametrize("modulation", ["FSK", "QAM", "OFDM"])
def test_modulation_shows(modulation):
    rng = np.random.default_rng(0)
    assert has_structure(noise(rng) + modulated(rng, modulation, 0.3, 0.1), BAND)


@pytest.mark.parametrize("samples", [100, 3000, SAMPLES])
@pytest.mark.parametrize("real", [False, True])
def test_noise_has_none(samples, real):
    rng = np.random.default_rng(1)
    assert not any(
        has_structure(shaped_noise(rng, "filter", samples, real), abs(FREQUENCIES) < 0.27) for _ in range(10)
    )


def test_signals_outside_the_cells_do_not_count():
    rng, rows = np.random.default_rng(2), np.arange(64) % 32 < 20
    burst = 100 * modulated(rng, "FSK", 0.2, 0.1) * ~rows.repeat(SAMPLES // 64)
    received, notched = noise(rng) + 30 * tone(SAMPLES, 0.1), BAND & (abs(FREQUENCIES - 0.1) > 0.01)
    assert has_structure(received, BAND) and not has_structure(received + burst, notched, rows)


def test_clicks_from_the_mains_are_no_symbols():
    rng = np.random.default_rng(3)
    assert not has_structure(noise(rng) + 30 * (np.arange(SAMPLES) % 120 == 0), BAND)
