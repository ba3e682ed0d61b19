"""`python -m benchmarks.trials.finding [CAPTURES]`: scans of common standards, from an independent generator."""

import math
import sys

import numpy as np

import uavlit
from benchmarks.trials.standards import STANDARDS, Capture, Standard, capture
from uavlit.monitor.finding.scanner import scan_samples
from uavlit.monitor.finding.search import Classifier
from uavlit.results import Emission

SEED = 1


def whole_packets(recorded: Capture, found: list[Emission], standard: Standard) -> int:
    """How many packets have an emission on their frequency that shares 85% of their time, and of its own."""
    margin_hz = standard.bandwidth_hz / 10
    spans = [
        (one.start_s * recorded.rate_hz, one.end_s * recorded.rate_hz)
        for one in found
        if one.low_hz - margin_hz < recorded.center_hz < one.high_hz + margin_hz
    ]
    return sum(
        any(min(stop, last) - max(start, first) > 0.85 * max(stop - start, last - first) for first, last in spans)
        for start, stop in recorded.spans
    )


def tally(standard: Standard, model: Classifier, count: int) -> dict[str, int]:
    """`named` counts the captures whose strongest emission, tones aside, has the right label."""
    counts = {"packets": 0, "whole": 0, "extra": 0, "named": 0}
    for number in range(count):
        recorded = capture(standard, np.random.default_rng([SEED, number, int(standard.bandwidth_hz)]))
        found = scan_samples(recorded.samples, recorded.rate_hz, model)
        whole = whole_packets(recorded, found, standard)
        energies = {one: one.power_db + 10 * math.log10(one.duration_s) for one in found if one.label != "TONE"}
        named = bool(energies) and max(energies, key=energies.__getitem__).label == standard.label
        for name, more in zip(counts, (len(recorded.spans), whole, len(found) - whole, named), strict=True):
            counts[name] += more
    return counts


def main(count: int) -> None:
    model = uavlit.load("field")
    print("| Standard | Label | Packets | Whole | Extra boxes | Captures named rightly |\n|---|---|---|---|---|---|")
    for name, standard in STANDARDS.items():
        packets, whole, extra, named = tally(standard, model, count).values()
        print(f"| {name} | `{standard.label}` | {packets} | {whole} | {extra} | {named} of {count} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 40)
