import numpy as np
import pytest
import torch

from uavlit.models.excerpts import records
from uavlit.models.views import views
from uavlit.results import Excerpt
from uavlit.signals.draws import Draws
from uavlit.signals.field.examples import examples


def tone(frequency, count):
    return np.exp(2j * np.pi * frequency * np.arange(count)).astype(np.complex64)


@pytest.mark.parametrize(
    ("width", "count"), [(0.9, 1000), (0.9, 50_000), (0.1, 9000), (0.1, 300_000), (0.004, 100_000), (0.004, 2**20)]
)
def test_a_box_fills_half_the_record_and_a_loud_neighbour_is_gone(width, count):
    center = 0.03
    samples = tone(center + width / 4, count) + (width < 0.5) * 30 * tone(center - 3.1 * width, count)
    (record,), (length,), *_ = records([Excerpt(samples, center - width / 2, center + width / 2, 0)])
    assert length == pytest.approx(min(2 * width * count, 4096), rel=0.03)
    middle = record[40:500]
    assert np.angle(middle[1:] * middle[:-1].conj()) / (2 * np.pi) == pytest.approx(1 / 8, abs=0.02)
    assert abs(middle).std() < 0.03 * abs(middle).mean()


def test_windows_reach_the_end_of_a_long_emission():
    samples = np.concatenate([tone(-0.1, 95_000), tone(0.1, 5000)])
    (record,), *_ = records([Excerpt(samples, -0.125, 0.125, 0)])
    steps = np.angle(record[1:] * record[:-1].conj())
    assert steps[100] < -1 < 1 < steps[-100]


def test_the_samples_are_left_as_they_were():
    samples = tone(0.1, 1000)
    records([Excerpt(samples, 0, 0.2, 0)])
    assert np.array_equal(samples, tone(0.1, 1000))


@pytest.mark.parametrize("gain", [1, 1e-9j, -3e8])
def test_scanning_sees_what_training_saw_at_any_gain_and_phase(gain):
    batch = examples(6, Draws("views"))
    scanned = views(batch.records.numpy() * gain, batch.lengths.numpy())
    for ours, trained_on in zip(scanned, views(batch.records, batch.lengths, torch), strict=True):
        assert ours.dtype == np.float32
        assert np.isclose(ours, trained_on, atol=0.01).mean() > 0.9999


@pytest.mark.parametrize("samples", [np.zeros(0), np.zeros(500), np.ones(1), np.ones(3), np.ones(10**5)])
@pytest.mark.parametrize("band", [(0, 0), (-0.5, 0.5), (0.499, 0.5)])
def test_degenerate_excerpts_give_finite_views(samples, band):
    assert all(np.isfinite(view).all() for view in views(*records([Excerpt(samples, *band, 0)])[:2]))
