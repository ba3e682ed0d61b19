"""Boxes and levels against what was put into the noise."""

import numpy as np
import pytest

from benchmarks.trials.finding import tally
from benchmarks.trials.standards import STANDARDS, ble, wifi


@pytest.mark.parametrize("snr_db", [3, 10, 30, 55])
@pytest.mark.parametrize("width", [0.02, 0.15, 0.7])
def test_a_flat_burst_gets_its_box_power_and_snr(air, find, boxes, width, snr_db):
    made, power_db = air(200_000), snr_db + 10 * np.log10(width)
    found = find(made.add(made.band_noise(40_000, width), 90_000, -0.1, power_db).samples)
    (box,) = boxes(found)
    assert box[:2] == pytest.approx([90_000, 130_000], abs=12 / width)
    assert box[2:] == pytest.approx([-0.1 - width / 2, -0.1 + width / 2], abs=0.05 * width)
    assert (found[0].power_db, found[0].snr_db) == pytest.approx((power_db, snr_db), abs=0.5)


@pytest.mark.parametrize("carrier", [0, 30_000])
@pytest.mark.parametrize("symbol", [15, 200, 2_000])
def test_tones_a_third_of_the_band_apart_are_one_packet(air, find, boxes, symbol, carrier):
    made = air(150_000)
    wave = np.r_[np.exp(-2j * np.pi / 6 * np.arange(carrier)), made.fsk(40_000, symbol, 1 / 6)]
    (box,) = boxes(find(made.add(wave, 30_000, 0.05, 15).samples))
    assert box[:2] == pytest.approx([30_000, 70_000 + carrier], abs=30)
    assert box[2] < 0.05 - 1 / 6 < 0.05 + 1 / 6 < box[3]


def test_neighbours_that_begin_and_end_together_stay_apart(air, find, boxes):
    made = air(40_000)
    for center in (-0.1, 0.1):
        made.add(ble(np.random.default_rng(int(center > 0)), 10e6)[:5_000], 20_000, center, 25)
    found = boxes(find(made.samples))
    assert np.sort(found[:, 2:].mean(1)) == pytest.approx([-0.1, 0.1], abs=0.01)


def test_two_packets_with_a_short_silence_between_stay_apart(air, find, boxes):
    made = air(150_000)
    for start in (30_000, 62_000):
        made.add(made.fsk(24_000, 150, 0.002), start, 0.2, 5)
    assert boxes(find(made.samples))[:, 0] == pytest.approx([30_000, 62_000], abs=150)


def test_a_narrow_packet_survives_under_a_wide_one(air, find, boxes):
    made = air(200_000)
    made.add(made.band_noise(30_000, 0.8), 80_000, 0, 15).add(made.fsk(70_000, 100, 0.003), 60_000, 0.2, 12)
    narrow, wide = boxes(find(made.samples))
    assert (*narrow[:2], *wide[:2]) == pytest.approx((60_000, 130_000, 80_000, 110_000), abs=200)
    assert narrow[3] - narrow[2] < 0.02
    assert wide[3] - wide[2] == pytest.approx(0.8, abs=0.03)


def test_packets_that_fill_the_band_and_nearly_all_the_time_are_found_one_by_one(air, find, boxes):
    waves = [wifi(np.random.default_rng(seed), 20e6) for seed in range(12)]
    stops = np.cumsum([len(wave) + 200 for wave in waves])
    made = air(stops[-1])
    for wave, stop in zip(waves, stops, strict=True):
        made.add(wave, stop - len(wave), 0, 25)
    found = find(made.samples, 20e6)
    assert boxes(found, 20e6)[:, 1] == pytest.approx(stops, abs=30)
    assert np.median([one.snr_db for one in found]) == pytest.approx(25.8, abs=1.5)


def test_a_signal_that_never_stops_is_not_taken_for_the_floor(air, find, boxes):
    made = air(100_000)
    made.add(made.fsk(100_000, 10, 0.025), 0, -0.2, 12).add(made.band_noise(100_000, 0.2), 0, 0.2, 12)
    found = boxes(find(made.samples))
    assert found[:, :2].tolist() == [[0, 100_000]] * 2
    assert found[:, 2:].mean(1) == pytest.approx([-0.2, 0.2], abs=0.01)


def test_a_packet_between_exact_zeros_is_found(air, find, boxes):
    (box,) = boxes(find(np.r_[np.zeros(5_000), air(0).fsk(8_000, 10, 0.025), np.zeros(5_000)]))
    assert box[:2] == pytest.approx([5_000, 13_000], abs=30)


@pytest.mark.parametrize("name", STANDARDS)
def test_packets_of_common_standards_come_out_whole(model, name):
    counts = tally(STANDARDS[name], model, 5)
    assert counts["whole"] >= counts["packets"] - (2 if name == "Mode S" else 1)  # its packets can be 240 samples short
    assert counts["extra"] <= 4


@pytest.mark.parametrize("spacing_hz", [20e3, 25e3, 50e3])
def test_narrow_channels_side_by_side_stay_apart_at_a_high_rate(air, find, spacing_hz):
    made = air(500_000)
    for start, center_hz in ((50_000, 300e3), (150_000, 300e3 + spacing_hz)):
        made.add(made.fsk(300_000, 500, 1.8e3 / 2.4e6), start, center_hz / 2.4e6, 0)
    first, second = find(made.samples, 2.4e6)
    assert (first.center_hz, second.center_hz) == pytest.approx((300e3, 300e3 + spacing_hz), abs=1e3)
    assert (first.start_s, second.start_s) == pytest.approx((50 / 2400, 150 / 2400), abs=3e-4)


@pytest.mark.parametrize("seed", range(4))
def test_short_packets_on_one_channel_stay_apart(air, find, boxes, seed):
    made, starts = air(40_000, seed), [1_500, 7_500, 13_500, 19_500]
    for start, length in zip(starts, [2_000, 3_000, 2_400, 1_800] if seed % 2 else [2_000] * 4, strict=True):
        made.add(made.fsk(length, 100, 0.008), start, 0.2, 10)
    assert boxes(find(made.samples, 1e6), 1e6)[:, 0] == pytest.approx(starts, abs=60)


@pytest.mark.parametrize(("depth", "tone_hz"), [(0.5, 1000), (0.8, 400), (0.8, 3000)])
def test_am_by_one_tone_is_am(air, find, depth, tone_hz):
    wave = 1 + depth * np.sin(2 * np.pi * tone_hz / 250e3 * np.arange(100_000))
    assert [one.label for one in find(air(160_000).add(wave, 30_000, 0.16, 20).samples)] == ["AM"]


def test_busy_packets_on_the_tuned_centre_are_not_taken_for_the_floor(air, find):
    made = air(2**18)
    for start in range(1_000, 260_000, 4_000):
        made.add(made.band_noise(1_600, 0.25), start, 0, 14)
    found = find(made.samples, 20e6)
    assert 65 <= len(found) <= 67
    assert np.median([one.snr_db for one in found]) == pytest.approx(20, abs=1.5)


def test_a_click_does_not_join_an_earlier_tone(air, find, boxes):
    made = air(60_000).add(np.ones(10_000), 20_000, 0.1, 14)
    made.samples[50_000] = 1000
    (box,) = boxes(find(made.samples))
    assert box[:2] == pytest.approx([20_000, 30_000], abs=100)


@pytest.mark.parametrize("seed", range(4))
def test_a_carrier_with_a_dropout_is_listed_once(air, find, seed):
    made = air(2**17, seed).add(np.ones(2**17), 0, 0.1, 10)
    made.samples[47_000:53_000] = 0
    assert len(find(made.samples)) == 1
