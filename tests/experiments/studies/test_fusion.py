import pytest
import torch

from uavlit import Detection
from uavlit.candidates import Candidates
from uavlit.experiments.studies.network import Network
from uavlit.fusion.consensus import Consensus
from uavlit.fusion.vote import Vote


@pytest.fixture(scope="module")
def results(study):
    options = {"node_counts": [1, 4], "shadowing_db": [0, 8], "least_sent": [0.05, 0.5, 0.95]}
    return study("fusion_studies", Vote(nodes=3, threshold=2), **options)


def test_every_study_leaves_a_table_and_a_figure(results):
    names = {"fusion", "fusion_by_nodes", "fusion_shadowing", "fusion_faults", "fusion_traffic"}
    assert results.tables.keys() == results.figures == names


def test_identical_nodes_gain_nothing_from_fusion(results):
    fusion = results.metrics["fusion"]
    assert results.metrics["headline"] == {
        "f1_fused": fusion["vote"]["f1"],
        "f1_one_node": fusion["average_node"]["f1"],
    }
    assert fusion["consensus"] == fusion["average_node"] == fusion["best_node"] == fusion["strongest_node"]


def test_a_vote_fails_once_too_many_nodes_are_silent(results):
    fusion = results.metrics["fusion"]
    silent = {(row["method"], row["faulty_nodes"]): row["f1"] for row in fusion["faults"] if row["fault"] == "silent"}
    assert [silent["vote", count] for count in range(3)] == [fusion["f1"], fusion["f1"], 0]
    assert silent["consensus", 2] == fusion["consensus"]["f1"]


def test_traffic_falls_as_nodes_hold_more_back(results):
    everything, confident, nothing = results.metrics["fusion"]["traffic"]
    assert everything["decisions_per_scene"] == pytest.approx(2.5, abs=0.4)
    assert confident["packed_bytes_per_scene"] == pytest.approx(13 * confident["decisions_per_scene"], abs=0.1)
    assert everything["decisions_per_scene"] > confident["decisions_per_scene"] > nothing["decisions_per_scene"] == 0


def test_after_training_only_the_plain_comparison_runs(study):
    assert study("fusion_studies", Consensus(nodes=2), thorough=False).figures == {"fusion"}


def test_the_baselines_of_two_unequal_nodes():
    right = [Detection("ASK", 10, 20, 0.9)]
    nodes = [Candidates.from_detections(scenes) for scenes in ([right, right, right, []], [[], [], [], right])]
    network = Network(
        per_node=[Candidates(*map(torch.as_tensor, node)) for node in nodes],
        thresholds=[0.5, 0.5],
        snr_db=torch.tensor([[6, 6, 6, -8], [0, 0, 0, 0]]),
        boxes=torch.tensor([10.0, 20]).expand(4, 1, 2),
        labels=torch.zeros(4, 1, dtype=torch.long),
    )
    recalls = {name: scores["recall"] for name, scores in network.baselines().items()}
    assert recalls == {"average_node": 0.5, "best_node": 0.75, "strongest_node": 1.0}
