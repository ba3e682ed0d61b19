import math
import random
import subprocess
import sys
from dataclasses import astuple, replace

import pytest

from uavlit import Detection, UserError, fuse
from uavlit.candidates import Candidates
from uavlit.fusion.consensus import Consensus
from uavlit.results import SCENE_LABELS

SIGNALS = [Detection("ASK", 50, 80, 0.95), Detection("FSK", 300, 440, 0.95), Detection("SSB", 700, 712, 0.95)]


def heard(signals, chance):
    """One honest node's view: edges a little off, and a faint decision on noise."""
    noise = chance.uniform(800, 1000)
    seen = [
        Detection(s.label, s.low + chance.gauss(0, 0.4), s.high + chance.gauss(0, 0.4), chance.uniform(0.7, 0.99))
        for s in signals
    ]
    return [*seen, Detection(chance.choice(SCENE_LABELS), noise, noise + 20, chance.uniform(0.05, 0.3))]


def nonsense(count, chance):
    lows = [chance.uniform(0, 950) for _ in range(count)]
    return [Detection(chance.choice(SCENE_LABELS), low, low + chance.uniform(10, 150), 1.0) for low in lows]


def assert_finds(fused, signals, within=1.5):
    assert [found.label for found in fused] == [signal.label for signal in signals]
    for found, signal in zip(fused, signals, strict=True):
        assert (found.low, found.high) == pytest.approx((signal.low, signal.high), abs=within)


@pytest.mark.parametrize("nodes", [1, 2, 3, 6, 20, 50])
def test_any_number_of_nodes_finds_the_signals_and_nothing_else(nodes):
    chance = random.Random(nodes)
    assert_finds(fuse([heard(SIGNALS, chance) for _ in range(nodes)]), SIGNALS)


def test_a_node_alone_keeps_its_confident_decisions():
    (found,) = fuse([[Detection("OFDM", 10, 20, 0.8), Detection("ASK", 50, 60, 0.2)]])
    assert astuple(found) == pytest.approx(("OFDM", 10, 20, 0.8))


@pytest.mark.parametrize("seed", range(5))
def test_node_order_does_not_matter_and_a_shift_moves_the_result(seed):
    chance = random.Random(seed)
    nodes = [heard(chance.sample(SIGNALS, 2), chance) for _ in range(4)] + [nonsense(4, chance) for _ in range(2)]
    fused = fuse(nodes)
    assert fused == fuse([node[::-1] for node in chance.sample(nodes, 6)])
    moved = fuse([[replace(d, low=d.low + 31.5, high=d.high + 31.5) for d in node] for node in nodes])
    assert_finds([replace(d, low=d.low - 31.5, high=d.high - 31.5) for d in moved], fused, within=1e-6)


def test_unsure_nodes_that_agree_are_believed_and_one_of_them_is_not():
    unsure = [Detection("QAM", 54, 74, 0.4)]
    assert_finds(fuse([unsure] * 6), unsure)
    assert fuse([[replace(unsure[0], confidence=0.6)], [], [], [], [], []]) == []


@pytest.mark.parametrize("nodes", [6, 50])
@pytest.mark.parametrize("shared", [SIGNALS[:2], []])
def test_one_sure_node_carries_a_signal_that_is_hidden_from_the_others(nodes, shared):
    chance = random.Random(0)
    lucky = [*shared, replace(SIGNALS[2], confidence=0.99)]
    assert_finds(fuse([lucky] + [heard(shared, chance) for _ in range(nodes - 1)]), [*shared, SIGNALS[2]])


def test_a_sure_node_outweighs_unsure_ones_on_the_label():
    nodes = [[Detection("ASK", 50, 80, 0.98)]] + [[Detection("QAM", 52, 84, 0.45)]] * 3
    assert_finds(fuse(nodes), SIGNALS[:1])


def test_one_tone_of_an_fsk_is_no_second_signal_unless_the_nodes_see_both():
    fsk, tone = SIGNALS[1], Detection("ASK", 300, 325, 0.9)
    assert_finds(fuse([[fsk]] * 4 + [[tone]] * 2), [fsk])
    assert {found.label for found in fuse([[fsk, tone]] * 6)} == {"FSK", "ASK"}


@pytest.mark.parametrize("count", [3, 30, 5000])
@pytest.mark.parametrize("seed", range(3))
def test_confident_nonsense_changes_nothing(seed, count):
    chance = random.Random(seed)
    assert_finds(fuse([heard(SIGNALS, chance) for _ in range(5)] + [nonsense(count, chance)]), SIGNALS)


def test_repeating_a_decision_earns_no_more_say():
    chance = random.Random(0)
    honest = [heard(SIGNALS, chance) for _ in range(5)]
    assert_finds(fuse([*honest, [SIGNALS[0]] * 150 + [Detection("DSB", 500, 520, 0.6)] * 50]), SIGNALS)


def test_silent_nodes_do_not_outvote_the_rest():
    chance = random.Random(0)
    assert_finds(fuse([heard(SIGNALS, chance), [], [], heard(SIGNALS, chance), [], []]), SIGNALS)


@pytest.mark.filterwarnings("error")
def test_impossible_decisions_are_ignored():
    rows = [
        (math.nan, 9, 0.9),
        (0, math.inf, 0.9),
        (-1e308, 1e308, 1),
        (9, 1, 0.9),
        (5, 5, 1),
        (1, 9, 7),
        (1, 9, math.nan),
    ]
    broken = [Detection("ASK", *row) for row in rows]
    assert_finds(fuse([SIGNALS, broken]), SIGNALS)
    assert fuse([broken]) == fuse([[], []]) == fuse([]) == []


@pytest.mark.parametrize("nest", [lambda found: [found], lambda found: [[[found]], [[found]]]])
def test_lists_of_the_wrong_depth_are_refused(nest):
    with pytest.raises(UserError, match="one list of Detection for each node"):
        fuse(nest(Detection("ASK", 10, 20, 0.9)))


def test_a_batch_gives_what_each_scene_gives_alone():
    chance = random.Random(0)
    scenes = [[heard(chance.sample(SIGNALS, 2), chance), heard(SIGNALS, chance), nonsense(2, chance)] for _ in range(8)]
    scenes[3] = [[], [], []]
    batched = Consensus()([Candidates.from_detections(node) for node in zip(*scenes, strict=True)]).to_detections()
    for together, scene in zip(batched, scenes, strict=True):
        assert_finds(together, fuse(scene), within=1e-6)


def test_fusing_needs_no_torch():
    subprocess.run(
        [sys.executable, "-c", "import sys, uavlit; uavlit.fuse([]); sys.exit('torch' in sys.modules)"], check=True
    )
