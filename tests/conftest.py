import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from uavlit.cli.main import main

os.environ.setdefault("OMP_NUM_THREADS", "1")  # test processes share the cores

RECORDINGS = Path(__file__).parents[2] / "shared" / "recordings"
TINY_RUN = ("trainer.max_epochs=1", "dataset.train_size=16", "dataset.val_size=8", "dataset.batch_size=8")


@pytest.fixture(scope="session")
def recordings():
    if not RECORDINGS.is_dir():
        pytest.skip("the real recordings, which cannot be redistributed, are not in ../shared/recordings")
    return RECORDINGS


@pytest.fixture
def cli(capfd):
    """Run `uavlit ARGUMENTS...` in this process, for its `status`, `out` and `err`."""

    def run(*arguments):
        capfd.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capfd.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def train(cli, tmp_path):
    """Run a tiny `uavlit train` that must succeed, for its folder. Later overrides win."""

    def run(*overrides, folder="run"):
        result = cli("train", *TINY_RUN, *overrides, f"run_dir={tmp_path / folder}")
        assert result.status == 0, result.err
        return tmp_path / folder

    return run


@pytest.fixture
def start(tmp_path):
    """Start `python ARGUMENTS...` as its own process, in a scratch folder, with its output as text."""

    def run(*arguments, **options):
        options = {"cwd": tmp_path, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True} | options
        return subprocess.Popen([sys.executable, *map(str, arguments)], **options)

    return run
