import numpy as np
import pytest
import torch
from scipy import signal

from uavlit.models.backbones.complex_conv import ComplexConv, ComplexConvolution, ComplexMaxPool, ComplexNormalisation
from uavlit.models.backbones.subbands import SubbandFeatures
from uavlit.models.detector import normalise
from uavlit.signals.draws import Draws
from uavlit.signals.scenes import SceneGenerator


def through(layer, values):
    """Complex `values[batch, channels, cells]` through a layer."""
    real, imaginary = layer(torch.cat([values.real, values.imag], 1)[:, :, None])[:, :, 0].detach().chunk(2, 1)
    return torch.complex(real, imaginary)


@pytest.fixture
def values():
    return Draws("values").normal(4, 3, 16, dtype=torch.complex64)


def test_complex_convolution_agrees_with_scipy(values):
    layer = ComplexConvolution(3, 2)
    taps = torch.complex(*layer.weight.detach())[:, :, 0].numpy()
    expected = [
        sum(signal.convolve(x, h[::-1], "same") for x, h in zip(values[0].numpy(), row, strict=True)) for row in taps
    ]
    np.testing.assert_allclose(through(layer, values)[0], expected, atol=1e-5)


def test_complex_pooling_keeps_the_stronger_value_whole(values):
    first, second = values[..., ::2], values[..., 1::2]
    torch.testing.assert_close(
        through(ComplexMaxPool(), values), torch.where(first.abs() > second.abs(), first, second)
    )


def test_complex_normalisation_removes_scale_and_keeps_phase(values):
    small, large = (through(ComplexNormalisation(3), scale * values) for scale in (10, 1000))
    torch.testing.assert_close(small, large, atol=0.01, rtol=0)
    assert (small * values.conj()).angle()[small != 0].abs().max() < 1e-5


@pytest.mark.parametrize("make", [SubbandFeatures, lambda: ComplexConv([[4], [4]], "modrelu")])
def test_features_ignore_carrier_phase(make):
    backbone, spectra = make(), SceneGenerator()(4, Draws("phase"), 0.0).spectra
    turned = spectra * torch.polar(torch.tensor(1.0), torch.tensor(1.1))
    torch.testing.assert_close(backbone(normalise(spectra)), backbone(normalise(turned)), atol=1e-3, rtol=1e-3)


def test_subband_features_show_mirror_images_and_tones_that_take_turns():
    def strongest(label, channels):
        spectra = SceneGenerator()(50, Draws("features"), 0.0, signals=1, label=label).spectra
        return SubbandFeatures()(normalise(spectra))[..., channels].flatten(1)

    mirroring, turn_taking = slice(24, 32), slice(32, None)
    assert strongest(3, mirroring).amax(1).median() > strongest(2, mirroring).amax(1).median() + 0.7  # DSB, QAM
    assert strongest(1, turn_taking).amin(1).median() < strongest(0, turn_taking).amin(1).median() - 0.7  # FSK, ASK
