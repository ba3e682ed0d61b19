"""`python -m benchmarks.trials.links`: how often `scan` and `find_links` name a link rightly, from simulated samples.

Each capture holds one control link or none, and at 2.4 GHz also Wi-Fi, Bluetooth and sometimes 802.15.4, each at 10 to
30 dB. The receiver sees about a quarter of the link's band, and in one capture of three is not told its frequency.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import uavlit
from benchmarks.timing import one_core
from benchmarks.trials.air import HOPPERS, Air, Hopper
from uavlit.boxes import iou
from uavlit.results import Emission

SNR_DB = (10, 27)  # each packet is up to 3 dB stronger
MIN_PACKETS, PACKETS_SENT = 20, 120
NO_DRONE_S = 0.25
FOUND_IOU = 0.3

field_model = cache(lambda: uavlit.load("field"))


class Capture(NamedTuple):
    """What the scanner found, and the boxes `[packets, 4]` of the link's packets that lay in view."""

    link: Hopper | None
    found: list[Emission]
    packets: np.ndarray


def boxes_of(emissions: list[Emission]) -> np.ndarray:
    return np.reshape([(e.start_s, e.end_s, e.low_hz, e.high_hz) for e in emissions], (-1, 4))


def on_air(link: Hopper | None, random: np.random.Generator) -> tuple[Air, np.ndarray]:
    low_hz, high_hz = link.channels_mhz[[0, -1]] * 1e6 if link else (2400e6, 2483e6)
    rate_hz = 20e6 if low_hz > 2e9 else max((high_hz - low_hz) // 4e6, 2) * 1e6
    center_hz = round(random.uniform(low_hz + rate_hz / 2, high_hz - rate_hz / 2), -5)
    seconds = PACKETS_SENT * link.hop_period_s / link.per_hop if link else NO_DRONE_S
    air = Air(random, center_hz, rate_hz, seconds)
    if low_hz > 2e9:
        air.wifi(min((2412e6, 2437e6, 2462e6), key=lambda wifi_hz: abs(wifi_hz - center_hz)), random.uniform(*SNR_DB))
        air.bluetooth(random.uniform(*SNR_DB))
        if random.random() < 0.3:
            air.zigbee(5e6 * (center_hz // 5e6), random.uniform(*SNR_DB))
    return air, air.hopper(link, random.uniform(*SNR_DB)) if link else np.empty((0, 4))


def capture(link: Hopper | None, random: np.random.Generator) -> Capture:
    air, packets = on_air(link, random)
    center_hz = air.center_hz if random.random() < 2 / 3 else None
    with tempfile.TemporaryDirectory() as folder:
        air.recorded().tofile(path := Path(folder) / "air.cs8")
        found = list(uavlit.scan(path, air.rate_hz, center_hz, model=field_model()))
    return Capture(link, found, packets - np.array([0, 0, 1, 1]) * (0 if center_hz else air.center_hz))


def captures(each: int, empty: int, seed: int) -> Iterator[Capture]:
    for number in range(each):
        yield from (capture(link, np.random.default_rng([seed, number, row])) for row, link in enumerate(HOPPERS, 1))
    yield from (capture(None, np.random.default_rng([seed, number, 0])) for number in range(empty))


def judged(link: Hopper, found: list[Emission], packets: np.ndarray) -> tuple[bool, bool, bool]:
    """Whether the link that holds most of the packets has the right family, 80% of them, and the hop period to 1%."""
    if not (links := uavlit.find_links(found)):
        return False, False, False
    shares = [(iou(packets[:, None], boxes_of(one.emissions)) > FOUND_IOU).any(1).mean() for one in links]
    best = links[np.argmax(shares)]
    is_timed = abs((best.hop_period_s or 0) / link.hop_period_s - 1) < 0.01
    return best.name.startswith(link.family), max(shares) >= 0.8, is_timed


def report(captured: list[Capture]) -> None:
    results = defaultdict(list)
    for link, found, packets in captured:
        if link and len(packets) >= MIN_PACKETS:
            verdicts = judged(link, found, packets)
            for name in (link.family, "All"):
                results[name].append((*verdicts, all(verdicts)))
    print("| Family | Captures | Right family | 80% of packets | Hop period | All three |\n|---|---|---|---|---|---|")
    for name in sorted(results, key=lambda name: name == "All"):
        counts = " | ".join(str(count) for count in np.sum(results[name], axis=0))
        print(f"| {name} | {len(results[name])} | {counts} |")
    alarms = [any(link.is_uav for link in uavlit.find_links(one.found)) for one in captured if not one.link]
    print(f"\n{sum(alarms)} of {len(alarms)} captures with no drone show a UAV link.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=6, help="captures of each of the 14 links")
    parser.add_argument("--empty", type=int, default=150, help="captures with no drone")
    parser.add_argument("--seed", type=int, default=0)
    with one_core():
        report(list(captures(**vars(parser.parse_args()))))
