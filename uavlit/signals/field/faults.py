"""The receivers that people really own: a distribution over the impairments. None of this is an emission."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from uavlit.signals.channel import instant_power
from uavlit.signals.draws import Draws
from uavlit.signals.field.dice import Dice
from uavlit.signals.field.receiver import ChannelFilter, Receiver
from uavlit.signals.impairments.agc import agc_gain
from uavlit.signals.impairments.compression import compressed
from uavlit.signals.impairments.converter import clipped
from uavlit.signals.impairments.oscillator import HOLD, lines, oscillator
from uavlit.signals.waveforms import ramp

STEP = 32  # samples over which a gain is taken as steady
LONE_SPUR_DB, COMB_SPUR_DB = 16, 25  # the strongest, as an SNR within 1/512 of the band; a stronger line is a tone


def faulty_receiver(dice: Dice, draws: Draws, clipping: float, channel_filter: ChannelFilter | None) -> Receiver:
    """`clipping` is the chance that strong signals overdrive it."""
    chances = {_spurs: 0.5, _restless_spur: 0.2, _sparks: 0.15, _gain_changes: 0.35, _agc: 0.08}
    chances |= {_phase_noise: 0.35, _oscillator_spurs: 0.12, _compression: 0.15, _early_clipping: clipping / 4}
    if channel_filter:  # these would show outside its band
        chances = {fault: chance / 3 for fault, chance in chances.items()} | {_gain_changes: 0.2}
    receiver, clips = Receiver.random(draws), dice.chance(clipping * (0.2 if channel_filter else 1))
    humps = [
        (dice.uniform(-0.5, 0.5), dice.log_uniform(0.05, 0.4), dice.normal(0, 1.8)) for _ in range(dice.integers(4))
    ]
    if dice.chance(0.3):  # flicker noise
        humps.append((0, dice.log_uniform(0.0007, 0.03), dice.uniform(1, 8)))
    return replace(
        receiver,
        noise_dbfs=dice.uniform(-26, -6) if clips else dice.uniform(-42, -15),
        rolloff_db=dice.log_uniform(0.3, 30),
        dc_db=dice.uniform(-30, 15),
        image_rejection_db=dice.uniform(22, 65),
        overdrive_db=dice.uniform(1, 30) if clips else 0.0,
        bits=8 if not channel_filter and dice.chance(0.7 if clips else 0.2) else None,
        humps=tuple(humps),
        channel_filter=channel_filter,
        faults=tuple(partial(fault, dice=dice) for fault, chance in chances.items() if dice.chance(chance)),
        late_faults=(partial(_dropouts, dice=dice),) * dice.chance(0.08),
    )


def _floats(values: np.ndarray) -> Tensor:
    return torch.from_numpy(values).float()


def _noise(dice: Dice, count: int) -> Tensor:
    return torch.from_numpy(dice.standard_normal(2 * count, np.float32).view(np.complex64)) * 0.5**0.5


def _held(samples: Tensor, gain: Tensor) -> Tensor:
    """`samples` times a `gain` for each `STEP` of them."""
    whole = len(samples) // STEP
    samples[: whole * STEP].view(whole, STEP).mul_(gain[:whole, None])
    samples[whole * STEP :] *= gain[whole - 1]
    return samples


def _peak(samples: Tensor) -> float:
    return float(instant_power(samples[::37]).max()) ** 0.5


def _spurs(samples: Tensor, dice: Dice) -> Tensor:
    """Steady lines: a few, or a comb, which may be regular."""
    count = round(dice.log_uniform(1, 40))
    places = dice.uniform(-0.5, 0.5, count) if dice.chance(0.6) else np.arange(count) / count + dice.random()
    places[0] *= dice.chance(0.7)
    levels_db = dice.uniform(3, LONE_SPUR_DB if count < 5 else COMB_SPUR_DB) - dice.uniform(
        0, dice.uniform(0, 20), count
    )
    amplitudes = _floats(10 ** (levels_db / 20) / 512**0.5) * _noise(dice, count).sgn()
    return samples.add_(lines(_floats(places), amplitudes, len(samples)))


def _restless_spur(samples: Tensor, dice: Dice) -> Tensor:
    """A switching supply's faint lines, which wander, and may come and go."""
    count, knots = -(-len(samples) // HOLD), round(dice.log_uniform(3, 300))
    curve = np.interp(np.linspace(0, knots - 1, count), np.arange(knots), dice.normal(size=knots))
    on = np.sin(np.arange(count) * dice.log_uniform(0.0005, 0.02)) > dice.uniform(-2, 0.5)
    wave = oscillator(_floats(curve[None] * dice.log_uniform(1e-4, 4e-3)), _floats(on[None]), len(samples))[0]
    places = dice.uniform(-0.5, 0.5, dice.integers(1, 6))
    amplitudes = _floats(10 ** (dice.uniform(-3, 10, len(places)) / 20) / 512**0.5) + 0j
    return samples.addcmul_(wave, lines(_floats(places), amplitudes, len(samples)))


def _sparks(samples: Tensor, dice: Dice) -> Tensor:
    """Clicks of a few samples, at random or in step with a clock."""
    count, length = round(dice.log_uniform(1, 400)), round(dice.log_uniform(1, 24))
    places = dice.random(count) if dice.chance(0.6) else (np.arange(count) + dice.random()) / count
    times = (_floats(places)[:, None] * (len(samples) - length) + torch.arange(length)).long().flatten()
    samples[times] += _noise(dice, len(times)) * (dice.log_uniform(4, 300 / count**0.4) / length**0.5)
    return samples


def _gain_changes(samples: Tensor, dice: Dice) -> Tensor:
    """A gain that steps, drifts, or settles after the receiver starts."""
    place = ramp(len(samples) // STEP, samples.real) * STEP / len(samples)
    level_db = torch.zeros_like(place)
    for _ in range(dice.integers(1, 3)):
        when = dice.random() if dice.chance(0.8) else dice.log_uniform(0.003, 0.1)
        level_db += dice.normal(0, 8) * ((place - when) / dice.log_uniform(1e-5, 0.3) ** dice.integers(1, 3)).sigmoid()
    return _held(samples, 10 ** (level_db / 20))


def _agc(samples: Tensor, dice: Dice) -> Tensor:
    power = instant_power(samples[: len(samples) // STEP * STEP]).view(-1, STEP).mean(1)
    target = max(float(power.max()) * dice.log_uniform(0.003, 0.5), 3)
    return _held(samples, agc_gain(power, target, dice.log_uniform(0.01, 2), dice.log_uniform(1e-3, 0.3)))


def _phase_noise(samples: Tensor, dice: Dice) -> Tensor:
    """A pedestal around every strong signal, from close by to right across the band."""
    period = min(len(samples), 2**15)
    shape = 1 / (1 + (torch.fft.fftfreq(period) / dice.log_uniform(0.005, 2)).abs() ** dice.uniform(0.7, 2))
    noise = torch.fft.ifft(_noise(dice, period) * (shape / shape.square().mean().sqrt()), norm="ortho")
    noise = noise.mul_(10 ** (dice.uniform(-45, -18) / 20)).add_(1)
    return samples.mul_(noise.tile(-(-len(samples) // period))[: len(samples)])


def _oscillator_spurs(samples: Tensor, dice: Dice) -> Tensor:
    """Faint copies of every strong signal, at fixed distances."""
    places = dice.log_uniform(0.02, 0.45) * np.array([0, 1, -1, 2, -2])
    amplitudes = 10 ** ((dice.uniform(-50, -24) - dice.uniform(0, 15, 5) * [0, 0, 1, 2, 2]) / 20)
    return samples.mul_(lines(_floats(places), _floats(np.r_[1, amplitudes[1:]]) + 0j, len(samples)))


def _compression(samples: Tensor, dice: Dice) -> Tensor:
    return compressed(samples, max(_peak(samples) * dice.log_uniform(0.3, 4), 4))


def _early_clipping(samples: Tensor, dice: Dice) -> Tensor:
    """At an intermediate frequency, so that its products are no harmonics of the offset from 0 Hz."""
    shift = lines(torch.tensor([dice.uniform(-0.5, 0.5)]), torch.ones(1) + 0j, len(samples))
    return clipped(samples.mul_(shift), max(_peak(samples) * dice.log_uniform(0.1, 0.7), 3)).mul_(shift.conj())


def _dropouts(samples: Tensor, dice: Dice) -> Tensor:
    """Samples that stand still: lost buffers, or a recorder's start and end."""
    for _ in range(dice.integers(1, 3)):
        count = math.ceil(dice.log_uniform(0.002, 0.15) * len(samples))
        start = min(max(round(dice.uniform(-0.5, 1.5) * len(samples)), 0), len(samples) - count)
        samples[start : start + count] = 0
    return samples
