import math

import pytest

from uavlit.metrics.emissions import EmissionScore
from uavlit.results import Emission


def emission(start_s, snr_db, duration_s=1e-3, label="FSK"):
    """100 Hz wide at 5.8 GHz, which float32 could not tell from nothing."""
    return Emission(start_s, duration_s, 5.8e9, 5.8e9 + 100, label, 1.0, -20, snr_db)


def test_scores_of_a_worked_example():
    score = EmissionScore()
    truth = [emission(0, 20), emission(1, 20), emission(2, 20), emission(3, 0)]
    found = [emission(0, 21), emission(1, 17, 0.6e-3, "ASK"), emission(2, 20, 0.4e-3), emission(5, 3)]
    score.update(found, truth)
    assert score.between(10) == pytest.approx(
        {
            "emissions": 3,
            "false": 1,
            "precision": 2 / 3,
            "recall": 2 / 3,
            "f1": 2 / 3,
            "labelled_f1": 1 / 3,
            "snr_bias_db": -1,
            "snr_error_db": 2,
        }
    )
    assert (score.between(-5, 10)["f1"], score.between(-5, 10)["false"]) == (0, 1)


def test_a_second_box_on_one_emission_is_false():
    score = EmissionScore()
    score.update([emission(0, 20), emission(0, 20)], [emission(0, 20)])
    assert score.between(10)["precision"] == 0.5


def test_recordings_without_finds_or_without_truth_count():
    score = EmissionScore()
    score.update([], [emission(0, math.nan)])
    score.update([emission(0, 20)], [])
    assert (score.between(10)["emissions"], score.between(10)["false"], score.between(10)["f1"]) == (1, 1, 0)
    assert math.isnan(score.between(0, 10)["f1"])
