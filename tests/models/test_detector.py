"""The shipped detector, in both runtimes."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import uavlit
from uavlit.candidates import Candidates
from uavlit.loading import SHIPPED
from uavlit.metrics.detection import DetectionScore
from uavlit.signals.draws import Draws
from uavlit.signals.scenes import SceneGenerator


@pytest.fixture(scope="module", params=["detector", SHIPPED / "detector.ckpt"], ids=["onnx", "torch"])
def detector(request):
    return uavlit.load(request.param)


@pytest.fixture(scope="module")
def spectra():
    return SceneGenerator()(20, Draws("detect"), 3.0).spectra


def assert_same(first, second, bins=0.02):
    for ours, theirs in zip(first, second, strict=True):
        rows = [sorted(found, key=lambda one: one.low) for found in (ours, theirs)]
        assert [one.label for one in rows[0]] == [one.label for one in rows[1]]
        np.testing.assert_allclose(*([(d.low, d.high, d.confidence) for d in found] for found in rows), atol=bins)


@pytest.mark.parametrize(("snr_db", "least_f1"), [(30.0, 0.98), (10.0, 0.98), (0.0, 0.94), (-6.0, 0.77)])
def test_it_finds_the_signals(detector, snr_db, least_f1):
    scenes, score = SceneGenerator()(300, Draws("test", snr_db), snr_db), DetectionScore(threshold=0.0)
    found = Candidates.from_detections(detector.detect(scenes.spectra))
    score.update(Candidates(*map(torch.as_tensor, found)), scenes.boxes, scenes.labels)
    assert score.compute()["f1"] > least_f1


@settings(max_examples=8, deadline=None, derandomize=True)
@given(exponent=st.integers(-200, 200), phase=st.floats(0, 6.3))
def test_gain_and_phase_do_not_matter(detector, spectra, exponent, phase):
    gain = 10.0**exponent * np.exp(1j * phase)
    assert_same(detector.detect(spectra.numpy().astype(complex) * gain), detector.detect(spectra))


def test_batches_of_any_size_and_layout(detector, spectra):
    assert_same([detector.detect(spectrum[None])[0] for spectrum in spectra], detector.detect(spectra))
    assert_same(detector.detect(np.asfortranarray(spectra.numpy())), detector.detect(spectra))
    assert detector.detect(spectra[:0]) == []


def test_silence_holds_nothing_and_noise_seldom_anything(detector):
    assert detector.detect(np.zeros((2, 1024), complex)) == [[], []]
    assert sum(map(len, detector.detect(Draws("noise").normal(200, 1024, dtype=torch.complex64)))) <= 8


def test_min_confidence_replaces_the_validated_threshold(detector, spectra):
    counts = [sum(map(len, detector.detect(spectra, least))) for least in (0.001, None, 0.9999)]
    assert counts[0] > counts[1] > counts[2]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (np.ones((1, 1024)), "complex"),
        (np.ones(1024, complex), r"\[batch, 1024\]"),
        (np.ones((1, 2048), complex), "2048"),
        (np.full((1, 1024), np.nan, complex), "NaN"),
    ],
)
def test_bad_spectra_are_named(detector, bad, cause):
    with pytest.raises(uavlit.UserError, match=cause):
        detector.detect(bad)


def test_exported_and_shipped_onnx_detect_what_torch_does(cli, tmp_path, spectra):
    assert cli("export", "detector", tmp_path / "out.onnx").status == 0
    expected = uavlit.load(SHIPPED / "detector.ckpt").detect(spectra)
    assert_same(uavlit.load(tmp_path / "out.onnx").detect(spectra), expected)
    assert_same(uavlit.load("detector").detect(spectra), expected)


def test_the_shipped_files_are_small():
    assert sum(path.stat().st_size for path in SHIPPED.glob("detector.*")) < 2e6
