from dataclasses import replace

import numpy as np
import pytest

import uavlit
from uavlit.monitor.links.grouping import find_links
from uavlit.results import Emission

DRONE_ID = Emission(0.01, 643e-6, 2455e6, 2464e6, "OFDM", 0.9, -30, 20)


def holder(links, packets):
    """The link with most of these packets, and its share of them."""
    own = set(map(id, packets))
    shares = [sum(id(emission) in own for emission in link.emissions) / len(own) for link in links]
    return links[np.argmax(shares)], max(shares)


def drones(emissions, table=None):
    return [link.name for link in find_links(emissions, table) if link.is_uav]


def test_every_control_link_is_named_from_a_quarter_of_its_band_in_a_crowd(air, specs):
    right = []
    for number, (name, spec) in enumerate(3 * list(specs.items())):
        span_mhz = np.ptp(spec.channels_mhz)
        low_mhz = spec.channels_mhz[0] + span_mhz * (number % 4) / 5
        band = air(number, (low_mhz, low_mhz + span_mhz / 4 + 1), 0.2 * spec.period_ms, tuned=number % 3 > 0)
        packets = band.hopper(spec, repeating=number % 2)
        band.crowd()
        link, share = holder(find_links(band.found()), packets)
        is_named = link.is_uav and link.name.split()[0] == name.split()[0]
        right.append(is_named and share >= 0.8 and link.hop_period_s == pytest.approx(spec.hop_period_s, rel=0.01))
    assert np.mean(right) >= 0.95


def test_a_link_gives_its_periods_channels_and_level(air, specs):
    band = air(0, seconds=2)
    packets = band.hopper(specs["Futaba S-FHSS"], snr_db=17)
    [link] = uavlit.find_links(iter(band.found()))
    assert (link.name, link.candidates, link.confidence) == ("Futaba S-FHSS", [], pytest.approx(1))
    assert (link.packet_period_s, link.hop_period_s) == pytest.approx((3.4e-3, 6.8e-3), rel=2e-4)
    assert link.channels_hz == pytest.approx(specs["Futaba S-FHSS"].channels_mhz * 1e6, abs=2e4)
    assert link.snr_db == pytest.approx(17, abs=0.3) and len(link.emissions) >= 0.99 * len(packets)


def test_several_links_at_once_two_of_them_alike(air, specs):
    band = air(1, (2420, 2440), seconds=1.5)
    names = ["ExpressLRS 2.4 GHz 250 Hz", "ExpressLRS 2.4 GHz 250 Hz", "ExpressLRS F1000", "FrSky D16"]
    sent = [band.hopper(specs[name]) for name in names]
    band.crowd()
    links = find_links(band.found())
    holders = [holder(links, packets) for packets in sent]
    assert [link.name for link, _ in holders] == names and min(share for _, share in holders) > 0.9
    assert sum(link.is_uav for link in links) == 4
    members = [id(emission) for link in links for emission in link.emissions]
    assert len(members) == len(set(members))


def test_a_link_that_pauses_or_wanders_stays_one(air, specs):
    band = air(2, seconds=20)
    packets = band.hopper(specs["FrSky D16"])
    wandering = [replace(e, start_s=e.start_s + 2e-4 * np.sin(e.start_s) + 0.004 * (e.start_s > 8)) for e in packets]
    kept = [emission for emission in wandering if not 5 < emission.start_s < 12]
    [link] = find_links(kept)
    assert link.name == "FrSky D16" and len(link.emissions) > 0.98 * len(kept)


@pytest.mark.parametrize(
    "change",
    [{"period_ms": 4.3}, {"period_ms": 8}, {"length_ms": 2.2}, {"width_mhz": 0.2}, {"per_hop": 7, "label": "FSK"}],
)
def test_a_hopper_that_fits_no_row_is_unknown_and_still_measured(air, specs, change):
    band, spec = air(3, (2420, 2440), seconds=3), specs["ExpressLRS 2.4 GHz 250 Hz"]._replace(**change)
    link, share = holder(find_links(packets := band.hopper(spec)), packets)
    assert (link.name, link.is_uav) == ("unknown", False) and share > 0.9
    assert link.hop_period_s == pytest.approx(spec.hop_period_s, rel=1e-3)


def test_a_control_links_timing_on_one_frequency_or_in_another_band_is_no_drone(air, specs):
    for channels_mhz in (np.array([2440.0]), 433 + 0.3 * np.arange(6)):
        [link] = find_links(air(4, (400, 2500)).hopper(specs["FrSky D16"]._replace(channels_mhz=channels_mhz)))
        assert link.name == "unknown" and (link.hop_period_s is None) == (len(channels_mhz) == 1)


def test_evidence_that_fits_several_rows_gives_the_candidates(air, specs):
    [link] = find_links(air(5, (908, 909.4), seconds=12, tuned=False).hopper(specs["ExpressLRS 900 MHz 200 Hz"]))
    assert {link.name, *link.candidates} == {"ExpressLRS 900 MHz 200 Hz", "ExpressLRS 900 MHz 200 Hz EU"}


def test_wifi_and_bluetooth_are_named_and_are_not_drones(air):
    band = air(6, (2427, 2447))
    wifi, bluetooth = band.wifi(2437), band.bluetooth()
    links = find_links(band.found())
    assert [holder(links, own)[0].name for own in (wifi, bluetooth)] == ["Wi-Fi", "Bluetooth"]

    alarms = 0
    for seed in range(100):
        band = air(seed, (2400 + 0.6 * seed, 2410 + 0.6 * seed + seed % 2 * 10), 0.1 + seed % 3 / 5, tuned=seed % 4)
        band.crowd()
        alarms += bool(drones(band.found()))
    assert alarms <= 1


@pytest.mark.parametrize("shift_hz", [0, -2457.5e6, 3e6])
def test_one_burst_is_enough_for_drone_id(shift_hz):
    assert drones([replace(DRONE_ID, low_hz=2455e6 + shift_hz, high_hz=2464e6 + shift_hz)]) == ["DJI DroneID"]


def test_a_mislabelled_drone_id_burst_needs_its_channel_or_repeats():
    on_channel = replace(DRONE_ID, label="CHIRP")
    elsewhere = replace(on_channel, low_hz=2458e6, high_hz=2467e6)
    assert drones([on_channel]) == drones([replace(elsewhere, start_s=0.6 * n) for n in range(3)]) == ["DJI DroneID"]
    assert drones([elsewhere]) == []


def test_a_scrap_of_a_wifi_frame_is_not_drone_id():
    frame = Emission(0.02, 2e-3, 2453.7e6, 2470.3e6, "OFDM", 0.9, -30, 20)
    frames = [replace(frame, start_s=start_s) for start_s in (0.02, 0.027, 0.051)]
    sharing_an_edge = replace(DRONE_ID, low_hz=2453.7e6, high_hz=2462.7e6)
    touching = replace(DRONE_ID, start_s=0.02 - 643e-6, low_hz=2458e6, high_hz=2467e6)
    assert drones([*frames, sharing_an_edge]) == drones([*frames, touching]) == []
    assert drones([*frames, DRONE_ID]) == drones([*frames, replace(touching, start_s=0.01)]) == ["DJI DroneID"]


def test_low_energy_is_bluetooth_whatever_the_spacing_of_its_packets(air):
    for seed in range(8):
        packets = air(seed, (2420, 2440), seconds=2, missed=0.05).low_energy()
        assert holder(find_links(packets), packets)[0].name == "Bluetooth"


def test_strays_make_few_links_and_a_sensor_that_repeats_makes_one():
    random = np.random.default_rng(0)
    shapes = zip(random.random(300), 1e-4 * 50 ** random.random(300), 433e6 + 1e6 * random.random(300), strict=True)
    strays = [
        Emission(at, length, low, low + 1e4 * 10 ** random.random(), "FSK", 1, 0, 9) for at, length, low in shapes
    ]
    sensor = [Emission(at, 0.08, 435e6, 435.01e6, "ASK", 1, 0, 20) for at in (0.1, 0.31, 0.4)]
    links = find_links(strays + sensor)
    assert holder(links, sensor)[1] == 1 and len(links) <= 4


def test_wifi_that_the_band_cuts_to_drone_ids_width_is_not_drone_id(air):
    band = air(7, (2436.3, 2456), seconds=3)
    band.wifi(2437)
    assert any(abs(e.duration_s - 643e-6) < 2e-5 and abs(e.bandwidth_hz - 9e6) < 7e5 for e in band.emissions)
    assert drones(band.found()) == []
    assert drones([replace(DRONE_ID, start_s=0.1024 * number) for number in range(10)]) == []


@pytest.mark.parametrize(
    ("center_hz", "width_hz", "name"),
    [(2441.5e6, 9e6, "DJI OcuSync 2 10 MHz"), (0, 9e6, "LTE"), (847e6, 9e6, "LTE"), (2437e6, 17.5e6, "Wi-Fi")],
)
def test_ocusync_is_told_from_lte_and_wifi_only_by_its_frequency(center_hz, width_hz, name):
    frame = Emission(0, 1e-3, center_hz - width_hz / 2, center_hz + width_hz / 2, "OFDM", 0.9, -30, 20)
    [link] = find_links([replace(frame, start_s=0.005 * number) for number in range(30)])
    assert (link.name, link.packet_period_s, link.hop_period_s) == (name, pytest.approx(0.005), None)


def test_only_unbroken_wide_fm_is_analog_video():
    video = Emission(0, 0.5, 5729e6, 5735e6, "FM", 0.9, -30, 20)
    assert drones([video]) == ["Analog FPV"]
    assert drones([replace(video, label="OFDM")]) == drones([replace(video, duration_s=0.002)]) == []
    assert drones([replace(video, duration_s=0.012), Emission(0.4, 1e-3, 5740e6, 5741e6, "FSK", 1, 0, 9)]) == []


def test_a_pair_that_is_heard_as_one_burst_is_still_named(air, specs):
    joined = specs["Futaba S-FHSS"]._replace(length_ms=2.8, per_hop=1, offsets_ms=(0,))
    [link] = find_links(air(10, (2410.5, 2430)).hopper(joined))
    assert (link.name, link.hop_period_s) == ("Futaba S-FHSS", pytest.approx(6.8e-3, rel=1e-3))


def test_packets_that_were_cut_or_joined_to_other_signals_stay_in_their_link(air, specs):
    packets = air(11, missed=0.5, jitter_s=2e-6).hopper(specs["FlySky AFHDS2A"])
    for index in range(0, len(packets), 9):
        packet, duration_s = packets[index], packets[index].duration_s * (0.4, 2.5)[index % 2]
        start_s = packet.start_s if index % 4 < 2 else packet.end_s - duration_s
        packets[index] = replace(packet, start_s=start_s, duration_s=duration_s)
    assert holder(find_links(packets), packets[::9])[1] > 0.8


def test_a_few_strays_between_its_frames_do_not_halve_a_links_period(air, specs):
    for seed in range(6):
        packets = air(seed, (2410, 2430), seconds=1.6).hopper(specs["Spektrum DSMX 22 ms"])
        strays = [replace(packet, start_s=packet.start_s + 0.011) for packet in packets[::7]]
        assert find_links(packets + strays)[0].name == "Spektrum DSMX 22 ms"


def test_order_and_shifts_make_no_difference(air, specs):
    band = air(8, (2420, 2440), tuned=False)
    band.hopper(specs["FlySky AFHDS2A"]), band.crowd()
    moved = [
        replace(e, start_s=e.start_s + 1e4, low_hz=e.low_hz + 3e6, high_hz=e.high_hz + 3e6) for e in band.emissions
    ]
    first, second = find_links(band.found())[0], find_links(moved[::-1])[0]
    assert (first.name, len(first.emissions)) == (second.name, len(second.emissions))
    assert first.hop_period_s == pytest.approx(second.hop_period_s)


@pytest.mark.filterwarnings("error")
def test_degenerate_lists_give_finite_links():
    random = np.random.default_rng(0)
    assert find_links([]) == find_links([replace(DRONE_ID, start_s=np.nan), replace(DRONE_ID, duration_s=0)]) == []
    for count in [*range(1, 30), 300]:
        starts_s = random.choice([0, 1e-9, 1e-3, 1e9], 1) * random.integers(0, random.integers(1, 40), count)
        lows_hz = random.choice([0, 1e6], count)
        sizes = 10.0 ** random.integers(-9, 3), 10.0 ** random.integers(-2, 9)
        boxes = [
            Emission(at, sizes[0], low, low + sizes[1], "FSK", 1, 0, 9)
            for at, low in zip(starts_s, lows_hz, strict=True)
        ]
        for link in find_links(boxes):
            assert np.isfinite([link.confidence, link.packet_period_s or 0, link.hop_period_s or 0]).all()


def test_a_users_row_names_a_new_link(air, specs, tmp_path):
    packets = air(9).hopper(specs["FrSky D16"]._replace(period_ms=7, length_ms=2.4))
    (table := tmp_path / "links.toml").write_text(
        '[[link]]\nname = "Mine"\nis_uav = true\nlabels = ["fsk"]\nbandwidth_mhz = 0.25\nduration_ms = 2.4\n'
        "period_ms = 7\npackets_per_hop = 1\n"
    )
    assert (drones(packets), drones(packets, table)) == ([], ["Mine"])
