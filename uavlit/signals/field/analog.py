"""Analog transmitters: speech, music and test tones by AM, FM and sidebands, FM video, and bare carriers."""

import math

import torch
from torch import Tensor

from uavlit.signals.channel import unit_power
from uavlit.signals.field.propagation import unsteady
from uavlit.signals.field.rows import Rows
from uavlit.signals.filters import filtered, frequencies, gaussian
from uavlit.signals.modulators.analog import am, dsb, fm, ssb
from uavlit.signals.sampling import interpolate
from uavlit.signals.waveforms import frequency_modulate, phasor

LINE_US = 64.0


def audio(rows: Rows, highest: Tensor, tones: float, pauses: float = 1.0) -> Tensor:
    """An analytic message of unit power below `highest`: speech, music, or with chance `tones` keyed or steady tones.

    Speech is a buzz of wandering pitch through three formants, in syllables whose depth `pauses` scales.
    """
    syllable = highest * rows.log_uniform(0.0007, 0.01)
    loudness = rows.wander(syllable)
    pitch = highest * rows.log_uniform(0.03, 0.09) * (1 + 0.08 * rows.wander(syllable))
    buzz = pitch.cumsum(1).frac_().diff(prepend=pitch[:, :1]) / pitch.sqrt()
    speech = rows.chance(0.55)
    source = rows.noise() * torch.where(speech, rows.log_uniform(0.02, 0.7), 3) + buzz
    place = frequencies(source) / highest
    sharpness = rows.log_uniform(6, 40)
    formants = sum(
        rows.log_uniform(0.15, 1) * gain / (1 + (place - rows.uniform(low, high)) * (1j * sharpness))
        for low, high, gain in ((0.1, 0.28, 1.0), (0.3, 0.65, 0.7), (0.7, 0.95, 0.4))
    )
    music = (1 + place.abs() * rows.log_uniform(0.05, 30)).reciprocal_()
    band = (place > torch.where(speech, 0.08, rows.log_uniform(0.008, 0.2))) & (place < 1)
    message = filtered(source, torch.where(speech, formants, music) * band)
    depth = pauses * torch.where(speech | rows.chance(0.3), rows.log_uniform(1, 12), rows.uniform(0, 1))
    message *= torch.sigmoid((loudness + rows.uniform(-0.7, 0.7)) * depth)
    keyed = rows.chance(0.3) * (rows.wander(highest * rows.log_uniform(0.01, 0.5)) > 0)
    whistle = frequency_modulate(highest * rows.uniform(0.2, 0.55) * (1 + 0.8 * keyed))
    whistle += phasor(rows.time * (highest * rows.uniform(0.1, 1))) * (rows.chance(0.5) * rows.uniform(0.3, 1))
    return torch.where(rows.chance(tones), whistle, unit_power(message))


def _compressed(rows: Rows, message: Tensor) -> Tensor:
    """The real message within ±1, as a transmitter's limiter leaves it."""
    return (message.real * rows.log_uniform(0.25, 1.6)).tanh_()


def fm_audio(rows: Rows) -> Tensor:
    """Narrow FM with a sub-audible squelch tone, or broadcast FM with a stereo pilot."""
    ratio = rows.log_uniform(0.5, 7)  # of peak deviation to the highest audio frequency
    highest = rows.bandwidth / (1.7 * ratio + 1)
    extra = highest * torch.where(ratio > 3, 19 / 15, rows.uniform(0.02, 0.08))
    pilot = (rows.time * extra * (2 * math.pi)).sin_() * rows.chance(0.6) * rows.uniform(0.08, 0.25)
    return fm(_compressed(rows, audio(rows, highest, tones=0.15)) + pilot, ratio * highest)


def fm_video(rows: Rows) -> Tensor:
    """Composite video by FM: sync, colour burst, a picture that changes little between lines, sound subcarriers."""
    megahertz = rows.bandwidth / rows.log_uniform(2.5, 18)
    lines = torch.addcmul(rows.uniform(0, 1), rows.time, megahertz / LINE_US)
    across = lines.frac()
    detail = across * rows.log_uniform(2, 60) + lines * rows.uniform(0, 0.1)
    scenery = interpolate(rows.draws.normal(len(rows), 256), detail)
    picture = torch.sigmoid(scenery * rows.log_uniform(0.2, 8) + rows.uniform(-2, 1))
    picture += rows.draws.normal(len(rows), rows.samples) * rows.log_uniform(0.003, 0.3)
    active, burst = (across > 0.165) & (across < 0.975), (across > 0.088) & (across < 0.125)
    luminance = picture * active - rows.uniform(0.25, 0.7) * (across < 0.073)
    place = frequencies(luminance) / megahertz
    emphasis = (1 + place * rows.log_uniform(1, 5) * 1j) / (1 + place * 1j)  # it overshoots at each edge
    luminance = filtered(luminance, gaussian(place / rows.uniform(1.5, 5)) * torch.where(rows.chance(0.5), emphasis, 1))

    def subcarrier(frequency: Tensor, cycles: Tensor | float = 0.0) -> Tensor:
        return ((rows.time * frequency + cycles) * (2 * math.pi)).sin_() * (frequency < 0.45)

    saturation = 0.21 * burst + active * scenery.abs() * rows.log_uniform(0.005, 0.2)
    colour = subcarrier(megahertz * rows.uniform(3.5, 4.5), scenery * active / 4) * saturation
    sound = subcarrier(megahertz * rows.uniform(5.5, 6.5)) * rows.chance(0.6) * rows.log_uniform(0.02, 0.2)
    video = luminance + colour * rows.log_uniform(0.4, 2.5) + sound
    return fm(video - 0.2, rows.bandwidth * rows.uniform(0.25, 0.7) * rows.sign())


def am_audio(rows: Rows, tones: float = 0.25) -> Tensor:
    return am(_compressed(rows, audio(rows, rows.bandwidth / 2, tones, pauses=0.6)), rows.uniform(0.4, 1))


def dsb_audio(rows: Rows) -> Tensor:
    return dsb(audio(rows, rows.bandwidth / 2, tones=0.0, pauses=0.6))


def ssb_audio(rows: Rows) -> Tensor:
    upper = audio(rows, rows.bandwidth, tones=0.0, pauses=0.6)
    return ssb(upper * frequency_modulate((-rows.bandwidth / 2).expand(-1, rows.samples)), rows.sign())


def carrier(rows: Rows) -> Tensor:
    return torch.ones(len(rows), rows.samples, dtype=torch.complex64, device=rows.draws.device)


def straying_carrier(rows: Rows) -> Tensor:
    """A carrier with some hum, in a box so tight that its drift fills it."""
    hum = phasor(rows.time * (rows.bandwidth * rows.log_uniform(0.02, 0.6))).real * rows.chance(0.4)
    depth = rows.uniform(0, 0.1) + 1j * rows.uniform(0, 0.4)  # in amplitude, and in radians
    return unsteady(rows, rows.bandwidth * rows.uniform(0.1, 1)) * (1 + hum * depth)


def spurs(rows: Rows) -> Tensor:
    """A few steady lines, as a receiver or a nearby clock makes."""
    lines = (phasor(rows.time * (rows.uniform(-0.5, 0.5) * rows.bandwidth) + rows.uniform(0, 1)) for _ in range(3))
    return sum((line * rows.chance(0.6) * rows.log_uniform(0.1, 1.5) for line in lines), carrier(rows))
