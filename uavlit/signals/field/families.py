"""The table of transmitter families. Scenes and training examples both draw from it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from torch import Tensor

from uavlit.signals.field import analog, keyed, wideband
from uavlit.signals.field.rows import Rows
from uavlit.signals.modulations import SETTINGS, Modulation
from uavlit.signals.sampling import interpolate
from uavlit.signals.waveforms import phasor, ramp

LONGEST_OWN = 2**19  # samples of a user's waveform, after which it repeats


class Family(NamedTuple):
    """One kind of transmitter.

    `share` is its weight in a draw. It needs a time-bandwidth product of `least_cycles` to show its class. A box found
    around it is from `fill[0]` to `fill[1]` full. The true box of a `rectangular` one is its main lobe.
    One that is no `packet` has no single true box or no sure label, and is left out of scenes.
    """

    label: str
    make: Callable[[Rows], Tensor]
    share: float
    least_cycles: float
    fill: tuple[float, float] = (0.25, 1.4)
    rectangular: bool = False
    packet: bool = True


FAMILIES = (
    Family("ASK", keyed.on_off, 17, 28, fill=(0.01, 3), rectangular=True),
    Family("ASK", partial(keyed.on_off, fewest_symbols=7), 6, 200, fill=(0.002, 1), packet=False),
    Family("ASK", keyed.amplitude_keyed, 2, 32, fill=(0.03, 2), rectangular=True),
    Family("FSK", keyed.narrow_shift, 16, 32, fill=(0.12, 1.6)),
    Family("FSK", keyed.wide_shift, 14, 40, fill=(0.12, 1.5)),
    Family("QAM", keyed.shaped_phase, 7, 64),
    Family("QAM", keyed.keyed_phase, 2, 64, fill=(0.08, 2), rectangular=True),
    Family("OFDM", partial(wideband.multicarrier, carriers=24), 1, 200),
    Family("OFDM", partial(wideband.multicarrier, carriers=52), 8, 250),
    Family("OFDM", partial(wideband.multicarrier, carriers=72), 3, 200),
    Family("OFDM", partial(wideband.multicarrier, carriers=240), 3, 300),
    Family("OFDM", partial(wideband.multicarrier, carriers=600), 5, 1200),
    Family("CHIRP", wideband.chirp, 6, 64),
    Family("FM", analog.fm_audio, 8, 300, fill=(0.2, 1.6)),
    Family("FM", analog.fm_video, 5, 400, fill=(0.2, 2)),
    Family("AM", analog.am_audio, 3, 300, fill=(0.25, 1.8)),
    Family("DSB", analog.dsb_audio, 2, 200),
    Family("SSB", analog.ssb_audio, 2, 200),
    Family("TONE", analog.carrier, 4, 12, fill=(0.25, 1), rectangular=True),
    Family("TONE", analog.straying_carrier, 3, 4, packet=False),
    Family("TONE", analog.spurs, 1.5, 32, packet=False),
    Family("UNKNOWN", wideband.noise_hump, 2, 24),
    Family("UNKNOWN", wideband.noise_band, 0.7, 2000, packet=False),
    Family("UNKNOWN", wideband.impulses, 1, 24, fill=(0.5, 2), packet=False),
    Family("UNKNOWN", Rows.noise, 2, 16, packet=False),
)


def own_family(label: str, modulation: Modulation) -> Family:
    """A user's waveform, sped up or slowed down to any bandwidth. It is on the air about as often as FSK is."""
    return Family(label, partial(_rescaled, modulation), share=30, least_cycles=64, rectangular=True)


def _rescaled(modulation: Modulation, rows: Rows) -> Tensor:
    settings = rows.uniform(0, 1, SETTINGS)
    low, high = (edge[:, None] for edge in modulation.band(settings))
    position = rows.time * (rows.bandwidth / (high - low))
    needed = int(position[:, int(rows.length.max()) - 1].max()) + 2
    wave = modulation.baseband(settings, min(needed, LONGEST_OWN), rows.draws) + 0j
    return interpolate(wave * phasor(ramp(wave.shape[1], low).double() * -(low + high) / 2), position)
