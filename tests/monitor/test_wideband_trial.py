import numpy as np
import pytest

from benchmarks.trials import real_bursts, scenes, wideband
from benchmarks.trials.air import Air, ofdm
from benchmarks.trials.scenes import Box, Scene


def box(start_s, end_s, low_hz=0.0, high_hz=1.0):
    return Box(start_s, end_s, low_hz, high_hz, "burst", 20.0)


@pytest.mark.parametrize(
    ("truths", "reported", "found"),
    [
        ([box(0, 2)], [box(0, 1)], [False]),  # an IoU of just 0.5
        ([box(0, 2)], [box(0, 1.01)], [True]),
        ([box(0, 1)], [box(0, 0.7, 0, 0.7)], [False]),  # each axis alone would pass
        ([box(0, 1), box(0, 1.1)], [box(0, 1.1)], [False, True]),
        ([box(0, 1)], [], [False]),
        ([], [box(0, 1)], []),
    ],
)
def test_a_box_finds_one_truth_that_it_overlaps_by_more_than_half(truths, reported, found):
    assert wideband.matched(truths, reported) == found


def test_counts_are_summed_over_scenes_and_a_second_box_is_false(tmp_path, monkeypatch):
    truths = [[box(0, 1), box(2, 3)], [box(0, 1)]]
    scenes.write(tmp_path / "set", [Scene(np.zeros(8), 1.0, boxes) for boxes in truths])
    reported = iter([[box(0, 1), box(0, 0.9), box(5, 6)], [box(0, 1)]])
    monkeypatch.setattr("uavlit.scan", lambda *_, **__: next(reported))
    assert wideband.score(tmp_path / "set").figures() == pytest.approx((2 / 4, 2 / 3, 4 / 7))


def test_a_written_scene_is_scanned_and_scored(tmp_path, capsys):
    air = Air(np.random.default_rng(0), 0, 10e6, 0.02)
    (sent,) = air.send(lambda *drawn: ofdm(*drawn, 100, 15e3, 0.1), 1.5e6, 20, 0.005, 0.003, -2e6)
    scenes.write(tmp_path / "set", [Scene(air.samples, air.rate_hz, [box(*sent), box(0.012, 0.015, 1e6, 2e6)])])
    wideband.main([str(tmp_path / "set"), "--details"])
    out = capsys.readouterr().out
    assert "| set | 1 | 2 | 1 | 1.000 | 0.500 | 0.667 |" in out
    assert "| 20 to 25 dB | 2 | 0.500 |" in out


def test_a_true_band_holds_99_percent_of_the_power_and_at_least_a_bin_of_512():
    flat = np.fft.ifft(np.arange(10_000) < 2000)
    assert scenes.occupied_band(flat, 10_000) == pytest.approx((10, 1990), abs=1.5)
    assert scenes.occupied_band((-1j) ** np.arange(1000), 512) == pytest.approx((-128.5, -127.5))


def test_bursts_are_laid_at_their_snr_and_cross_only_wide_weaker_ones():
    random = np.random.default_rng(0)
    bursts = [
        real_bursts.Burst(kind, ofdm(random, 50_000, 20e6, carriers, 20e3, 0.1), carriers * 20e3)
        for kind, carriers in (("narrow", 50), ("wide", 450))
    ]
    samples, rate_hz, boxes = real_bursts.scene(bursts, seed=0, number=0)
    edges = np.array([one[:4] for one in boxes])
    overlaps = wideband.iou(edges[:, None], edges) > 0
    crossings = [sorted((boxes[i], boxes[j]), key=lambda one: one.kind) for i, j in np.argwhere(np.triu(overlaps, 1))]
    assert len(boxes) == 30
    assert crossings
    assert all(
        (top.kind, under.kind) == ("narrow", "wide") and top.snr_db >= under.snr_db + 6 for top, under in crossings
    )
    for one in (one for one, row in zip(boxes, overlaps, strict=True) if row.sum() == 1):
        power = abs(np.fft.fft(samples[round(one.start_s * rate_hz) : round(one.end_s * rate_hz)], norm="ortho")) ** 2
        frequencies_hz = np.fft.fftfreq(len(power), 1 / rate_hz)
        in_band = power[(one.low_hz < frequencies_hz) & (frequencies_hz < one.high_hz)].mean()
        assert 10 * np.log10(in_band - 1) == pytest.approx(one.snr_db, abs=0.5)


def test_absent_recordings_are_skipped_with_the_reason(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(real_bursts, "RECORDINGS", tmp_path / "absent")
    wideband.main([])
    assert "cannot be redistributed" in capsys.readouterr().out
