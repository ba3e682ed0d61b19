"""Each stage after the detector, given the kind of wrong boxes that it is there to mend."""

from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.trials.standards import lte_downlink, remote
from uavlit.monitor.finding.scanner import scan_samples


@pytest.fixture
def mended(boxes):
    """The boxes of a scan whose detector gives these `rough` ones."""

    def scan(samples, *rough, confidence=0.9, rate_hz=250e3):
        answer = np.reshape(rough, (-1, 4)).astype(float), np.full(len(rough), confidence)
        detector = SimpleNamespace(threshold=0.5, locate=lambda *_, **__: answer)
        return boxes(scan_samples(samples, rate_hz, detector), rate_hz)

    return scan


def test_a_box_that_is_late_long_and_off_tune_is_measured(air, mended):
    made = air(100_000)
    made.add(made.band_noise(30_000, 0.1), 20_000, 0.2, 10)
    (box,) = mended(made.samples, [27_000, 70_000, 0.17, 0.28])
    assert box[:2] == pytest.approx([20_000, 50_000], abs=30)
    assert box[2:] == pytest.approx([0.15, 0.25], abs=0.004)


def test_a_box_on_noise_is_dropped(air, mended):
    assert not len(mended(air(100_000).samples, [20_000, 50_000, 0.1, 0.3]))


def test_packets_in_one_box_are_parted_and_parts_of_one_are_joined(air, mended):
    made = air(100_000)
    for start in (20_000, 45_000):
        made.add(made.fsk(20_000, 20, 0.02), start, 0.2, 15)
    for rough in [(20_000, 65_000)], [(20_000, 28_000), (28_000, 40_000), (45_000, 65_000)]:
        found = mended(made.samples, *([*span, 0.15, 0.25] for span in rough))
        assert found[:, :2].ravel() == pytest.approx([20_000, 40_000, 45_000, 65_000], abs=30)


@pytest.mark.parametrize("tones", [[-0.2, 0.2], [-0.2]])
def test_the_tones_of_fsk_are_one_packet(air, mended, tones):
    made = air(100_000)
    made.add(made.fsk(40_000, 60 if len(tones) == 2 else 1500, 0.2), 30_000, 0, 15)
    (box,) = mended(made.samples, *([30_000, 70_000, tone - 0.015, tone + 0.015] for tone in tones))
    assert box[2] < -0.2 < 0.2 < box[3]


def test_an_image_and_the_splatter_of_a_pulse_are_dropped(air, mended):
    made = air(150_000)
    wave = remote(made.numbers, 250e3)
    made.add(wave, 30_000, 0.2, 30)
    line, image = ([30_000, 30_000 + len(wave), center - 0.01, center + 0.01] for center in (0.2, -0.2))
    (box,) = mended(made.samples + 0.1 * made.samples.conj(), line, image, [29_900, 31_000, -0.1, 0.45])
    assert 0.17 < box[2] < box[3] < 0.23


def test_the_lines_of_am_are_one_emission(air, mended):
    made = air(160_000).add(1 + 0.8 * np.sin(2 * np.pi * 0.012 * np.arange(100_000)), 30_000, 0.16, 20)
    (box,) = mended(made.samples, *([30_000, 130_000, line - 0.001, line + 0.001] for line in (0.148, 0.16, 0.172)))
    assert box[2:] == pytest.approx([0.148, 0.172], abs=0.002)


@pytest.mark.parametrize("centers", [[0.2, 0.208], np.arange(-0.25, 0.3, 0.07)])
def test_steady_channels_in_one_box_are_parted(air, mended, centers):
    made = air(100_000)
    for center in centers:
        made.add(made.fsk(100_000, 500, 0.0007), 0, center, 5)
    found = mended(made.samples, [0, 100_000, centers[0] - 0.003, centers[-1] + 0.003])
    assert np.sort(found[:, 2:].mean(1)) == pytest.approx(centers, abs=0.001)


@pytest.mark.parametrize("rough", [[], [[30_000, 50_000, 0.19, 0.21]]])
def test_what_is_loud_is_listed_however_unsure_the_detector_is(air, mended, rough):
    made = air(100_000)
    (box,) = mended(made.add(made.fsk(20_000, 100, 0.005), 30_000, 0.2, 10).samples, *rough, confidence=0.3)
    assert box[:2] == pytest.approx([30_000, 50_000], abs=60)


@pytest.mark.parametrize(("symbol", "deviation"), [(8, 0.03), (2, 0.22)])
def test_a_steady_signal_that_the_detector_takes_for_the_floor_is_listed(air, mended, symbol, deviation):
    made = air(100_000)
    (box,) = mended(made.add(made.fsk(100_000, symbol, deviation), 0, 0, 20).samples)
    assert box[:2] == pytest.approx([0, 100_000], abs=30)
    assert box[2] < -deviation < deviation < box[3]


def test_an_idle_lte_cell_is_one_emission(air, mended):
    waves = (lte_downlink(np.random.default_rng(seed), 7.68e6) for seed in range(20))
    idle = min(waves, key=lambda wave: np.mean(abs(wave) ** 2))
    pilots = ([start, start + 548, -0.3, 0.3] for start in range(0, 40_000, 3836))
    (box,) = mended(air(len(idle)).add(idle, 0, 0, 15).samples, *pilots, rate_hz=7.68e6)
    assert box[1] - box[0] == len(idle)
