"""From samples to links, through the shipped model."""

import json
import re
import shlex
from pathlib import Path

import pytest

import uavlit
from uavlit.recordings.annotations import read_annotations
from uavlit.recordings.opening import open_recording


@pytest.fixture(scope="module")
def model():
    return uavlit.load("field")


def test_the_real_drone_id_bursts_are_named(recordings, model):
    path = recordings / "dronesecurity" / "mavic_air_2.sigmf-meta"
    links = uavlit.find_links(uavlit.scan(path, model=model))
    named = [emission for link in links if link.name == "DJI DroneID" for emission in link.emissions]
    for burst in read_annotations(open_recording(path)):
        assert any(abs(e.start_s - burst.start_s) < 1e-4 and abs(e.center_hz - burst.center_hz) < 1e6 for e in named)


def test_no_other_real_recording_shows_a_drone(recordings, model):
    folders = ("openofdm_wifi", "sdmote_nrf", "rtl_433", "portapack", "rtlamr", "rtl_wmbus", "dump1090")
    rows = [row for row in json.loads((recordings / "manifest.json").read_text()) if row["file"].startswith(folders)]
    assert len(rows) > 30
    for row in rows:
        found = uavlit.scan(recordings / row["file"], row["sample_rate"], None, row["datatype"], model)
        assert not any(link.is_uav for link in uavlit.find_links(found)), row["file"]


def test_the_manuals_simulated_link_is_named_among_wifi_and_bluetooth(cli, tmp_path, monkeypatch, capfd):
    manual = (Path(__file__).parents[3] / "docs" / "links.md").read_text(encoding="utf-8")
    commands, code = (re.search(rf"```{kind}\n(.*?)```", manual, re.DOTALL)[1] for kind in ("sh", "python"))
    monkeypatch.chdir(tmp_path)
    _, scanned = (cli(*shlex.split(command)[1:]) for command in commands.splitlines())
    assert all(name in scanned.out for name in ("ExpressLRS 2.4 GHz 500 Hz", "Wi-Fi", "Bluetooth"))
    exec(code, {})
    [hop_period_s] = re.findall(r"True (.*)", capfd.readouterr().out)
    assert float(hop_period_s) == pytest.approx(0.008, rel=0.01)
