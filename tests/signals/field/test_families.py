import numpy as np
import pytest
import torch

from uavlit.results import FIELD_LABELS
from uavlit.signals.draws import Draws
from uavlit.signals.field import analog, keyed, propagation, wideband
from uavlit.signals.field.examples import examples
from uavlit.signals.field.families import FAMILIES
from uavlit.signals.field.rows import Rows
from uavlit.signals.modulators.spreading import zigbee_shifts
from uavlit.signals.sampling import steps


def order(bandwidth=0.2, count=12, samples=8192):
    column = torch.ones(count, 1)
    return Rows(column * bandwidth, bandwidth, column * samples, samples, Draws("families"))


def frequency(wave):
    return np.angle(wave[:, 1:] * wave[:, :-1].conj()) / (2 * np.pi)


def test_every_label_has_a_family():
    assert {family.label for family in FAMILIES} == set(FIELD_LABELS)


@pytest.mark.parametrize("family", [family for family in FAMILIES if family.packet], ids=lambda family: family.label)
def test_a_family_keeps_to_its_band(family):
    power = abs(np.fft.fft(family.make(order()).numpy())) ** 2
    inside = power[:, abs(np.fft.fftfreq(8192)) < 0.13].sum(1) / power.sum(1)
    assert np.median(inside) > (0.88 if family.rectangular else 0.97)


def test_steps_share_a_sample_on_an_edge():
    held = steps(torch.tensor([[1.0, 3.0, 0.0]]), torch.tensor([[1.25, 2.0, 9.0]]), 5)
    assert held.tolist() == [[1, 2.5, 3, 0.75, 0]]


def test_gfsk_has_the_deviation_that_fills_its_band():
    wave = keyed.frequency_keyed(order(), torch.tensor([[0.02]])).numpy()
    assert abs(wave) == pytest.approx(1, abs=1e-4)
    assert np.percentile(abs(frequency(wave)), 90) == pytest.approx((0.2 - 0.02) / 2, rel=0.03)


def test_zigbee_is_half_sine_oqpsk_of_the_standards_chips():
    def shifts(word):
        signs = np.array([word >> 31 - place & 1 for place in range(32)]) * 2 - 1
        peaks = signs * 1j ** (np.arange(32) % 2)  # I and Q take turns, and each is 0 while the other peaks
        return tuple((peaks[1:] * peaks[:-1].conj()).imag)

    table = [0xD9C3522E, 0xED9C3522, 0x2ED9C352, 0x22ED9C35, 0x522ED9C3, 0x3522ED9C, 0xC3522ED9, 0x9C3522ED]
    table += [0x8C96077B, 0xB8C96077, 0x7B8C9607, 0x77B8C960, 0x077B8C96, 0x6077B8C9, 0x96077B8C, 0xC96077B8]
    sent = zigbee_shifts(torch.arange(16)[None], 32 * 16).view(-1, 32)[:, 1:]
    assert set(map(tuple, sent.tolist())) == set(map(shifts, table))


def test_an_unsteady_carrier_keeps_its_offset_and_never_jumps():
    wave = propagation.unsteady(order(bandwidth=0.01, samples=4099), drift=torch.tensor(1e-4), offset=0.3).numpy()
    assert wave.shape == (12, 4099)
    assert frequency(wave) == pytest.approx(0.3, abs=2e-3)


def test_echoes_come_soon_after_the_direct_path_and_are_weaker():
    taps = abs(np.fft.ifft(propagation.echoes(order(count=40)).numpy()))
    assert taps[:, 0] == pytest.approx(1, abs=1e-4)
    assert 0.02 < (taps[:, 1:] ** 2).sum(1).mean() < 0.25
    assert taps[:, 50:].max() < 1e-5


def test_lora_dechirps_to_one_tone_a_symbol():
    wave = wideband.chirps(order(bandwidth=1.0), torch.tensor([[1 / 128]])).numpy().reshape(12, -1, 128)
    upchirp = np.exp(1j * np.pi * np.arange(128) ** 2 / 128)
    up, down = (abs(np.fft.fft(wave * reference, 1024)).max(2) / 128 for reference in (upchirp.conj(), upchirp))
    assert np.maximum(up, down).min() > 0.95
    assert 0 < (up > down).mean() < 1


def test_ofdm_repeats_after_one_over_the_carrier_spacing():
    wave = wideband.multicarrier(order(bandwidth=53 / 128), 52, varied=False).numpy()
    correlation = abs(np.fft.ifft(abs(np.fft.fft(wave)) ** 2)).sum(0)
    assert 40 + correlation[40:1000].argmax() == 128


def test_a_single_sideband_is_not_symmetric_but_a_double_one_is():
    def symmetry(wave):
        return abs((wave**2).mean(1)) / (abs(wave) ** 2).mean(1)

    assert symmetry(analog.dsb_audio(order()).numpy()).min() > 0.99
    assert symmetry(analog.ssb_audio(order()).numpy()).max() < 0.3


def test_examples_are_seeded_finite_and_padded():
    batch, again, other = (examples(100, Draws(key)) for key in (0, 0, 1))
    assert all(map(torch.equal, batch, again))
    assert not torch.equal(batch.records, other.records)
    assert batch.records.isfinite().all()
    assert torch.equal((batch.records != 0).sum(1), batch.lengths)
    assert batch.labels.unique().tolist() == list(range(len(FIELD_LABELS)))


def test_batches_of_one_differ_in_label():
    assert len({int(examples(1, Draws(key)).labels) for key in range(30)}) > 4


def test_examples_never_read_back_from_their_device():
    draws = Draws(0)
    draws.device = torch.device("meta")  # its tensors have no values to read, and mix with no others
    assert examples(128, draws).records.shape == (128, 4096)
