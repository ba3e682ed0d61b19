"""What is on real air, one kind of band for each function."""

from dataclasses import replace
from functools import partial

import numpy as np

from uavlit.signals.field import analog, keyed, wideband
from uavlit.signals.field.air import Air
from uavlit.signals.field.families import Family
from uavlit.signals.field.receiver import ChannelFilter

MOST_PACKETS = 60  # of one transmitter
ANALOG = ("FM", "AM", "DSB", "SSB", "TONE")
WEAKEST_STEADY_LINE_DB = 18  # a weaker one is a spur


def assorted(air: Air, most: int = 9) -> None:
    """Steady, bursty and hopping transmitters that have nothing to do with each other."""
    for _ in range(air.dice.integers(1, most + 1)):
        family = air.family("QAM", "OFDM", "CHIRP", "FM") if air.dice.chance(0.3) else air.family()
        any(_one(air, family, air.width(family), _snr_db(air)) for _ in range(3))


def bursts(air: Air) -> None:
    """Single packets of every width, many of them close to another."""
    dice = air.dice
    for _ in range(dice.integers(5, 12)):
        family = air.family("OFDM", "QAM", "FSK")
        width = air.width(family, dice.log_uniform(0.01, 0.4))
        duration = air.duration(family, width, 12_000)
        start = dice.normal(0.5, 0.15) * air.count - duration / 2
        air.send(family, width, duration, dice.uniform(-2, 32), start, air.center(width), overlapping=0.7)


def sensor(air: Air) -> None:
    """A remote or a meter close by: slow LoRa, slow OOK, FSK with its tones far apart, or a beacon's AM tone."""
    dice, kind = (
        air.dice,
        air.dice.pick([wideband.chirp, keyed.on_off, keyed.wide_shift, analog.am_audio], [3, 8, 8, 1]),
    )
    family, skirts = next(family for family in air.families if family.make is kind), 3.0
    if family.label == "CHIRP":
        family = family._replace(make=partial(wideband.chirp, least_spreading=9))
        width, duration = dice.log_uniform(0.008, 0.2 + 0.3 * dice.chance(0.3)), dice.uniform(0.3, 1.2) * air.count
    elif family.label == "AM":
        family = family._replace(make=partial(analog.am_audio, tones=0.8))
        width, duration = dice.log_uniform(0.005, 0.15), dice.uniform(0.2, 1) * air.count
    elif family.label == "ASK":
        width, skirts = dice.log_uniform(3e-4 if dice.chance(0.2) else 0.003, 0.06), dice.log_uniform(20, 300)
        duration = dice.log_uniform(max(60 / width, 5000), min(air.count, 4000 / width))
    else:
        family = family._replace(make=partial(keyed.wide_shift, widest_index=dice.log_uniform(50, 1000)))
        width, skirts = dice.log_uniform(0.03, 0.7), dice.log_uniform(3, 20)
        duration = dice.log_uniform(3000, min(0.8 * air.count, 100_000))
    starts = _train(air, duration, air.pause(family, width) * dice.log_uniform(1, 10) + 2000, int(dice.integers(1, 5)))
    air.send(family, width, duration, dice.uniform(8, 62), starts, air.center(width) * 0.9, skirts=skirts)
    if dice.chance(0.2):
        assorted(air, 3)


def frames(air: Air) -> None:
    """Wide frames from a few stations, up to back to back, with acknowledgements, and hoppers under them."""
    dice = air.dice
    family = air.family(dice.pick(["OFDM", "QAM", "FSK", "ASK"], [7, 1, 1, 1]))
    width = dice.pick([0.83, dice.uniform(0.3, 1.05), dice.log_uniform(0.15, 0.5)], [3, 4, 2])
    shortest = max(family.least_cycles, 200) / width
    longest, snr_db = dice.log_uniform(4 * shortest, max(40_000, 5 * shortest)), dice.uniform(3, 45)
    shares = np.where(np.arange(MOST_PACKETS) % 2 * dice.chance(0.6), 0, dice.uniform(dice.random(), 1, MOST_PACKETS))
    shares = np.maximum(shares, min(shortest, 560 / width) / longest)
    pauses = air.pause(family, width) * dice.uniform(1, 3) + dice.exponential(
        longest * dice.log_uniform(0.002, 2), MOST_PACKETS
    ) * (np.arange(MOST_PACKETS) % 2)
    starts = np.cumsum(np.r_[dice.uniform(-0.5, 1) * longest, (shares * longest + pauses)[:-1]])
    starts += dice.random() * max(air.count - starts[-1] - longest, 0)
    gains_db = dice.choice(dice.uniform(-min(snr_db, 20), 0, 3) * [0, 1, dice.random()], MOST_PACKETS)
    center = dice.pick([0, air.center(width), dice.uniform(-0.55, 0.55)], [3, 3, 2])
    air.send(family, width, longest, snr_db, starts, center, gains_db, shares)
    for _ in range(dice.integers(4)):
        family = air.family("FSK", "CHIRP", "OFDM", "QAM")
        own = dice.log_uniform(0.008, width / 4)
        _one(air, family, own, max(snr_db + dice.uniform(-8, 25), 3), hops=0.8, overlapping=1)


def carriers(air: Air) -> None:
    """A broadcast or land mobile band: steady stations on a grid of channels."""
    dice, family = air.dice, air.family(air.dice.pick(["FM", "QAM", "FSK", "AM", "OFDM"], [4, 3, 2, 1, 0.5]))
    width = dice.log_uniform(0.0015, 0.04)
    step = max(width * dice.uniform(1.2, 2.5), 0.008)
    channels = np.arange(-0.48 + dice.random() * step, 0.48, step)
    count = min(round(dice.log_uniform(4, 32)), len(channels), round(0.3 / width))
    centers = dice.choice(channels[: max(round(len(channels) * dice.uniform(0.3, 2)), count)], count, replace=False)
    top_db = dice.uniform(15, 50)
    gains_db = dice.uniform(max(-35, (4 if width > 0.005 else 12) - top_db), 0, count)
    air.send(family, width, air.count, top_db, 0, centers * dice.choice([-1, 1]), gains_db, waveforms=count)
    if dice.chance(0.5):
        assorted(air, 2)


def neighbours(air: Air) -> None:
    """Two or three like signals on adjacent channels, at the same time or nearly."""
    dice, family = air.dice, air.family("FSK", "OFDM", "QAM", "FM", "CHIRP")
    family = air.family("QAM") if family.make is keyed.wide_shift else family
    width, count = (
        min(air.width(family, dice.log_uniform(0.002, 0.1)), dice.pick([0.2, 0.005], [3, 1])),
        dice.integers(2, 4),
    )
    duration, step = air.duration(family, width, 20_000), max(width * dice.uniform(1.15, 2.2), 0.008)
    starts = dice.random() * (air.count - duration) + dice.uniform(-0.4, 0.4, count) * duration * dice.chance(0.5)
    centers = air.center(count * step) + step * (np.arange(count) - (count - 1) / 2)
    air.send(
        family, width, duration, dice.uniform(12, 55), starts, centers, dice.uniform(-10, 0, count), waveforms=count
    )
    assorted(air, 2)


def channel(air: Air) -> ChannelFilter | None:
    """A recording of one channel: a signal near 0 Hz that takes much of the band, often behind a filter."""
    dice, family = air.dice, air.family()
    width = air.width(family) if family.label == "TONE" else dice.log_uniform(0.04, 0.95)
    center, snr_db = dice.normal(0, dice.log_uniform(0.003, 0.1)), dice.uniform(-2, 25) * dice.uniform(1, 2.8)
    if dice.chance(0.35) and family.label != "TONE":
        air.send(family, min(width, 0.7), air.count, snr_db, 0, center)
    else:
        duration = (
            air.duration(family, width) if dice.chance(0.5) else dice.uniform(0.3, 0.9) * min(air.count, 60_000 / width)
        )
        pause = air.pause(family, width) + duration * dice.log_uniform(0.03, 3)
        air.send(family, width, duration, snr_db, _train(air, duration, pause, round(dice.log_uniform(1, 20))), center)
    if dice.chance(0.3):
        assorted(air, 2)
        return None
    return channel_filter(air, min((abs(center) + width / 2) * dice.uniform(1.15, 3), 0.47))


def channel_filter(air: Air, reach: float) -> ChannelFilter:
    """A filter around 0 Hz, or at the bottom of the band, as for a receiver's audio."""
    dice, reach = air.dice, max(reach, 0.04)
    shift = dice.chance(0.15) * (dice.uniform(0, 0.02) - 0.5 + reach)
    for number, one in enumerate(air.transmitters):
        air.transmitters[number] = replace(one, centers_hz=[hertz + shift * air.rate_hz for hertz in one.centers_hz])
    return ChannelFilter(shift - reach, shift + reach, reach * dice.log_uniform(0.004, 0.1), dice.uniform(12, 85))


def _snr_db(air: Air) -> float:
    return air.dice.uniform(-5, 9) if air.dice.chance(0.4) else air.dice.uniform(5, 55)


def _train(air: Air, duration: float, pause: float, packets: int) -> np.ndarray:
    """Regular starts. Some trains begin before the scene or end after it."""
    packets = min(packets, int(air.count / (duration + pause)) + 1)
    room = air.count - packets * (duration + pause) + pause
    spill = 0.7 * duration * air.dice.chance(0.25)
    return -spill + air.dice.random() * (room + 2 * spill) + (duration + pause) * np.arange(packets)


def _one(air: Air, family: Family, width: float, snr_db: float, hops: float = 0.4, **options: float) -> bool:
    dice, center = air.dice, air.center(width)
    if dice.chance((0.35 if family.label in ANALOG else 0.08) * min(0.1 / width, 1)):
        snr_db = max(snr_db, WEAKEST_STEADY_LINE_DB) if width < 0.003 else snr_db
        return air.send(family, width, air.count, snr_db, 0, center, **options)
    duration = air.duration(family, width, 30_000)
    if dice.chance(0.9 - hops) or family.label == "TONE":
        aliased = abs(center) + width / 2 > 0.5 and dice.chance(0.5)
        centers = [center, center - np.sign(center)] if aliased else center
        return air.send(family, width, duration, snr_db, _train(air, duration, 0, 1), centers, **options)
    pause = air.pause(family, width) + duration * dice.log_uniform(0.05, 6)
    starts = _train(air, duration, pause, round(dice.log_uniform(1.5, 12)))
    channels = np.repeat([air.center(width) for _ in starts], dice.integers(1, 5))[: len(starts)]
    gains_db = dice.normal(0, dice.log_uniform(0.1, 4), len(starts))
    return air.send(
        family, width, duration, snr_db, starts, channels if dice.chance(hops) else center, gains_db, **options
    )
