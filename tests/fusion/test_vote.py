import pytest

from uavlit import Detection, UserError
from uavlit.candidates import Candidates
from uavlit.fusion.vote import Vote


def vote(per_node, threshold=3, confident=0.5):
    candidates = [Candidates.from_detections([detections]) for detections in per_node]
    return Vote(len(per_node), threshold)(candidates, [confident] * len(per_node)).to_detections()[0]


def ask(low, high, confidence=0.9):
    return Detection("ASK", low, high, confidence)


def test_exactly_the_threshold_of_votes_wins_and_edges_are_averaged():
    nodes = [[ask(10, 30)], [ask(12, 36, 0.6)], [ask(14, 33)], [], [Detection("QAM", 10, 30, 0.99)], []]
    assert vote(nodes) == [ask(12, 33, 3 / 6)]
    assert vote(nodes, threshold=4) == []


def test_a_node_votes_once_a_section_and_class_with_its_best_detection():
    nodes = [[ask(40, 60, 0.6), ask(10, 30)], [ask(12, 32)], []]
    assert vote(nodes) == []
    assert vote(nodes, threshold=2) == [ask(11, 31, 2 / 3)]


def test_only_confident_detections_vote():
    assert vote([[ask(10, 30)], [ask(10, 30)], [ask(10, 30, 0.4)]]) == []


def test_a_section_border_splits_the_vote():
    assert vote([[ask(53, 73)], [ask(53, 73)], [ask(55, 75)], [ask(55, 75)]]) == []


def test_scenes_of_a_batch_vote_apart():
    nodes = [Candidates.from_detections(scenes) for scenes in ([[ask(1, 9)], [ask(1, 9)], []], [[], [ask(1, 9)], []])]
    assert Vote(2, 2)(nodes, [0.5, 0.5]).to_detections() == [[], [ask(1, 9, 1.0)], []]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"nodes": 4, "threshold": 5}, "fusion.threshold=5 needs more votes than fusion.nodes=4"),
        ({"nodes": 0}, "fusion.nodes"),
        ({"threshold": 2.5}, "fusion.threshold"),
        ({"bagging": 1.5}, "fusion.bagging"),
        ({"bagging": "half"}, "fusion.bagging"),
    ],
)
def test_impossible_settings_are_named(options, message):
    with pytest.raises(UserError, match=message):
        Vote(**options)
