"""How well a whole scan does: boxes, levels and labels of the emissions that it finds by itself."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from uavlit.experiments.studies.energy import detect_energy
from uavlit.metrics.emissions import EmissionScore
from uavlit.monitor.finding.scanner import Scanner, scan_samples
from uavlit.reports import plots
from uavlit.reports.report import Report
from uavlit.results import Emission
from uavlit.signals.draws import Draws
from uavlit.signals.field import keyed
from uavlit.signals.field.families import FAMILIES
from uavlit.signals.field.receiver import Receiver
from uavlit.signals.field.scenes import Scene, render
from uavlit.signals.field.transmitters import Transmitter

CLEAR_SNR_DB = 10
SNR_EDGES_DB = (-5, -2.5, 0, 2.5, 5, 7.5, 10, 15, 20, 30, 40)
SENSOR_RATE_HZ = 250e3
# The waveform, and the ranges of its bandwidth in Hz and its duration in seconds.
SENSORS = {
    "slow OOK": (keyed.on_off, (2e3, 20e3), (0.1, 0.4)),
    "wide FSK": (keyed.wide_shift, (30e3, 100e3), (0.01, 0.2)),
}
EMPTY_RATE_HZ = 2.4e6
EMPTY_RECEIVER = Receiver(noise_dbfs=-30, slope_db=3, rolloff_db=10, dc_db=0, bits=8)


def scan_scenes(model: Any, scenes: Iterable[Scene]) -> dict[str, EmissionScore]:
    """The scores of a scan with `model` in its stage's place, and of an energy detector."""
    ours, plain = EmissionScore(), EmissionScore()
    for scene in scenes:
        ours.update(scan_samples(scene.samples, scene.sample_rate_hz, model), scene.emissions)
        plain.update(detect_energy(scene.samples, scene.sample_rate_hz), scene.emissions)
    return {"uavlit": ours, "energy detector": plain}


def report_scores(scores: dict[str, EmissionScore], report: Report) -> None:
    clear = {name: score.between(CLEAR_SNR_DB) for name, score in scores.items()}
    report.headline |= {f"{name}_from_10_db": clear["uavlit"][name] for name in ("f1", "labelled_f1", "snr_error_db")}
    report.metrics["finding"] = {"from_10_db": clear, "at_any_snr": scores["uavlit"].compute()}
    rows = [
        {"finder": name, "snr_db": (low + high) / 2, **score.between(low, high)}
        for name, score in scores.items()
        for low, high in itertools.pairwise(SNR_EDGES_DB)
    ]
    report.table("finding", rows)
    _draw(report, rows)


def report_sensors_and_silence(model: Any, test_size: int, seed: int, report: Report) -> None:
    """For each 50 test scenes, 10 sensor packets of each kind and a second of an empty receiver."""
    kinds = itertools.product(SENSORS, (False, True))
    packets = [whole_packets(model, *kind, math.ceil(test_size / 5), seed) for kind in kinds]
    report.table("whole_packets", packets)
    report.metrics["finding"] |= {"whole_packets": packets, "empty_receiver": false_alarms(model, test_size / 50, seed)}


def whole_packets(model: Any, kind: str, clipped: bool, count: int, seed: int) -> dict[str, object]:
    """The share of lone packets that come out as one rightly labelled emission, and the other emissions for each."""
    whole = extra = 0
    for scene in _sensor_scenes(kind, clipped, count, seed):
        (true,), found = scene.emissions, scan_samples(scene.samples, scene.sample_rate_hz, model)
        whole += any(one.label == true.label and _covers(one, true) for one in found)
        extra += max(len(found) - 1, 0)
    return {"kind": kind, "clipped": clipped, "packets": count, "whole": whole / count, "extra": extra / count}


def _covers(found: Emission, true: Emission) -> bool:
    """Nine tenths of the duration and little more, and the middle of the band."""
    shared_s = min(found.end_s, true.end_s) - max(found.start_s, true.start_s)
    return shared_s > 0.9 * max(true.duration_s, found.duration_s) and found.low_hz < true.center_hz < found.high_hz


def _sensor_scenes(kind: str, clipped: bool, count: int, seed: int) -> Iterator[Scene]:
    make, widths_hz, durations_s = SENSORS[kind]
    family = next(family for family in FAMILIES if family.make is make)
    for index in range(count):
        draws = Draws(seed, "test", kind, clipped, index)
        width_hz, duration_s = (float(draws.log_uniform(*span)) for span in (widths_hz, durations_s))
        center_hz = float(draws.uniform(-1, 1)) * (0.42 * SENSOR_RATE_HZ - width_hz / 2)
        snr_db, overdrive_db = float(draws.uniform(10, 35)) + 20 * clipped, float(draws.uniform(3, 20)) * clipped
        sender = Transmitter(family.label, width_hz, duration_s, snr_db, [0.1], [center_hz], family=family)
        receiver = replace(Receiver.random(draws), noise_dbfs=-12 if clipped else -30, overdrive_db=overdrive_db)
        yield render([sender], round((duration_s + 0.2) * SENSOR_RATE_HZ), SENSOR_RATE_HZ, draws, receiver)


def false_alarms(model: Any, duration_s: float, seed: int) -> dict[str, float]:
    scanner, found = Scanner(EMPTY_RATE_HZ, model), 0
    for second in range(math.ceil(duration_s)):
        count = round(min(duration_s - second, 1) * EMPTY_RATE_HZ)
        found += len(scanner.push(render([], count, EMPTY_RATE_HZ, Draws(seed, "empty", second), EMPTY_RECEIVER)[0]))
    return {"duration_s": duration_s, "emissions": found + len(scanner.finish())}


def _draw(report: Report, rows: plots.Rows) -> None:
    figure, (boxes, levels) = plots.panels(1, 2)
    for name, own in plots.split(rows, "finder").items():
        boxes.plot(plots.column(own, "snr_db"), plots.column(own, "f1"), label=name)
        levels.plot(plots.column(own, "snr_db"), plots.column(own, "snr_error_db"), label=name)
    ours = plots.split(rows, "finder")["uavlit"]
    boxes.plot(plots.column(ours, "snr_db"), plots.column(ours, "labelled_f1"), "--", label="uavlit, with right label")
    boxes.set_ylim(0, 1)
    levels.set_ylim(bottom=0)
    plots.label(boxes, "SNR within the band (dB)", "F1 at IoU > 0.5", "Boxes")
    plots.label(levels, "SNR within the band (dB)", "Mean absolute error (dB)", "snr_db of the matched boxes")
    report.figure("finding", figure)
