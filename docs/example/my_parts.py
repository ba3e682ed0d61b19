"""A backbone, a waveform and a dataset of one's own."""

import torch
from torch import nn

from uavlit.data.scenes import MultiSignalData
from uavlit.models.backbones.base import Backbone
from uavlit.signals.modulations import Modulation
from uavlit.signals.scenes import observe
from uavlit.signals.waveforms import frequency_modulate


class LogPower(Backbone):
    cells = 128

    def __init__(self, width):
        super().__init__()
        self.channels = width
        self.layers = nn.Sequential(nn.Conv1d(1, width, 24, stride=8, padding=8), nn.ReLU())

    def forward(self, spectra):  # [batch, 1024, 2] -> [batch, channels, cells]
        return self.layers(spectra.square().sum(-1).log1p()[:, None])


class Sweep(Modulation):
    """A tone that crosses 0.01 to 0.03 cycles a sample during the scene."""

    def band(self, settings):
        reach = 0.005 + 0.01 * settings[..., 1]
        return -reach, reach

    def baseband(self, settings, samples, draws):
        return frequency_modulate(self.band(settings)[1][:, None] * torch.linspace(-1, 1, samples, device=draws.device))


class UnevenData(MultiSignalData):
    """Signals that differ in level by up to 10 dB."""

    def generate(self, count, draws, split):
        clean = self.scenes.clean(count, draws)
        gains = 10 ** (draws.uniform(-10, 0, *clean.labels.shape) / 20)
        return observe(clean, draws.choice(self.snrs_db, count), draws, gains)
