import numpy as np
import pytest

from uavlit.models.prefix import has_cyclic_prefix, prefix_would_show
from uavlit.results import Excerpt

COUNT = 64_000


def noise(seed, *shape):
    return np.random.default_rng(seed).normal(size=(*shape, 2)).view(complex)[..., 0] / np.sqrt(2)


@pytest.mark.parametrize(("size", "carriers", "prefix"), [(64, 52, 16), (1024, 600, 72), (2048, 1200, 144)])
def test_wifi_and_lte_have_one_at_5_db(size, carriers, prefix):
    grid = np.sign(noise(0, COUNT // size, size)) * (abs(np.fft.fftfreq(size)) < carriers / size / 2)
    symbols = np.fft.ifft(grid, norm="ortho")
    samples = np.hstack([symbols[:, -prefix:], symbols]).ravel()[:COUNT] + 0.56 * noise(1, COUNT)
    excerpt = Excerpt(samples, -carriers / size / 2, carriers / size / 2, 5)
    assert prefix_would_show(excerpt)
    assert has_cyclic_prefix(excerpt)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("half_width", [0.12, 0.5])
def test_noise_has_none_even_with_a_spur_clicks_and_steep_edges(seed, half_width):
    samples = np.fft.ifft(noise(seed, COUNT) * (abs(np.fft.fftfreq(COUNT)) < 0.4), norm="ortho") + 0.3
    samples[[1000, 3000, 9000]] += 100
    assert not has_cyclic_prefix(Excerpt(samples, -half_width, half_width, 0))


@pytest.mark.parametrize(
    ("count", "snr_db", "shows"), [(5000, 40, False), (10**6, -3, False), (30_000, np.nan, True), (30_000, 1e6, True)]
)
def test_only_a_long_and_strong_emission_can_rule_one_out(count, snr_db, shows):
    assert prefix_would_show(Excerpt(np.zeros(count, np.complex64), -0.5, 0.5, snr_db)) is shows
