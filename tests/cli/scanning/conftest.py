import subprocess
import sys

import numpy as np
import pytest

from uavlit.models.classifying import Classifying

# These tests are about input and output, so a model that calls everything FSK stands in for the trained one.
PROGRAM = """
import resource, signal, sys, uavlit.models.classifying, uavlit.cli.main
uavlit.models.classifying.Classifying.classify = lambda _, excerpts: [("FSK", 0.9)] * len(excerpts)
signal.signal(signal.SIGINT, signal.default_int_handler)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
signal.signal(signal.SIGXFSZ, signal.SIG_DFL if sys.argv[2] == "True" else signal.SIG_IGN)
sys.exit(uavlit.cli.main.main(["scan", *sys.argv[3:]]))
"""


@pytest.fixture
def scan(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(Classifying, "classify", lambda _, excerpts: [("FSK", 0.9)] * len(excerpts))
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: cli("scan", *arguments)


@pytest.fixture
def start_scan(tmp_path):
    """Start `uavlit scan` as a process with pipes.

    Once a file reaches `room_bytes`, the disk is full or, if that `is_fatal`, the process is killed in mid-write.
    """
    started = []

    def start(*arguments, room_bytes=2**40, is_fatal=False, **streams):
        command = [sys.executable, "-B", "-c", PROGRAM, *map(str, [room_bytes, is_fatal, *arguments])]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        started.append(subprocess.Popen(command, cwd=tmp_path, **pipes | streams))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def hopper_bytes():
    """0.12 s of cu8 at 1 MS/s: 24 FSK packets of 2 ms, one every 5 ms, on six channels."""
    generator = np.random.default_rng(0)
    samples = generator.normal(0, 0.02, (120_000, 2)) @ [1, 1j]
    for number in range(24):
        frequency = [-0.3, 0.2, -0.1, 0.3, -0.2, 0.1][number % 6] + generator.choice([-0.005, 0.005], 40).repeat(50)
        samples[1500 + 5000 * number :][:2000] += 0.1 * np.exp(2j * np.pi * frequency.cumsum())
    return (samples.view(float) * 128 + 128).round().astype("u1").tobytes()


@pytest.fixture
def hopper(tmp_path, hopper_bytes):
    (path := tmp_path / "hop_433.92M_1000k.cu8").write_bytes(hopper_bytes)
    return path
