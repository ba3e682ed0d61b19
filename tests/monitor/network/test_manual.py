"""The commands of docs/network.md. Its demo is run in test_commands.py."""

import os
import re
import shlex
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[3] / "docs" / "network.md").read_text(encoding="utf-8")
_, FUSING, SET_UP, STARTING = re.findall(r"```sh\n(.*?)```", MANUAL.replace("broker.example", "localhost"), re.DOTALL)
ENVIRONMENT = {
    **os.environ,
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"]),
}


@pytest.fixture
def recorded(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, level in (("north", 15), ("south", 20)):
        flags = "--sample-rate", "6M", "--duration", 0.8, "--snr", level, level
        assert cli("simulate", name, "--link", "Crossfire", *flags).status == 0


def test_two_recordings_are_fused(cli, recorded):
    for line in FUSING.splitlines():
        command, _, target = line.partition(" > ")
        result = cli(*shlex.split(command)[1:])
        Path(target or "fused").write_text(result.out)
    assert result.status == 0 and "TBS Crossfire" in result.out


def test_a_node_reaches_the_centre_through_a_broker_set_up_as_shown(cli, recorded, broker_folder):
    subprocess.run(["bash", "-ec", SET_UP], env=ENVIRONMENT, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    config = Path("mosquitto.conf")
    config.write_text(config.read_text().replace("listener 8883", f"listener {port} 127.0.0.1") + "user root\n")
    broker, center, node = map(shlex.split, STARTING.replace("localhost", f"localhost:{port}").splitlines())
    with ExitStack() as running:
        for command in (broker, [sys.executable, "-m", *center, "--until-ended", "1"]):
            process = running.enter_context(
                subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True)
            )
            running.callback(process.kill)
        result = cli(*node[1:])
        assert result.status == 0, result.err
        assert "TBS Crossfire" in process.communicate(timeout=90)[0]
