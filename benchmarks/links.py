"""Grouping emissions into links, and fusing receivers' files, at the usual size and at ten times that."""

import contextlib
import io
import json
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np

import uavlit
from benchmarks.center import SPAN_S, band_hz, heard
from benchmarks.timing import Row, seconds
from uavlit.cli.main import main
from uavlit.monitor.records import Receiver, to_json
from uavlit.results import Emission

HOPPERS = (("CHIRP", 8e5, 3.3e-3, 4e-3, 4), ("FSK", 2e5, 4.3e-3, 9e-3, 1), ("FSK", 8e5, 3.89e-4, 1e-3, 2))


def crowded(duration_s: float) -> list[Emission]:
    """Three hoppers seen a quarter of the time, among 600 bursts a second of any shape."""
    random, rows = np.random.default_rng(0), []
    for label, width_hz, length_s, period_s, per_hop in HOPPERS:
        starts_s = np.arange(random.uniform(0, period_s), duration_s, period_s)
        channels = random.integers(80, size=len(starts_s)).repeat(per_hop)[: len(starts_s)]
        starts_s = starts_s[channels < 20] + random.normal(0, 1e-5, (channels < 20).sum())
        rows += [(label, *row) for row in np.broadcast(starts_s, length_s, 1e6 * channels[channels < 20], width_hz)]
    clutter = random.random((4, round(600 * duration_s)))
    shapes = clutter[0] * duration_s, 5e-5 * 60 ** clutter[1], clutter[2] * 1e7, 1e5 * 100 ** clutter[3]
    rows += [("OFDM", *row) for row in np.broadcast(*shapes)]
    return [
        Emission(float(start), float(length), 2430e6 + float(low), 2430e6 + float(low + width), label, 0.9, -30, 20)
        for label, start, length, low, width in rows
    ]


def written(folder: Path, duration_s: float) -> list[Path]:
    """The JSON Lines of six receivers that hear the same 100 packets a second."""
    start, paths = datetime.now(UTC), []
    for node in range(0, 24, 4):
        records = [record for span in range(round(duration_s / SPAN_S)) for record in heard(node, span)]
        paths.append(folder / f"{duration_s}-{node}.jsonl")
        paths[-1].write_text("\n".join(map(to_json, [Receiver(str(node), start, band_hz(node), True), *records])))
    return paths


def fuse(paths: list[Path]) -> None:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        assert main(["fuse", *map(str, paths), "--json"]) == 0


def parse(paths: list[Path]) -> list[object]:
    return [json.loads(line) for path in paths for line in path.read_text().splitlines()]


def measure() -> Iterator[Row]:
    usual, long = crowded(5), crowded(50)
    usual_s, long_s = seconds(partial(uavlit.find_links, usual), partial(uavlit.find_links, long))
    yield Row("find_links, 5 s of a crowded band", len(usual) / usual_s, "emissions/s", "real time", len(usual) / 5)
    yield Row("find_links, 50 s", len(long) / long_s, "emissions/s", "5 s", len(usual) / usual_s)
    for duration_s in (10, 100):
        with tempfile.TemporaryDirectory() as folder:
            paths, count = written(Path(folder), duration_s), 600 * duration_s
            fuse_s, parse_s = seconds(partial(fuse, paths), partial(parse, paths))
        work = f"uavlit fuse, six files of {duration_s} s"
        yield Row(work, count / fuse_s, "decisions/s", "json.loads of their lines", count / parse_s)
