from dataclasses import replace

import numpy as np
import pytest

from uavlit.monitor.network.alignment import Tolerances
from uavlit.monitor.network.fusing import Fuser, Heard
from uavlit.monitor.records import Coverage
from uavlit.results import Emission

BAND_HZ = (2.43e9, 2.45e9)
BURST = Emission(0.5, 0.01, 2440e6, 2441e6, "FSK", 0.6, -40, 8)


def fused(*per_node, seconds=3, fuser=None):
    listening = Coverage(0, seconds, BAND_HZ)
    reports = [Heard.of(f"n{number}", [*records, listening]) for number, records in enumerate(per_node)]
    return list((fuser or Fuser()).fuse_all(reports))


def starts(emissions):
    return np.sort([emission.start_s for emission in emissions])


@pytest.mark.parametrize("clock_s", [0, 0.001, 0.004, -0.0095])
def test_each_packet_comes_out_once_whatever_the_offsets(hops, clock_s):
    fuser = Fuser()
    result = fused(hops(3, clock_s, 50e3, 0.2, 1), hops(3, 0, 0, 0.2, 2), hops(3, -clock_s, -50e3, 0.2, 3), fuser=fuser)
    truth = hops(3)
    assert 0.98 * len(truth) < len(result) <= len(truth)
    slots = (starts(result) - 0.05) / 0.002
    assert abs(slots - slots.round()).max() < 1e-3 and np.diff(slots).min() > 0.99
    assert fuser.offsets["n0"] == pytest.approx((clock_s, 50e3), abs=1e-6)


def test_a_drift_is_followed_beyond_the_tolerance(hops):
    fuser = Fuser(Tolerances(clock_s=0.001))
    result = fused(hops(12), hops(12, drift=2e-4), hops(12), seconds=12, fuser=fuser)
    assert len(result) == len(hops(12))
    assert fuser.offsets["n1"][0] == pytest.approx(0.0023, abs=1e-4)


def test_the_order_of_nodes_does_not_matter(hops):
    nodes = [hops(2, 0.001 * seed, 1e3 * seed, 0.3, seed) for seed in range(4)]
    assert starts(fused(*nodes)) == pytest.approx(starts(fused(*nodes[::-1])), abs=1e-9)


def test_one_short_narrow_burst_is_matched_across_offsets_larger_than_itself():
    narrow = replace(BURST, duration_s=0.001, high_hz=2440.01e6)
    moved = replace(narrow, start_s=0.515, low_hz=2440.08e6, high_hz=2440.09e6, snr_db=20)
    [one] = fused([narrow], [moved])
    assert (one.duration_s, one.bandwidth_hz, one.snr_db) == pytest.approx((0.001, 1e4, 20))


@pytest.mark.parametrize("change", [{"start_s": 0.56}, {"low_hz": 2442e6, "high_hz": 2443e6}])
def test_bursts_beyond_the_tolerances_stay_apart(change):
    sure = replace(BURST, confidence=0.99)
    assert len(fused([sure], [replace(sure, **change)])) == 2


def test_listeners_outvote_a_lone_doubtful_decision():
    assert fused([BURST], [], [], [], [], []) == []
    assert [one.label for one in fused([BURST], [BURST], [replace(BURST, label="ASK")], [], [], [])] == ["FSK"]


def test_a_lone_decision_must_be_the_stronger_the_more_listeners_heard_nothing():
    sure = replace(BURST, confidence=0.99)
    assert len(fused([sure], [])) == len(fused([replace(sure, snr_db=20)], [], [], [], [], [])) == 1
    assert fused([sure], [], [], [], [], []) == []


def test_pieces_give_way_to_the_whole_but_a_signal_inside_another_stands():
    whole = replace(BURST, confidence=0.97, snr_db=20)
    pieces = [replace(whole, start_s=0.5 + 0.002 * number, duration_s=0.001) for number in range(5)]
    assert [one.duration_s for one in fused([whole], [whole], pieces)] == pytest.approx([0.01])
    assert len(fused(*3 * [[whole, pieces[2]]])) == 2


@pytest.mark.parametrize("elsewhere", [Coverage(0.6, 3, BAND_HZ), Coverage(0, 3, (2.45e9, 2.47e9))])
def test_a_node_that_was_not_listening_is_no_vote_against(elsewhere):
    reports = [Heard.of("hearer", [BURST, Coverage(0, 3, BAND_HZ)]), *(Heard.of(n, [elsewhere]) for n in "abcde")]
    [kept] = Fuser().fuse_all(reports)
    assert (kept.start_s, kept.confidence) == pytest.approx((BURST.start_s, BURST.confidence))


def test_six_shadowed_nodes_miss_far_less_than_one_and_raise_fewer_alarms():
    random = np.random.default_rng(0)
    truth = [replace(BURST, start_s=0.02 * number + 0.01, confidence=0.9) for number in range(400)]
    nodes = []
    for _ in range(6):
        ghosts = [replace(BURST, start_s=at, low_hz=2433e6, high_hz=2433.5e6) for at in random.uniform(0, 8, 5)]
        nodes.append([one for one in truth if random.normal(0, 8) > -6.7] + ghosts)
    result = fused(*nodes, seconds=9)
    real = sum(one.low_hz > 2439e6 for one in result)
    assert len(truth) - real <= (len(truth) + 5 - max(map(len, nodes))) / 10
    assert len(result) - real < 5
