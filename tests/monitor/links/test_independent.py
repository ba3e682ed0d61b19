"""From samples that owe nothing to uavlit's simulator or link table, through the shipped model."""

from functools import partial

import numpy as np
import pytest

import uavlit
from benchmarks.trials import links, shadowing
from benchmarks.trials.air import HOPPERS, Air, ofdm


@pytest.mark.parametrize("row", [0, 4, 5, 9, 13], ids=lambda row: HOPPERS[row].family)
def test_a_control_link_is_named_and_timed(row):
    assert links.judged(*links.capture(HOPPERS[row], np.random.default_rng([1, row]))) == (True, True, True)


def test_drone_id_is_named_under_a_wifi_channel(tmp_path):
    air = Air(np.random.default_rng(0), 2431e6, 20e6, 0.1)
    air.wifi(2437e6, 15), air.bluetooth(15)
    drone_id = partial(ofdm, carriers=600, spacing_hz=15e3, prefix=1 / 14)
    air.send(drone_id, 9e6, 15, np.array([0.03, 0.07]), 643e-6, 2429.5e6)
    air.recorded().tofile(tmp_path / "air.cs8")
    found = uavlit.find_links(uavlit.scan(tmp_path / "air.cs8", 20e6, 2431e6, model=links.field_model()))
    assert [link.name for link in found if link.is_uav] == ["DJI DroneID"]


def test_six_shadowed_nodes_miss_less_than_the_best_of_them():
    *alone, fused = sum(shadowing.counted(*shadowing.hear(8, 1, scene)) for scene in range(2))
    assert fused[1] < np.min(alone, axis=0)[1]
