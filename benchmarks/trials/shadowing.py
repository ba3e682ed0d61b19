"""`python -m benchmarks.trials.shadowing`: what six fused nodes miss, beside the best of them alone.

Every node records the same random transmitters with its own noise, clock and tuning, and scans its own I/Q. Each packet
reaches each node under its own log-normal shadowing.
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.timing import one_core
from benchmarks.trials.links import FOUND_IOU, boxes_of, field_model
from uavlit.boxes import iou
from uavlit.monitor.finding.scanner import Scanner
from uavlit.monitor.network.fusing import Fuser, Heard
from uavlit.monitor.records import Coverage
from uavlit.results import Emission
from uavlit.signals.draws import Draws
from uavlit.signals.field.receiver import Receiver
from uavlit.signals.field.scenes import random_transmitters, render

NODES, SHADOWING_DB = 6, 8.0
SAMPLES, RATE_HZ = 2**20, 2.4e6
CLOCK_ERROR_S, TUNING_ERROR_HZ = 0.005, 5e3  # at most, either way


def hear(snr_db: float, seed: int, number: int) -> tuple[list[Emission], list[list[Emission]], np.ndarray]:
    """The true emissions, what each node found, and the nodes' errors `[nodes, 2]`, whose median is 0."""
    draws = Draws(seed, "shadowing trial", number)
    packets = [
        replace(transmitter, starts_s=[start_s], centers_hz=[center_hz])
        for transmitter in random_transmitters(draws, SAMPLES, RATE_HZ, (snr_db, snr_db))
        for start_s, center_hz in zip(transmitter.starts_s, transmitter.centers_hz, strict=True)
    ]
    errors = draws.uniform(-1, 1, NODES, 2).numpy() * np.array([CLOCK_ERROR_S, TUNING_ERROR_HZ])
    found = []
    for _ in range(NODES):
        shadows_db = (SHADOWING_DB * draws.normal(len(packets))).tolist()
        heard = [replace(packet, snr_db=snr_db + shadow) for packet, shadow in zip(packets, shadows_db, strict=True)]
        scene = render(heard, SAMPLES, RATE_HZ, draws, replace(Receiver.random(draws), overdrive_db=0))
        scanner = Scanner(RATE_HZ, field_model())
        found.append(scanner.push(scene.samples) + scanner.finish())
    return scene.emissions, found, errors - np.median(errors, axis=0)


def counted(truth: list[Emission], found: list[list[Emission]], errors: np.ndarray) -> np.ndarray:
    """Emissions, misses and false alarms `[nodes + 1, 3]`; the last row is the fused one."""
    covered = Coverage(0, SAMPLES / RATE_HZ, (-RATE_HZ / 2, RATE_HZ / 2))
    reports = []
    for node, (own, (clock_s, tuning_hz)) in enumerate(zip(found, errors.tolist(), strict=True)):
        mistuned = [replace(e, low_hz=e.low_hz + tuning_hz, high_hz=e.high_hz + tuning_hz) for e in own]
        reports.append(Heard.of(str(node), [*mistuned, covered], clock_s))
    rows = []
    for listed in (*found, list(Fuser().fuse_all(reports))):
        matched = iou(boxes_of(truth)[:, None], boxes_of(listed)) > FOUND_IOU
        hits = min(matched.any(1).sum(), matched.any(0).sum())
        rows.append((len(truth), len(truth) - hits, len(listed) - hits))
    return np.array(rows)


def report(scenes: list) -> None:
    *alone, fused = np.sum([counted(*scene) for scene in scenes], axis=0)
    print("| | Emissions | Missed | False alarms |\n|---|---|---|---|")
    for name, (total, missed, false) in {"Best node": np.min(alone, axis=0), "Six nodes, fused": fused}.items():
        print(f"| {name} | {total} | {missed} ({missed / total:.1%}) | {false} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--snr", type=float, default=8.0, help="the median level within the band, in dB")
    parser.add_argument("--scenes", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with one_core():
        report([hear(arguments.snr, arguments.seed, number) for number in range(arguments.scenes)])
