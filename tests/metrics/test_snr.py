import pytest
import torch

from uavlit.metrics.snr import GridScore


def test_a_worked_example():
    score = GridScore([2.2, -4, 0, 2])
    score.update(torch.tensor([-30.0, 1.2]), torch.tensor([-4.0, 0.0]))
    score.update(torch.tensor([2.11, 2.11, -1.0]), torch.tensor([2.0, 2.2, -4.0]))
    scores = score.compute()
    assert scores["mae"] == pytest.approx((0 + 2 + 0.2 + 0 + 4) / 5)
    assert scores["mre"] == pytest.approx((0 + 0.1 + 0 + 1) / 4)  # 0 dB is left out
    assert scores["accuracy"] == pytest.approx(2 / 5)
    assert scores["class_mae"].tolist() == pytest.approx([2, 2, 0.2, 0])
    assert scores["confusion"][0].tolist() == [1, 1, 0, 0]
