import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from uavlit.errors import UserError
from uavlit.monitor.network.mosquitto import LocalBroker, find_program
from uavlit.monitor.records import Receiver
from uavlit.results import Emission

BAND_HZ = (2.43e9, 2.45e9)
START = datetime(2025, 1, 1, tzinfo=UTC)


@pytest.fixture
def receiver():
    return Receiver("north", START, BAND_HZ, absolute=True)


@pytest.fixture
def hops():
    """Packets of 1.5 ms every 2 ms, four to a channel: close enough for a clock error to confuse them."""

    def make(seconds, clock_s=0.0, tuning_hz=0.0, missed=0.0, seed=0, drift=0.0):
        starts_s = np.arange(0.05, seconds - 0.05, 0.002)
        lows_hz = (2431e6 + 1e6 * np.random.default_rng(0).integers(18, size=len(starts_s))).repeat(4) + tuning_hz
        heard = np.random.default_rng(seed).random(len(starts_s)) >= missed
        packet = Emission(0, 0.0015, 0, 1, "CHIRP", 0.9, -30, 10 + seed)
        return [
            replace(packet, start_s=start_s * (1 + drift) + clock_s, low_hz=low_hz, high_hz=low_hz + 8e5)
            for start_s, low_hz, is_heard in zip(starts_s.tolist(), lows_hz.tolist(), heard, strict=False)
            if is_heard
        ]

    return make


@pytest.fixture
def broker_folder(tmp_path):
    try:
        find_program()
    except UserError as missing:
        pytest.skip(str(missing))
    (tmp_path / "broker").mkdir()
    return tmp_path / "broker"


@pytest.fixture
def local(broker_folder):
    with LocalBroker(broker_folder, ["north", "south", "west"]) as running:
        yield running


@pytest.fixture
def start_center(local, tmp_path):
    processes = []

    def start(*flags, **options):
        command = ["center", "--broker", f"127.0.0.1:{local.port}", "--output", tmp_path / "center", *flags]
        environment = {**os.environ, "UAVLIT_MQTT_PASSWORD": local.passwords["center"]}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        processes.append(subprocess.Popen([sys.executable, "-m", "uavlit", *command], env=environment, **pipes))
        assert "listening" in processes[-1].stderr.readline()
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def without_nohup():
    """A `preexec_fn`, for tests that are themselves run under nohup."""
    return lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture
def until():
    def wait(condition, limit_s=90):
        deadline = time.monotonic() + limit_s
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)

    return wait
