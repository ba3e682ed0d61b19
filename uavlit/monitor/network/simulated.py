"""Simulated nodes. Each hears the same two control links, with its own shadowing, clock and tuning."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from uavlit.monitor.network.broker import Broker
from uavlit.monitor.network.node import report
from uavlit.monitor.network.outbox import Outbox
from uavlit.monitor.network.publishing import publishing
from uavlit.monitor.scanning import receiver_of, watch
from uavlit.recordings.datatypes import parse_datatype
from uavlit.recordings.recording import Recording, Segment
from uavlit.signals.draws import Draws
from uavlit.signals.field.scenes import render
from uavlit.signals.field.transmitters import Transmitter
from uavlit.signals.link_scenes import link_transmitters, row_named

LINKS = ("ExpressLRS 900 MHz 200 Hz", "TBS Crossfire")
CENTER_HZ, SAMPLE_RATE_HZ = 909.2e6, 2.4e6
SNR_DB, SHADOWING_DB = 12.0, 6.0
CLOCK_ERROR_S, TUNING_ERROR_HZ = 0.005, 10e3
PIECE_S = 0.5  # rendered at a time, each under new shadowing


@dataclass
class Antenna:
    """A `Source` of what one node hears of the transmitters."""

    transmitters: Sequence[Transmitter]
    sample_count: int | None
    tuning_error_hz: float
    draws: Draws
    stop: threading.Event
    datatype = parse_datatype("cf32_le")

    def chunks(self, start: int, stop: int | None, size: int) -> Iterator[np.ndarray]:
        count = round(PIECE_S * SAMPLE_RATE_HZ)
        for first in range(start, stop or 0, count):
            if not self.stop.is_set():
                heard = [self._heard(transmitter, first / SAMPLE_RATE_HZ) for transmitter in self.transmitters]
                yield render(heard, count, SAMPLE_RATE_HZ, self.draws).samples

    def _heard(self, transmitter: Transmitter, from_s: float) -> Transmitter:
        starts_s, centers_hz = np.subtract(transmitter.starts_s, from_s), np.array(transmitter.centers_hz)
        during = (starts_s > -transmitter.duration_s) & (starts_s < PIECE_S)
        snr_db = transmitter.snr_db + SHADOWING_DB * float(self.draws.normal(1).clamp(-2, 2))
        schedule = starts_s[during].tolist(), (centers_hz[during] + self.tuning_error_hz).tolist()
        return replace(transmitter, snr_db=snr_db, starts_s=schedule[0], centers_hz=schedule[1])


@contextmanager
def simulated_nodes(
    logins: dict[str, Broker], seconds: int, seed: int, model: Any, say: Callable[[str], None]
) -> Iterator[Callable[[], bool]]:
    """Run a node for each login. Yields a test of whether all have ended, which raises any node's error."""
    numbers, start, stop = np.random.default_rng(abs(seed)), datetime.now(UTC), threading.Event()
    air = [one for name in LINKS for one in link_transmitters(row_named(name), CENTER_HZ, seconds, SNR_DB, numbers)]
    count = round(seconds * SAMPLE_RATE_HZ)

    def run(name: str, clock_error: float, tuning_error: float) -> None:
        antenna = Antenna(air, count, TUNING_ERROR_HZ * tuning_error, Draws(seed, "demo", name), stop)
        segment = Segment(0, count, CENTER_HZ, start + timedelta(seconds=CLOCK_ERROR_S * clock_error))
        recording = Recording(name, antenna, SAMPLE_RATE_HZ, (segment,))
        outbox = Outbox(receiver_of(recording))
        with publishing(outbox, name, logins[name], say, linger_s=3):
            report(watch(recording, model), outbox, is_live=False, say=say)

    with ThreadPoolExecutor(len(logins)) as pool:
        nodes = [pool.submit(run, name, *numbers.uniform(-1, 1, 2).tolist()) for name in logins]
        try:
            yield lambda: all([node.done() and node.result() is None for node in nodes])  # noqa: C419
        finally:
            stop.set()
