"""`uavlit center` under 50 nodes of 100 decisions a second each, through a real Mosquitto on loopback.

`python -m benchmarks.center SECONDS` runs it for longer.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from benchmarks.timing import Row
from uavlit.monitor.network.broker import PASSWORD_VARIABLE
from uavlit.monitor.network.journal import open_journal
from uavlit.monitor.network.messages import CENTER
from uavlit.monitor.network.mosquitto import LocalBroker
from uavlit.monitor.network.outbox import Outbox
from uavlit.monitor.network.publishing import publishing
from uavlit.monitor.records import Coverage, Receiver
from uavlit.results import Emission

NODES, DECISIONS_HZ = 50, 100
BANDS = 4  # the nodes of a band hear the same hopper, each with its own clock and tuning
SPAN_S = 0.2  # a scanner settles this much at a time


def band_hz(node: int) -> tuple[float, float]:
    return 2400e6 + node % BANDS * 20e6, 2420e6 + node % BANDS * 20e6


def heard(node: int, span: int) -> list[Emission | Coverage]:
    count, band = round(DECISIONS_HZ * SPAN_S), band_hz(node)
    lows_hz = band[0] + 1e6 * np.random.default_rng([node % BANDS, span]).integers(1, 19, count) + 500 * node
    starts_s = span * SPAN_S + np.arange(count) / DECISIONS_HZ + 1e-4 * node
    errors = np.random.default_rng([node, span, 1]).normal(size=(3, count))
    rows = np.stack([starts_s + 1e-5 * errors[0], lows_hz + 1e4 * errors[1], 15 + errors[2]], 1).tolist()
    packets = [Emission(start, 0.003, low, low + 8e5, "CHIRP", 0.9, snr - 50, snr) for start, low, snr in rows]
    return [*packets, Coverage(span * SPAN_S, (span + 1) * SPAN_S, band)]


def run(seconds: float) -> tuple[int, float, list[float]]:
    """The decisions sent, the centre's CPU seconds, and its resident MB at each second. All must be fused in time."""
    names, memory_mb = [f"node-{node}" for node in range(NODES)], []
    with tempfile.TemporaryDirectory() as scratch, LocalBroker(Path(scratch), names) as local, ExitStack() as stack:
        flags = "--broker", f"127.0.0.1:{local.port}", "--output", f"{scratch}/out", "--until-ended", str(NODES)
        environment = {**os.environ, PASSWORD_VARIABLE: local.passwords[CENTER]}
        command = [sys.executable, "-m", "uavlit", "center", *flags]
        center = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        stack.callback(center.kill)
        center.stderr.readline()  # it is listening
        start = datetime.now(UTC)
        outboxes = [Outbox(Receiver(name, start, band_hz(node), absolute=True)) for node, name in enumerate(names)]
        with ExitStack() as nodes:
            for name, outbox in zip(names, outboxes, strict=True):
                nodes.enter_context(publishing(outbox, name, local.login(name), print, linger_s=30))
            for span in range(round(seconds / SPAN_S)):
                time.sleep(max(start.timestamp() + (span + 1) * SPAN_S - time.time(), 0))
                for node, outbox in enumerate(outboxes):
                    outbox.put(heard(node, span))
                if span % round(1 / SPAN_S) == 0:
                    memory_mb.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(center.pid)])) / 1e3)
            for outbox in outboxes:
                outbox.close(0)
        usage = os.wait4(center.pid, 0)[2]
        with open_journal(Path(scratch) / "out") as journal:
            state = journal.state
    sent = sum(outbox.produced for outbox in outboxes)
    stored, late = (sum(node[key] for node in state["nodes"].values()) for key in ("decisions", "late"))
    outcome = stored, late, state["counts"]["fused"]
    assert outcome == (sent, 0, sent * BANDS // NODES), f"of {sent} decisions: stored, late and fused {outcome}"
    return sent, usage.ru_utime + usage.ru_stime, memory_mb


def measure(seconds: float = 40) -> Iterator[Row]:
    sent, cpu_s, memory_mb = run(seconds)
    work = f"center, {NODES} nodes for {seconds:g} s"
    yield Row(work, sent / cpu_s, "decisions a CPU-second", "what the nodes send", NODES * DECISIONS_HZ)
    yield Row(f"{work}: memory at the end", memory_mb[-1], "MB", "after a quarter", memory_mb[len(memory_mb) // 4])


if __name__ == "__main__":
    for row in measure(float(sys.argv[1])):
        print(f"{row.work}: {row.rate:,.0f} {row.unit} ({row.baseline}: {row.baseline_rate:,.0f})")
