"""From samples to links, through the shipped model."""

import json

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


def test_a_simulated_link_among_wifi_and_bluetooth_is_named_by_scan(cli, tmp_path):
    links = "--link", "expresslrs 500", "--link", "Wi-Fi", "--link", "Bluetooth"
    made = cli("simulate", tmp_path / "air", *links, "--sample-rate", "20M", "--duration", 0.3, "--snr", 15, 20)
    records = map(json.loads, cli("scan", made.out.strip(), "--json").out.splitlines())
    links = {record["name"]: record for record in records if record["type"] == "link"}
    assert {"Wi-Fi", "Bluetooth"} < set(links)
    assert links["ExpressLRS 2.4 GHz 500 Hz"]["hop_period_s"] == pytest.approx(0.008, rel=0.01)
