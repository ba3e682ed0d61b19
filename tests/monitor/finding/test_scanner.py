"""The scanner as a stream: what must not matter, what must move the results, and what lies across windows."""

import tracemalloc

import numpy as np
import pytest

from benchmarks.trials.standards import remote
from uavlit.monitor.finding import scanner as scanning
from uavlit.monitor.finding.scanner import Scanner

RATE_HZ = 250e3
BORDER, WINDOW = 458_752, 524_288


def scene(air, seed, count=700_000):
    """Three packets of different kinds, one after another, of which one often lies across a border."""
    made = air(count, seed)
    starts = made.numbers.integers(0, 60_000, 3) + np.array([50_000, 250_000, 420_000])
    waves = remote(made.numbers, RATE_HZ), made.band_noise(30_000, 0.2), made.fsk(70_000, 40, 0.04)
    for wave, start in zip(waves, starts, strict=True):
        made.add(wave, start, made.numbers.uniform(-0.2, 0.2), made.numbers.uniform(10, 25))
    return made.samples


@pytest.mark.parametrize("seed", range(3))
def test_chunk_sizes_and_reading_ahead_change_nothing(air, find, model, seed):
    samples, scanner = scene(air, seed, 1_100_000), Scanner(RATE_HZ, model)
    cuts = np.sort(np.random.default_rng(seed).integers(0, len(samples), 10**seed * 3))
    found = [one for chunk in np.split(samples, [0, 1, *cuts]) for one in scanner.push(chunk)] + scanner.finish()
    assert len(found) == 3
    assert found == find(samples)


@pytest.mark.parametrize(("seed", "gain_db"), [(0, -200), (1, -37), (2, 13), (3, 200)])
def test_gain_changes_only_the_power(air, find, boxes, seed, gain_db):
    samples = scene(air, seed)
    plain, scaled = find(samples), find(samples * 10 ** (gain_db / 20))
    assert [one.label for one in scaled] == [one.label for one in plain]
    np.testing.assert_allclose(boxes(scaled), boxes(plain), atol=1e-4)
    assert [one.power_db - gain_db for one in scaled] == pytest.approx([one.power_db for one in plain], abs=0.01)
    assert [one.snr_db for one in scaled] == pytest.approx([one.snr_db for one in plain], abs=0.01)


@pytest.mark.parametrize("seed", range(8))
def test_emissions_move_with_a_shift_in_time_and_frequency(air, find, boxes, seed):
    samples, numbers = scene(air, seed), np.random.default_rng(seed)
    delay, shift = numbers.integers(-40_000, 140_000), numbers.uniform(-0.15, 0.15)
    plain = boxes(find(samples))
    moved = boxes(find(np.roll(samples, delay) * np.exp(2j * np.pi * shift * np.arange(len(samples)))))
    assert len(moved) == len(plain) == 3
    np.testing.assert_allclose(moved[:, :2], plain[:, :2] + delay, atol=40)
    np.testing.assert_allclose(moved[:, 2:], plain[:, 2:] + shift, atol=0.006)


@pytest.mark.parametrize("start", [BORDER - 70_000, BORDER - 300, BORDER, BORDER + 50, WINDOW - 100, WINDOW - 79_900])
@pytest.mark.parametrize("length", [3_000, 80_000])
def test_a_packet_is_one_emission_wherever_the_windows_cut_it(air, find, boxes, start, length):
    made = air(700_000)
    (box,) = boxes(find(made.add(made.fsk(length, 20, 0.03), start, 0.2, 15).samples))
    assert box[:2] == pytest.approx([start, start + length], abs=30)


@pytest.mark.parametrize("width", [0.02, 0.3, 0.8])
def test_a_transmission_that_outlasts_whole_windows_is_one_emission(air, find, boxes, width):
    made = air(2_000_000)
    found = find(made.add(made.band_noise(1_500_000, width), 200_000, 0.05, 20).samples)
    (box,) = boxes(found)
    assert box[:2] == pytest.approx([200_000, 1_700_000], abs=100)
    assert found[0].snr_db == pytest.approx(20 - 10 * np.log10(width), abs=1)


def test_an_endless_transmission_is_reported_in_parts_that_join_up(air, find, boxes, monkeypatch):
    monkeypatch.setattr(scanning, "LONGEST_EMISSION_S", 3)
    made = air(2_400_000)
    parts = boxes(find(made.add(made.fsk(2_400_000, 20, 0.02), 0, 0.2, 15).samples))
    assert len(parts) == 3
    assert [*parts[:, 0], 2_400_000] == pytest.approx([0, *parts[:, 1]])


def test_nothing_ends_before_the_settled_time_once_that_has_passed(air, model):
    scanner, found = Scanner(RATE_HZ, model), []
    for chunk in np.split(scene(air, 0, 1_200_000), 24):
        settled_s = scanner.settled_s
        found += (emissions := scanner.push(chunk))
        assert all(one.end_s >= settled_s for one in emissions)
    assert len(found) == 3


def test_memory_does_not_grow_with_the_stream(air, model):
    samples, scanner, peaks = scene(air, 0), Scanner(RATE_HZ, model), []
    tracemalloc.start()
    for repeats in (5, 30):
        assert sum(len(scanner.push(samples)) for _ in range(repeats)) >= repeats
        peaks.append(tracemalloc.get_traced_memory())
    tracemalloc.stop()
    assert peaks[1][0] < peaks[0][0] + 500_000
    assert peaks[1][1] < peaks[0][1] + 4_000_000


def test_too_few_samples_give_nothing(air, find):
    assert find(air(900).samples) == []
