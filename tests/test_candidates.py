import numpy as np
import pytest
import torch

from uavlit import Detection, UserError
from uavlit.candidates import Candidates

LISTS = [[Detection("FSK", 10.0, 90.5, 0.75), Detection("SSB", 200.0, 212.0, 0.25)], [], [Detection("ASK", 1, 2, 0.5)]]


@pytest.mark.parametrize("convert", [np.asarray, torch.as_tensor])
def test_lists_survive_the_way_through_arrays(convert):
    candidates = Candidates(*map(convert, Candidates.from_detections(LISTS)))
    assert candidates.boxes.shape == (3, 2, 2)
    assert candidates.to_detections() == LISTS
    assert candidates.to_detections(min_confidence=0.5) == [LISTS[0][:1], [], LISTS[2]]


@pytest.mark.parametrize("lists", [[], [[], []]])
def test_empty_batches(lists):
    assert Candidates.from_detections(lists).to_detections() == lists


def test_an_unknown_label_is_named():
    with pytest.raises(UserError, match="'OFDM' is not one of ASK"):
        Candidates.from_detections([[Detection("OFDM", 1, 2, 0.5)]])
