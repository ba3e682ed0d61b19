"""Room on the air: transmitters that are placed one by one, apart or overlapping as real ones do."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from uavlit.signals.field.dice import Dice
from uavlit.signals.field.families import Family
from uavlit.signals.field.transmitters import NARROWEST_BOX, Transmitter

NARROWER = 3.5  # times; a signal is let under another that is so much wider
WIDEST = {"OFDM": 0.9, "FSK": 0.6, "CHIRP": 0.6, "FM": 0.5, "QAM": 0.6, "UNKNOWN": 0.3, "TONE": NARROWEST_BOX}
PAUSE_CYCLES = {"ASK": 150, "OFDM": 120, "SSB": 3000, "DSB": 3000, "AM": 300}  # the least between packets, or else 50


class Air:
    """Times are in samples, and frequencies in cycles a sample."""

    def __init__(self, dice: Dice, sample_count: int, sample_rate_hz: float, families: Sequence[Family]) -> None:
        self.dice, self.count, self.rate_hz, self.families = dice, sample_count, sample_rate_hz, families
        self.transmitters: list[Transmitter] = []
        self._taken = np.empty((0, 4))

    def family(self, *labels: str) -> Family:
        """One with any of these labels, or with any at all."""
        families = [family for family in self.families if family.label in labels or not labels]
        return self.dice.pick(families, [family.share for family in families])

    def width(self, family: Family, narrowest: float = 0.002) -> float:
        widest = WIDEST.get(family.label, 0.5 if self.dice.chance(0.3) else 0.08)
        return self.dice.log_uniform(max(narrowest, family.least_cycles / self.count), widest)

    def duration(self, family: Family, width: float, most_cycles: float = 60_000) -> float:
        """Long enough to show its class."""
        least = 1000 if family.label == "TONE" else max(1.5 * family.least_cycles / width, 200)
        least = max(least, 6000) if self.dice.chance(0.5) else least
        return self.dice.log_uniform(least, min(max(most_cycles / width, least), self.count))

    def pause(self, family: Family, width: float) -> float:
        return max(PAUSE_CYCLES.get(family.label, 50) / width, 180)

    def center(self, width: float) -> float:
        """Anywhere, now and then across the band's edge. A narrow signal on the DC spike cannot be told from it."""
        if width > 0.01 and self.dice.chance(0.06):
            return self.dice.choice([-1, 1]) * (0.5 - width * self.dice.uniform(-0.25, 0.5))
        center = self.dice.uniform(-1, 1) * max(0.49 - width / 2, 0)
        return center if abs(center) + width > 0.008 else 0.03

    def send(
        self,
        family: Family,
        width: float,
        duration: float,
        snr_db: float,
        starts: Any,
        centers: Any,
        gains_db: Any = 0.0,
        shares: Any = 1.0,
        **options: Any,
    ) -> bool:
        """Send those packets that find room, and say whether any did. The four sequences broadcast."""
        starts, centers, gains_db, shares = np.broadcast_arrays(np.atleast_1d(starts), centers, gains_db, shares)
        pause, reach = self.pause(family, width), 0.56 * width + 0.002
        boxes = np.stack([starts - pause, starts + duration * shares + pause, centers - reach, centers + reach], 1)
        shared = np.minimum(boxes[:, None, 1::2], self._taken[:, 1::2]) - np.maximum(
            boxes[:, None, ::2], self._taken[:, ::2]
        )
        widths = self._taken[:, 3] - self._taken[:, 2]
        unlike = (widths > NARROWER * 2 * reach) | (2 * reach > NARROWER * widths)
        grazes = (shared[..., 1] < 0.4 * np.minimum(widths, 2 * reach)) & (widths > 0.02) & (width > 0.02)
        allowed = unlike & self.dice.chance(options.pop("overlapping", 0.3)) | grazes & self.dice.chance(0.4)
        free = ~((shared > 0).all(2) & ~allowed).any(1) & (starts < self.count - 0.1 * min(duration, self.count))
        if not free.any():
            return False
        self._taken = np.concatenate([self._taken, boxes[free]])
        if snr_db > 25 and width * duration < 8000:  # its skirts show, and are cheap to make
            options.setdefault("skirts", self.dice.log_uniform(3, 16))
        places = (starts[free] / self.rate_hz).tolist(), (centers[free] * self.rate_hz).tolist()
        own = {"family": family, "gains_db": gains_db[free].tolist(), "shares": shares[free].tolist(), **options}
        shape = width * self.rate_hz, duration / self.rate_hz, snr_db
        self.transmitters.append(Transmitter(family.label, *shape, *places, **own))
        return True
