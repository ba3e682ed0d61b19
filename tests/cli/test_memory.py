"""A stream may never end, so a scan's memory must not grow with it."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

MIB = 2**20


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="reads the peak memory from Linux's /proc")
def test_a_long_stream_takes_no_more_memory_than_a_short_one(start):
    samples = np.random.default_rng(0).normal(0, 0.01, (2 * MIB, 2)).astype(np.float32).view(np.complex64)[:, 0]
    samples[500_000:540_000] += 0.1 * np.exp(0.5j * np.arange(40_000))
    command = ["-m", "uavlit", "scan", "-", "--datatype", "cf32", "--sample-rate", "20M", "--json"]
    with start(*command, stdin=subprocess.PIPE, text=False) as scan:

        def peak_mib_after(piped_mib):
            for _ in range(piped_mib * MIB // samples.nbytes):
                scan.stdin.write(samples.tobytes())
            # Not `ru_maxrss`, which a child inherits from its parent.
            return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{scan.pid}/status").read_text())[1]) / 1024

        short_mib, long_mib = peak_mib_after(256), peak_mib_after(768)
        output = scan.communicate()[0]
    assert scan.returncode == 0 and output.count(b'"emission"') >= 64
    assert long_mib < 512 and long_mib - short_mib < 48  # a sixteenth of what was piped in between
