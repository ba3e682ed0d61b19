"""Scenes are measured with NumPy and SciPy, from their samples."""

import numpy as np
import pytest
import torch
from scipy import stats

from uavlit.errors import UserError
from uavlit.signals.draws import Draws
from uavlit.signals.modulations import Ask, Dsb, Fsk, Ssb
from uavlit.signals.scenes import SceneGenerator, observe

ASK, FSK, QAM, DSB, SSB = range(5)


@pytest.fixture(scope="module")
def clean():
    return SceneGenerator().clean(2000, Draws("scenes"))


def singles(label, count=300):
    """Waves, their power spectra under a Hann window, and their boxes."""
    scenes = SceneGenerator().clean(count, Draws("single", label), signals=1, label=label)
    waves = scenes.waves[:, 0].double().numpy()
    return waves, np.abs(np.fft.rfft(waves * np.hanning(2048))[:, :1024]) ** 2, scenes.boxes[:, 0].numpy()


def share_within(power, low, high):
    bins = np.arange(1024)
    return (power * ((bins >= low[:, None]) & (bins <= high[:, None]))).sum(1) / power.sum(1)


@pytest.mark.parametrize("snr_db", [-10.0, 0.0, 10.0])
def test_snr_is_the_sum_of_the_signals_over_the_whole_bands_noise(clean, snr_db):
    signal = np.fft.rfft(clean.waves.sum(1).numpy())[:, :1024]
    noise = observe(clean, snr_db, Draws("noise")).spectra.numpy() - signal
    measured_db = 10 * np.log10((np.abs(signal) ** 2).sum(1) / (np.abs(noise) ** 2).sum(1))
    assert measured_db.mean() == pytest.approx(snr_db, abs=0.02)
    assert measured_db.std() < 0.16  # 1024 bins of noise scatter by 0.136 dB


def test_counts_and_classes_are_uniform_although_wide_signals_clash_more(clean):
    labels = clean.labels.numpy()
    assert stats.chisquare(np.bincount((labels >= 0).sum(1))[1:]).pvalue > 0.01
    assert stats.chisquare(np.bincount(labels[labels >= 0])).pvalue > 0.01
    assert stats.chisquare(np.bincount(labels[labels[:, 3] >= 0].ravel())).pvalue > 0.01


def test_signals_have_equal_power_and_boxes_never_overlap(clean):
    present = clean.labels.numpy() >= 0
    np.testing.assert_allclose(clean.waves.square().mean(-1).numpy(), present, atol=1e-4)
    for boxes, kept in zip(clean.boxes.numpy(), present, strict=True):
        edges = boxes[kept][np.argsort(boxes[kept, 0])].ravel()
        assert (np.diff(edges) >= 0).all()


@pytest.mark.parametrize(
    ("label", "least", "most"),
    [(ASK, 20, 50), (QAM, 20, 50), (DSB, 20.48, 28.68), (SSB, 10.24, 14.34), (FSK, 101.9, 213.9)],
)
def test_box_widths_span_the_protocols_range(label, least, most):
    widths = np.diff(singles(label)[2])[:, 0]
    assert least - 0.01 <= widths.min() < least * 1.15
    assert most / 1.15 < widths.max() <= most + 0.01


def test_qam_has_the_main_lobe_share_of_a_rectangular_pulse():
    _, power, boxes = singles(QAM)
    assert share_within(power, *boxes.T).mean() == pytest.approx(0.903, abs=0.015)


@pytest.mark.parametrize("label", [DSB, SSB])
def test_analog_messages_fill_their_box_evenly_and_end_at_its_edges(label):
    _, power, boxes = singles(label)
    low, high = boxes.T
    assert share_within(power, low - 2, high + 2).min() > 0.995
    assert share_within(power, low, low + (high - low) / 4).mean() == pytest.approx(0.25, abs=0.04)
    assert share_within(power, high - (high - low) / 4, high).mean() == pytest.approx(0.25, abs=0.04)


def test_ask_peaks_at_its_centre_and_fsk_one_symbol_rate_inside_its_edges():
    _, power, boxes = singles(ASK)
    assert np.abs(power.argmax(1) - boxes.mean(1)).mean() < 0.4
    _, power, boxes = singles(FSK)
    inside = np.abs(power.argmax(1)[:, None] - boxes).min(1)
    assert np.mean((inside > 9) & (inside < 26)) > 0.95


@pytest.mark.parametrize(("label", "real"), [(ASK, True), (DSB, True), (QAM, False), (SSB, False)])
def test_only_real_messages_square_to_a_line_at_twice_the_carrier(label, real):
    waves, _, boxes = singles(label)
    analytic = np.fft.ifft(np.fft.fft(waves) * (np.arange(2048) < 1024))
    turned = analytic * np.exp(-2j * np.pi * boxes.mean(1)[:, None] * np.arange(2048) / 2048)
    line = np.abs((turned**2).mean(1)) / (np.abs(turned) ** 2).mean(1)
    assert line.mean() > 0.97 if real else line.mean() < 0.45


def test_shadowing_weakens_a_signal_and_leaves_the_noise(clean):
    hidden = observe(clean, 0.0, Draws("noise"), torch.zeros(clean.labels.shape)).spectra
    seen = observe(clean, 0.0, Draws("noise")).spectra
    torch.testing.assert_close(seen - hidden, torch.fft.rfft(clean.waves.sum(1))[:, :1024], atol=1e-2, rtol=1e-4)


def test_a_key_names_its_scenes():
    first, again, other = (SceneGenerator()(4, Draws(1, split), 0.0).spectra for split in ("train", "train", "test"))
    assert torch.equal(first, again)
    assert not torch.isclose(first, other).any()


def test_signals_that_cannot_fit_are_refused():
    with pytest.raises(UserError, match="do not fit"):
        SceneGenerator({"FSK": Fsk()}, max_signals=12)(1, Draws(0), 0.0, signals=12)


@pytest.mark.parametrize(
    ("modulation", "carrier"),
    [
        (Ask(symbol_samples=(8, 100)), (0.07, 0.43)),
        (Fsk(spacing=(0.04, 0.49)), (0.07, 0.43)),
        (Dsb(), (0.1, 0.499)),
        (Ssb(), (0.001, 0.4)),
    ],
)
def test_signals_that_could_alias_are_refused(modulation, carrier):
    with pytest.raises(UserError, match=r"MINE .* alias"):
        SceneGenerator({"MINE": modulation}, carrier=carrier)


def test_wide_signals_may_fill_the_band():
    boxes = SceneGenerator({"ASK": Ask((8, 8))}, 1, (0.125, 0.375)).clean(200, Draws(0)).boxes
    assert 0 <= boxes.min() < 10 and 1014 < boxes.max() <= 1024
