import io

import numpy as np
import pytest
from PIL import Image

from uavlit.reports.scan_page.waterfall import Waterfall


def picture_of(samples, chunks):
    waterfall = Waterfall(None, is_complex=np.iscomplexobj(samples), columns=64)
    for chunk in np.array_split(samples, chunks):
        waterfall.add(chunk)
    return waterfall.picture()


@pytest.mark.parametrize(("part", "row"), [(np.asarray, 127), (np.real, 255)])
def test_a_brief_burst_keeps_its_place_and_level_in_a_picture_of_bounded_size(part, row):
    samples = np.random.default_rng(0).normal(0, 0.01, (2**20, 2)).astype(np.float32).view(np.complex64)[:, 0]
    samples[786_432:787_456] += np.exp(0.5j * np.pi * np.arange(1024))
    picture = picture_of(part(samples), chunks=37)
    greys = np.asarray(Image.open(io.BytesIO(picture.png)).convert("L"))
    assert greys.shape == (512, 64)
    assert picture.column_samples * 64 == len(samples)
    assert np.argwhere(greys == 255).mean(axis=0) == pytest.approx((row, 48), abs=0.5)
    assert picture == picture_of(part(samples), chunks=1)


@pytest.mark.parametrize("count", [1, 5000])
def test_silence_has_a_picture_too(count):
    picture = picture_of(np.zeros(count, np.complex64), chunks=1)
    assert not np.asarray(Image.open(io.BytesIO(picture.png))).any()
