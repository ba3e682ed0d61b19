import numpy as np
import pytest
import torch
from scipy.linalg import toeplitz

from uavlit.models.snr.imaging import Imaging
from uavlit.signals.draws import Draws

RECORDS = Draws(0).normal(2, 50_176) * torch.tensor([[1.0], [7.0]])


def test_each_column_is_filled_between_its_extremes():
    for record, image in zip(RECORDS.numpy(), Imaging("time", 16, False)(RECORDS)[:, 0].numpy(), strict=True):
        for samples, column in zip(np.split(record, 128), image.T, strict=True):
            rows = np.digitize(samples, np.linspace(-16, 16, 129)[1:-1])
            assert np.flatnonzero(column).tolist() == list(range(rows.min(), rows.max() + 1))


@pytest.mark.parametrize("kind", ["time", "spectrum", "toeplitz"])
def test_a_relative_axis_hides_the_gain(kind):
    imaging = Imaging(kind, 5, True)
    assert imaging(RECORDS[:, :5001]).shape == (2, 1, 128, 128)
    assert torch.allclose(imaging(RECORDS), imaging(64 * RECORDS))


def test_the_spectrum_peaks_at_a_tone():
    record = RECORDS[:1] + torch.cos(2 * torch.pi * 0.2 * torch.arange(50_176))
    assert Imaging("spectrum", 5, True)(record)[0, 0, -1].nonzero().item() == int(0.4 * 128)


def test_the_toeplitz_matrix():
    samples = RECORDS[0].numpy()
    assert np.array_equal(Imaging("toeplitz", 1, False)(RECORDS)[0, 0], toeplitz(samples[127:255], samples[127::-1]))
