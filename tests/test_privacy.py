"""Nothing leaves the machine: libraries that report to their makers first queue their reports in the home folder."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
TINY = "trainer.max_epochs=1 dataset.train_size=8 dataset.val_size=4 dataset.batch_size=4"
FEW = "studies.scenes=4 studies.table_snrs_db=[10] thorough=false fusion=null"

# One process runs them all, since start-up is most of their time. Python may reach only this machine.
PROGRAM = """
import contextlib, sys
def refuse_network(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
        assert "127.0.0.1" in str(arguments) or "localhost" in str(arguments), (event, arguments)
sys.addaudithook(refuse_network)
from uavlit.cli.main import main
for command in sys.argv[1:]:
    with open(command.split()[0] + ".out", "w") as out, contextlib.redirect_stdout(out):
        assert main(command.split()) == 0, command
import onnxruntime  # as torch, torchmetrics or a user's module may
"""


def left_at_home(folder, program, *arguments):
    """Run Python as a new user, without the variables that importing uavlit has set in this process."""
    (home := folder / "home").mkdir(exist_ok=True)
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"}
    run = subprocess.run([sys.executable, "-c", program, *arguments], cwd=folder, env=env, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    return [path.relative_to(home) for path in home.rglob("*") if path.is_file()]


def test_commands_for_recordings_leave_nothing_at_home(cli, tmp_path):
    assert cli("simulate", tmp_path / "air", "--center-frequency", "433.92M").status == 0
    commands = ["scan air.sigmf-meta --json --report air.html", "snr air.sigmf-meta", "fuse scan.out --same-start"]
    assert left_at_home(tmp_path, PROGRAM, *commands) == []


def test_commands_for_experiments_leave_only_matplotlibs_list_of_fonts(tmp_path):
    commands = [
        "simulate air",
        "dataset scenes --scenes 4",
        f"train {TINY} {FEW} backbone=cnn backbone.stages=[[2],[2]] run_dir=run",
        f"evaluate checkpoint=run/best.ckpt {FEW}",
        "export run/best.ckpt model.onnx",
    ]
    assert [path for path in left_at_home(tmp_path, PROGRAM, *commands) if "matplotlib" not in str(path)] == []


@pytest.mark.skipif(not shutil.which("mosquitto"), reason="needs mosquitto")
def test_nodes_and_a_centre_leave_nothing_at_home(tmp_path):
    assert left_at_home(tmp_path, PROGRAM, "demo --nodes 1 --seconds 1") == []


def test_wandb_sends_no_error_reports(tmp_path):
    program = "import uavlit, wandb.env, json; json.dump(wandb.env.error_reporting_enabled(), open('on.json', 'w'))"
    left_at_home(tmp_path, program)
    assert json.loads((tmp_path / "on.json").read_text()) is False
